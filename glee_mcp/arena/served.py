"""The arena on a port, with a clock."""

import asyncio
import logging
import sys
from collections.abc import Callable
from contextlib import suppress

import uvicorn
from fastapi import FastAPI
from starlette.types import ASGIApp

from glee_mcp.arena.http.access import AccessControl
from glee_mcp.arena.http.routes import create_app
from glee_mcp.arena.people.seat_routes import SeatRoutes
from glee_mcp.arena.platform import Arena
from glee_mcp.listening import server_config

log = logging.getLogger(__name__)

TICK_SECONDS, FAST_TICK_SECONDS = 0.1, 0.02
"""How late a timeout or the house can be. The fast tick is for an arena with a wait of under `SHORT_WAIT_SECONDS`."""
SHORT_WAIT_SECONDS = 3.0
STALL_SECONDS = 0.5
"""A longer gap between ticks is downtime, such as a closed laptop, and not a busy moment."""
SHUTDOWN_SECONDS = 2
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
        if now - self._last_tick > STALL_SECONDS:
            self.arena.store.running.postpone_clocks(now - self._last_tick)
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
    """The routes for the stored keys, and the people's pages."""
    access = AccessControl(arena.store.agents.with_key, arena.options.rate_limit)
    app = create_app(arena, access)
    app.router.routes += SeatRoutes(arena, access).routes
    return app


class ArenaServer(uvicorn.Server):
    def __init__(self, arena: Arena, wrap: Callable[[ASGIApp], ASGIApp] | None = None) -> None:
        app = served_app(arena)
        config = server_config(wrap(app) if wrap else app, lifespan="off", timeout_graceful_shutdown=SHUTDOWN_SECONDS)
        super().__init__(config)
        self._clock = ArenaClock(arena)

    async def main_loop(self) -> None:
        ticking = asyncio.create_task(self._clock.run())
        try:
            await super().main_loop()
        finally:
            ticking.cancel()
            self._clock.arena.referee.wakeups.close()


def allow_many_connections() -> None:
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(OPEN_FILES, hard)
        if 0 <= soft < wanted:
            with suppress(OSError, ValueError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
