"""The arena as an ASGI app: the platform's routes, and our own under /api/arena/."""

from typing import Annotated

import anyio
from fastapi import FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, BeforeValidator

from glee_mcp.arena import archive
from glee_mcp.arena.errors import RequestRefused, family_named, store_refusal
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

RANKING_SECONDS = 5.0
"""The longest that a review waits for its game to be ranked."""

BlankIsUnset = BeforeValidator(lambda given: given or None)
GameNumber = Annotated[int | None, Query(ge=0, le=MAX_GAME_NUMBER), BlankIsUnset]


def create_app(arena: Arena, access: AccessControl) -> FastAPI:
    """The app needs no lifespan: the clock is the server's."""
    # FastAPI's documentation pages would load their scripts from elsewhere.
    app = FastAPI(title="GLEE arena (unofficial)", version="1", docs_url=None, redoc_url=None)
    _add_platform_routes(app, arena, access)
    _add_own_routes(app, arena, access)
    _add_public_routes(app, arena, access)
    _add_error_replies(app)
    describe = app.openapi
    schemes = {"securitySchemes": {"key": {"type": "http", "scheme": "bearer"}}}
    app.openapi = lambda: {**describe(), "components": describe()["components"] | schemes}  # type: ignore[method-assign]
    return app


def _reply(content: object, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(compact_json(content), status, headers, "application/json")


def _keyed_route_spec(body: type[BaseModel] | None = None) -> Json:
    """The OpenAPI entry of a route that needs a key. FastAPI would read a declared body whole, before the key check."""
    entry: Json = {"security": [{"key": []}]}
    if body:
        entry["requestBody"] = {"required": True, "content": {"application/json": {"schema": body.model_json_schema()}}}
    return entry


def _add_platform_routes(app: FastAPI, arena: Arena, access: AccessControl) -> None:
    @app.get("/api/agent/games/pending", openapi_extra=_keyed_route_spec())
    async def pending_games(request: Request) -> Response:
        return _reply(arena.pending(access.authenticate(request)))

    @app.post("/api/agent/games/{game_id}/move", openapi_extra=_keyed_route_spec(MoveRequest))
    async def move(request: Request, game_id: str) -> Response:
        agent = access.authenticate(request)
        body = await read_body(request, MoveRequest)
        return _reply(arena.move(agent, game_id, body.action, body.round, body.phase))

    @app.get("/api/agent/games/{game_id}", openapi_extra=_keyed_route_spec())
    async def game_state(request: Request, game_id: str) -> Response:
        return _reply(arena.game(access.authenticate(request), game_id))

    @app.post("/api/agent/queue", openapi_extra=_keyed_route_spec(JoinRequest))
    async def join_queue(request: Request) -> Response:
        agent = access.authenticate(request)
        return _reply(arena.join(agent, (await read_body(request, JoinRequest)).game_family))

    @app.delete("/api/agent/queue", openapi_extra=_keyed_route_spec())
    async def leave_queue(request: Request, game_family: str = "", family: str = "") -> Response:
        return _reply(arena.leave(access.authenticate(request), game_family or family))

    @app.get("/api/agent/stats", openapi_extra=_keyed_route_spec())
    async def stats(request: Request) -> Response:
        return _reply(arena.stats(access.authenticate(request)))


def _add_own_routes(app: FastAPI, arena: Arena, access: AccessControl) -> None:
    @app.post("/api/arena/practice", openapi_extra=_keyed_route_spec(PracticeRequest))
    async def practice(request: Request) -> Response:
        agent = access.authenticate_extra(request)
        return _reply(arena.practice(agent, await read_body(request, PracticeRequest)))

    @app.get("/api/arena/games/{game_id}/review", openapi_extra=_keyed_route_spec())
    async def review(request: Request, game_id: str) -> Response:
        agent = access.authenticate_extra(request)
        with anyio.move_on_after(RANKING_SECONDS):
            while game_id in arena.referee.unranked:
                await anyio.sleep(0.02)
        return _reply(arena.review(agent, game_id))

    @app.get("/api/arena/stats", openapi_extra=_keyed_route_spec())
    async def form(request: Request) -> Response:
        return _reply({"families": recent_form(arena.store, access.authenticate_extra(request).id)})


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


def _add_error_replies(app: FastAPI) -> None:
    @app.exception_handler(RequestRefused)
    async def refused(request: Request, refusal: RequestRefused) -> Response:
        return _reply(refusal.body, refusal.status, refusal.headers)

    @app.exception_handler(RequestValidationError)
    async def malformed(request: Request, error: RequestValidationError) -> Response:
        problem = error.errors()[0]
        return _reply({"detail": f"Malformed request: {problem['loc'][-1]}: {problem['msg']}"}, 400)

    @app.exception_handler(StoreFailure)
    async def store_failed(request: Request, error: StoreFailure) -> Response:
        return await refused(request, store_refusal(error))
