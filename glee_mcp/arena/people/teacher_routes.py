"""The teacher's page and its routes, which are private to it. They reach only the exercise that is being served."""

import io
import zlib
from collections import Counter
from collections.abc import Awaitable, Callable

from pydantic import BaseModel, Field
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from glee_mcp.arena import archive
from glee_mcp.arena.agents import NewKey, rename_agent, reset_keys, teacher_key
from glee_mcp.arena.classes.class_charts import ClassCharts
from glee_mcp.arena.classes.standings import StandingsRow, standings
from glee_mcp.arena.errors import RequestRefused
from glee_mcp.arena.http.access import AccessControl
from glee_mcp.arena.http.page_routes import GAMES_ON_THE_PAGE, page_of_names
from glee_mcp.arena.http.request_body import JoinRequest, read_body
from glee_mcp.arena.people.attendance import attendance
from glee_mcp.arena.people.seat_routes import page_endpoint
from glee_mcp.arena.platform import Arena
from glee_mcp.arena.store.agents import AgentAccount
from glee_mcp.arena.store.games import MAX_GAME_NUMBER
from glee_mcp.errors import UsageError
from glee_mcp.games import Json
from glee_mcp.links import SEAT_PAGE, TEACHER_PAGE, is_key, link_to
from glee_mcp.text import write_csv
from glee_mcp.web.responses import bearer_key, page_response


class ClassView(BaseModel):
    find: str = ""
    skip: int = Field(0, ge=0)
    agent: str = ""
    before: int | None = Field(None, ge=0, le=MAX_GAME_NUMBER)


class AboutGame(BaseModel):
    game_id: str


class AboutStudent(BaseModel):
    id: str
    name: str = Field("", description="The new one, for a renaming.")


class TeacherRoutes:
    def __init__(self, arena: Arena, access: AccessControl, charts: ClassCharts) -> None:
        self._arena, self._store, self._access, self._charts = arena, arena.store, access, charts
        self._label = arena.options.label or ""
        posts = {
            "class": self._class,
            "marks": self._marks,
            "round": self._round,
            "void": self._void,
            "rename": self._rename,
            "let-in": self._let_in,
            "new-link": self._new_link,
        }
        self.routes = [
            Route(TEACHER_PAGE, self._page, include_in_schema=False),
            *(Route(f"/api/teacher/{name}", self._guarded(each), methods=["POST"]) for name, each in posts.items()),
        ]

    async def _page(self, request: Request) -> Response:
        return page_response("teacher")

    def _guarded(self, handle: Callable[[Request], Awaitable[Json]]) -> Callable[[Request], Awaitable[Response]]:
        async def guarded(request: Request) -> Json:
            if not self._label:
                raise RequestRefused(403, "No exercise is being served. Serve the arena with --label.")
            if not is_key(bearer_key(request), teacher_key(self._store)):
                self._access.limit_public(request)
                detail = "Only the teacher's link opens this. Use the one that `serve --label` printed last."
                raise RequestRefused(403, detail, code="bad_key")
            try:
                return await handle(request)
            except UsageError as error:
                raise RequestRefused(400, str(error)) from None

        return page_endpoint(guarded)

    async def _class(self, request: Request) -> Json:
        view, rows = await read_body(request, ClassView), attendance(self._arena)
        games = sorted((row["player_name"], row["games"], row["game_id"]) for row in rows)
        return {
            "version": zlib.crc32(repr((self._label, games)).encode()),
            "label": self._label,
            "families": self._arena.options.families,
            "picture_key": self._charts.key_to(self._label),
            "counts": Counter(row["state"] for row in rows),
            **page_of_names(rows, view.find, view.skip),
            **archive.page(self._store, True, None, view.before, GAMES_ON_THE_PAGE, view.agent, self._label),
        }

    async def _marks(self, request: Request) -> Json:
        write_csv(out := io.StringIO(), StandingsRow._fields, standings(self._store, self._label))
        return {"csv": out.getvalue()}

    async def _round(self, request: Request) -> Json:
        return {"students": self._arena.start_round((await read_body(request, JoinRequest)).game_family)}

    async def _void(self, request: Request) -> Json:
        self._arena.void((await read_body(request, AboutGame)).game_id)
        self._charts.forget()
        return {}

    async def _rename(self, request: Request) -> Json:
        body = await read_body(request, AboutStudent)
        rename_agent(self._store, self._student(body), body.name)
        return {}

    async def _let_in(self, request: Request) -> Json:
        self._store.agents.let_in(self._student(await read_body(request, AboutStudent)).id)
        return {}

    async def _new_link(self, request: Request) -> Json:
        """A person's new link, or an agent's new key."""
        student = self._student(await read_body(request, AboutStudent))
        keys: list[NewKey] = []
        reset_keys(self._store, [student.name], keys.extend)
        url = self._store.people.note("url") or str(request.base_url)
        return {"link": link_to(url, SEAT_PAGE, keys[0].key) if student.person else keys[0].key}

    def _student(self, body: AboutStudent) -> AgentAccount:
        """The student that is about to be changed, whose open page learns of it at the next await."""
        for agent in self._store.agents.served():
            if agent.public_id == body.id:
                self._arena.referee.wakeups.notify([agent.id])
                return agent
        raise RequestRefused(404, "There is no such student", code="not_found")
