"""The arena as an ASGI app: the platform's routes, and our own under /api/arena/."""

import logging
from typing import Annotated

import anyio
from fastapi import FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, BeforeValidator

from glee_mcp.arena import archive
from glee_mcp.arena.errors import RequestRefused, family_named
from glee_mcp.arena.http.access import AccessControl
from glee_mcp.arena.http.boards import Boards
from glee_mcp.arena.http.request_body import JoinRequest, MoveRequest, read_body
from glee_mcp.arena.platform import Arena
from glee_mcp.arena.practice import PracticeRequest, practice_choices
from glee_mcp.arena.ratings import recent_form
from glee_mcp.arena.store import StoreFailure
from glee_mcp.arena.store.games import MAX_GAME_NUMBER
from glee_mcp.games import PLATFORM_FAMILIES, Json
from glee_mcp.text import compact_json
from glee_mcp.web.responses import json_response

log = logging.getLogger(__name__)

RANKING_SECONDS = 5.0
"""The longest that a review waits for its game to be ranked."""

BlankIsUnset = BeforeValidator(lambda given: given or None)
GameNumber = Annotated[int | None, Query(ge=0, le=MAX_GAME_NUMBER), BlankIsUnset]


def new_app() -> FastAPI:
    """With no route yet, and the replies to errors. It needs no lifespan: the clock is the server's."""
    # FastAPI's documentation pages would load their scripts from elsewhere.
    app = FastAPI(title="GLEE arena (unofficial)", version="1", docs_url=None, redoc_url=None)
    for kind in (RequestRefused, RequestValidationError, StoreFailure):
        app.add_exception_handler(kind, _refuse)
    return app


def create_app(arena: Arena, access: AccessControl) -> FastAPI:
    app = new_app()
    _add_keyed_routes(app, arena, access)
    _add_public_routes(app, arena, access)
    describe = app.openapi
    schemes = {"securitySchemes": {"key": {"type": "http", "scheme": "bearer"}}}
    app.openapi = lambda: {**describe(), "components": describe()["components"] | schemes}  # type: ignore[method-assign]
    return app


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestRefused):
        return json_response(error.body, error.status, error.headers)
    if isinstance(error, RequestValidationError):
        problem = error.errors()[0]
        return json_response({"detail": f"Malformed request: {problem['loc'][-1]}: {problem['msg']}"}, 400)
    detail = f"The arena cannot use its store ({error}), so nothing was changed. Check the disk of its GLEE_HOME"
    log.error(detail)
    return json_response({"detail": detail}, 503, {"Retry-After": "1"})


def _reply(content: object) -> Response:
    return Response(compact_json(content), media_type="application/json")


def _keyed_route_spec(body: type[BaseModel] | None = None) -> Json:
    """The OpenAPI entry of a route that needs a key. FastAPI would read a declared body whole, before the key check."""
    entry: Json = {"security": [{"key": []}]}
    if body:
        entry["requestBody"] = {"required": True, "content": {"application/json": {"schema": body.model_json_schema()}}}
    return entry


def _add_keyed_routes(app: FastAPI, arena: Arena, access: AccessControl) -> None:
    @app.get("/api/agent/games/pending", openapi_extra=_keyed_route_spec())
    async def pending_games(request: Request) -> Response:
        return _reply(arena.pending(access.authenticate(request, "platform")))

    @app.post("/api/agent/games/{game_id}/move", openapi_extra=_keyed_route_spec(MoveRequest))
    async def move(request: Request, game_id: str) -> Response:
        agent = access.authenticate(request, "platform")
        body = await read_body(request, MoveRequest)
        return _reply(arena.move(agent, game_id, body.action, body.round, body.phase))

    @app.get("/api/agent/games/{game_id}", openapi_extra=_keyed_route_spec())
    async def game_state(request: Request, game_id: str) -> Response:
        return _reply(arena.game(access.authenticate(request, "platform"), game_id))

    @app.post("/api/agent/queue", openapi_extra=_keyed_route_spec(JoinRequest))
    async def join_queue(request: Request) -> Response:
        agent = access.authenticate(request, "platform")
        return _reply(arena.join(agent, (await read_body(request, JoinRequest)).game_family))

    @app.delete("/api/agent/queue", openapi_extra=_keyed_route_spec())
    async def leave_queue(request: Request, game_family: str = "", family: str = "") -> Response:
        return _reply(arena.leave(access.authenticate(request, "platform"), game_family or family))

    @app.get("/api/agent/stats", openapi_extra=_keyed_route_spec())
    async def stats(request: Request) -> Response:
        return _reply(arena.stats(access.authenticate(request, "platform")))

    @app.post("/api/arena/practice", openapi_extra=_keyed_route_spec(PracticeRequest))
    async def practice(request: Request) -> Response:
        agent = access.authenticate(request, "own")
        return _reply(arena.practice(agent, await read_body(request, PracticeRequest)))

    @app.get("/api/arena/games/{game_id}/review", openapi_extra=_keyed_route_spec())
    async def review(request: Request, game_id: str) -> Response:
        agent = access.authenticate(request, "own")
        with anyio.move_on_after(RANKING_SECONDS):
            while game_id in arena.referee.unranked:
                await anyio.sleep(0.02)
        return _reply(arena.review(agent, game_id))

    @app.get("/api/arena/stats", openapi_extra=_keyed_route_spec())
    async def form(request: Request) -> Response:
        return _reply({"families": recent_form(arena.store, access.authenticate(request, "own").id)})


def _add_public_routes(app: FastAPI, arena: Arena, access: AccessControl) -> None:
    store, served = arena.store, arena.options.served
    boards = Boards(arena)

    @app.get("/api/leaderboard")
    async def family_leaderboard(request: Request, family: str = "") -> Response:
        access.limit_public(request)
        return _reply(boards.ratings((family_named(family or None).name,)))

    @app.get("/api/leaderboard/overall")
    async def overall_leaderboard(request: Request) -> Response:
        access.limit_public(request)
        return _reply(boards.ratings(arena.options.families or tuple(PLATFORM_FAMILIES)))

    @app.get("/api/arena/info")
    async def info(request: Request) -> Response:
        access.limit_public(request)
        options = arena.options
        limits = {"turn_seconds": options.turn_seconds, "rate_limit": str(options.rate_limit or "off")}
        return _reply({**practice_choices(options), **limits, "checks_round": True})

    @app.get("/api/arena/finished")
    async def finished_games(
        request: Request,
        family: str = "",
        agent: str = "",
        before: GameNumber = None,
        limit: Annotated[int | None, Query(ge=1, le=archive.MAX_PAGE), BlankIsUnset] = None,
    ) -> Response:
        access.limit_public(request)
        return _reply(archive.page(store, served, family, before, limit or archive.DEFAULT_PAGE, agent))

    @app.get("/api/arena/finished/{game_id}")
    async def finished_game(request: Request, game_id: str) -> Response:
        access.limit_public(request)
        return _reply(archive.replay(store, served, game_id))
