"""Getting one move onto the platform exactly once."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

from glee_mcp.client.budget import Priority
from glee_mcp.client.errors import GameNotActiveError, NotFoundError, NotYourTurnError, TransientError, UncertainError
from glee_mcp.errors import GleeError
from glee_mcp.games import Action, GameRead, IllegalMove
from glee_mcp.games.turn import menu_of, own_move, round_of
from glee_mcp.journal.writer import Attribution
from glee_mcp.player.connection import PlatformConnection
from glee_mcp.player.errors import IllegalMoveError, StaleTurnError, with_notes
from glee_mcp.player.tracked_game import TrackedGame, status_of
from glee_mcp.player.tracker import GameTracker, Spawn
from glee_mcp.settings import Timing, now
from glee_mcp.text import one_line

T = TypeVar("T")

MAX_SENDS = 6
"""A move that fails to land this often may be what the platform chokes on, so the turn is handed back."""


class MoveSender:
    """Sends a move, and after a lost reply reads the game to learn whether to send it again."""

    def __init__(self, connection: PlatformConnection, tracker: GameTracker, timing: Timing, spawn: Spawn) -> None:
        self._connection, self._tracker, self._timing, self._spawn = connection, tracker, timing, spawn

    def seconds_left(self, game: TrackedGame) -> float | None:
        """The time to choose a move, less the wait that the budget would put on it."""
        if not self._timing.has_clock or game.status != "your_turn":
            return None
        return max(0.0, game.deadline - now() - self._connection.budget.delay())

    def start(self, game: TrackedGame, moves: list[Action], attribution: Attribution) -> asyncio.Task[None]:
        """Start sending a move, or the two of a counteroffer. If a move is not played, its turn is ours again."""
        game.status, game.playing, game.next_move = "waiting", True, moves[1] if moves[1:] else None
        game.sending = self._spawn(self._deliver(game, moves[0], attribution))
        return game.sending

    async def play(self, game: TrackedGame, moves: list[Action], attribution: Attribution, seconds: float) -> None:
        """`start`, and wait that long for the platform's answer. A later refusal goes into the game's notes."""

        def tell_later(task: asyncio.Task[None]) -> None:
            if not task.cancelled() and (error := task.exception()):
                game.notes.append(f"Your last move was not played. {with_notes(error)}")

        sending = self.start(game, moves, attribution)
        try:
            await asyncio.wait([sending], timeout=seconds)
        finally:
            if not sending.done():
                sending.add_done_callback(tell_later)
        if sending.done():
            sending.result()
        else:
            game.notes.append("The platform has not confirmed the move yet. It will be played once; do not change it.")

    async def _deliver(self, game: TrackedGame, move: Action, attribution: Attribution) -> None:
        offer, round_number = game.next_move, game.round
        await self._deliver_one(game, move, attribution)
        if offer is None:
            return
        try:
            if game.status != "your_turn" or game.round != round_number + 1:
                raise StaleTurnError("The game went on before the offer could be sent. Read it again.")
            # Nothing is awaited between the two moves, so the guard and other callers never see the turn between them.
            game.status, game.sending = "waiting", asyncio.current_task()
            await self._deliver_one(game, offer, attribution)
        except GleeError as error:
            error.add_note("The rejection was played, but not the offer.")
            if game.status == "your_turn" and game.round == round_number + 1:
                error.add_note("Repeat the call to send only the offer.")
            raise

    async def _deliver_one(self, game: TrackedGame, move: Action, attribution: Attribution) -> None:
        turn, journal = game.payload, self._tracker.journal
        recorded_at = journal.moving(game.id, round_of(turn), move, attribution)
        try:
            if await self._send(game, turn, move) and recorded_at is None:
                journal.moved(game.id, round_of(turn), move, attribution)
        except Exception:
            if game.sending is not None and game.status == "waiting":
                game.status = "your_turn"
            if recorded_at is not None:
                journal.not_moved(game.id, round_of(turn), recorded_at)
            raise
        finally:
            if game.sending is asyncio.current_task():
                game.sending = None
            self._tracker.notify()

    async def _send(self, game: TrackedGame, turn: GameRead, move: Action) -> bool:
        """Get the move played. False if somebody else has played the same one."""
        unanswered = 0
        while True:
            try:
                reply = await self._unless_lost(game, partial(self._connection.send_move, turn, move, game.deadline))
                break
            except (UncertainError, NotYourTurnError, GameNotActiveError) as error:
                sent_at, lost = self._connection.sent_at, isinstance(error, UncertainError)
                if lost:
                    await asyncio.sleep(self._timing.settling)
                if await self._turn_is_over(game, turn, sent_at):
                    recorded = own_move(game.payload, round_of(turn))
                    agrees = recorded is not None and agrees_with_record(move, recorded)
                    if (lost or unanswered) and (agrees or menu_of(turn) is None):
                        return True
                    if recorded and agrees and recorded.get("message") in (None, move.get("message")):
                        game.notes.append(
                            f"This move was already made in round {round_of(turn)}, so it was played once."
                        )
                        return False
                    raise StaleTurnError("That turn was over before the move arrived. Read the game again.") from None
                unanswered += 1
                if unanswered >= MAX_SENDS or not lost:
                    raise
            except TransientError:
                continue  # it never took effect
        if reply.get("valid") is not False:
            self._tracker.saw_move(game, move, reply, self._connection.sent_at)
            return True
        if reply.get("game_over"):
            self._tracker.finish(game, reply.get("result") or {"outcome": "invalid_moves_exceeded"})
        game.stale_before = 0.0  # our picture of the turn may be wrong, so the next move reads it first
        why = f"{one_line(reply.get('error'))} ({reply.get('attempts_left')} attempts left)"
        raise IllegalMoveError(IllegalMove(f"The platform refused the move: {why}."))

    async def _unless_lost(self, game: TrackedGame, request: Callable[[], Awaitable[T]]) -> T:
        """The answer to a request about a game. While the platform has no such game, it is sent again."""
        while True:
            try:
                return await request()
            except NotFoundError:
                self._tracker.saw_missing(game)
            if game.status == "finished":
                raise StaleTurnError("The platform no longer has that game.")
            await asyncio.sleep(self._timing.settling)

    async def _turn_is_over(self, game: TrackedGame, turn: GameRead, sent_at: float) -> bool:
        """Read the game, as urgently as a move. If the turn has changed, pass the read on to the tracker."""
        ask = partial(self._connection.read_game, game.id, Priority.MOVE, game.deadline)
        read = await self._unless_lost(game, partial(self._connection.retried, ask, forever=True))
        before, after = turn["game_state"], read["game_state"]
        if status_of(read) == "your_turn" and all(before.get(key) == after.get(key) for key in ("round", "phase")):
            return False
        game.sending, game.last_seen_waiting_at = None, sent_at
        game.start_waiting(now())
        self._tracker.saw_read(read, self._connection.sent_at)
        return True


def agrees_with_record(move: Action | None, recorded: Action | None) -> bool:
    """Whether the platform's record of a move, where there is one, is part of `move`."""
    return all(move and move.get(key) == value for key, value in (recorded or {}).items() if key != "message")
