"""Serving Streamable HTTP. Every session shares the server's one player."""

import hashlib
import hmac
import socket
from collections.abc import Callable
from urllib.parse import urlsplit

from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from glee_mcp.listening import BackgroundServer, server_config, url_of
from glee_mcp.server.app import GleeServer
from glee_mcp.settings import is_loopback

PATH = "/mcp"
IDLE_SESSION_SECONDS = 24 * 3600
"""A person may leave a local game overnight, and few hosts open a new session by themselves."""


async def serve_http(server: GleeServer, listener: socket.socket, token: str | None, ready: Callable[[], None]) -> None:
    app: ASGIApp = server.streamable_http_app(
        streamable_http_path=PATH, transport_security=_checks(listener), session_idle_timeout=IDLE_SESSION_SECONDS
    )
    config = server_config(_require_token(app, token) if token else app, lifespan="auto", shutdown_seconds=None)
    ready()
    # Signals are left to `serve_until_stopped`: uvicorn would wait for clients before any queue is left.
    await BackgroundServer(config).serve([listener])


def _checks(listener: socket.socket) -> TransportSecuritySettings:
    """Only this machine's own names, which keeps out a web page that has rebound its name to our address."""
    address = urlsplit(url_of(listener))
    names = {"localhost", "127.0.0.1", "[::1]", address.netloc.rpartition(":")[0]}
    hosts = [name + port for name in names for port in ("", ":*")]
    return TransportSecuritySettings(
        allowed_hosts=hosts,
        allowed_origins=[f"{scheme}://{host}" for scheme in ("http", "https") for host in hosts],
        # Other machines know us by names that we cannot list. There the token keeps such a page out.
        validate_host=is_loopback(address.hostname or ""),
    )


def _require_token(app: ASGIApp, token: str) -> ASGIApp:
    """The library's own check is made for OAuth, and would send clients looking for an authorization server."""
    why = "Send the server's GLEE_MCP_TOKEN in the header 'Authorization: Bearer TOKEN'."
    refusal = JSONResponse({"error": "invalid_token", "error_description": why}, 401, {"WWW-Authenticate": "Bearer"})

    def admits(scope: Scope) -> bool:
        scheme, _, given = Headers(scope=scope).get("authorization", "").partition(" ")
        return hmac.compare_digest(_digest(given.strip()), _digest(token)) and scheme.lower() == "bearer"

    async def checked(scope: Scope, receive: Receive, send: Send) -> None:
        await (app if scope["type"] != "http" or admits(scope) else refusal)(scope, receive, send)

    return checked


def _digest(token: str) -> bytes:
    """Digests are equally long, so comparing them does not even give the token's length away."""
    return hashlib.sha256(token.encode()).digest()
