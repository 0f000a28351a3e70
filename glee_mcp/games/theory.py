"""What game theory predicts for selfish players who do not mind risk, and the chart that sets real play beside it."""

from collections.abc import Iterable, Sequence
from typing import Generic, Literal, NamedTuple

from glee_mcp.games.measures import Measures
from glee_mcp.games.state import View
from glee_mcp.games.types import ROUND_CAP, Json, Player

Line = tuple[str, tuple[tuple[float, float], ...]]
"""A name and the points, on the axes of the family's chart."""


class Prediction(NamedTuple):
    """The prediction in words, and as lines. Where theory names no single outcome there is no line."""

    words: str
    lines: tuple[Line, ...] = ()


class Dot(NamedTuple):
    """An offer, a bid or a unit that was answered, at its place in the chart."""

    x: float
    y: float
    taken: bool
    by: Player


class Chart(NamedTuple):
    """How many games of one family are drawn together."""

    y: str
    dots: Sequence[Dot] = ()
    x: str = "Round"
    unit: Literal["share", "money"] = "share"
    series: tuple[str, str] = ("Accepted", "Refused")
    guides: Sequence[tuple[str, float]] = ()
    counted: tuple[str, str] = ("offer", "accepted")
    """What a dot is, and what it is when `taken`."""
    shows_rates: bool = False
    """Whether it shows the part of the dots that was taken. Then a dot's `y` is 1 in the first series, and else 0."""
    fits_lines: bool = True
    """Whether a prediction's lines are on these axes."""


class Theory(Generic[View]):
    """The default predicts nothing and draws nothing."""

    empty_chart = Chart("Offers")

    def predict(self, config: View) -> Prediction:
        return Prediction("No prediction is known for this game.")

    def measures(self, config: View, player: Player) -> Measures:
        """Those that follow from the prediction."""
        return Measures()

    def dots(self, state: View) -> Iterable[Dot]:
        """Those of one finished game."""
        return ()

    def chart(self, games: Sequence[tuple[View, Sequence[Dot]]], fixed: Json) -> Chart:
        """Of games, each as its configuration and dots. `fixed` has the settings in which they all agree."""
        return self.empty_chart._replace(dots=[dot for _, dots in games for dot in dots])


def level(name: str, height: float) -> Line:
    return name, ((1, height), (ROUND_CAP, height))
