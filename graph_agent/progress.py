"""What a run shows on stderr: a live line on a terminal, plain lines elsewhere, and a table at the end."""

import os
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.live import Live
from rich.table import Table
from rich.text import Text

from glee_mcp.games import FAMILIES, FORFEITS, Json
from glee_mcp.games.wording import money
from glee_mcp.text import one_line
from graph_agent.usage import Usage


class _Stderr(Console):
    """Games must go on when nobody reads any more: Ctrl+C also ends a `| tee`, and a terminal can be closed."""

    def print(self, *objects: Any, **options: Any) -> None:
        try:
            super().print(*objects, **options)
        except OSError:
            self.on_broken_pipe()

    def on_broken_pipe(self) -> None:
        self.quiet = True
        with suppress(OSError, ValueError), Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), self.file.fileno())  # so that a policy's own prints do not raise


class Progress:
    def __init__(self, wanted: int | None = None) -> None:
        self._console = _Stderr(file=sys.stderr, highlight=False, force_jupyter=False)
        self._wanted = wanted
        self._finished = self._moves = self._open = self._queued = 0
        self._began = time.monotonic()
        self._live: Live | None = None

    def start(self) -> None:
        if self._console.is_terminal and not self._console.is_dumb_terminal:
            self._live = Live(console=self._console, get_renderable=self._status, transient=True)
            self._live.start()

    def stop(self) -> None:
        if self._live:
            with suppress(OSError):
                self._live.stop()

    def inherited(self, games: int) -> None:
        self.say(f"First finishing {counted(games, 'game')} that an earlier run left open.")
        self._wanted = None if self._wanted is None else self._wanted + games

    def say(self, news: str) -> None:
        self._console.print(Text(one_line(news, 700)), soft_wrap=True)

    def moved(self) -> None:
        self._moves += 1

    def lobby(self, open_games: int, queued: int) -> None:
        self._open, self._queued = open_games, queued

    def finished(self, result: Json) -> None:
        self._finished += 1
        family, player, payoff = result["game_family"], result["your_player"], result["payoff"]
        role = FAMILIES[family].role(player) if family in FAMILIES else player
        paid = "" if payoff is None else f", {money(payoff)}"
        self.say(f"[{self._finished}{self._of}] {family} as {role}: {result['outcome']}{paid}")

    def summarise(self, summary: Json, recent: Json, fallbacks: Counter[str], usage: Usage) -> None:
        if summary["results"]:
            self._console.print(_table(summary, recent))
            played = f"{counted(len(summary['results']), 'game')}, {counted(self._moves, 'move')}"
            self.say(f"{played}, {time.monotonic() - self._began:.1f} s.")
        if usage.calls:
            self.say(f"{usage}.")
        for cause, count in fallbacks.most_common():
            self.say(f"Fallbacks to the advisor: {count}, because the policy {cause}")
        if unfinished := summary.get("unfinished"):
            self.say(f"{counted(len(unfinished), 'game')} unfinished, for the next run to take up:")
            for game_id in unfinished:
                self.say(game_id)

    @property
    def _of(self) -> str:
        return "" if self._wanted is None else f"/{self._wanted}"

    def _status(self) -> Text:
        seconds = time.monotonic() - self._began
        return Text(
            f"{self._finished}{self._of} finished, {self._open} open, {self._queued} queued | "
            f"{self._moves} moves in {seconds:.0f} s | Ctrl+C finishes the open games and stops",
            style="bold",
        )


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _table(summary: Json, recent: Json) -> Table:
    table = Table("Family", box=box.SIMPLE_HEAD, collapse_padding=True)
    for heading in ("Games", "In profit", "Forfeits", *(["Percentile"] if recent else []), "Rating", "Rated"):
        table.add_column(heading, justify="right")
    for family in sorted({result["game_family"] for result in summary["results"]}):
        results = [result for result in summary["results"] if result["game_family"] == family]
        score = summary["scores"].get(family) or {}
        percentile = (recent.get(family) or {}).get("recent_mean_percentile")
        cells = [
            family,
            len(results),
            sum((result["payoff"] or 0) > 0 for result in results),
            sum(result["outcome"] in FORFEITS for result in results),
            *(["-" if percentile is None else f"{percentile:.0%}"] if recent else []),
            score.get("rating", "-"),
            score.get("games_played", "-"),
        ]
        table.add_row(*(Text(one_line(cell, 30)) for cell in cells))
    return table
