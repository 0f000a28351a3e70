"""The tools by which the board, an MCP App, follows a game. They take no note that is meant for the model.

In a game between the model and the person, the board holds the person's seat, which the model must not reach. That
seat's view, and the token with which it moves, travel in a result's `_meta`, which a host gives to no model.
"""

import secrets
from typing import TYPE_CHECKING

from mcp.types import CallToolResult

from glee_mcp.errors import UsageError
from glee_mcp.games import GameReply, Json, LobbyReply
from glee_mcp.server.arguments import Count, Flag, Text
from glee_mcp.server.results import success
from glee_mcp.server.toolbox import BOARD_ONLY, Toolbox
from glee_mcp.settings import now

if TYPE_CHECKING:
    from glee_mcp.player.player import PlatformPlayer
    from glee_mcp.player.tracked_game import TrackedGame

GONE_SECONDS = 10.0
"""A board asks every few seconds. One that has been silent for this long cannot be relied on to wake the model."""


def add_tools(box: Toolbox) -> None:
    own_token = secrets.token_urlsafe()

    @box.tool("The board's games", BOARD_ONLY, read_only=True)
    async def board_games() -> CallToolResult:
        """For the board alone: every open game."""
        player = box.player()
        games, queued = [_brief(player, game) for game in player.tracker.games.values()], [*player.tracker.joins.open]
        return success(LobbyReply(platform=box.settings.platform, games=games, waiting=[], queued=queued, unseen=0), {})

    @box.tool("The board's game", BOARD_ONLY, read_only=True)
    async def board_game(game_id: Text, wakes: Flag = False) -> CallToolResult:
        """For the board alone: what it draws of a game. `wakes` says that it can tell the model of a move."""
        player = box.player()
        game = player.tracker.find(game_id)
        if game is None or player.settings.local:  # locally a read is free, and another process may have moved
            game = await player.game(game_id)
        if player.person.plays_in(game):
            return persons_seat(game, wake=wakes and _take_wake(player, game))
        board = await _board(player, game)
        return success({**_brief(player, game), "board": board}, {})

    @box.tool("The person's move", BOARD_ONLY, irreversible=True)
    async def board_move(
        game_id: Text, token: Text, round: Count, move: Json, allow_loss: Flag = False
    ) -> CallToolResult:
        """For the board alone: play the person's move in their game against the model."""
        player = box.player()
        game = await player.game(game_id)
        has_token = secrets.compare_digest(token.encode(errors="replace"), own_token.encode())
        if not (has_token and player.person.plays_in(game)):
            raise UsageError("Only the person moves in their seat, on the board or at the link. Nothing was sent.")
        player.person.move(game, round, move, allow_loss=allow_loss)
        return persons_seat(await player.game(game_id), wake=False)

    def persons_seat(game: "TrackedGame", *, wake: bool) -> CallToolResult:
        page = box.player().person.page()
        seat = {"game": page.seat.game(game.id), "token": own_token, "wake": wake}
        return success({**_brief(box.player(), game), "link": page.link(game.id)}, {"glee/seat": seat})


def _brief(player: "PlatformPlayer", game: "TrackedGame") -> GameReply:
    """Of a game against the person, only what both seats know."""
    from glee_mcp.server.reporter import brief

    return brief(game, "The person's seat is on the board and at the link." if player.person.plays_in(game) else None)


async def _board(player: "PlatformPlayer", game: "TrackedGame") -> Json:
    from glee_mcp.player.review import ensure_review, review_in_words
    from glee_mcp.web.board_view import board_view

    await ensure_review(player, game)
    journal = player.tracker.journal
    # Who chose a move is news only when it was not the person of this conversation.
    own_moves = [
        {"round": at, "action": turn.action, "by": None if turn.by in ("host", "person") else turn.by}
        for at, turn in journal.turns(game.id).items()
    ]
    return board_view(
        game.payload,
        game.status,
        game.result,
        own_moves,
        person_plays=player.settings.person_plays,
        watching=bool(game.running_autoplay) or journal.is_models(game.id),
        practice=game.practice or bool(game.review and game.review.get("practice")),
        seconds_left=player.sender.seconds_left(game),
        review=f"{review_in_words(game.review or {})} {game.notice}".strip(),
    )


def _take_wake(player: "PlatformPlayer", game: "TrackedGame") -> bool:
    """Note that a board is there to wake the model, and say whether it should.

    That is true once for each turn or end that the model was not told of and is not waiting for.
    """
    game.board_wakes_until = now() + GONE_SECONDS
    is_news = game.status != "waiting" and game.reported != (game.status, game.round)
    if not is_news or player.callers or game.running_autoplay:
        return False
    game.reported = game.status, game.round
    return True
