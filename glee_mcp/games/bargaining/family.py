"""The rules, settings and measures of bargaining."""

from functools import lru_cache

from glee_mcp.games.bargaining import words
from glee_mcp.games.bargaining.state import (
    DELTA,
    GRID,
    BargainingState,
    Offer,
    delta,
    discounted,
    gain,
    gain_asked,
    on_table,
    seen_delta,
)
from glee_mcp.games.bargaining.theory import BargainingTheory
from glee_mcp.games.family import Family
from glee_mcp.games.measures import Measures, fairness
from glee_mcp.games.menu import Amount, Menu
from glee_mcp.games.offers import SETTINGS, offers_view, refusal_result
from glee_mcp.games.rules import AmountName, with_message
from glee_mcp.games.setting import MAX_AMOUNT, Setting
from glee_mcp.games.state import finish, is_final_round, result_of
from glee_mcp.games.types import OTHER, PLAYERS, Action, Json, Move, Player
from glee_mcp.games.wording import horizon, money, percent

DECISION = Menu(
    "decision",
    {"decision": "'accept', 'reject', or 'walkaway' (leave the bargaining — the money is not divided, both get $0)"},
    decisions=("accept", "reject", "walkaway"),
    synonyms={"acceptoffer": "accept", "rejectoffer": "reject", "walk": "walkaway"},
)


@lru_cache(maxsize=64)
def _offer_menu(pot: float, messages: bool) -> Menu:
    fields = {
        "alice_gain": "number (your proposed amount for Alice)",
        "bob_gain": "number (your proposed amount for Bob)",
    }
    if messages:
        fields["message"] = "string (optional message to opponent)"
    amounts = (Amount("alice_gain", pot), Amount("bob_gain", pot))
    return Menu("offer", fields, amounts=amounts, total=pot, message="optional" if messages else "off")


def _delta_setting(meaning: str, who: str) -> Setting:
    return Setting(
        meaning, lambda kept: f"{who}'s inflation is {words.rate(kept)}", 0.01, 1, shown_by="complete_information"
    )


