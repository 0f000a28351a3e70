"""Bargaining: Alice and Bob take turns proposing how to split a pot that loses worth each round."""

from functools import lru_cache
from itertools import product

from glee_mcp.games.family import Family, finish, horizon_fields, with_message
from glee_mcp.games.menu import Amount, Menu
from glee_mcp.games.offers import offers_view, refusal_result
from glee_mcp.games.types import OTHER, Action, Json, Player
from glee_mcp.games.wording import horizon, is_final_round, money, percent

DELTAS = (0.8, 0.9, 0.95, 1.0)
POTS = (100, 10_000, 1_000_000)
DELTA = {"player_1": "delta_1", "player_2": "delta_2"}

RULES = """\
Bargaining. Alice (player_1) and Bob (player_2) divide a pot of money. Alice proposes in odd rounds and Bob in \
even ones. An offer names alice_gain and bob_gain, which sum to the pot, and may carry a message where messages \
are allowed. The other player answers accept, reject or walkaway. After a rejection the next round begins, and \
whoever rejected proposes, in a move of its own. Each player has an inflation rate: a deal in round r pays \
your gain times your delta to the power r - 1, so a delta of 0.9 loses 10% a round. The opponent's rate may \
be hidden, which does not mean that it is zero. Walking away, or a rejection in the last round, pays both \
nothing. A game with no announced limit ends that way after round 99 at the latest. Messages bind nobody."""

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


GRID = [
    {
        **horizon_fields(rounds),
        "money_to_divide": pot,
        "delta_1": alice,
        "delta_2": bob,
        "complete_information": complete,
        "messages_allowed": messages,
    }
    for alice, bob, pot, rounds, complete, messages in product(
        DELTAS, DELTAS, POTS, (12, None), (True, False), (True, False)
    )
]


def discounted(view: Json, player: Player, gain: float) -> float:
    """What a gain agreed in this round pays `player`."""
    return float(round(gain * view[DELTA[player]] ** (view["round"] - 1), 2))


def inflation(delta: float) -> str:
    """What a delta loses in a round, in words."""
    return "nothing" if delta == 1 else f"{(1 - delta) * 100:.3g}%"


def tiny_share_warning(view: Json, me: Player, move: Action) -> str:
    """A warning if an offer keeps so little that its number was probably meant as a percentage; else empty."""
    pot, kept = view["money_to_divide"], move.get("alice_gain") if me == "player_1" else move.get("bob_gain")
    if not kept or kept > 100 or kept >= pot / 10:
        return ""
    meant = kept if kept < 1 else kept / 100
    hint = f" If you meant {percent(meant)}, that is {money(meant * pot)}." if meant * pot > kept else ""
    return f"This offer keeps only {money(kept)} of the {money(pot)} for you.{hint}"


def _inflation_in_words(mine: float, theirs: float | None, other: str) -> str:
    """Both players' rates. The opponent's is None where it is hidden."""
    if mine == theirs == 1:
        return "There is no inflation, so waiting costs nothing."
    own = f"Each round your money loses {inflation(mine)} to inflation" if mine < 1 else "Waiting costs you nothing"
    if theirs is None:
        return f"{own}; {other}'s rate of inflation is hidden." if mine == 1 else f"{own}; {other}'s rate is hidden."
    if mine == 1:
        return f"{own}; each round {other}'s money loses {inflation(theirs)} to inflation."
    return f"{own}; {other}'s loses {inflation(theirs)}."


class Bargaining(Family):
    name = "bargaining"
    roles = ("alice", "bob")
    rules = RULES
    configs = GRID

    def start(self, config: Json, seed: int) -> Json:
        return self.first_turn("offer") | {"proposer": "player_1", **config, "last_offer": None, "history": []}

    def apply(self, state: Json, move: Action, response_time_ms: int) -> None:
        player = state["current_player"]
        if state["phase"] == "offer":
            state["last_offer"] = {
                "player_1_gain": move["alice_gain"],
                "player_2_gain": move["bob_gain"],
                "message": move.get("message", ""),
                "proposer": player,
                "round": state["round"],
            }
            state.update(phase="decision", current_player=OTHER[player])
            return
        offer, decision = state["last_offer"], move["decision"]
        state["history"].append(
            {
                "round": state["round"],
                "proposer": state["proposer"],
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
            state.update(round=state["round"] + 1, phase="offer", proposer=player, last_offer=None)

    def view(self, state: Json, player: Player) -> Json:
        return offers_view(state, None if state["complete_information"] else DELTA[OTHER[player]])

    def reveal(self, state: Json, player: Player) -> str:
        if state["complete_information"]:
            return ""
        other = OTHER[player]
        return f"Each round {self.role(other).title()}'s money lost {inflation(state[DELTA[other]])} to inflation."

    def menu(self, view: Json) -> Menu | None:
        if view["phase"] == "offer":
            return _offer_menu(view["money_to_divide"], bool(view.get("messages_allowed")))
        return DECISION if view["phase"] == "decision" else None

    def situation(self, view: Json, me: Player) -> str:
        other = self.role(OTHER[me]).title()
        words = (
            f"You are {self.role(me).title()}, splitting {money(view['money_to_divide'])} with {other}. "
            f"{horizon(view)} {_inflation_in_words(view[DELTA[me]], view.get(DELTA[OTHER[me]]), other)}"
        )
        if view["current_player"] != me or view["phase"] == "completed":
            return words
        last = is_final_round(view)
        if view["phase"] == "offer":
            if view["history"]:
                words += f" You rejected {money(view['history'][-1]['offer'][f'{me}_gain'])}."
            return words + " Propose a split." + (f" If {other} rejects it, both get $0." if last else "")
        offer = view["last_offer"]
        paid = discounted(view, me, offer[f"{me}_gain"])
        if view["round"] > 1:
            words += f" {other} rejected your offer."
        return (
            f"{words} {other} offers you {money(offer[f'{me}_gain'])} and keeps "
            f"{money(offer[f'{OTHER[me]}_gain'])}. Accepting pays you {money(paid)}"
            + (" after inflation. " if view["round"] > 1 and view[DELTA[me]] < 1 else ". ")
            + ("If you reject, both get $0." if last else "If you reject, you propose next. Walking away pays $0.")
        )

    def opponent_message(self, view: Json, me: Player) -> str | None:
        offer = view.get("last_offer")
        return (offer.get("message") or None) if offer and offer.get("proposer") != me else None

    def moves(self, view: Json) -> list[tuple[int, Player, Action]]:
        def proposal(offer: Json) -> tuple[int, Player, Action]:
            gains: Action = {"alice_gain": offer["player_1_gain"], "bob_gain": offer["player_2_gain"]}
            return offer["round"], offer["proposer"], with_message(gains, offer)

        moves = []
        for row in view["history"]:
            moves.append(proposal(row["offer"]))
            moves.append((row["round"], OTHER[row["proposer"]], {"decision": row["decision"]}))
        if view.get("last_offer") and view["last_offer"]["round"] > len(view["history"]):
            moves.append(proposal(view["last_offer"]))
        return moves

    def payoff_if_closed(self, view: Json, me: Player, move: Action) -> float | None:
        if "alice_gain" in move:
            return discounted(view, me, move["alice_gain"] if me == "player_1" else move["bob_gain"])
        if move.get("decision") == "accept":
            return discounted(view, me, view["last_offer"][f"{me}_gain"])
        return None

    def next_own_turn(self, view: Json, move: Action) -> Json | None:
        if move.get("decision") != "reject":
            return None
        after = offers_view(view, None)
        self.apply(after, move, 0)
        return after if after["phase"] == "offer" else None
