"""The figure of many games of one family: their offers as dots, beside theory's lines."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from glee_mcp.figures import Axis, Element, Key, Plot
from glee_mcp.games import counted, money
from glee_mcp.games.theory import Chart, Line

MOST_ROUNDS = 20
MOST_TIMES_A_GUIDE = {"share": 4, "money": 2.5}
"""A higher offer is left out, since it would flatten the rest."""


class _Heap(NamedTuple):
    """The offers that one dot stands for."""

    x: float
    y: float
    series: int
    size: int


def offers_figure(title: str, chart: Chart, lines: Sequence[Line], settings: Sequence[str]) -> Element:
    by_round, (noun, verb) = chart.x == "Round", chart.counted
    label = money if chart.unit == "money" else _percent
    levels = [level for _, level in chart.guides]
    ceiling = max(levels, default=math.inf) * MOST_TIMES_A_GUIDE[chart.unit]
    last = MOST_ROUNDS if by_round and not chart.shows_rates else math.inf
    heaps = [heap for heap in _heaps(chart) if heap.y <= ceiling and heap.x <= last]
    rounds = max((heap.x for heap in heaps), default=1)
    x = Axis.counting(chart.x, 0.5, rounds + 0.5) if by_round else Axis.around(chart.x, (0, 100))
    heights = [*levels, *(heap.y for heap in heaps)] if levels else (0, 1 if chart.unit == "share" else 100)
    series = Key(chart.series[0], 0), Key(chart.series[1], 1, "ring")
    theories = [Key(name, at if lines[1:] else 2, "dashes") for at, (name, _) in enumerate(lines)]
    title += f", {counted(len(chart.dots), noun)}, {sum(dot.taken for dot in chart.dots):,} {verb}"
    plot = Plot(title, [*series, *theories], x, Axis.around(chart.y, heights, label), height=190)
    plot.guides(chart.guides)
    for key, (_, points) in zip(theories, lines, strict=True):
        plot.line(key, _path(points, x, by_round))
    least, largest = (2, 4) if by_round and plot.unit < 24 else (3, 5 if chart.shows_rates else 9)
    growth = min(1, ((largest / least) ** 2 - 1) / max((heap.size for heap in heaps), default=1))
    apart = min(0.4, 28 / plot.unit) * by_round
    for heap in heaps:
        words = f"{heap.size:,} at {label(heap.y)}. {chart.x}: {heap.x:g}"
        radius = least * math.sqrt(1 + (heap.size - 1) * growth)
        plot.dot(series[heap.series], (heap.x + (heap.series - 0.5) * apart, heap.y), words, radius)
    caption = f"A larger dot stands for more {noun}s. Left out: simulated opponents' moves, {noun}s that got no answer"
    if outside := len(chart.dots) - sum(heap.size for heap in heaps):
        caption += f", {counted(outside, noun)} beyond the axes"
    return plot.finish(f"{caption}." + f" In every game: {', '.join(settings)}." * bool(settings))


def _percent(share: float) -> str:
    return f"{round(share * 100, 1):g}%"


def _heaps(chart: Chart) -> list[_Heap]:
    if not chart.shows_rates:
        alike = Counter((offer.x, float(f"{offer.y:.4g}"), int(not offer.taken)) for offer in chart.dots)
        return [_Heap(*place, size) for place, size in sorted(alike.items())]
    bought = defaultdict(list)
    for unit in chart.dots:
        bought[unit.x, int(not unit.y)].append(unit.taken)
    return [_Heap(x, sum(each) / len(each), series, len(each)) for (x, series), each in sorted(bought.items())]


def _path(points: Sequence[tuple[float, float]], axis: Axis, by_round: bool) -> list[tuple[float, float]]:
    """A level line crosses the whole figure, and a round's own prediction crosses that round's column."""
    if len({y for _, y in points}) == 1:
        return [(axis.low, points[0][1]), (axis.high, points[0][1])]
    return [(x + edge, y) for x, y in points if x <= axis.high for edge in ((-0.5, 0.5) if by_round else (0,))]
