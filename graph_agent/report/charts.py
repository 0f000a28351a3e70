"""The report's charts as data: rows of dots with intervals, on one axis."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from glee_mcp.games import Json
from graph_agent.analysis.types import Difference, Rating
from graph_agent.report import group_phrases, phrases

FIELD_RATING = 2000
MOST_TICKS = 6
WIDEST_MARGIN = 2000
"""Rating points. An interval from a handful of games is cut off, so that it does not squeeze all the others."""


class Mark(NamedTuple):
    """A dot with its interval. `policy` is its place in the standings, from 0."""

    value: float | None
    interval: Sequence[float] | None
    figure: str
    policy: int | None = None

    @classmethod
    def of_points(cls, figures: Rating | Difference | None, policy: int | None = None) -> "Mark":
        if figures is None:
            return cls(None, None, "-", policy)
        return cls(
            phrases.value_of(figures), phrases.telling_interval(figures), phrases.with_margin(figures, "±"), policy
        )

    @classmethod
    def of_record(cls, record: Json, measure: str, policy: int | None = None) -> "Mark":
        """From a record of `--by`."""
        low, high = record[f"{measure}_low"], record[f"{measure}_high"]
        figure = group_phrases.with_margin(record, measure, "±")
        return cls(record[measure], None if low is None else (low, high), figure, policy)


class ChartRow(NamedTuple):
    label: str
    marks: list[Mark]
    note: str = ""


@dataclass(frozen=True)
class ChartAxis:
    low: float
    high: float
    step: float
    reference: float | None
    """Where a dashed line stands."""

    @classmethod
    def around(cls, rows: Iterable[ChartRow], reference: float | None, least_span: float = 100) -> "ChartAxis":
        points = [] if reference is None else [reference]
        for value, interval, *_ in (mark for row in rows for mark in row.marks):
            if value is not None:
                low, high = interval or (value, value)
                points += [max(low, value - WIDEST_MARGIN), min(high, value + WIDEST_MARGIN)]
        low, high = min(points, default=0), max(points, default=0)
        low = min(low, high - least_span)
        unit = 10 ** math.floor(math.log10((high - low) / MOST_TICKS))
        step = next(unit * times for times in (1, 2, 5, 10, 20) if (high - low) / (unit * times) < MOST_TICKS - 1)
        return cls(math.floor(low / step + 1e-9) * step, math.ceil(high / step - 1e-9) * step, step, reference)

    @property
    def steps(self) -> int:
        return round((self.high - self.low) / self.step)

    @property
    def ticks(self) -> list[float]:
        return [round(self.low + count * self.step, 9) + 0.0 for count in range(self.steps + 1)]

    def place(self, value: float) -> float:
        """In percent of the chart's width."""
        return round(min(max((value - self.low) / (self.high - self.low), 0), 1) * 100, 2)


class Chart(NamedTuple):
    title: str
    rows: list[ChartRow]
    axis: ChartAxis


def on_one_axis(rows: dict[str, list[ChartRow]], reference: float | None, least_span: float = 100) -> list[Chart]:
    """A chart under each title, all to the same scale."""
    axis = ChartAxis.around((row for part in rows.values() for row in part), reference, least_span)
    return [Chart(title, part, axis) for title, part in rows.items() if part]
