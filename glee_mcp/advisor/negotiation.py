"""The advisor for negotiation, on the method of `haggling`. The unit is the surplus if visible, or else the scale."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import pairwise

from glee_mcp.advisor.curves import nearest
from glee_mcp.advisor.haggling.analysis import HagglingAnalysis, rounded
from glee_mcp.advisor.haggling.belief import Offer
from glee_mcp.advisor.haggling.clock import RoundClock
from glee_mcp.advisor.haggling.tables import HiddenValueCase
from glee_mcp.games import OTHER, Action, Drawing, Player
from glee_mcp.games.negotiation.state import VALUES, NegotiationState, on_table, scale_of
from glee_mcp.games.own_values import seen_value, value
from glee_mcp.games.settings import chances_of_hidden
from glee_mcp.games.turn import promises_deal
from glee_mcp.games.wording import money

FITTED_HORIZONS = (1, 10)
PIES = (0.2, 0.3, 0.4, 0.5, 0.7)
"""The surpluses on the grid, in units of the scale."""
CLAIMS = (
    *(0.991, 0.97, 0.94, 0.9, 0.86, 0.82, 0.78, 0.74, 0.7, 0.65, 0.6, 0.55, 0.501),
    *(0.45, 0.4, 0.34, 0.28, 0.21, 0.14, 0.06),
)
"""The shares of a visible surplus to ask for. 0.501 and 0.991 step just past the many ties at a half and at 99%."""
INSIDE = (0.015, 0.08, 0.17, 0.28, 0.41, 0.56, 0.72, 0.88)
"""How far inside each possible hidden value to price, as parts of the way to the next."""
WIDE = {0.45: 0.06, 0.62: 0.13, 0.78: 0.17, 0.93: 0.14, 1.08: 0.14, 1.28: 0.17, 1.6: 0.13, 2.2: 0.06}
"""The wide prior: the opponent's value as a multiple of ours, and its chance. Each stands for those around it."""
STRAY = {0.6: 0.005, 0.9: 0.005, 1.12: 0.005, 1.8: 0.005}
"""What is left of it beside the grid, if our own value is on that and nobody says how it was drawn."""
FARTHEST = 1e6
"""An offer is taken to be at most this many units from our value, which keeps the arithmetic finite."""


@lru_cache(maxsize=512)
def settings(clock: RoundClock, them: Player, pie: float, hidden_value: float | None) -> tuple[str, str]:
    """The names of the nearest fitted opponents and rank curve. Opponents go by how many grid values would pay them."""
    if hidden_value is None:
        return f"{clock.name}|visible", f"{clock.name}|visible"
    below = VALUES.index(nearest(VALUES, hidden_value))
    strength = len(VALUES) - 1 - below if them == "player_1" else below
    return f"{clock.name}|hidden|{strength}", f"{clock.name}|hidden|{nearest(PIES, pie):g}"


class NegotiationAnalysis(HagglingAnalysis):
    def __init__(self, view: NegotiationState, me: Player, drawn: Drawing | None) -> None:
        self.view, self.me = view, me
        self.sign = 1 if me == "player_1" else -1
        self.value, theirs = value(view, me), seen_value(view, OTHER[me])
        self.clock = RoundClock.of(view.get("max_rounds"), me, FITTED_HORIZONS)
        self.accept = {"decision": "AcceptOffer"}
        self.leave = {"decision": "RejectOffer" if view["round"] == self.clock.horizon else "WalkAway"}
        self.surplus = None if theirs is None else self.sign * (theirs - self.value)
        scale = scale_of(self.value)
        is_on_grid = round(self.value / scale, 9) in VALUES
        self.unit = max(self.surplus or 0, 0) or (scale if is_on_grid else abs(self.value)) or 100.0
        self.exact_values: Mapping[float, float] = {}
        """The chances of the values that the opponent can be known to have one of. The rest is the wide prior's."""
        if theirs is None and drawn:
            self.exact_values = chances_of_hidden("negotiation", view, f"{OTHER[me]}_value", drawn)
        elif is_on_grid:
            self.exact_values = {each * scale: (1 - sum(STRAY.values())) / len(VALUES) for each in VALUES}
        self.cases = self._hidden_cases(promises_deal(drawn)) if theirs is None else (self._case(theirs, 1.0),)
        prices = [(row["round"], row["offer"]["price"], row["decided_by"] != me) for row in view["history"]]
        if view["phase"] == "decision":
            prices.append((view["round"], on_table(view)["price"], False))
        offered: list[Offer] = []
        refused: list[Offer] = []
        for round_number, price, is_ours in prices:
            gain = min(max(self.sign * (price - self.value) / self.unit, -FARTHEST), FARTHEST)
            (refused if is_ours else offered).append(Offer(round_number, gain))
        super().__init__(view, offered, refused)

    def _case(self, theirs: float, prior: float) -> HiddenValueCase:
        pie = max(round(self.sign * (theirs - self.value) / self.unit, 9), -FARTHEST)
        hidden = theirs / self.unit if self.surplus is None else None
        return HiddenValueCase.of("negotiation", prior, pie, *settings(self.clock, OTHER[self.me], pie, hidden))

    def _hidden_cases(self, deal_possible: bool) -> tuple[HiddenValueCase, ...]:
        chances = dict(self.exact_values)
        if sum(chances.values()) < 1 - 1e-9:
            ratios = STRAY if chances else WIDE
            chances = {(self.value or self.unit) * ratio: chance for ratio, chance in ratios.items()} | chances
        cases = [self._case(each, chance) for each, chance in chances.items()]
        return tuple([case for case in cases if case.pie > 0 or not deal_possible] or cases)

    def asks(self, best_offer: float) -> Sequence[float]:
        if self.surplus is not None and self.surplus > 0:
            return CLAIMS
        pies = sorted((case.pie for case in self.cases if case.pie > best_offer), reverse=True)
        return _asks_inside(tuple(pies)) if pies else (0.25,)  # no deal is expected, but a price must be named

    def price(self, ask: float) -> float:
        exact = self.value + self.sign * ask * self.unit
        price = max(round(exact, 9) if ask == self.last_ask else rounded(exact, self.unit), 0.0)
        return price if self.sign * (price - self.value) >= 0 else float(exact)

    def offer(self, ask: float) -> Action:
        move: Action = {"decision": "RejectOffer"} if self.answering else {}
        move["product_price"] = self.price(ask)
        if self.view.get("messages_allowed"):
            move["message"] = self.message(ask, f"a price of {money(move['product_price'])}")
        return move

    def ask_in(self, move: Action) -> float | None:
        price = move.get("product_price")
        return None if price is None else self.sign * (price - self.value) / self.unit

    def value_chances(self) -> dict[float, float]:
        """Each value that the opponent may have, with its chance, the lowest first."""
        values = [(self.value + self.sign * case.pie * self.unit, each) for case, each in self.plan.chances.items()]
        return {round(each, 2): chance for each, chance in sorted(values)}


@lru_cache(maxsize=256)
def _asks_inside(pies: tuple[float, ...]) -> list[float]:
    """Asks just inside each of these surpluses, the largest first, and on down to the next."""
    inside = INSIDE[:: (len(pies) + 2) // 3]
    return [high - part * (high - low) for high, low in pairwise((*pies, 0.0)) for part in inside]
