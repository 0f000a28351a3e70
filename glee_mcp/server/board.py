"""The board, an MCP App: its page, the tools that open it, and the reads by which it follows a game."""

from typing import TYPE_CHECKING

from mcp.server.apps import APP_MIME_TYPE, Apps
from mcp.server.mcpserver.resources import FunctionResource

from glee_mcp.games import Json
from glee_mcp.server.arguments import GameArguments
from glee_mcp.server.person_board import public_brief

if TYPE_CHECKING:
    from glee_mcp.player.player import PlatformPlayer

URI = "ui://glee/board.html"
OPENED_BY = ("queue", "pending_games", "game_state")
"""A host draws a new board for each call of these. `move` is not among them: one board follows a whole game."""


def board_extension() -> Apps:
    apps = Apps()
    apps.add_resource(
        FunctionResource(
            uri=URI,
            name="board",
            title="The game board",
            mime_type=APP_MIME_TYPE,
            meta={"ui": {"prefersBorder": True}},
            fn=_html,
        )
    )
    return apps


def board_meta(tool: str) -> Json | None:
    # The flat key is the one that hosts of the extension's first draft read.
    return {"ui": {"resourceUri": URI}, "ui/resourceUri": URI} if tool in OPENED_BY else None


def is_from_board(tool: str, arguments: Json) -> bool:
    """The board marks its calls with an argument that no schema advertises, since a host may drop `_meta`."""
    if tool == "move":  # only for the person's seat in a game against the model
        return "board" in arguments
    return tool in ("game_state", "pending_games") and arguments.get("board") is True


async def board_reply(player: "PlatformPlayer", tool: str, arguments: Json) -> Json:
    """Answer the board from what the player knows. It takes no note that is meant for the model, and sends no poll."""
    from glee_mcp.player.review import ensure_review, review_in_words
    from glee_mcp.server.rendering import render_brief
    from glee_mcp.web.board_view import board_view

    tracker = player.tracker
    if tool == "pending_games":
        games = [
            (public_brief if player.person.plays_in(game) else render_brief)(game) for game in tracker.games.values()
        ]
        queued = list(tracker.joins.open)
        return {"platform": player.settings.platform, "games": games, "waiting": [], "queued": queued, "unseen": 0}
    game_id = GameArguments.read(tool, {"game_id": arguments.get("game_id")}).game_id
    game = tracker.find(game_id)
    if game is None or player.settings.local:  # locally a read is free, and another process may have moved
        game = await player.game(game_id)
    await ensure_review(player, game)
    turns = tracker.journal.turns(game.id)
    # Who chose a move is news only when it was not somebody in this conversation.
    own_moves = [
        {"round": at, "action": turn.action, "by": None if turn.by in ("host", "person") else turn.by}
        for at, turn in turns.items()
    ]
    board = board_view(
        game.payload,
        game.status,
        game.result,
        own_moves,
        person_plays=player.settings.person_plays,
        on_autoplay=bool(game.running_autoplay),
        practice=game.practice or bool(game.review and game.review.get("practice")),
        seconds_left=player.seconds_left(game),
        review=f"{review_in_words(game.review or {})} {game.notice}".strip(),
    )
    return {**render_brief(game), "board": board}


def _html() -> str:
    from glee_mcp.web.pages import page

    return page("board").html
