"""The board, an MCP App: its page, the tools that open it, and the quiet reads by which it follows a game."""

from typing import TYPE_CHECKING

from mcp.server.apps import APP_MIME_TYPE, Apps
from mcp.server.mcpserver.resources import FunctionResource

from glee_mcp.games import Json
from glee_mcp.games.turn import ending, situation
from glee_mcp.server.arguments import read_arguments
from glee_mcp.server.catalogue import GAME_ID

if TYPE_CHECKING:
    from glee_mcp.player.player import PlatformPlayer
    from glee_mcp.player.tracked_game import TrackedGame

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
    """The board marks its reads with an argument that no schema advertises, since a host may drop `_meta`."""
    return tool in ("game_state", "pending_games") and arguments.get("board") is True


async def board_reply(player: "PlatformPlayer", tool: str, arguments: Json) -> Json:
    """What the player already knows. It takes no note that is meant for the model, and spends no request on a poll."""
    tracker = player.tracker
    if tool == "pending_games":
        games = [_brief(game) for game in tracker.games.values()]
        queued = list(tracker.joins.open)
        return {"platform": player.settings.platform, "games": games, "waiting": [], "queued": queued, "unseen": 0}
    game_id = read_arguments(tool, [GAME_ID], {"game_id": arguments.get("game_id")})["game_id"]
    game = tracker.find(game_id)
    if game is None or player.settings.local:  # locally a read is free, and another process may have moved
        game = await player.game(game_id)
    return await _shown(player, game)


def _html() -> str:
    from glee_mcp.web.pages import page

    return page("board").html


def _brief(game: "TrackedGame") -> Json:
    summary = situation(game.payload) if game.status == "your_turn" else "It is the opponent's turn."
    if game.status == "finished":
        summary = ending(game.family, game.payload.get("your_player", "player_1"), game.result or {})
    where = {"game_id": game.id, "game_family": game.family, "status": game.status, "round": game.round}
    return where | {"summary": summary}


async def _shown(player: "PlatformPlayer", game: "TrackedGame") -> Json:
    from glee_mcp.player.review import in_words, review
    from glee_mcp.web.game_view import controls, describe_game

    # The call that tells the model of the end makes the review. Begun here first, it would reach that call empty.
    settled = game.status == "finished" and game.id not in player.tracker.unreported_endings
    if settled:
        await review(player, game)
    turns = player.tracker.journal.turns(game.id)
    # Who chose a move is news only when it was not somebody in this conversation.
    own_moves = [
        {"round": at, "action": turn.action, "by": None if turn.by in ("host", "person") else turn.by}
        for at, turn in turns.items()
    ]
    form = controls(game.payload) if game.status == "your_turn" else None
    board = {
        "story": describe_game(game.payload, game.result, own_moves),
        "controls": form,
        "may_move": player.settings.local and not game.autoplay,
        "local": player.settings.local,
        "seconds_left": player.seconds_left(game),
        "review": in_words(game.review or {}),
        "settled": settled,
    }
    return _brief(game) | {"board": board}
