"""The dashboard as an ASGI app: its page, and the journal as JSON for whoever has its link. It only reads."""

import re
import secrets
import socket
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import cast

import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp

from glee_mcp.errors import GleeError, UsageError
from glee_mcp.games import GameView, Json
from glee_mcp.journal.reader import FILTERS, JournalReader
from glee_mcp.links import DASHBOARD_PAGE, is_key, link_to
from glee_mcp.listening import server_config, url_of
from glee_mcp.settings import is_live
from glee_mcp.statistics import Mean
from glee_mcp.storage import make_private_folder
from glee_mcp.web.curves import curves
from glee_mcp.web.game_view import describe_game, role_of
from glee_mcp.web.responses import add_page, bearer_key, json_response, loopback_only

STOP_SECONDS = 4
KEY_FILE = "dashboard.key"
NO_KEY = "Only the dashboard's own link opens it. Use the one that glee-mcp dashboard prints when it starts."


def stored_key(home: Path) -> str:
    """It is made on first use and kept, so that a link outlives the process, unless the home cannot be written."""
    with suppress(OSError, ValueError):
        if (key := (home / KEY_FILE).read_text(encoding="ascii").strip()).isalnum():
            return key
    key = secrets.token_hex(16)
    with suppress(OSError):
        make_private_folder(home)
        with tempfile.NamedTemporaryFile("w", encoding="ascii", dir=home, delete=False) as private:
            private.write(key)
        Path(private.name).replace(home / KEY_FILE)
    return key


@contextmanager
def serving(reader: JournalReader, listener: socket.socket, key: str) -> Iterator[str]:
    """Serve on a thread, which leaves signals and the log's set-up to the caller. It yields the link."""
    server = uvicorn.Server(server_config(dashboard_app(reader, key)))
    thread = threading.Thread(target=server.run, args=([listener],), name="glee-dashboard", daemon=True)
    thread.start()
    try:
        yield link_to(url_of(listener), DASHBOARD_PAGE, key)
    finally:
        server.should_exit = True
        thread.join(STOP_SECONDS)


def dashboard_app(reader: JournalReader, key: str) -> ASGIApp:
    def overview(request: Request) -> Response:
        query = request.query_params
        only = {name: query[name] for name in FILTERS if query.get(name)}
        seat, before, other = (
            _number(name, query[name]) if query.get(name) else None for name in ("seat", "before", "compare")
        )
        found = _worded(reader.overview(seat, only, before, query.get("sort")))
        found["curves"] = curves(found, by_date=query.get("axis") == "time")
        if other is not None:
            found["compared"] = _worded(reader.overview(other, {}, None, None))
            found["results"] = [row | {"gap": _gap(row, found["compared"]["results"])} for row in found["results"]]
        return json_response(found)

    def game(request: Request) -> Response:
        record = reader.game(_number("A game's number", request.path_params["number"]))
        if record is None:
            return json_response({"detail": "The journal has no game with this number."}, 404)
        shown = describe_game(cast(GameView, record), record["result"], record["turns"])
        shown["players"].get(record["your_player"], {}).update(name=record["agent"], percentile=record["percentile"])
        review = record["review"] or {}
        return json_response(shown | {"finished_at": record["finished_at"], "review": review, "seat": record["seat"]})

    def private(answer: Callable[[Request], Response]) -> Callable[[Request], Response]:
        refusal = {"detail": NO_KEY, "code": "bad_key"}
        return lambda request: answer(request) if is_key(bearer_key(request), key) else json_response(refusal, 403)

    def refused(request: Request, error: Exception) -> Response:
        return json_response({"detail": str(error)}, 400 if isinstance(error, UsageError) else 503)

    routes = [Route("/api/overview", private(overview)), Route("/api/games/{number}", private(game))]
    app = Starlette(routes=routes, exception_handlers={GleeError: refused})
    add_page(app, DASHBOARD_PAGE, "dashboard")
    return loopback_only(app)


def _worded(overview: Json) -> Json:
    overview["seats"] = [each | {"why_unranked": _why_unranked(each["platform"])} for each in overview["seats"]]
    for part in ("open", "games", "results"):
        overview[part] = [{**row, "role": role_of(row["family"], row["player"])} for row in overview[part]]
    return overview


def _gap(result: Json, others: list[Json]) -> Json | None:
    """How far a mean percentile is above another agent's in the same family and seat."""
    both = [result, *(row for row in others if (row["family"], row["player"]) == (result["family"], result["player"]))]
    means = [Mean(row["mean_percentile"], row["stderr"], row["ranked"]) for row in both if row["ranked"]]
    if len(means) < 2:
        return None
    gap = means[0].minus(means[1])
    return {"difference": gap.mean, "margin": gap.margin, "clear": gap.differs_from_zero()}


def _why_unranked(platform: str) -> str:
    """Why a game on `platform` can lack a percentile."""
    if is_live(platform):
        return "The live platform tells no percentiles."
    left_out = "Undone, rewound and void games are left out, and so is one whose player quit before it was ranked."
    if platform == "local":
        return left_out
    return (
        "Under an arena's rate limit, an agent spends its requests on play and asks for no percentiles: "
        f"the arena's own page has them. {left_out}"
    )


def _number(name: str, text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,18}", text):
        raise UsageError(f"{name} must be a whole number.")
    return int(text)
