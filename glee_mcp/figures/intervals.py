"""Rows of estimates on one axis, each a dot with its interval as a bar."""

from collections.abc import Sequence
from typing import NamedTuple

from glee_mcp.figures.axis import Axis
from glee_mcp.figures.figure import MARGIN, WIDTH, Element, Figure, Key, width_of

MARK_HEIGHT = 17
MOST_LINES = 36
"""Of labels and marks in one figure, which then fits a printed page."""


class Mark(NamedTuple):
    """`words` stand beside it. One with a `number`, from 0, has that hue, and shows the number from 1."""

    value: float | None
    interval: Sequence[float] | None
    words: str
    number: int | None = None
    guide: float | None = None
    """Where a dashed line stands, to hold it against."""


class Row(NamedTuple):
    label: str
    marks: Sequence[Mark]


def interval_figures(
    title: str, rows: Sequence[Row], axis: Axis, caption: str, legend: Sequence[Key] = ()
) -> list[Element]:
    """One figure, or several where the rows are many. `caption` says what the bars and the dashed line mean."""
    most = max(1, MOST_LINES // (1 + max((len(row.marks) for row in rows), default=0)))
    parts = [rows[at : at + most] for at in range(0, len(rows), most)]
    titles = [f"{title} ({at + 1} of {len(parts)})" for at in range(len(parts))] if parts[1:] else [title]
    return [_drawn(Figure(each, legend), part, axis, caption) for each, part in zip(titles, parts, strict=False)]


def _drawn(figure: Figure, rows: Sequence[Row], axis: Axis, caption: str) -> Element:
    marks = [mark for row in rows for mark in row.marks]
    left = MARGIN + 10
    right = WIDTH - MARGIN - 14 - max(80, *(width_of(mark.words) for mark in marks))
    for row in rows:
        figure.bottom += 3
        figure.write(row.label, "ink")
        down = f"{figure.bottom}v{MARK_HEIGHT * len(row.marks)}"
        figure.add("path", "rule", d="".join(f"M{axis.place(tick, left, right):.1f} {down}" for tick in axis.ticks))
        for mark in row.marks:
            _draw_mark(figure, mark, axis, left, right)
    figure.scale(axis, left, right)
    if any(mark.interval and any(_cuts(mark.interval, axis)) for mark in marks):
        caption += " An arrow ends a bar that goes on beyond the axis."
    if any(mark.value is not None and not mark.interval for mark in marks):
        caption += " A dot has no bar where its games are too few or too alike."
    return figure.finish(caption)


def _draw_mark(figure: Figure, mark: Mark, axis: Axis, left: float, right: float) -> None:
    y, colour = figure.bottom + MARK_HEIGHT / 2, "ink" if mark.number is None else mark.number
    if mark.guide is not None:
        x = axis.place(mark.guide, left, right)
        figure.add("path", "ink", d=f"M{x:.1f} {figure.bottom}v{MARK_HEIGHT}", stroke_dasharray="3 2")
    figure.bottom += MARK_HEIGHT
    if mark.interval:
        start, end = (axis.place(each, left, right) for each in mark.interval)
        figure.add("path", colour, d=f"M{start:.1f} {y}H{end:.1f}", stroke_width=3)
        for x, length, is_cut in zip((start, end), (-9, 9), _cuts(mark.interval, axis), strict=True):
            if is_cut:
                figure.add("polygon", colour, points=f"{x:.1f},{y - 5} {x + length:.1f},{y} {x:.1f},{y + 5}")
    if mark.value is not None:
        figure.symbol(Key("", colour, "number"), axis.place(mark.value, left, right), y)
    figure.add("text", "ink", mark.words, x=WIDTH - MARGIN, y=y + 4, text_anchor="end")


def _cuts(interval: Sequence[float], axis: Axis) -> tuple[bool, bool]:
    return interval[0] < axis.low - 1e-9, interval[1] > axis.high + 1e-9
