"""The ultimatum in words: its rules, a turn for a newcomer, and a game looking back."""

from collections.abc import Mapping, Sequence

from glee_mcp.games.briefing import TurnWords
from glee_mcp.games.offers import NO_DEAL, OffersBriefing, sharing
from glee_mcp.games.own_values import TOP, ValuesStory, seen_value, value, value_facts
from glee_mcp.games.story import Outcome, Point
from glee_mcp.games.types import Json, Move, Player
from glee_mcp.games.ultimatum.state import UltimatumState, on_table, share, surplus
from glee_mcp.games.wording import money

RULES = """\
Ultimatum. Two players split $100 in limited rounds. The proposer (player_1) makes the offers of odd rounds and \
the responder (player_2) those of even ones. An offer names my_share, the part that its maker keeps, and may carry \
a message. The other player answers accept, walkaway, or reject with a my_share of its own as the counteroffer, \
which begins the next round. After a reject without my_share, the counteroffer is a move of its own. Each player \
has a private reservation value, drawn evenly from 0 to 100, so there may be no split that suits both. A deal pays \
your share minus your reservation value, so a share below it is a loss. Waiting costs nothing. Walking away, or a \
rejection in the last round, pays both nothing. Messages bind nobody."""
PLAIN_RULES = """\
Two players split $100, taking turns to offer until one accepts or the rounds run out. Each has a secret amount, from \
$0 to $100, that they need to break even. A deal pays your share less that amount, so a smaller share is a loss, and \
there may be no split that suits both. Waiting costs nothing. Without a deal both get $0. A message binds nobody."""
NEUTRAL_RULES = f"""\
Ultimatum. Two players split $100. The proposer (player_1) makes the offers of odd rounds and the responder \
(player_2) those of even ones. An offer names my_share, the part that its maker keeps. The other player answers \
accept, walkaway, or reject with a my_share of its own as the counteroffer, which begins the next round. After a \
reject without my_share, the counteroffer is a move of its own. Each player has a private value, drawn evenly from 0 \
to 100. A deal pays a player its share minus its value. {NO_DEAL}"""


class UltimatumBriefing(OffersBriefing[UltimatumState]):
    amount_label = "You keep"

    def goal(self) -> str:
        role = self.family.role(self.me)
        return f"You are the {role}. Agree with the other player on how to split {money(TOP)}, and keep what you can."

    def rules(self) -> list[str]:
        return [
            f"An offer says how much of the {money(TOP)} its maker keeps. The other player gets the rest.",
            f"{self.why()} A smaller share is a loss.",
            f"The other player's value is hidden: $0 to {money(TOP)}. "
            + ("Some split suits you both." if self.deal_possible else "There may be no split that suits you both."),
            *self._rules_of_offers(),
        ]

    def opening(self) -> TurnWords:
        return TurnWords(f"Say how much of the {money(TOP)} you keep.", self.why())

    def offered(self) -> tuple[str, str]:
        mine = money(share(on_table(self.view), self.me))
        return f"You are offered {mine} of the {money(TOP)}.", f"Accept a share of {mine}"

    def why(self) -> str:
        return f"You break even at {money(value(self.view, self.me))} (your value), and gain what you get above it."

    def facts(self) -> list[str]:
        return [*value_facts(self.view, self.me), *self._offer_as_fact()]


class UltimatumStory(ValuesStory[UltimatumState]):
    title = "{me}'s share of each offer"
    fixed_span = (0, TOP)

    def offer_words(self, by: Player, amounts: Mapping[str, float]) -> str | None:
        return f"asks to keep {money(amounts['my_share'])}" if "my_share" in amounts else None

    def points(self, move: Move) -> list[Point]:
        return [(by, at, kept if by == self.me else TOP - kept) for by, at, kept in super().points(move)]

    def guides(self) -> list[tuple[str, float]]:
        mine, theirs = seen_value(self.view, self.me), seen_value(self.view, self.them)
        limits = [(self.me, mine), (self.them, None if theirs is None else TOP - theirs)]
        return [(f"{self.family.title(player)} breaks even", limit) for player, limit in limits if limit is not None]

    def outcome(self, result: Json, payoff: float, turns: Sequence[UltimatumState]) -> Outcome:
        is_hidden = seen_value(self.view, self.them) is None
        return sharing(self, None if is_hidden else surplus(self.view), result, payoff, turns)
