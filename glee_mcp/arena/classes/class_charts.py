"""An exercise's results for the arena's page: what was offered and taken in each family, beside theory."""

import hmac
from collections.abc import Sequence
from typing import NamedTuple

from glee_mcp.arena.agents import teacher_key
from glee_mcp.arena.classes.offers_figure import offers_figure
from glee_mcp.arena.store import ArenaStore
from glee_mcp.arena.store.games import FinishedGame
from glee_mcp.games import FAMILIES, GameSettings, Json, counted, settings_of
from glee_mcp.games.theory import Dot, Prediction
from glee_mcp.links import is_key
from glee_mcp.web.game_view import titled

MOST_GAMES = 500
"""An exercise's picture shows this many of its newest games, which take about 0.1 s to read."""


class _ChartedGame(NamedTuple):
    number: int
    family: str
    config: Json
    prediction: Prediction
    dots: list[Dot]
    """Without the house's, and those of a program with a person's key."""


class ClassCharts:
    """Draws from finished games, with no names. It reads each game once."""

    def __init__(self, store: ArenaStore) -> None:
        self._store = store
        self._known: dict[str, tuple[list[_ChartedGame], list[Json]]] = {}

    def pictures(self, label: str, key: str) -> list[Json] | None:
        """None if the exercise fixes a hidden value, which its pictures would tell, unless `key` is `key_to` them."""
        families, settings = self._store.exercises.find(label) or ((), GameSettings())
        is_secret = any(settings.hidden_keys(family) for family in families)
        if is_secret and not is_key(key, self.key_to(label)):
            return None
        games, pictures = self._known.get(label, ([], []))
        rows = self._store.finished.newest_of_exercise(label, games[0].number if games else 0, MOST_GAMES)
        if rows:
            kept = [row for row in rows if "voided" not in row.ranks["player_1"]]
            games = [*map(_read, kept), *games][:MOST_GAMES]
            played = sorted({game.family for game in games})
            pictures = [_picture(name, [game for game in games if game.family == name]) for name in played]
            self._known[label] = games, pictures
        return pictures

    def key_to(self, label: str) -> str:
        """For the projector's address, which a whole room can read. It opens nothing else."""
        return hmac.new(teacher_key(self._store).encode(), label.encode(), "sha256").hexdigest()[:32]

    def forget(self) -> None:
        """Read every game again, since one has been voided."""
        self._known.clear()


def _read(game: FinishedGame) -> _ChartedGame:
    family, config = game.family, game.setup["config"]
    own = [by for by, seat in game.setup["seats"].items() if seat["type"] != "house" and seat.get("route") != "program"]
    dots = [dot for dot in family.theory.dots(game.match.state) if dot.by in own]
    return _ChartedGame(game.number, family.name, config, family.theory.predict(config), dots)


def _picture(family: str, games: Sequence[_ChartedGame]) -> Json:
    settings = [settings_of(family, game.config) for game in games]
    varied = [key for key in settings[0] if len({each[key] for each in settings}) > 1]
    prediction = games[0].prediction
    if any(game.prediction != prediction for game in games):
        words = f"These games differ in {', '.join(varied)}, and so does what theory says. To see its prediction, "
        prediction = Prediction(words + "give the next exercise one value of each with --set.")
    fixed = {key: value for key, value in settings[0].items() if key not in varied}
    chart = FAMILIES[family].theory.chart([(game.config, game.dots) for game in games], fixed)
    told = [FAMILIES[family].settings[key].told(value) for key, value in fixed.items()]
    title = f"{titled(family)}: {counted(len(games), 'game')}"
    figure = offers_figure(title, chart, prediction.lines if chart.fits_lines else (), told)
    return {"family": family, "games": len(games), "theory": prediction.words, "figure": figure}
