"""The board in a game between the model and the person. It holds the person's seat, which the model must not reach.

What the board reads and the token with which it moves travel in a result's `_meta`, which a host gives to no model.
"""

import secrets
from typing import TYPE_CHECKING, NamedTuple

from glee_mcp.errors import UsageError
from glee_mcp.games import GameReply, Json
from glee_mcp.games.mending import ACTION_KEYS
from glee_mcp.server.arguments import GameArguments, MoveArguments
from glee_mcp.settings import now

if TYPE_CHECKING:
    from glee_mcp.player.player import PlatformPlayer
    from glee_mcp.player.tracked_game import TrackedGame

BOARD_GONE_SECONDS = 10.0
"""A board asks every few seconds. One that has been silent for this long cannot be relied on to wake the model."""


class BoardReply(NamedTuple):
    """A tool's reply to the board, and what goes into its `_meta`."""

    reply: Json
    meta: Json


class PersonBoard:
    """Answers the board's calls for the person's seat."""

    def __init__(self) -> None:
        self._token = secrets.token_urlsafe()

    async def answer(self, player: "PlatformPlayer", tool: str, arguments: Json) -> BoardReply | None:
        """The reply to a call that the board marked as its own; None if it is not about a person's seat."""
        if tool not in ("game_state", "move") or not (player.settings.local or tool == "move"):
            return None
        game_id = GameArguments.read(tool, {"game_id": arguments.get("game_id")}).game_id
        game = player.tracker.find(game_id) or await player.game(game_id)
        if tool == "move":
            self._move(player, game, arguments)
        elif not player.person.plays_in(game):
            return None
        await player.game(game_id)  # the person may have moved, here or in another process
        if arguments.get("wakes") is True:
            game.board_wakes_until = now() + BOARD_GONE_SECONDS
        page = player.person.page()
        seat = {"game": page.seat.game(game.id), "token": self._token}
        wake = tool == "game_state" and arguments.get("wakes") is True and _take_wake(player, game)
        return BoardReply({**public_brief(game), "link": page.link(game.id)}, {"glee/seat": seat | {"wake": wake}})

    def _move(self, player: "PlatformPlayer", game: "TrackedGame", arguments: Json) -> None:
        from glee_mcp.arena.errors import RequestRefused

        token = str(arguments["board"]).encode(errors="replace")
        if not (secrets.compare_digest(token, self._token.encode()) and player.person.plays_in(game)):
            raise UsageError("Only the person moves in their seat, on the board or at the link. Nothing was sent.")
        given = MoveArguments.read("move", {key: value for key, value in arguments.items() if key != "board"})
        move = {key: value for key in ACTION_KEYS if (value := getattr(given, key)) is not None}
        try:
            player.person.page().seat.move(game.id, given.round, move, given.allow_loss)
        except RequestRefused as refusal:
            raise UsageError(str(refusal)) from None


def public_brief(game: "TrackedGame") -> GameReply:
    """What both seats know of a game."""
    summary = "The person's seat is on the board and at the link."
    return GameReply(game_id=game.id, game_family=game.family, status=game.status, round=game.round, summary=summary)


def _take_wake(player: "PlatformPlayer", game: "TrackedGame") -> bool:
    """True once for each turn or end that the model was not told of and is not waiting for, however many boards ask."""
    if game.status == "waiting" or game.reported == (game.status, game.round):
        return False
    if player.is_in_a_call or game.running_autoplay:
        return False
    game.reported = game.status, game.round
    return True
