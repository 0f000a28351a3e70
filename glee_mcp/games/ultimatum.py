"""Ultimatum: two players with private reservation values take turns offering a split of 100."""

from collections.abc import Mapping
from functools import cache

from glee_mcp.games.family import finish, is_last_round, with_message
from glee_mcp.games.menu import Amount, Menu
from glee_mcp.games.offers import offers_view, refusal_result
from glee_mcp.games.private_values import TOP, PrivateValuesFamily, cents
from glee_mcp.games.types import OTHER, PLAYERS, Action, Json, Player
from glee_mcp.games.wording import horizon, money

RULES = """\
Ultimatum. Two players split $100 in limited rounds. The proposer (player_1) makes the offers of odd rounds and \
the responder (player_2) those of even ones. An offer names my_share, the part that its maker keeps, and may carry \
a message. The other player answers accept, walkaway, or reject with a my_share of its own as the counteroffer, \
which begins the next round. After a reject without my_share, the counteroffer is a move of its own. Each player \
has a private reservation value, drawn evenly from 0 to 100, so there may be no split that suits both. A deal pays \
your share minus your reservation value, so a share below it is a loss. Waiting costs nothing. Walking away, or a \
rejection in the last round, pays both nothing. Messages bind nobody."""

_MESSAGE = {"message": "string (optional message to opponent)"}

OFFER = Menu(
    "offer",
    {"my_share": "number (the part of 100 that you keep)", **_MESSAGE},
    amounts=(Amount("my_share", TOP),),
    message="optional",
)


@cache
def _decision_menu(last_round: bool) -> Menu:
    fields = {"decision": "'accept', 'reject', or 'walkaway'"}
    synonyms = {"acceptoffer": "accept", "rejectoffer": "reject", "walk": "walkaway"}
    if last_round:
        fields["decision"] += " (rejecting ends the game)"
    else:
        fields["my_share"] = "number (with reject: your counteroffer, the part of 100 that you keep)"
        synonyms |= dict.fromkeys(("counter", "counteroffer", "offer", "propose"), "reject")
    return Menu(
        "decision",
        fields | _MESSAGE,
        decisions=("accept", "reject", "walkaway"),
        amounts=() if last_round else (Amount("my_share", TOP, only_with="reject", optional=True),),
        message="optional",
        synonyms=synonyms,
    )


def offers(view: Json) -> list[Json]:
    """Every offer so far, one for each round."""
    made = [row["offer"] for row in view["history"]]
    on_the_table = view["last_offer"]
    return [*made, on_the_table] if on_the_table and on_the_table["round"] > len(made) else made


def gain(view: Json, player: Player, offer: Json) -> float:
    return float(offer[f"{player}_share"] - view[f"{player}_value"])


