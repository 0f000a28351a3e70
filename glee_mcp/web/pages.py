"""Each page as one HTML document, with its styles and scripts inside and a policy that allows only those."""

import base64
import hashlib
import json
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from glee_mcp.games import FAMILIES

_SHARED = ("base.css", "game_view.css", "dom.js", "game_view.js")
_SITE = (*_SHARED, "site.css", "site.js", "table.js")
_BOARD = (*_SHARED, "board.css", "amounts.js", "controls.js", "board.js")
_PARTS = {
    "board": (*_BOARD, "host.js", "chat_seat.js", "chat.js"),
    "seat": (*_BOARD, "seat.css", "seat_lobby.js", "seat.js"),
    "dashboard": (*_SITE, "comparison.js", "dashboard.js"),
    "arena": (*_SITE, "arena_parts.js", "exercise.js", "arena.js"),
    "teacher": (*_SITE, "arena_parts.js", "teacher.css", "teacher.js"),
}
"""A page's scripts are joined in this order into one module, so each sees the names of those before it."""

_DOCUMENT = """\
<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>GLEE {name}</title>
<link rel="icon" href="data:,">
<style>{style}</style>
</head>
<body>
<noscript>This page needs JavaScript.</noscript>
<script type="module">{script}</script>
</body>
</html>
"""


class HtmlPage(NamedTuple):
    html: str
    policy: str
    """Its Content-Security-Policy. Trusted Types make the browser refuse any text that is handed to it as markup."""


@cache
def page(name: str) -> HtmlPage:
    style, script = (_joined(name, suffix) for suffix in (".css", ".js"))
    script = f"const FAMILIES = {json.dumps(list(FAMILIES))};\n{script}"
    policy = (
        f"default-src 'none'; script-src {_digest(script)}; style-src {_digest(style)}; connect-src 'self'; "
        "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    )
    return HtmlPage(_DOCUMENT.format(name=name, style=style, script=script), policy)


def _joined(name: str, suffix: str) -> str:
    folder = files("glee_mcp.web") / "assets"
    return "\n".join((folder / part).read_text(encoding="utf-8") for part in _PARTS[name] if part.endswith(suffix))


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
