"""A whole family, written as a user would outside the packages: one player gives, and the other takes it or not."""

from typing import ClassVar, NotRequired

from glee_mcp.games import Amount, AmountName, Family, Menu, Move, State, money


class GiftState(State):
    endowment: float
    gift: NotRequired[float]
    answer: NotRequired[str]


class GiftGame(Family[GiftState]):
    name = "gift"
    roles = ("giver", "taker")
    view_type = GiftState
    rules = "The giver gives a part of the endowment, which doubles. If the taker refuses it, nobody gets anything."
    configs = ({"endowment": 10}, {"endowment": 100})
    amounts: ClassVar = {"gift": AmountName("the gift", "Gift: what you give.")}

    def start(self, config, seed):
        return self.first_state("give", config)

    def menu(self, view):
        if view["phase"] == "give":
            return Menu("give", {"gift": "number"}, amounts=(Amount("gift", view["endowment"]),))
        return (
            Menu("answer", {"decision": "accept or reject"}, ("accept", "reject"))
            if view["phase"] == "answer"
            else None
        )

    def apply(self, state, move, response_time_ms):
        if "gift" in move:
            state.update(gift=move["gift"], phase="answer", current_player="player_2")
            return
        taken = move["decision"] == "accept"
        payoffs = {
            "player_1_payoff": (state["endowment"] - state["gift"]) * taken,
            "player_2_payoff": 2 * state["gift"] * taken,
        }
        state.update(
            answer=move["decision"],
            phase="completed",
            result={"outcome": "agreement" if taken else "no_deal", **payoffs},
        )

    def view(self, state, player):
        return dict(state)

    def moves(self, view):
        given = [Move(1, "player_1", {"gift": view["gift"]})] if "gift" in view else []
        return given + ([Move(1, "player_2", {"decision": view["answer"]})] if "answer" in view else [])

    def payoff_if_closed(self, view, me, move):
        return view["endowment"] - move["gift"] if "gift" in move else None

    def situation(self, view, me, *, deal_possible=False):
        return f"You are the {self.role(me)}. The endowment is {money(view['endowment'])}."

    def scale(self, config):
        return config["endowment"]
