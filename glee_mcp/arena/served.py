"""The arena on a port, with a clock."""

import asyncio
import logging
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import uvicorn
from fastapi import FastAPI
from filelock import FileLock, Timeout

from glee_mcp.arena.classes.class_charts import ClassCharts
from glee_mcp.arena.http.access import AccessControl
from glee_mcp.arena.http.page_routes import add_page_routes
from glee_mcp.arena.http.routes import create_app
from glee_mcp.arena.people.seat_routes import SeatRoutes
from glee_mcp.arena.people.teacher_routes import add_teacher_routes
from glee_mcp.arena.platform import Arena
from glee_mcp.errors import UsageError
from glee_mcp.listening import server_config
from glee_mcp.storage import make_private_folder, store_error

log = logging.getLogger(__name__)

TICK_SECONDS, FAST_TICK_SECONDS = 0.1, 0.02
"""How late a timeout or the house can be. The fast tick is for an arena with a wait of under `SHORT_WAIT_SECONDS`."""
SHORT_WAIT_SECONDS = 3.0
STALL_SECONDS = 0.5
"""A longer gap between ticks is downtime, such as a closed laptop, and not a busy moment."""
STOP_SECONDS = 30.0
"""A longer one counts as a stop, after which the class may have gone home."""
OPEN_FILES = 8192
"""Each connection takes one, and macOS starts a process with 256."""


class ArenaClock:
    """Ends due turns and starts due games. It stops while the arena cannot answer, so downtime times nobody out."""

    def __init__(self, arena: Arena) -> None:
        self.arena = arena
        arena.restart_clocks()
        self._last_tick = arena.now()

    def tick(self) -> bool:
        now = self.arena.now()
        if now - self._last_tick > STOP_SECONDS:
            self.arena.restart_clocks()
        elif now - self._last_tick > STALL_SECONDS:
            self.arena.store.running.postpone_clocks(self.arena.options.label, now - self._last_tick)
        self._last_tick = now
        return self.arena.tick()

    async def run(self) -> None:
        options = self.arena.options
        waits = filter(None, (options.turn_seconds, options.house_after, *options.house_thinks))
        idle = FAST_TICK_SECONDS if any(wait < SHORT_WAIT_SECONDS for wait in waits) else TICK_SECONDS
        while True:
            try:
                pause = 0 if self.tick() else idle
            except Exception as error:
                log.error("The arena's clock cannot use the store, and will try again: %r", error)
                pause = 2 * STALL_SECONDS
            await asyncio.sleep(pause)


def served_app(arena: Arena) -> FastAPI:
    """The routes for the stored keys, the people's pages and the teacher's."""
    access, charts = AccessControl(arena.store.agents.with_key, arena.options.rate_limit), ClassCharts(arena.store)
    app = create_app(arena, access)
    add_page_routes(app, arena, access, charts)
    add_teacher_routes(app, arena, access, charts)
    SeatRoutes(arena, access).add_to(app)
    return app


class ArenaServer(uvicorn.Server):
    def __init__(self, arena: Arena) -> None:
        super().__init__(server_config(served_app(arena)))
        self._clock = ArenaClock(arena)

    async def main_loop(self) -> None:
        ticking = asyncio.create_task(self._clock.run())
        try:
            await super().main_loop()
        finally:
            ticking.cancel()
            self._clock.arena.referee.wakeups.close()

    async def on_tick(self, counter: int) -> bool:
        return not self._clock.arena.store.has_file() or await super().on_tick(counter)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """A game that has ended is in the marks before its exercise is left."""
        await super().shutdown(sockets)
        while self._clock.arena.referee.rank_a_step(practice_too=False):
            pass


@contextmanager
def only_server_of(home: Path) -> Iterator[None]:
    """Two servers of one home would run each other's clocks. The system drops the lock when its process dies."""
    lock = FileLock(home / "locks" / "arena.lock")
    try:
        make_private_folder(home / "locks")
        lock.acquire(blocking=False)
    except Timeout:
        raise UsageError(
            f"Another arena is being served from {home}, so this one did not start. Stop that one, or give this one "
            "a GLEE_HOME of its own."
        ) from None
    except OSError as error:
        raise store_error(home, error) from None
    try:
        yield
    finally:
        lock.release()


def allow_many_connections() -> None:
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(OPEN_FILES, hard)
        if 0 <= soft < wanted:
            with suppress(OSError, ValueError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
