"""The rules and measures of the ultimatum."""

from collections.abc import Mapping
from functools import cache

from glee_mcp.games.family import Family
from glee_mcp.games.measures import Measures, fairness
from glee_mcp.games.menu import Amount, Menu
from glee_mcp.games.offers import offers_view, refusal_result
from glee_mcp.games.own_values import TOP, PrivateValuesFamily, cents, seen_value, value
from glee_mcp.games.rules import AmountName, with_message
from glee_mcp.games.state import finish, is_last_round, result_of
from glee_mcp.games.types import OTHER, PLAYERS, Action, Json, Move, Player
from glee_mcp.games.ultimatum import words
from glee_mcp.games.ultimatum.state import Round, UltimatumState, gain, offers, on_table, share, surplus
from glee_mcp.games.ultimatum.theory import UltimatumTheory
from glee_mcp.games.wording import horizon, money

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


class Ultimatum(PrivateValuesFamily[UltimatumState]):
    name = "ultimatum"
    roles = ("proposer", "responder")
    view_type = UltimatumState
    rules, plain_rules, neutral_rules = words.RULES, words.PLAIN_RULES, words.NEUTRAL_RULES
    briefing, story, theory = words.UltimatumBriefing, words.UltimatumStory, UltimatumTheory()
    amounts = {"my_share": AmountName("your share", "Ultimatum: the part of 100 that you keep.")}
    undefined_when = {**Family.undefined_when, "fairness": "with no agreement"}

    def allows_deal(self, config: UltimatumState) -> bool:
        return surplus(config) > 0

    def start(self, config: Json, seed: int) -> UltimatumState:
        return self.first_state("offer", {**config, "last_offer": None, "history": []})

    def apply(self, state: UltimatumState, move: Action, response_time_ms: int) -> None:
        player = state["current_player"]
        if state["phase"] == "decision":
            self._decide(state, move, response_time_ms)
        if "my_share" in move:
            shares = {player: move["my_share"], OTHER[player]: round(TOP - move["my_share"], 8)}
            state["last_offer"] = {
                "player_1_share": shares["player_1"],
                "player_2_share": shares["player_2"],
                "message": move.get("message", ""),
                "proposer": player,
                "round": state["round"],
            }
            state["phase"], state["current_player"] = "decision", OTHER[player]

    def _decide(self, state: UltimatumState, move: Action, response_time_ms: int) -> None:
        player, offer, decision = state["current_player"], on_table(state), move["decision"]
        row: Round = {"round": state["round"], "offer": offer, "decision": decision, "decided_by": player}
        if "my_share" in move:
            row["counteroffer"] = move["my_share"]
        else:
            row["message"] = move.get("message", "")
        state["history"].append(row | {"response_time_ms": response_time_ms})
        if decision == "accept":
            deal = {
                **{f"{each}_payoff": cents(gain(state, each, offer)) for each in PLAYERS},
                "outcome": "agreement",
                "agreed_round": state["round"],
                **{f"agreed_{each}_share": share(offer, each) for each in PLAYERS},
            }
            finish(state, deal)
        elif ending := refusal_result(state, walks_away=decision == "walkaway"):
            finish(state, ending)
        else:
            state.update({"round": state["round"] + 1, "phase": "offer", "last_offer": None})

    def view(self, state: UltimatumState, player: Player) -> UltimatumState:
        return offers_view(state, f"{OTHER[player]}_value")

    def reveal(self, state: UltimatumState, player: Player) -> str:
        to_share = surplus(state)
        room = f"there was {money(to_share)} to share" if to_share > 0 else "there was no split that paid you both"
        return f"The opponent's reservation value was {money(value(state, OTHER[player]))}, so {room}."

    def is_whole(self, view: UltimatumState, me: Player) -> bool:
        offer = view["last_offer"]
        fits = offer["round"] <= len(view["history"]) + 1 if offer else view["phase"] != "decision"
        return fits and seen_value(view, me) is not None and "max_rounds" in view

    def menu(self, view: UltimatumState) -> Menu | None:
        if view["phase"] == "decision":
            return _decision_menu(is_last_round(view))
        return OFFER if view["phase"] == "offer" else None

    def situation(self, view: UltimatumState, me: Player, *, deal_possible: bool = False) -> str:
        told = (
            f"You are the {self.role(me)}, splitting {money(TOP)}. {horizon(view)} You break even at a share of "
            f"{money(value(view, me))} (your reservation value), and gain what you get above that. "
            "The opponent's is hidden."
        )
        if not view["history"]:
            told += " You take turns offering. Without a deal you get $0."
        if view["current_player"] != me or view["phase"] == "completed":
            return told
        last = is_last_round(view)
        if view["phase"] == "offer":
            return told + " Name the share that you keep." + (" It is the last offer of the game." if last else "")
        if view["history"]:
            told += f" Your offer to keep {money(share(view['history'][-1]['offer'], me))} was rejected."
        offer = on_table(view)
        paid = gain(view, me, offer)
        told += f" The opponent offers you {money(share(offer, me))} and keeps {money(share(offer, OTHER[me]))}." + (
            f" Accepting pays you {money(paid)}." if paid >= 0 else f" Accepting LOSES you {money(-paid)}."
        )
        if last:
            return told + " If you reject, both get $0."
        told += " To counter, reject with the share that you would keep."
        return told + (" That would be the last offer of the game." if view["round"] + 1 == view["max_rounds"] else "")

    def opponent_message(self, view: UltimatumState, me: Player) -> str | None:
        offer = view["last_offer"]
        if not offer or offer["proposer"] == me:
            return None
        rejection = view["history"][offer["round"] - 2].get("message") if offer["round"] > 1 else None
        return "\n".join(filter(None, (rejection, offer["message"]))) or None

    def moves(self, view: UltimatumState) -> list[Move]:
        moves: list[Move] = []
        rows = view["history"]
        for index, offer in enumerate(offers(view)):
            asked = with_message({"my_share": share(offer, offer["proposer"])}, offer["message"])
            if index and "counteroffer" in rows[index - 1]:
                moves[-1].action.update(asked)
            else:
                moves.append(Move(offer["round"], offer["proposer"], asked))
            if index < len(rows):
                row = rows[index]
                answer = with_message({"decision": row["decision"]}, row.get("message"))
                moves.append(Move(row["round"], row["decided_by"], answer))
        return moves

    def payoff_if_closed(self, view: UltimatumState, me: Player, move: Action) -> float | None:
        if move.get("decision") == "accept":
            return gain(view, me, on_table(view))
        return move["my_share"] - value(view, me) if "my_share" in move else None

    def accepted_amounts(self, view: UltimatumState) -> Mapping[str, object]:
        return {"my_share": share(on_table(view), view["current_player"])}

    def next_own_turn(self, view: UltimatumState, move: Action) -> UltimatumState | None:
        if move.get("decision") != "reject" or "my_share" in move or is_last_round(view):
            return None
        after = offers_view(view, None)
        self.apply(after, move, 0)
        return after

    def ending(self, me: Player, result: Json) -> str | None:
        if result.get("outcome") != "agreement":
            return None
        return f"Deal in round {result['agreed_round']}, with a share of {money(result[f'agreed_{me}_share'])} for you."

    def pot(self, view: UltimatumState) -> float:
        return TOP

    def asks(self, state: UltimatumState, player: Player) -> list[float]:
        return [gain(state, player, offer) for offer in offers(state) if offer["proposer"] == player]

    def measures(self, state: UltimatumState, player: Player) -> Measures:
        measures, to_share = super().measures(state, player), surplus(state)
        off_centre, traded = (result_of(state)["player_1_payoff"] - to_share / 2) / TOP, bool(measures.deal_rate)
        efficiency = float(to_share == 0 or traded == (to_share > 0))
        return measures._replace(efficiency=efficiency, fairness=fairness(off_centre) if traded else None)