class Bargaining(Family[BargainingState]):
    name = "bargaining"
    roles = ("alice", "bob")
    view_type = BargainingState
    rules, plain_rules, neutral_rules = words.RULES, words.PLAIN_RULES, words.NEUTRAL_RULES
    briefing, story, theory = words.BargainingBriefing, words.BargainingStory, BargainingTheory()
    configs = GRID
    amounts = {
        "alice_gain": AmountName("Alice's part", "Bargaining: Alice's part, in money."),
        "bob_gain": AmountName("Bob's part", "Bargaining: Bob's part. One of the two is enough."),
    }
    counters_in_two_moves = True
    settings = {
        "money_to_divide": Setting("the pot", lambda pot: f"the pot is {money(pot)}", 1, MAX_AMOUNT),
        "delta_1": _delta_setting("what Alice's money keeps of its worth each round", "Alice"),
        "delta_2": _delta_setting("the same for Bob", "Bob"),
        **SETTINGS,
    }
    undefined_when = {**Family.undefined_when, "fairness": "with no agreement"}

    def start(self, config: Json, seed: int) -> BargainingState:
        return self.first_state("offer", {"proposer": "player_1", **config, "last_offer": None, "history": []})

    def apply(self, state: BargainingState, move: Action, response_time_ms: int) -> None:
        player = state["current_player"]
        if state["phase"] == "offer":
            state["last_offer"] = {
                "player_1_gain": move["alice_gain"],
                "player_2_gain": move["bob_gain"],
                "message": move.get("message", ""),
                "proposer": player,
                "round": state["round"],
            }
            state["phase"], state["current_player"] = "decision", OTHER[player]
            return
        offer, decision = on_table(state), move["decision"]
        state["history"].append(
            {
                "round": state["round"],
                "proposer": offer["proposer"],
                "offer": offer,
                "decision": decision,
                "response_time_ms": response_time_ms,
            }
        )
        if decision == "accept":
            deal = {
                "player_1_payoff": discounted(state, "player_1", offer["player_1_gain"]),
                "player_2_payoff": discounted(state, "player_2", offer["player_2_gain"]),
                "outcome": "agreement",
                "agreed_round": state["round"],
                "agreed_player_1_gain": offer["player_1_gain"],
                "agreed_player_2_gain": offer["player_2_gain"],
            }
            finish(state, deal)
        elif ending := refusal_result(state, walks_away=decision == "walkaway"):
            finish(state, ending)
        else:
            state.update({"round": state["round"] + 1, "phase": "offer", "proposer": player, "last_offer": None})

    def view(self, state: BargainingState, player: Player) -> BargainingState:
        return offers_view(state, None if state["complete_information"] else DELTA[OTHER[player]])

    def reveal(self, state: BargainingState, player: Player) -> str:
        if state["complete_information"]:
            return ""
        other = OTHER[player]
        return f"Each round {self.title(other)}'s money lost {words.inflation(delta(state, other))} to inflation."

    def is_whole(self, view: BargainingState, me: Player) -> bool:
        return seen_delta(view, me) is not None and (view["phase"] != "decision" or bool(view.get("last_offer")))

    def menu(self, view: BargainingState) -> Menu | None:
        if view["phase"] == "offer":
            return _offer_menu(view["money_to_divide"], bool(view.get("messages_allowed")))
        return DECISION if view["phase"] == "decision" else None

    def situation(self, view: BargainingState, me: Player, *, deal_possible: bool = False) -> str:
        other = self.role(OTHER[me]).title()
        told = (
            f"You are {self.role(me).title()}, splitting {money(view['money_to_divide'])} with {other}. "
            f"{horizon(view)} {words.inflation_in_words(delta(view, me), seen_delta(view, OTHER[me]), other)}"
        )
        if view["current_player"] != me or view["phase"] == "completed":
            return told
        last = is_final_round(view)
        if view["phase"] == "offer":
            if view["history"]:
                told += f" You rejected {money(gain(view['history'][-1]['offer'], me))}."
            return told + " Propose a split." + (f" If {other} rejects it, both get $0." if last else "")
        offer = on_table(view)
        paid = discounted(view, me, gain(offer, me))
        if view["round"] > 1:
            told += f" {other} rejected your offer."
        return (
            f"{told} {other} offers you {money(gain(offer, me))} and keeps "
            f"{money(gain(offer, OTHER[me]))}. Accepting pays you {money(paid)}"
            + (" after inflation. " if view["round"] > 1 and delta(view, me) < 1 else ". ")
            + ("If you reject, both get $0." if last else "If you reject, you propose next. Walking away pays $0.")
        )

    def opponent_message(self, view: BargainingState, me: Player) -> str | None:
        offer = view.get("last_offer")
        return str(offer["message"]) if offer and offer.get("message") and offer["proposer"] != me else None

    def moves(self, view: BargainingState) -> list[Move]:
        def proposal(offer: Offer) -> Move:
            gains: Action = {"alice_gain": offer["player_1_gain"], "bob_gain": offer["player_2_gain"]}
            return Move(offer["round"], offer["proposer"], with_message(gains, offer.get("message")))

        moves = []
        for row in view["history"]:
            moves.append(proposal(row["offer"]))
            moves.append(Move(row["round"], OTHER[row["proposer"]], {"decision": row["decision"]}))
        if (last := view.get("last_offer")) and last["round"] > len(view["history"]):
            moves.append(proposal(last))
        return moves

    def payoff_if_closed(self, view: BargainingState, me: Player, move: Action) -> float | None:
        if "alice_gain" in move:
            return discounted(view, me, move["alice_gain"] if me == "player_1" else move["bob_gain"])
        if move.get("decision") == "accept":
            return discounted(view, me, gain(on_table(view), me))
        return None

    def next_own_turn(self, view: BargainingState, move: Action) -> BargainingState | None:
        if move.get("decision") != "reject":
            return None
        after = offers_view(view, None)
        self.apply(after, move, 0)
        return after if after["phase"] == "offer" else None

    def pot(self, view: BargainingState) -> float:
        return view["money_to_divide"]

    def caution(self, view: BargainingState, me: Player, move: Action) -> str:
        """An offer that keeps very little was probably meant as a percentage."""
        pot, kept = view["money_to_divide"], gain_asked(move, me)
        if not kept or kept > 100 or kept >= pot / 10:
            return ""
        meant = kept if kept < 1 else kept / 100
        hint = f" If you meant {percent(meant)}, that is {money(meant * pot)}." if meant * pot > kept else ""
        return f"This offer keeps only {money(kept)} of the {money(pot)} for you.{hint}"

    def scale(self, config: BargainingState) -> float:
        return float(config["money_to_divide"])

    def asks(self, state: BargainingState, player: Player) -> list[float]:
        return [gain(row["offer"], player) for row in state["history"] if row["proposer"] == player]

    def measures(self, state: BargainingState, player: Player) -> Measures:
        measures, result = super().measures(state, player), result_of(state)
        if not measures.deal_rate:
            return measures._replace(efficiency=0.0)
        alice, bob = (result[f"agreed_{each}_gain"] / state["money_to_divide"] for each in PLAYERS)
        waited = result["agreed_round"] - 1
        efficiency = alice * delta(state, "player_1") ** waited + bob * delta(state, "player_2") ** waited
        return measures._replace(efficiency=efficiency, fairness=fairness(alice - 0.5))
