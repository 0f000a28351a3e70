"""The arena on a port, with a clock."""

import asyncio
import errno
import logging
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import uvicorn
from starlette.types import ASGIApp

from glee_mcp.arena.agents import agent_with_key
from glee_mcp.arena.platform import Arena
from glee_mcp.arena.routes import create_app
from glee_mcp.errors import UsageError
from glee_mcp.text import one_line

log = logging.getLogger(__name__)

TICK_SECONDS = 0.02
"""How late a timeout or the house can be. An idle tick costs two indexed reads."""
STALL_SECONDS = 0.5
"""A longer gap between ticks is downtime, such as a closed laptop, and not a busy moment."""
KEEP_ALIVE_SECONDS = 130
"""Longer than a turn, so that a slow move never meets a connection that is just being closed."""
SHUTDOWN_SECONDS = 2
OPEN_FILES = 8192
"""Each connection takes one, and macOS starts a process with 256."""


class Clock:
    """Runs only while the arena can answer, so that downtime times nobody out."""

    def __init__(self, arena: Arena) -> None:
        self.arena = arena
        arena.restart_clocks()
        self._last_tick = arena.now()

    def tick(self) -> bool:
        now = self.arena.now()
        if now - self._last_tick > STALL_SECONDS:
            self.arena.postpone_clocks(now - self._last_tick)
        self._last_tick = now
        return self.arena.tick()

    async def run(self) -> None:
        while True:
            try:
                pause = 0 if self.tick() else TICK_SECONDS
            except Exception as error:
                log.error("The arena's clock cannot use the store, and will try again: %r", error)
                pause = 2 * STALL_SECONDS
            await asyncio.sleep(pause)


class ArenaServer(uvicorn.Server):
    def __init__(self, arena: Arena, wrap: Callable[[ASGIApp], ASGIApp] | None = None) -> None:
        app = create_app(arena, partial(agent_with_key, arena.db))
        config = uvicorn.Config(
            wrap(app) if wrap else app,
            http="h11",  # it bounds the size of headers, and httptools does not
            ws="none",
            interface="asgi3",
            lifespan="off",
            log_config=None,
            log_level="error",
            access_log=False,
            server_header=False,
            timeout_keep_alive=KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        )
        super().__init__(config)
        self._clock = Clock(arena)

    async def main_loop(self) -> None:
        ticking = asyncio.create_task(self._clock.run())
        try:
            await super().main_loop()
        finally:
            ticking.cancel()


def listen(host: str, port: int) -> socket.socket:
    """A listening socket. It is opened here because uvicorn answers a port in use with a log line and an exit."""
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address[:2], family=family, backlog=2048)
    except (OSError, UnicodeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise UsageError(f"Port {port} is in use. Stop what listens there, or choose another --port.") from None
        cause = one_line(getattr(error, "strerror", None) or error).split(" (while")[0]
        raise UsageError(
            f"Cannot listen on '{one_line(host, 60)}', port {port}: {cause}. Check --host and --port."
        ) from None
    # Connections inherit this. Without it, a reply's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def allow_many_connections() -> None:
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(OPEN_FILES, hard)
        if 0 <= soft < wanted:
            with suppress(OSError, ValueError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