class Ultimatum(PrivateValuesFamily):
    name = "ultimatum"
    roles = ("proposer", "responder")
    rules = RULES

    def allows_deal(self, config: Json) -> bool:
        return bool(config["player_1_value"] + config["player_2_value"] < TOP)

    def start(self, config: Json, seed: int) -> Json:
        return self.first_turn("offer") | {**config, "last_offer": None, "history": []}

    def apply(self, state: Json, move: Action, response_time_ms: int) -> None:
        player = state["current_player"]
        if state["phase"] == "decision":
            self._decide(state, move, response_time_ms)
        if "my_share" in move:
            shares = {player: move["my_share"], OTHER[player]: round(TOP - move["my_share"], 8)}
            state["last_offer"] = {
                **{f"{each}_share": shares[each] for each in PLAYERS},
                "message": move.get("message", ""),
                "proposer": player,
                "round": state["round"],
            }
            state.update(phase="decision", current_player=OTHER[player])

    def _decide(self, state: Json, move: Action, response_time_ms: int) -> None:
        player, offer, decision = state["current_player"], state["last_offer"], move["decision"]
        row = {"round": state["round"], "offer": offer, "decision": decision, "decided_by": player}
        row |= {"counteroffer": move["my_share"]} if "my_share" in move else {"message": move.get("message", "")}
        state["history"].append(row | {"response_time_ms": response_time_ms})
        if decision == "accept":
            deal = {
                **{f"{each}_payoff": cents(gain(state, each, offer)) for each in PLAYERS},
                "outcome": "agreement",
                "agreed_round": state["round"],
                **{f"agreed_{each}_share": offer[f"{each}_share"] for each in PLAYERS},
            }
            finish(state, deal)
        elif ending := refusal_result(state, walks_away=decision == "walkaway"):
            finish(state, ending)
        else:
            state.update(round=state["round"] + 1, phase="offer", last_offer=None)

    def view(self, state: Json, player: Player) -> Json:
        return offers_view(state, f"{OTHER[player]}_value")

    def reveal(self, state: Json, player: Player) -> str:
        surplus = cents(TOP - state["player_1_value"] - state["player_2_value"])
        room = f"there was {money(surplus)} to share" if surplus > 0 else "there was no split that paid you both"
        return f"The opponent's reservation value was {money(state[f'{OTHER[player]}_value'])}, so {room}."

    def menu(self, view: Json) -> Menu | None:
        if view["phase"] == "decision":
            return _decision_menu(is_last_round(view))
        return OFFER if view["phase"] == "offer" else None

    def situation(self, view: Json, me: Player) -> str:
        words = (
            f"You are the {self.role(me)}, splitting {money(TOP)}. {horizon(view)} You break even at a share of "
            f"{money(view[f'{me}_value'])} (your reservation value), and gain what you get above that. "
            "The opponent's is hidden."
        )
        if not view["history"]:
            words += " You take turns offering. Without a deal you get $0."
        if view["current_player"] != me or view["phase"] == "completed":
            return words
        last = is_last_round(view)
        if view["phase"] == "offer":
            return words + " Name the share that you keep." + (" It is the last offer of the game." if last else "")
        if view["history"]:
            words += f" Your offer to keep {money(view['history'][-1]['offer'][f'{me}_share'])} was rejected."
        offer = view["last_offer"]
        paid = gain(view, me, offer)
        words += (
            f" The opponent offers you {money(offer[f'{me}_share'])} and keeps {money(offer[f'{OTHER[me]}_share'])}."
            + (f" Accepting pays you {money(paid)}." if paid >= 0 else f" Accepting LOSES you {money(-paid)}.")
        )
        if last:
            return words + " If you reject, both get $0."
        words += " To counter, reject with the share that you would keep."
        return words + (" That would be the last offer of the game." if view["round"] + 1 == view["max_rounds"] else "")

    def opponent_message(self, view: Json, me: Player) -> str | None:
        offer = view["last_offer"]
        if not offer or offer["proposer"] == me:
            return None
        rejection = view["history"][offer["round"] - 2] if offer["round"] > 1 else {}
        return "\n".join(filter(None, (rejection.get("message"), offer["message"]))) or None

    def moves(self, view: Json) -> list[tuple[int, Player, Action]]:
        moves: list[tuple[int, Player, Action]] = []
        rows = view["history"]
        for index, offer in enumerate(offers(view)):
            asked = with_message({"my_share": offer[f"{offer['proposer']}_share"]}, offer)
            if index and "counteroffer" in rows[index - 1]:
                moves[-1][2].update(asked)
            else:
                moves.append((offer["round"], offer["proposer"], asked))
            if index < len(rows):
                row = rows[index]
                moves.append((row["round"], row["decided_by"], with_message({"decision": row["decision"]}, row)))
        return moves

    def payoff_if_closed(self, view: Json, me: Player, move: Action) -> float | None:
        if move.get("decision") == "accept":
            return gain(view, me, view["last_offer"])
        return move["my_share"] - view[f"{me}_value"] if "my_share" in move else None

    def accepted_amounts(self, view: Json) -> Mapping[str, object]:
        return {"my_share": view["last_offer"][f"{view['current_player']}_share"]}

    def next_own_turn(self, view: Json, move: Action) -> Json | None:
        if move.get("decision") != "reject" or "my_share" in move or is_last_round(view):
            return None
        after = offers_view(view, None)
        self.apply(after, move, 0)
        return after

    def ending(self, me: Player, result: Json) -> str | None:
        if result.get("outcome") != "agreement":
            return None
        return f"Deal in round {result['agreed_round']}, with a share of {money(result[f'agreed_{me}_share'])} for you."
