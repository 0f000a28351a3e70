"""The dashboard's figures: an agent's rating and its form over time, with a line for each family."""

from datetime import datetime

from glee_mcp.figures import Axis, Element, Key, Plot
from glee_mcp.games import FAMILIES, Json
from glee_mcp.web.game_view import titled

Curve = list[tuple[float, float]]


def curves(overview: Json, *, by_date: bool) -> dict[str, Element | None]:
    """Each is None until it has a point."""
    agent = next((each["agent"] for each in overview["seats"] if each["id"] == overview["seat"]), None) or "The agent"

    def lines(part: str, scale: int) -> dict[Key, Curve]:
        return {
            _key(each["family"]): [(time if by_date else games, value * scale) for games, time, value in each[part]]
            for each in overview["families"]
            if each[part]
        }

    ratings, form = lines("ratings", 1), lines("form", 100)
    rating = Axis.around("Leaderboard rating, which starts at 1000", (y for line in ratings.values() for _, y in line))
    percentile = Axis.around("Mean percentile of the latest games, where 50 is average", (0, 100))
    return {
        "rating": _figure(f"{agent}: leaderboard rating", ratings, None if by_date else "Games played", rating),
        "form": _figure(f"{agent}: percentile, moving mean", form, None if by_date else "Ranked games", percentile),
    }


def _key(family: str) -> Key:
    return Key(titled(family), [*FAMILIES, family].index(family))


def _figure(title: str, lines: dict[Key, Curve], games: str | None, y: Axis) -> Element | None:
    """`games` names the horizontal axis. With None, that is the time."""
    places = [x for line in lines.values() for x, _ in line]
    if not places:
        return None
    x = Axis.counting(games or "Date", min(places), max(places))
    plot = Plot(title, list(lines), x if games else x._replace(ticks=(x.low, x.high), label=_date), y)
    for key, line in lines.items():
        plot.line(key, line)
        plot.dot(key, line[-1], f"{line[-1][1]:,.0f}")
    return plot.finish()


def _date(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds).astimezone():%Y-%m-%d %H:%M}"
