"""What a run says on stderr while it plays."""

import sys
import time

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.text import Text

from glee_mcp.text import one_line

LOG_SECONDS = 10.0
"""Between two lines of progress where there is no terminal to draw a bar on."""


class Meter:
    """A bar on a terminal or in a notebook, and a line now and then in a log."""

    def __init__(self, games: int, *, shown: bool) -> None:
        self._games, self._shown = games, shown
        self._console = Console(stderr=True, soft_wrap=True)
        self._drawn = shown and (self._console.is_terminal or self._console.is_jupyter)
        columns = TextColumn("Games"), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
        self._bar = Progress(*columns, console=self._console, transient=True, refresh_per_second=4)
        self._task = self._bar.add_task("", total=games)
        self._logged = time.monotonic()
        self._said: set[str] = set()

    def __enter__(self) -> "Meter":
        if self._drawn:
            self._bar.start()
        return self

    def __exit__(self, *error: object) -> None:
        if self._drawn:
            self._bar.stop()

    def start_at(self, played: int) -> None:
        """Games of an earlier sitting, which say nothing about the pace."""
        self._bar.reset(self._task, completed=played)

    def show(self, played: int) -> None:
        if self._drawn:
            self._bar.update(self._task, completed=played)
        elif self._shown and time.monotonic() - self._logged >= LOG_SECONDS:
            self._logged = time.monotonic()
            self.say(f"{played:,} of {self._games:,} games played.")

    def say(self, words: str, *, once: str | None = None) -> None:
        """`once` names a topic that is spoken of only the first time."""
        if once in self._said:
            return
        if once:
            self._said.add(once)
        if self._drawn:
            self._console.print(Text(one_line(words, 1000)))
        else:
            # In one write, or a log line from another thread lands before the line's end.
            print(f"{one_line(words, 1000)}\n", end="", file=sys.stderr, flush=True)
