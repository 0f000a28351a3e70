"""The player's picture of its games and joins."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import cast

from glee_mcp.games import FAMILIES, FORFEITS, LOST_OUTCOME, Action, GameRead, GameStatus, GameView, Json
from glee_mcp.games.turn import as_pending, family_of, menu_of, own_move, round_of
from glee_mcp.journal.writer import Journal
from glee_mcp.player.errors import BudgetFullError
from glee_mcp.player.joins import JoinTracker
from glee_mcp.player.payloads import MoveReply
from glee_mcp.player.tracked_game import TrackedGame, status_of
from glee_mcp.settings import Timing, now

FINISHED_KEPT = 100
"""Older finished games are read from the platform again when somebody asks."""

Spawn = Callable[[Coroutine[None, None, None]], asyncio.Task[None]]
"""Starts a task that outlives the call that began it."""


class GameTracker:
    """Keeps the open games and joins up to date from replies that come in any order, and wakes whoever waits."""

    def __init__(self, journal: Journal, timing: Timing) -> None:
        self.journal, self._timing = journal, timing
        self.games: dict[str, TrackedGame] = {}
        """The open ones."""
        self.joins = JoinTracker()
        self.polled_at: float | None = None
        self.unreported_endings: dict[str, TrackedGame] = {}
        """Games that we knew as open, and whose end no reply has shown yet."""
        self._finished: dict[str, TrackedGame] = {}
        self._changed = asyncio.Event()

    @property
    def load(self) -> int:
        """How many games are open or on their way."""
        return len(self.games) + len(self.joins)

    def require_room(self) -> None:
        """Refuse one more game if the budget could not serve it."""
        capacity = self._timing.capacity
        if capacity is not None and self.load >= capacity:
            raise BudgetFullError(
                f"The rate limit of {self._timing.rate_limit} serves {capacity} games at once in time, "
                "and that many are open or queued. Finish one first."
            )

    def find(self, game_id: str) -> TrackedGame | None:
        return self.games.get(game_id) or self._finished.get(game_id)

    def next_due(self) -> float:
        """The earliest time at which a turn could time out, counting turns that may have begun since the last poll."""
        turn = self._timing.turn
        dues = [max(join.since, self.polled_at or 0.0) + turn for join in self.joins]
        for game in self.games.values():
            ours = game.status == "your_turn" or game.sending
            dues.append(game.deadline if ours else (game.last_seen_waiting_at or now()) + turn)
        return min(dues) if dues and self._timing.has_clock else now() + turn

    def shorten_deadlines(self) -> None:
        """Fit the open turns to a clock that has turned out to be shorter than was assumed."""
        for game in self.games.values():
            began = game.last_seen_waiting_at
            by_clock = now() + self._timing.unknown_age_left if began is None else began + self._timing.turn
            game.deadline = min(game.deadline, by_clock)
        self.notify()

    def mark_game_reported(self, game: TrackedGame) -> None:
        """Note that the model was shown a game's notes, and its end if it is over."""
        game.notes.clear()
        game.reported = game.status, game.round
        game.autoplay = game.running_autoplay
        self.unreported_endings.pop(game.id, None)

    def notify(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()

    async def change(self, seconds: float | None) -> None:
        """Wait until anything changes, or the time is up."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._changed.wait()

    async def until(self, condition: Callable[[], object], seconds: float) -> None:
        give_up = now() + seconds
        while not condition() and now() < give_up:
            await self.change(give_up - now())

    def resume(self) -> None:
        """Take up the games that the journal has as open, which other processes began."""
        for payload in self.journal.open_games():
            if not self.find(payload["game_id"]):
                self.games[payload["game_id"]] = TrackedGame(payload, waiting_since=now())

    def saw_poll(self, pending: list[GameRead], asked_at: float) -> None:
        shown = {payload["game_id"]: payload for payload in pending}
        for game in list(self.games.values()):
            if game.id not in shown and self._is_fresh(game, asked_at):
                self._wait(game, asked_at)
        for payload in shown.values():
            self._saw(payload, "your_turn", asked_at)
        self.polled_at = max(asked_at, self.polled_at or asked_at)
        self.notify()

    def saw_read(self, read: GameRead, asked_at: float) -> TrackedGame:
        game = self._saw(read, status_of(read), asked_at)
        game.read_at = asked_at
        self.notify()
        return game

    def saw_move(self, game: TrackedGame, move: Action, reply: MoveReply, sent_at: float) -> None:
        """Take the reply to a valid move."""
        self.joins.confirm(game.id, sent_at)
        game.stale_before, game.last_seen_waiting_at, game.missing_since = now(), sent_at, None
        game.start_waiting(now())
        if reply.get("game_over"):
            if (result := reply.get("result")) is not None:
                self.finish(game, result)
        elif family := family_of(game.payload):
            view = game.payload["game_state"]
            game.can_end = family.reply_can_end(view, game.payload["your_player"])
            if family.menu(view) and (after := family.next_own_turn(view, move)):
                kept = {key: game.payload.get(key) for key in ("game_id", "game_family", "your_player", "opponent")}
                self._take_turn(game, cast(GameView, kept | {"game_state": after}))

    def saw_missing(self, game: TrackedGame) -> None:
        """Take the platform's word that it has no such game. One that it has shown is lost only if that lasts."""
        game.missing_since = game.missing_since or now()
        lasts = now() - game.missing_since >= self._timing.longest_missing
        if game.id in self.games and (lasts or not game.stale_before):
            self.finish(game, {"outcome": LOST_OUTCOME})

    def finish(self, game: TrackedGame, result: Json) -> None:
        if game.id in self.games:
            self.unreported_endings[game.id] = game
        game.status, game.result = "finished", result
        self.games.pop(game.id, None)
        self._finished[game.id] = game
        for kept in (self._finished, self.unreported_endings):
            while len(kept) > FINISHED_KEPT:
                del kept[next(iter(kept))]
        if result.get("outcome") in FORFEITS and game.family in FAMILIES and own_move(game.payload, game.round) is None:
            self.journal.not_moved(game.id, game.round)
        self.journal.finished(game.payload, result)
        self.notify()

    def _is_fresh(self, game: TrackedGame, asked_at: float) -> bool:
        """Whether the reply to a request sent at `asked_at` can be trusted for this game."""
        return game.sending is None and asked_at >= game.stale_before

    def _saw(self, payload: GameRead, status: GameStatus, asked_at: float) -> TrackedGame:
        game = self.find(payload["game_id"]) or self._start_tracking(payload, status)
        game.missing_since = None
        if game.lost and status != "finished":
            self._reopen(game)
        if status == "finished":
            game.payload = payload
            self.finish(game, payload.get("result") or {"outcome": payload.get("status")})
        elif game.status != "finished":
            self.joins.confirm(game.id, asked_at)
            if not self._is_fresh(game, asked_at):
                return game
            game.stale_before = asked_at
            if status == "your_turn":
                self._take_turn(game, payload)
            else:
                game.payload = payload
                self._wait(game, asked_at)
        return game

    def _start_tracking(self, payload: GameRead, status: GameStatus) -> TrackedGame:
        game = TrackedGame(payload, waiting_since=now())
        if status == "finished":
            return game
        self.games[game.id] = game
        self.journal.found_again(game.id)
        join = self.joins.settle(game.id, game.family)
        # With an unknown family it was counted, not joined: it began before us, at an unknown time.
        game.playing = bool(join and join.family) or game.family in self.joins.open  # then it may be that join's
        earliest = join.since if join and join.family else None
        game.last_seen_waiting_at = max((at for at in (earliest, self.polled_at) if at is not None), default=None)
        if join and join.by_model:
            self.journal.saw_models_game(payload)
        elif status == "waiting":
            self.journal.saw_game(payload)
        return game

    def _reopen(self, game: TrackedGame) -> None:
        self.games[game.id] = self._finished.pop(game.id)
        self.unreported_endings.pop(game.id, None)
        game.status, game.result, game.review, game.reviewing = "waiting", None, None, None
        game.notes.append("The platform has this game after all, so it goes on.")
        self.joins.counted_at = None  # it may have been counted as an unseen game
        self.journal.found_again(game.id)

    def _wait(self, game: TrackedGame, asked_at: float) -> None:
        if game.status == "your_turn":
            # It timed out or somebody else moved, and only a read tells which.
            game.status = "waiting"
            game.start_waiting(asked_at - self._timing.turn)
        game.last_seen_waiting_at = asked_at

    def _take_turn(self, game: TrackedGame, payload: GameView) -> None:
        same_turn = game.status == "your_turn" and round_of(payload) == game.round
        if same_turn and menu_of(payload) is menu_of(game.payload) is not None:
            return
        game.payload, game.status = cast(GameRead, as_pending(payload)), "your_turn"
        if not same_turn:
            # A poll from before a long silence says no more about the turn's age than none.
            began = game.last_seen_waiting_at
            if began is None or began + self._timing.turn < now():
                game.deadline = now() + self._timing.unknown_age_left
            else:
                game.deadline = began + self._timing.turn
            game.waits = 0
            self.journal.saw_turn(game.payload)
            if game.advised_next and game.advised_next[0] == game.round:
                self.journal.advised(game.id, *game.advised_next)
