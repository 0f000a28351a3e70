"""Lines and dots between two axes."""

from collections.abc import Iterable, Sequence

from glee_mcp.figures.axis import Axis
from glee_mcp.figures.figure import MARGIN, WIDTH, Figure, Key, width_of
from glee_mcp.text import inert


class Plot(Figure):
    """A line or a dot with a `step` belongs to that move of a game, and a replay leaves it out until then."""

    def __init__(self, title: str, legend: Sequence[Key], x: Axis, y: Axis, height: int = 130) -> None:
        super().__init__(title, legend)
        self.write(y.name, "ink")
        self._x, self._y = x, y
        self._left = MARGIN + 8 + max(width_of(y.label(tick)) for tick in y.ticks)
        self._right = WIDTH - MARGIN - 6
        self._top = self.bottom + 10
        self._base = self.bottom = self._top + height
        for tick in y.ticks:
            level = self._across(tick, "rule")
            self.add("text", "soft", y.label(tick), x=self._left - 8, y=level + 4, text_anchor="end")
        self.scale(x, self._left, self._right)

    @property
    def unit(self) -> float:
        """The width of 1 on the horizontal axis."""
        return (self._right - self._left) / (self._x.high - self._x.low)

    def guides(self, levels: Iterable[tuple[str, float]]) -> None:
        """Named heights. The names stand at alternate ends, so that two close ones can be read."""
        for at, (name, value) in enumerate(levels):
            level = self._across(value, "soft", "4 4")
            x, anchor = (self._left + 4, "start") if at % 2 else (self._right, "end")
            self.add("text", "soft", name, x=x, y=level + (14 if level < self._top + 12 else -5), text_anchor=anchor)

    def line(self, key: Key, points: Iterable[Sequence[float]], step: int | None = None) -> None:
        self.add(
            "polyline",
            key.colour,
            points=" ".join("{:.1f},{:.1f}".format(*self._place(point)) for point in points),
            fill="none",
            stroke_width=2,
            stroke_linejoin="round",
            stroke_dasharray="5 4" if key.shape == "dashes" else None,
            data_step=step,
        )

    def dot(self, key: Key, point: Sequence[float], words: str, radius: float = 3, step: int | None = None) -> None:
        """`words` show under the pointer."""
        x, y = self._place(point)
        self.add(
            "circle",
            key.colour,
            ["title", {}, inert(f"{key.name}: {words}")],
            cx=x,
            cy=y,
            r=radius,
            stroke="currentColor",
            stroke_width=1.5,
            fill_opacity=0 if key.shape == "ring" else 0.75,
            data_step=step,
        )

    def _place(self, point: Sequence[float]) -> tuple[float, float]:
        return self._x.place(point[0], self._left, self._right), self._y.place(point[1], self._base, self._top)

    def _across(self, value: float, tone: str, dashes: str | None = None) -> float:
        level = self._y.place(value, self._base, self._top)
        self.add("path", tone, d=f"M{self._left:.1f} {level:.1f}H{self._right:.1f}", stroke_dasharray=dashes)
        return level
