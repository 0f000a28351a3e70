"""HTTP replies for the pages and their data."""

from starlette.responses import Response

from glee_mcp.text import compact_json
from glee_mcp.web.pages import page

_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def page_response(name: str) -> Response:
    html, policy = page(name)
    return Response(html, headers=_HEADERS | {"Content-Security-Policy": policy}, media_type="text/html")


def json_response(content: object, status: int = 200) -> Response:
    return Response(compact_json(content), status, _HEADERS, "application/json")
