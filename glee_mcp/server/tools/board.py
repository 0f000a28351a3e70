"""The tools by which the board, an MCP App, follows a game. They take no note that is meant for the model.

In a game between the model and the person, the board holds the person's seat, which the model must not reach. That
seat's view, and the token with which it moves, travel in a result's `_meta`, which a host gives to no model.
"""

import secrets
from typing import TYPE_CHECKING

from mcp.types import CallToolResult

from glee_mcp.errors import UsageError
from glee_mcp.games import Json
from glee_mcp.server.arguments import Count, Flag, Text
from glee_mcp.server.results import success

if TYPE_CHECKING:
    from glee_mcp.player.tracked_game import TrackedGame
    from glee_mcp.server.app import GleeServer


def add_tools(server: "GleeServer") -> None:
    own_token = secrets.token_urlsafe()

    @server.game_tool("The board's games", read_only=True, board_only=True)
    async def board_games() -> CallToolResult:
        """For the board alone: every open game."""
        from glee_mcp.server.rendering import render_open_games

        return success(render_open_games(server.player()), {})

    @server.game_tool("The board's game", read_only=True, board_only=True)
    async def board_game(game_id: Text, wakes: Flag = False) -> CallToolResult:
        """For the board alone: what it draws of a game. `wakes` says that it can tell the model of a move."""
        from glee_mcp.player.review import ensure_review
        from glee_mcp.server.rendering import render_board

        player = server.player()
        game = player.tracker.find(game_id)
        if game is None or player.settings.local:  # locally a read is free, and another process may have moved
            game = await player.game(game_id)
        if player.person.plays_in(game):
            return persons_seat(game, wake=wakes and player.take_wake(game))
        await ensure_review(player, game)
        return success(render_board(player, game), {})

    @server.game_tool("The person's move", irreversible=True, board_only=True)
    async def board_move(
        game_id: Text, token: Text, round: Count, move: Json, allow_loss: Flag = False
    ) -> CallToolResult:
        """For the board alone: play the person's move in their game against the model."""
        player = server.player()
        game = await player.game(game_id)
        has_token = secrets.compare_digest(token.encode(errors="replace"), own_token.encode())
        if not (has_token and player.person.plays_in(game)):
            raise UsageError("Only the person moves in their seat, on the board or at the link. Nothing was sent.")
        player.person.move(game, round, move, allow_loss=allow_loss)
        return persons_seat(await player.game(game_id), wake=False)

    def persons_seat(game: "TrackedGame", *, wake: bool) -> CallToolResult:
        from glee_mcp.server.rendering import render_public

        page = server.player().person.page()
        seat = {"game": page.seat.game(game.id), "token": own_token, "wake": wake}
        return success({**render_public(game), "link": page.link(game.id)}, {"glee/seat": seat})
