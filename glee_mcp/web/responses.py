"""HTTP replies for the pages and their data, and the checks of who asks."""

import re

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from glee_mcp.settings import is_loopback
from glee_mcp.text import compact_json
from glee_mcp.web.pages import page

_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def add_page(app: Starlette, path: str, name: str) -> None:
    """It needs no key and has no limit: it is the same for everyone, and a refusal would show as raw JSON."""

    async def endpoint(request: Request) -> Response:
        html, policy = page(name)
        return Response(html, headers=_HEADERS | {"Content-Security-Policy": policy}, media_type="text/html")

    app.add_route(path, endpoint)


def json_response(content: object, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(compact_json(content), status, _HEADERS | (headers or {}), "application/json")


def bearer_key(request: Request) -> str:
    scheme, _, key = request.headers.get("authorization", "").partition(" ")
    return key.strip() if scheme.lower() == "bearer" else ""


def loopback_only(app: ASGIApp) -> ASGIApp:
    """Any site can point its own name at 127.0.0.1, and only the Host header shows it. Any port passes, for tunnels."""

    async def checked(scope: Scope, receive: Receive, send: Send) -> None:
        host = re.fullmatch(r"(?:\[([^\]]+)\]|([^:]+))(?::[0-9]+)?", Request(scope).headers.get("host", ""))
        refusal = {"detail": "This page answers only as 127.0.0.1 or localhost."}
        await (app if host and is_loopback(host[1] or host[2]) else json_response(refusal, 421))(scope, receive, send)

    return checked
