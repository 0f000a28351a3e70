"""Ultimatum: a belief about the opponent's value and demands, and the run of asks that pays most against it."""

import math
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from glee_mcp.advisor.analysis import MoveOutlook, TurnAnalysis
from glee_mcp.games import OTHER, Action, Drawing, Player, own_values
from glee_mcp.games.own_values import TOP
from glee_mcp.games.ultimatum.state import UltimatumState, gain, offers, on_table, share


class DemandSchedule(NamedTuple):
    """How an opponent's demands fall, as parts of what lies between its value and the whole pot."""

    opening: float
    closing: float
    curve: float

    def greed(self, round_number: int, end: int) -> float:
        return self.opening + (self.closing - self.opening) * math.pow((round_number - 1) / max(end - 1, 1), self.curve)

    def need(self, round_number: int, end: int) -> float:
        """The least that it accepts of an offer made in this round: its next demand, or at the end any gain."""
        return 0.0 if round_number >= end else self.greed(round_number + 1, end)


# No recorded games exist, so the numbers below are priors: chosen as plausible, from meek to grasping.
_EVEN = ((0.2, 0.1), (0.4, 0.15), (0.6, 0.2), (0.8, 0.25))
_LATE = ((0.4, 0.3), (0.65, 0.3), (0.9, 0.45))
SCHEDULES = [DemandSchedule(*ends, 1) for ends in _EVEN] + [DemandSchedule(*ends, 3) for ends in _LATE]
NOISE = 5.0
"""Dollars: the standard deviation of a demand around its schedule's."""
SURPRISE = 0.03
"""The likelihood of a move that a type would not make, against 1 for the move that it would."""

_STEP = 2.5
_VALUES = [(cell + 0.5) * _STEP for cell in range(round(TOP / _STEP))]
_ASKS, _LAST_ASKS = 10, 6
"""How many asks are tried for now before the best is refined, and how many for the end of each run."""
_NEIGHBOURS = (-10, -5, 5)
"""Dollars from the best ask to its alternatives."""
_LINES = ("Here is my offer.", "This is a fair way to settle it.", "I would like to close on these terms.")
_LAST_LINE = "This is the last offer of the game. A no pays us both nothing."


def _up_to(sums: Sequence[float], value: float) -> float:
    """A running sum over `_VALUES`, read at any value."""
    if value <= 0:
        return 0.0
    cell, part = divmod(value / _STEP, 1)
    at = int(cell)
    return sums[-1] if at >= len(_VALUES) else sums[at] + part * (sums[at + 1] - sums[at])


def _highest_taker(ask: float, need: float) -> float:
    """The highest reservation value with which an opponent of this need accepts."""
    return TOP - ask / (1 - need)


def _weights(view: UltimatumState, me: Player, schedule: DemandSchedule) -> list[float]:
    """The likelihood of the opponent's moves at each of `_VALUES`."""
    end, other = view["max_rounds"], OTHER[me]
    theirs = [offer for offer in offers(view) if offer["proposer"] == other]
    refused = (row["offer"] for row in view["history"] if row["decided_by"] == other)
    above = max((_highest_taker(share(o, me), schedule.need(o["round"], end)) for o in refused), default=0)
    below = min((share(offer, other) for offer in theirs), default=TOP)
    weights = [(1 if value > above else SURPRISE) * (1 if value < below else SURPRISE**2) for value in _VALUES]
    # Its demands miss the schedule alike, so those between the first and the latest would count one miss many times.
    for offer in theirs[:1] + theirs[1:][-1:]:
        greed, kept = schedule.greed(offer["round"], end), share(offer, other)
        for cell, value in enumerate(_VALUES):
            weights[cell] *= SURPRISE + math.exp(-0.5 * ((value + (TOP - value) * greed - kept) / NOISE) ** 2)
    return weights


class _ScheduleBelief(NamedTuple):
    """The belief about the opponent's value, if it follows one of `SCHEDULES`."""

    needs: list[float]
    """What it needs, at each of our remaining offers."""
    mass: list[float]
    """The belief, summed over values."""
    last_offer: list[float]
    """The belief times what the opponent's last offer would pay us, summed over values."""


