"""The advisor for negotiation, on the method of `haggling`. The unit is the surplus if visible, or else the scale."""

import math
from collections.abc import Sequence
from itertools import pairwise

from glee_mcp.advisor.curves import nearest
from glee_mcp.advisor.haggling.analysis import HagglingAnalysis, HagglingPosition, rounded
from glee_mcp.advisor.haggling.belief import HiddenValueCase, Offers
from glee_mcp.advisor.haggling.clock import RoundClock
from glee_mcp.games import OTHER, Action, Json, Player
from glee_mcp.games.negotiation.state import VALUES
from glee_mcp.games.wording import money

FITTED_HORIZON = 10
PIES = (0.2, 0.3, 0.4, 0.5, 0.7)
"""The surpluses on the grid, in units of the scale."""
CLAIMS = (
    *(0.991, 0.97, 0.94, 0.9, 0.86, 0.82, 0.78, 0.74, 0.7, 0.65, 0.6, 0.55, 0.501),
    *(0.45, 0.4, 0.34, 0.28, 0.21, 0.14, 0.06),
)
"""The shares of a visible surplus to ask for. 0.501 and 0.991 step just past the many ties at a half and at 99%."""
INSIDE = (0.015, 0.08, 0.17, 0.28, 0.41, 0.56, 0.72, 0.88)
"""How far inside each possible hidden value to price, as parts of the way to the next."""
OFF_GRID = ((0.55, 0.07), (0.7, 0.13), (0.85, 0.2), (1.0, 0.2), (1.15, 0.17), (1.35, 0.13), (1.6, 0.07), (2.0, 0.03))
"""Off the grid, the opponent's value as a multiple of ours, and its chance: about log-normal, as wide as the grid."""
STRAY, STRAY_ROOM = 0.01, 0.25
"""The chance that the opponent's value is none of those expected, and how far beyond the best of them it then is."""
ROUNDING = 0.001
"""How far, in units, a rounded price can be from its ask."""
FARTHEST = 1e6
"""An offer is taken to be at most this many units from our value, which keeps the arithmetic finite."""


def clock_of(view: Json, me: Player) -> RoundClock:
    return RoundClock.of(view, me, 1 if view.get("max_rounds") == 1 else FITTED_HORIZON)


def settings(clock: RoundClock, visible: bool, pie: float, strength: int) -> tuple[str, str]:
    """The names of the nearest fitted opponents and rank curve. `strength` is how many grid values would pay them."""
    if visible:
        return f"{clock.name}|visible", f"{clock.name}|visible"
    return f"{clock.name}|hidden|{strength}", f"{clock.name}|hidden|{nearest(PIES, pie):g}"


def strength_of(player: Player, value: float) -> int:
    below = VALUES.index(nearest(VALUES, value))
    return len(VALUES) - 1 - below if player == "player_1" else below


def grid_scale(value: float) -> float | None:
    """The game's scale, which a value on the grid reveals; None for a value off the grid."""
    scale = 10.0 ** round(math.log10(value)) if value > 0 else None
    return scale if scale and abs(nearest(VALUES, value / scale) - value / scale) < 1e-9 else None


