"""The teacher's page and its routes, which are private to it. They reach only the exercise that is being served."""

import io
import zlib
from collections import Counter

from fastapi import FastAPI, Request, Response
from pydantic import BaseModel, Field

from glee_mcp.arena import archive
from glee_mcp.arena.agents import NewKey, rename_agent, reset_keys, teacher_key
from glee_mcp.arena.classes.class_charts import ClassCharts
from glee_mcp.arena.classes.standings import StandingsRow, standings
from glee_mcp.arena.errors import RequestRefused
from glee_mcp.arena.http.access import AccessControl, require_same_site
from glee_mcp.arena.http.page_routes import GAMES_ON_THE_PAGE, page_of_names
from glee_mcp.arena.http.request_body import read_body
from glee_mcp.arena.people.attendance import attendance
from glee_mcp.arena.platform import Arena
from glee_mcp.arena.store.agents import AgentAccount
from glee_mcp.arena.store.games import MAX_GAME_NUMBER
from glee_mcp.errors import UsageError
from glee_mcp.games import Json
from glee_mcp.links import SEAT_PAGE, TEACHER_PAGE, is_key, link_to
from glee_mcp.text import write_csv
from glee_mcp.web.responses import add_page, bearer_key, json_response


class TeacherAction(BaseModel):
    """What the page's actions take, each its own part."""

    find: str = ""
    skip: int = Field(0, ge=0)
    agent: str = ""
    before: int | None = Field(None, ge=0, le=MAX_GAME_NUMBER)
    game_family: str = ""
    game_id: str = ""
    id: str = Field("", description="A student's.")
    name: str = Field("", description="The new one, for a renaming.")


def add_teacher_routes(app: FastAPI, arena: Arena, access: AccessControl, charts: ClassCharts) -> None:
    async def act(request: Request) -> Response:
        require_same_site(request)
        if not (label := arena.options.label):
            raise RequestRefused(403, "No exercise is being served. Serve the arena with --label.")
        if not is_key(bearer_key(request), teacher_key(arena.store)):
            access.limit_public(request)
            detail = "Only the teacher's link opens this. Use the one that `serve --label` printed last."
            raise RequestRefused(403, detail, code="bad_key")
        try:
            return json_response(_answer(arena, charts, label, request, await read_body(request, TeacherAction)))
        except UsageError as error:
            raise RequestRefused(400, str(error)) from None

    add_page(app, TEACHER_PAGE, "teacher")
    app.add_route("/api/teacher/{action}", act, ["POST"])


def _answer(arena: Arena, charts: ClassCharts, label: str, request: Request, body: TeacherAction) -> Json:
    store = arena.store
    match request.path_params["action"]:
        case "class":
            rows = attendance(arena)
            games = sorted((row["player_name"], row["games"], row["game_id"]) for row in rows)
            return {
                "version": zlib.crc32(repr((label, games)).encode()),
                "label": label,
                "families": arena.options.families,
                "picture_key": charts.key_to(label),
                "counts": Counter(row["state"] for row in rows),
                **page_of_names(rows, body.find, body.skip),
                **archive.page(store, True, None, body.before, GAMES_ON_THE_PAGE, body.agent, label),
            }
        case "marks":
            write_csv(out := io.StringIO(), StandingsRow._fields, standings(store, label))
            return {"csv": out.getvalue()}
        case "round":
            return {"students": arena.start_round(body.game_family)}
        case "new-link":
            keys: list[NewKey] = []
            reset_keys(store, [_student(arena, body.id).name], keys.extend)
            url = store.people.note("url") or str(request.base_url)
            return {"link": link_to(url, SEAT_PAGE, keys[0].key) if keys[0].person else keys[0].key}
        case "void":
            arena.void(body.game_id)
            charts.forget()
        case "rename":
            rename_agent(store, _student(arena, body.id), body.name)
        case "let-in":
            store.agents.let_in(_student(arena, body.id).id)
        case _:
            raise RequestRefused(404, "Not Found")
    return {}


def _student(arena: Arena, public_id: str) -> AgentAccount:
    """The student that is about to be changed, whose open page learns of it at the next await."""
    for agent in arena.store.agents.served():
        if agent.public_id == public_id:
            arena.referee.wakeups.notify([agent.id])
            return agent
    raise RequestRefused(404, "There is no such student", code="not_found")
