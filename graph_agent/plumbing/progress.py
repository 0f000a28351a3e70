"""What `play`, `eval` and `train` show on stderr while they work."""

import os
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Hashable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Self

from glee_mcp.text import one_line, redact

if TYPE_CHECKING:
    import rich.progress

QUIET_SECONDS = 10.0
"""The silence after which a log gets a status line."""


def to_stderr(line: str) -> None:
    """Print a line. Work must go on when nobody reads any more, as when Ctrl+C has ended a `| tee`."""
    try:
        # In one write, or a log line from another thread lands before the line's end.
        print(f"{line}\n", end="", file=sys.stderr, flush=True)
    except OSError:
        with suppress(OSError, ValueError), Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), sys.stderr.fileno())  # so that a policy's own prints do not raise


class Topic(NamedTuple):
    """A notice that is told once, and of whose kind there can be very many."""

    kind: str
    """In the plural, such as "tracebacks"."""
    about: Hashable


class Progress:
    """Lines of news, and a status: a bar inside `with` on a terminal or in a notebook, else a line now and then."""

    _with_bars: ClassVar[set["Progress"]] = set()

    def __init__(
        self,
        write: Callable[[str], None] | None = to_stderr,
        *,
        with_status: bool = True,
        most_alike: int | None = None,
    ) -> None:
        self.write = write or (lambda line: None)
        self._with_status = with_status
        self._work, self.done = "", 0
        self.total: int | None = None
        self._lock = threading.Lock()
        self._bar: rich.progress.Progress | None = None
        self._said_at = time.monotonic()
        self._topics: set[Hashable] = set()
        self._most_alike, self._alike = most_alike, Counter[str]()

    def __enter__(self) -> Self:
        if self._with_status and self.write is to_stderr and (sys.stderr.isatty() or "ipykernel" in sys.modules):
            from rich.console import Console
            from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

            columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeRemainingColumn()
            console = Console(stderr=True, soft_wrap=True)
            self._bar = Progress(*columns, console=console, transient=True, refresh_per_second=4)
            self._bar.add_task("Starting", total=None)
            self._bar.start()
            self._with_bars.add(self)
        return self

    def __exit__(self, *error: object) -> None:
        with self._lock:
            bar, self._bar = self._bar, None
        self._with_bars.discard(self)
        if bar:
            with suppress(OSError):
                bar.stop()

    @classmethod
    def remove_bars(cls) -> None:
        """Go on with plain lines, since another process prints or prompts on the same terminal."""
        for progress in cls._with_bars.copy():
            progress.__exit__()

    def say(self, news: str, *, once: Hashable = None, details: str = "") -> None:
        """Show one line, and the lines of `details` under it. `once` names a topic that is told only the first time."""
        if once is not None and once in self._topics:
            return
        self._topics.add(once)
        if isinstance(once, Topic) and self._most_alike:
            self._alike[once.kind] += 1
            if self._alike[once.kind] > self._most_alike:
                self.say(f"Further {once.kind} are not shown here.", once=once.kind)
                return
        self._said_at = time.monotonic()
        indented = (" " * (len(line) - len(line.lstrip())) + one_line(line) for line in redact(details).splitlines())
        self.write("\n".join([one_line(redact(news), 1000), *indented]))

    def begin(self, work: str, total: int | None, done: int = 0) -> None:
        """Start counting a piece of work, which has `total` steps if that is known."""
        self._work, self.total, self.done = work, total, done

    def advance(self, steps: int = 1) -> None:
        with self._lock:
            self.done += steps

    def show_status(self, note: str = "", *, log: bool = True) -> None:
        """Tell how far the work is. Without `log`, only a bar shows it."""
        count = f"{self.done:,}" + ("" if self.total is None else f" of {self.total:,}")
        words = f"{self._work}: {count} done" + (f"; {note}" if note else "")
        with self._lock:
            if self._bar:
                self._bar.update(self._bar.task_ids[0], description=words, completed=self.done, total=self.total)
            elif log and self._work and self._with_status and time.monotonic() - self._said_at >= QUIET_SECONDS:
                self.say(words)
