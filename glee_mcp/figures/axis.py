"""An axis, and the round numbers along it."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Self

LARGEST = 1e100
"""A player can name any amount. A larger one is drawn at the axis's end, where sums would overflow."""


def _plain(number: float) -> str:
    return f"{number:,.10g}"


class Axis(NamedTuple):
    name: str
    low: float
    high: float
    ticks: Sequence[float]
    label: Callable[[float], str] = _plain

    @classmethod
    def around(
        cls,
        name: str,
        values: Iterable[float],
        label: Callable[[float], str] = _plain,
        least_step: float = 0.01,
        steps: int = 5,
    ) -> Self:
        """From a round number below the values to one above them, in about so many steps."""
        values = [min(max(value, -LARGEST), LARGEST) for value in values] or [0]
        low, high = min(values), max(values)
        rough = max(((high - low) or abs(low) / 2) / steps, abs(low) / 1e6, least_step)
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(power * times for times in (1, 2, 5, 10) if power * times >= rough * 0.999)
        first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
        if first == last:
            first, last = first - 1, last + 1
        ticks = [round(count * step, 9) for count in range(first, last + 1)]
        return cls(name, ticks[0], ticks[-1], ticks, label)

    @classmethod
    def counting(cls, name: str, low: float, high: float) -> Self:
        """From `low` to `high` exactly, with ticks at whole numbers."""
        high = max(high, low + 1)
        ticks = cls.around(name, (low, high), least_step=1, steps=8).ticks
        return cls(name, low, high, [tick for tick in ticks if low <= tick <= high])

    def place(self, value: float, start: float, end: float) -> float:
        """Where a value lies if the axis runs from `start` to `end`. One beyond the axis lies at its end."""
        share = (min(max(value, self.low), self.high) - self.low) / (self.high - self.low)
        return start + share * (end - start)
