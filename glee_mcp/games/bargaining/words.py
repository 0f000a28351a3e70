"""Bargaining in words: its rules, a turn for a newcomer, and a game looking back."""

from collections.abc import Mapping, Sequence

from glee_mcp.games.bargaining.state import BargainingState, delta, gain, gain_asked, on_table, seen_delta
from glee_mcp.games.briefing import TurnWords, fact
from glee_mcp.games.offers import NO_DEAL, OffersBriefing, with_best_offer
from glee_mcp.games.story import CENT, Fact, Outcome, Point, Story
from glee_mcp.games.types import PLAYERS, Json, Move, Player
from glee_mcp.games.wording import figure, money, percent

RULES = """\
Bargaining. Alice (player_1) and Bob (player_2) divide a pot of money. Alice proposes in odd rounds and Bob in \
even ones. An offer names alice_gain and bob_gain, which sum to the pot, and may carry a message where messages \
are allowed. The other player answers accept, reject or walkaway. After a rejection the next round begins, and \
whoever rejected proposes, in a move of its own. Each player has an inflation rate: a deal in round r pays \
your gain times your delta to the power r - 1, so a delta of 0.9 loses 10% a round. The opponent's rate may \
be hidden, which does not mean that it is zero. Walking away, or a rejection in the last round, pays both \
nothing. A game with no announced limit ends that way after round 99 at the latest. Messages bind nobody."""
PLAIN_RULES = """\
Alice and Bob split a pot of money. Alice proposes a split, and Bob accepts it, walks away, or rejects it and \
proposes his own. They take turns until one accepts. Waiting can cost you: each round, inflation takes a part of what \
your share is worth, at a rate that may differ between you, and the opponent's may be hidden. If someone walks away \
or the rounds run out, both get $0. A message binds nobody."""
NEUTRAL_RULES = f"""\
Bargaining. Alice (player_1) and Bob (player_2) divide a pot of money. Alice proposes in odd rounds and Bob in even \
ones. An offer names alice_gain and bob_gain, which sum to the pot. The other player answers accept, reject or \
walkaway. After a rejection the next round begins, and whoever rejected proposes, in a move of its own. A deal in \
round r pays a player its gain times its delta to the power r - 1. {NO_DEAL}"""


def rate(delta: float) -> str:
    return f"{(1 - delta) * 100:.3g}%"


def inflation(delta: float) -> str:
    """What a delta loses in a round, in words."""
    return "nothing" if delta == 1 else rate(delta)


def inflation_in_words(mine: float, theirs: float | None, other: str) -> str:
    """Both players' rates. The opponent's is None where it is hidden."""
    if mine == theirs == 1:
        return "There is no inflation, so waiting costs nothing."
    own = f"Each round your money loses {inflation(mine)} to inflation" if mine < 1 else "Waiting costs you nothing"
    if theirs is None:
        return f"{own}; {other}'s rate of inflation is hidden." if mine == 1 else f"{own}; {other}'s rate is hidden."
    if mine == 1:
        return f"{own}; each round {other}'s money loses {inflation(theirs)} to inflation."
    return f"{own}; {other}'s loses {inflation(theirs)}."


class BargainingBriefing(OffersBriefing[BargainingState]):
    def __post_init__(self) -> None:
        super().__post_init__()
        self.name, self.other = self.family.title(self.me), self.family.title(self.them)
        self.pot, self.delta = money(self.view["money_to_divide"]), delta(self.view, self.me)
        shrunk = self.delta < 1 and self.view["round"] + (self.view["phase"] == "decision") > 1
        self.if_closed = f"If {self.other} accepts, you {{gain}}{' after inflation' * shrunk}."

    def goal(self) -> str:
        return f"You are {self.name}. Agree with {self.other} on how to split {self.pot}, and get as much as you can."

    def rules(self) -> list[str]:
        theirs = seen_delta(self.view, self.them)
        others = f"{self.other}'s " + ("rate is hidden." if theirs is None else f"loses {inflation(theirs)}.")
        waiting = f"Each round of waiting, your money loses {inflation(self.delta)} to inflation. {others}"
        return [f"An offer says how much of the {self.pot} each of you gets.", waiting, *self._rules_of_offers()]

    def opening(self) -> TurnWords:
        return TurnWords(f"Offer {self.other} a split of {self.pot}.", self.why())

    def offered(self) -> tuple[str, str]:
        mine = money(gain(on_table(self.view), self.me))
        pays = money(self.sure_payoff(self.accept) or 0)
        return f"{self.other} offers you {mine} of the {self.pot}.", f"Accept and get {pays}"

    def net_of(self) -> str:
        return " after inflation" * (self.delta < 1 and self.view["round"] > 1)

    def why(self) -> str:
        if self.view.get("max_rounds") == 1:
            return ""
        if self.delta == 1:
            return "Waiting costs you nothing."
        return f"Each round of waiting, your money loses {inflation(self.delta)} to inflation."

    def label(self, amount: str) -> str:
        return "You get" if amount == self.own_amount() else f"{self.other} gets"

    def own_amount(self) -> str:
        return f"{self.name.lower()}_gain"

    def facts(self) -> list[str]:
        deltas = [fact(f"{self.family.title(each)}'s delta", seen_delta(self.view, each), figure) for each in PLAYERS]
        return [fact("The pot", self.view["money_to_divide"]), *deltas, *self._offer_as_fact()]


class BargainingStory(Story[BargainingState]):
    title = "{me}'s part of each offer"

    def facts(self) -> list[Fact]:
        deltas = {self.family.title(each): seen_delta(self.view, each) for each in PLAYERS}
        rates = [(f"{who}'s inflation", None if kept is None else rate(kept)) for who, kept in deltas.items()]
        return [("Pot", money(self.view["money_to_divide"])), *rates, self._rounds()]

    def offer_words(self, by: Player, amounts: Mapping[str, float]) -> str | None:
        alice, bob = amounts.get("alice_gain"), amounts.get("bob_gain")
        return None if alice is None or bob is None else f"proposes {money(alice)} for Alice, {money(bob)} for Bob"

    def points(self, move: Move) -> list[Point]:
        mine = gain_asked(move.action, self.me)
        return [] if mine is None else [(move.player, move.round, mine)]

    def span(self) -> Sequence[float]:
        return [0, self.view["money_to_divide"]]

    def outcome(self, result: Json, payoff: float, turns: Sequence[BargainingState]) -> Outcome:
        words, pot = "", self.view["money_to_divide"]
        if (share := result.get(f"agreed_{self.me}_gain")) is not None and pot:
            words = f"Your share was {money(share)}, or {percent(share / pot)} of the pot"
            words += f", and inflation took {money(share - payoff)} of that." if share - payoff > CENT else "."
        return with_best_offer(self, words, payoff, turns)
