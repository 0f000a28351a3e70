"""A summary as one self-contained HTML page. It has no script, and every text in it is escaped."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from glee_mcp.games import money
from graph_agent.evaluation.replays import in_words
from graph_agent.evaluation.results import phrases
from graph_agent.evaluation.results.types import Comparison, Difference, EvalSummary, Rating
from graph_agent.usage import Usage

FIELD_RATING = 2000
COLOURS = 6
"""How many the page's style has. The policy's number beside each mark tells more policies apart."""
MOST_TICKS = 6
WIDEST_MARGIN = 2000
"""Rating points. An interval from a handful of games is cut off, so that it does not squeeze all the others."""


@dataclass(frozen=True)
class ChartAxis:
    low: int
    high: int
    step: int
    reference: int

    @classmethod
    def around(cls, figures: Iterable[Rating | Difference | None], reference: int) -> "ChartAxis":
        points: list[float] = [reference - 50, reference + 50]
        for each in figures:
            if each and (value := phrases.value_of(each)) is not None:
                low, high = each["interval"] or (value, value)
                points += [max(low, value - WIDEST_MARGIN), min(high, value + WIDEST_MARGIN)]
        span = max(points) - min(points)
        step = next((s for s in (50, 100, 200, 500, 1000, 2000) if span / s < MOST_TICKS), 5000)
        return cls(math.floor(min(points) / step) * step, math.ceil(max(points) / step) * step, step, reference)

    @property
    def ticks(self) -> range:
        return range(self.low, self.high + 1, self.step)

    def place(self, value: float) -> float:
        """In percent of the chart's width."""
        return round(min(max((value - self.low) / (self.high - self.low), 0), 1) * 100, 2)


def render(summary: EvalSummary) -> str:
    policies = summary["policies"]
    families = list(policies[0]["families"])
    ratings: dict[str, Sequence[Rating]] = {
        family: [policy["families"][family] for policy in policies] for family in families
    }
    if len(families) > 1:
        ratings = {"overall": policies, **ratings}
    breakdowns = {family: phrases.breakdown_rows(summary, family) for family in families}
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    template = environment.from_string(files(__package__).joinpath("report.html").read_text(encoding="utf-8"))
    page = template.render(
        summary=summary,
        policies=policies,
        ratings=ratings,
        rating_axis=_rating_axis([ratings]),
        breakdowns=breakdowns,
        breakdown_axes={family: _rating_axis(charts.values()) for family, charts in breakdowns.items()},
        difference_axis=_difference_axis,
        colours=COLOURS,
        phrases=phrases,
        value_of=phrases.value_of,
        in_words=in_words,
        money=money,
        usage=Usage,
    )
    return page.lstrip()


def _rating_axis(charts: Iterable[Mapping[str, Sequence[Rating | None]]]) -> ChartAxis:
    return ChartAxis.around((each for chart in charts for row in chart.values() for each in row), FIELD_RATING)


def _difference_axis(comparisons: list[Comparison]) -> ChartAxis:
    return ChartAxis.around((part for each in comparisons for part in (each, *each["families"].values())), 0)
