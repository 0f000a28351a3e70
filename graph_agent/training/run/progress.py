"""Lines that tell how a run is going."""

import sys
import threading
import time
from collections.abc import Callable

from glee_mcp.text import one_line
from graph_agent.usage import Usage

QUIET_SECONDS = 10.0
"""The least time between two lines that only show that the work goes on."""


def to_stderr(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


class Progress:
    def __init__(self, write: Callable[[str], None] | None) -> None:
        self._write, self._lock = write, threading.Lock()
        self._work, self._done, self._total = "", 0, 0
        self._last_line = time.monotonic()

    def say(self, line: str) -> None:
        self._last_line = time.monotonic()
        if self._write:
            self._write(one_line(line, 1000))

    def begin(self, work: str, total: int) -> None:
        self._work, self._done, self._total = work, 0, total

    def advance(self) -> None:
        with self._lock:
            self._done += 1

    def beat(self, spent: Usage) -> None:
        with self._lock:
            if self._work and time.monotonic() - self._last_line >= QUIET_SECONDS:
                self.say(f"  {self._work}: {self._done} of {self._total} done; {spent}")