class NegotiationAnalysis(HagglingAnalysis):
    def __init__(self, view: Json, me: Player) -> None:
        self.view, self.me = view, me
        self.sign = 1 if me == "player_1" else -1
        self.value = view[f"{me}_value"]
        clock, answering = clock_of(view, me), view["phase"] == "decision"
        self.accept = {"decision": "AcceptOffer"}
        self.leave = {"decision": "RejectOffer" if view["round"] == clock.horizon else "WalkAway"}
        offers = [row["offer"] for row in view["history"]] + ([view["last_offer"]] if answering else [])
        theirs = view.get(f"{OTHER[me]}_value")
        self.surplus = None if theirs is None else self.sign * (theirs - self.value)
        scale = grid_scale(self.value)
        unit = max(self.surplus or 0, 0) or scale or abs(self.value) or (offers and offers[0]["price"]) or 100.0
        offered: list[tuple[int, float]] = []
        refused: list[tuple[int, float]] = []
        for offer in offers:
            gain = min(max(self.sign * (offer["price"] - self.value) / unit, -FARTHEST), FARTHEST)
            (refused if offer["from_player"] == me else offered).append((offer["round"], gain))
        asks: Sequence[float]
        if self.surplus is None:
            cases = self._hidden_cases(clock, self.value / unit, bool(scale), offered)
            asks = _hidden_ladder(cases)
        else:
            cases = [_case(1.0, clock, True, max(self.surplus / unit, -FARTHEST), 0)]
            asks = CLAIMS if self.surplus > 0 else () if answering else (STRAY_ROOM,)
        floor = offered[-1][1] if answering else 0.0
        ladder = [ask for ask in asks if ask > floor and self.value + self.sign * ask * unit >= 0]
        if refused and not clock.horizon:
            # With no last word to come, taking an offer back only makes a deadlock.
            ladder = [ask for ask in ladder if ask <= refused[-1][1] + ROUNDING] or ladder[-1:]
        may_leave = self.surplus is None or self.surplus <= 0
        super().__init__(
            HagglingPosition(clock, view["round"], answering, unit, 1.0, offered, refused, cases, ladder, may_leave)
        )

    def _hidden_cases(self, clock: RoundClock, own: float, on_grid: bool, offered: Offers) -> list[HiddenValueCase]:
        values = [(value, 1 / len(VALUES)) for value in VALUES] if on_grid else list(OFF_GRID)
        pies = [round(self.sign * (value - own), 9) for value, _ in values]
        stray = max(0, *pies, *(gain for _, gain in offered)) + STRAY_ROOM
        if self.sign < 0:
            stray = min(stray, own)
        other = OTHER[self.me]
        cases = [
            _case(chance, clock, False, pie, strength_of(other, value if on_grid else 1.1))
            for (value, chance), pie in zip(values, pies, strict=True)
        ]
        return [*cases, _case(STRAY, clock, False, stray, 2)]

    def _price(self, ask: float) -> float:
        exact = self.value + self.sign * ask * self.position.unit
        price = max(rounded(exact, self.position.unit), 0.0)
        return price if self.sign * (price - self.value) >= 0 else float(exact)

    def offer(self, ask: float) -> Action:
        position, price = self.position, self._price(ask)
        move: Action = {"decision": "RejectOffer"} if position.answering else {}
        move["product_price"] = price
        if self.view.get("messages_allowed"):
            if position.round + position.answering == position.clock.horizon:
                move["message"] = f"This is the last round: {money(price)}, or no deal for either of us."
            else:
                move["message"] = f"I can {'sell' if self.sign > 0 else 'buy'} at {money(price)}, and close right now."
        return move

    def ask_in(self, move: Action) -> float | None:
        price = move.get("product_price")
        return None if price is None else self.sign * (price - self.value) / self.position.unit

    def outlying_price(self) -> float | None:
        """The opponent's best price, if that is better for us than any value that it was expected to have."""
        *expected, _ = self.position.cases
        best = max((gain for _, gain in self.position.offered), default=0.0)
        return self._price(best) if best > max(0, *(case.pie for case in expected)) + ROUNDING else None

    def value_chances(self) -> list[tuple[float, float]]:
        """Each value that the opponent may have, with its chance, the likeliest first."""
        unit = self.position.unit
        chances = [
            (rounded(self.value + self.sign * case.pie * unit, unit), sum(guess.weight for guess in guesses))
            for case, guesses in self.belief
        ]
        return sorted(chances, key=lambda pair: -pair[1])


def _case(prior: float, clock: RoundClock, visible: bool, pie: float, strength: int) -> HiddenValueCase:
    return HiddenValueCase.of("negotiation", prior, pie, *settings(clock, visible, pie, strength))


def _hidden_ladder(cases: Sequence[HiddenValueCase]) -> list[float]:
    """Asks just inside each value that the opponent could have, and on down to the next."""
    *expected, stray = (case.pie for case in cases)
    pies = sorted({0.0, *(pie for pie in expected if pie > 0)}, reverse=True)
    inside = INSIDE if len(pies) <= 4 else INSIDE[::2]
    asks = [high - part * (high - low) for high, low in pairwise(pies) for part in inside]
    beyond = [stray - part * STRAY_ROOM for part in ((0.6,) if asks else (0.3, 0.6, 0.9))]
    return [ask for ask in beyond if ask > pies[0]] + asks