class UltimatumAnalysis(TurnAnalysis):
    def __init__(self, view: UltimatumState, me: Player, drawn: Drawing | None) -> None:
        self.view, self.value, self.end = view, own_values.value(view, me), view["max_rounds"]
        deciding = view["phase"] == "decision"
        self.offered = gain(view, me, on_table(view)) if deciding else None
        self.rounds = range(view["round"] + deciding, self.end + 1, 2)
        """The rounds in which we can still make an offer."""
        self.ours_is_last = self.end in self.rounds
        self.types = self._types(me, TOP - self.value if drawn and drawn["deal_possible"] else TOP)
        self._worth: dict[float, float] = {}
        self.ask = self._best_ask() if self.rounds else None
        self.waiting = 0.0 if self.ask is None else self._worth_of(self.ask)
        if self.offered is not None and self.offered > 0 and self.offered >= self.waiting:
            self.move = {"decision": "accept"}
        else:
            self.move = {"decision": "reject"} if self.ask is None else self._offer(self.ask)

    def outlook(self, move: Action) -> MoveOutlook:
        if "my_share" in move:
            ask = move["my_share"]
            chance = sum(_up_to(each.mass, _highest_taker(ask, each.needs[0])) for each in self.types)
            return MoveOutlook(self._worth_of(ask), chance)
        return MoveOutlook({"accept": self.offered or 0.0, "reject": self.waiting}.get(move["decision"], 0.0))

    def alternatives(self) -> Sequence[Action]:
        moves: list[Action] = []
        if self.ask is not None:
            moves += [self._offer(ask) for ask in self._around(self.ask, _NEIGHBOURS)]
        if self.offered is not None and self.offered > 0:
            moves.append({"decision": "accept"})
        if self.ask is None:
            moves.append({"decision": "reject"})
        return sorted((move for move in moves if move != self.move), key=lambda move: -self.outlook(move).payoff)

    def value_range(self) -> tuple[float, float]:
        """The range that holds the opponent's reservation value with a chance of 80%."""
        below = self._mass_below()
        low, high = (_STEP * next(at for at, mass in enumerate(below) if mass >= part - 1e-9) for part in (0.1, 0.9))
        return low, high

    @property
    def hope(self) -> float:
        """The chance that some split pays both players."""
        return _up_to(self._mass_below(), TOP - self.value)

    def _mass_below(self) -> list[float]:
        return [sum(sums) for sums in zip(*(each.mass for each in self.types), strict=True)]

    def _types(self, me: Player, highest: float) -> list[_ScheduleBelief]:
        """The belief about an opponent whose value is known to be below `highest`."""
        cells = max(math.ceil(highest / _STEP), 1)
        weights = [_weights(self.view, me, each)[:cells] + [0.0] * (len(_VALUES) - cells) for each in SCHEDULES]
        total, types = sum(map(sum, weights)), []
        for schedule, row in zip(SCHEDULES, weights, strict=True):
            greed = schedule.greed(self.end, self.end)
            pays = (max((TOP - value) * (1 - greed) - self.value, 0.0) for value in _VALUES)
            mass = [0.0, *accumulate(weight / total for weight in row)]
            last_offer = [0.0, *accumulate(weight / total * paid for weight, paid in zip(row, pays, strict=True))]
            types.append(_ScheduleBelief([schedule.need(at, self.end) for at in self.rounds], mass, last_offer))
        return types

    def _least_ask(self) -> float:
        return float(min(math.floor(self.value) + 1, TOP))

    def _best_ask(self) -> float:
        least = self._least_ask()
        step = math.ceil((TOP - least + 1) / _ASKS)
        best = max((least + step * count for count in range(int((TOP - least) // step) + 1)), key=self._worth_of)
        while (better := max(self._around(best, (*_NEIGHBOURS, -1, 1)), key=self._worth_of)) != best:
            best = better
        return best

    def _around(self, ask: float, steps: Sequence[int]) -> list[float]:
        """An ask, and then those at these steps from it that lose nothing."""
        return list(dict.fromkeys(float(min(max(ask + step, self._least_ask()), TOP)) for step in (0, *steps)))

    def _worth_of(self, ask: float) -> float:
        """The expected payoff of asking this now, and then conceding evenly to the best last ask."""
        if ask not in self._worth:
            count, room = len(self.rounds), max(ask - self.value, 0)
            lasts = [self.value + room * (part + 1) / _LAST_ASKS for part in range(_LAST_ASKS if count > 1 else 1)]
            runs = [[ask + (last - ask) * at / max(count - 1, 1) for at in range(count)] for last in lasts]
            self._worth[ask] = max(map(self._run, runs))
        return self._worth[ask]

    def _run(self, asks: Sequence[float]) -> float:
        """The expected payoff of these asks in turn, and then of the opponent's last offer where that pays."""
        total = 0.0
        for needs, mass, last_offer in self.types:
            reached, taken = 0.0, 0.0
            for ask, need in zip(asks, needs, strict=False):
                if (highest := _highest_taker(ask, need)) > reached:
                    takers = _up_to(mass, highest)
                    total += (takers - taken) * (ask - self.value)
                    reached, taken = highest, takers
            if not self.ours_is_last:
                total += last_offer[-1] - _up_to(last_offer, reached)
        return total

    def _offer(self, ask: float) -> Action:
        """The words depend on the round alone, so that they tell nothing of the value."""
        now = self.rounds[0]
        move: Action = {} if self.offered is None else {"decision": "reject"}
        line = _LAST_LINE if now == self.end else _LINES[(now - 1) // 2 % len(_LINES)]
        return {**move, "my_share": float(ask), "message": line}
