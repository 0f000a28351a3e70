"""What our HTTP servers share: a port to listen on, and a quiet uvicorn."""

import asyncio
import errno
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Literal

import uvicorn
from starlette.types import ASGIApp

from glee_mcp.errors import UsageError
from glee_mcp.text import one_line

KEEP_ALIVE_SECONDS = 130
"""Longer than a turn, so that a slow move never meets a connection that is just being closed."""


def server_config(
    app: ASGIApp, lifespan: Literal["auto", "off"] = "off", shutdown_seconds: int | None = 2
) -> uvicorn.Config:
    """No WebSockets, no banner, and no log but errors."""
    return uvicorn.Config(
        app,
        http="h11",  # left to choose, uvicorn takes httptools where that is installed, which reads a head of any size
        loop="asyncio",
        interface="asgi3",
        ws="none",
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        log_config=None,
        log_level="error",
        access_log=False,
        server_header=False,
        lifespan=lifespan,
        timeout_graceful_shutdown=shutdown_seconds,
    )


class BackgroundServer(uvicorn.Server):
    """A server beside other work on its event loop. It leaves signals to the program, which has more to stop."""

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield

    def start(self, listener: socket.socket) -> None:
        self._serving = asyncio.create_task(self.serve([listener]))

    async def stop(self) -> None:
        self.should_exit = True
        await self._serving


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


def listen_on_loopback(port: int | None, usual: int) -> socket.socket:
    """On `port`. With None, on the `usual` one, so that links go on working, or on any if that is taken."""
    if port is None:
        with suppress(UsageError):
            return listen("127.0.0.1", usual)
    return listen("127.0.0.1", port or 0)


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
