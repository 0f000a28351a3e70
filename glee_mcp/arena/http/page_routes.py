"""The served arena's public page, and the routes that are private to it."""

import unicodedata
from collections.abc import Sequence
from typing import Annotated

from fastapi import FastAPI, Query, Request, Response

from glee_mcp.arena import archive
from glee_mcp.arena.classes.class_charts import ClassCharts
from glee_mcp.arena.errors import family_named
from glee_mcp.arena.http.access import AccessControl
from glee_mcp.arena.http.boards import Boards
from glee_mcp.arena.http.routes import GameNumber
from glee_mcp.arena.platform import Arena
from glee_mcp.games import FAMILIES, PLATFORM_FAMILIES, Json
from glee_mcp.text import letters
from glee_mcp.web.game_view import describe_arena_game
from glee_mcp.web.responses import add_page, json_response

GAMES_ON_THE_PAGE, NAMES_ON_THE_PAGE = 20, 100


def add_page_routes(app: FastAPI, arena: Arena, access: AccessControl, charts: ClassCharts) -> None:
    store, options, boards = arena.store, arena.options, Boards(arena)

    def exercise_shown(label: str | None, key: str) -> Json | None:
        if not (labels := store.exercises.labels()):
            return None
        label = label or labels[0]
        return {"labels": labels, "label": label, "served": options.label, "pictures": charts.pictures(label, key)}

    def rankings(label: str | None, family: str) -> list[Json]:
        """An exercise has one order, that of its marks. Else one family's, or the overall one and the others'."""
        if label:
            return [{"label": label, "rows": boards.marks(label)}]
        overall = options.families or tuple(PLATFORM_FAMILIES)
        apart = [(name,) for name in FAMILIES if name not in overall]
        groups = [(family_named(family).name,)] if family else [overall, *apart]
        return [{"families": group, "rows": boards.ratings(group)} for group in groups]

    add_page(app, "/", "arena")

    @app.get("/api/arena/overview", include_in_schema=False)
    async def overview(
        request: Request,
        family: str = "",
        agent: str = "",
        exercise: str = "",
        key: str = "",
        only: str = "",
        find: str = "",
        skip: Annotated[int, Query(ge=0)] = 0,
        before: GameNumber = None,
    ) -> Response:
        """With `only`, the exercise's picture, and no name."""
        access.limit_page(request)
        label = exercise if store.exercises.find(exercise) else options.label
        shown: Json = {"families": list(FAMILIES), "exercise": exercise_shown(label, key)}
        if not only:
            shown["boards"] = [
                board | page_of_names([row for row in board["rows"] if agent in ("", row["player_name"])], find, skip)
                for board in rankings(label, family)
                if board["rows"]
            ]
            shown |= archive.page(store, True, family, before, GAMES_ON_THE_PAGE, agent)
        return json_response(shown)

    @app.get("/api/arena/finished/{game_id}/story", include_in_schema=False)
    async def story(request: Request, game_id: str) -> Response:
        access.limit_page(request)
        return json_response(describe_arena_game(archive.replay(store, True, game_id)))


def page_of_names(rows: Sequence[Json], find: str, skip: int) -> Json:
    """The `rows` whose `player_name` holds `find`, less the first `skip`, and the `skip` of the next page."""
    if find:
        rows = [row for row in rows if _plain(find) in _plain(row["player_name"])]
    end = skip + NAMES_ON_THE_PAGE
    return {"rows": rows[skip:end], "next_skip": end if end < len(rows) else None}


def _plain(name: str) -> str:
    return letters(unicodedata.normalize("NFKD", name))
