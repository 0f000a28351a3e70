"""The player: what the tools ask of a seat at a platform."""

import asyncio
import logging
import sys
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any, TypeVar

import httpx

from glee_mcp.client.errors import BadReplyError, GleeAPIError, TransientError
from glee_mcp.errors import GleeError, StoreError
from glee_mcp.games import Json
from glee_mcp.journal.writer import MODEL, Attribution, Journal
from glee_mcp.player.autoplay import Autoplay
from glee_mcp.player.connection import PlatformConnection
from glee_mcp.player.errors import BusyError
from glee_mcp.player.guard import Guard
from glee_mcp.player.joins import Join
from glee_mcp.player.lock import KeyLock, identity
from glee_mcp.player.move_plan import plan_move
from glee_mcp.player.payloads import Stats
from glee_mcp.player.person_opponent import PersonOpponent
from glee_mcp.player.poller import Poller
from glee_mcp.player.practice import person_note, practice_note, start_practice
from glee_mcp.player.queues import QueueManager
from glee_mcp.player.sender import MoveSender
from glee_mcp.player.tracked_game import TrackedGame
from glee_mcp.player.tracker import GameTracker
from glee_mcp.settings import Settings, Timing, now

logger = logging.getLogger(__name__)

T = TypeVar("T")

ANSWER_SECONDS = 20.0
"""The longest that a call waits for the platform to answer. What was begun goes on without the caller."""
CLOSING_SECONDS = 1.5 if sys.platform == "win32" else 3.7
"""A host that leaves kills its stdio server after 4 seconds, with SIGTERM after 2. On Windows it kills it after 2."""


class PlatformPlayer:
    """One seat at a platform: it joins, waits, moves and keeps the journal, on behalf of the tools.

    Make it inside a running event loop. `unattended` is for an agent, which keeps its key to the end. In a `duel`
    it is there to play the person, whose page is at `page_port`.
    """

    def __init__(
        self,
        settings: Settings,
        *,
        unattended: bool = False,
        duel: bool = False,
        poll_interval: float | None = None,
        page_port: int | None = None,
        transport: httpx.AsyncBaseTransport | None = None,
    ) -> None:
        self.settings, self.unattended = settings, unattended
        self._meets_person = duel or not unattended
        self.timing = Timing(settings, poll_interval)
        with ExitStack() as undo:
            journal = Journal(settings.home, settings.platform, identity(settings))
            undo.callback(journal.close)
            self.connection = PlatformConnection(settings, self.timing, transport)
            undo.pop_all()
        self.tracker = GameTracker(journal, self.timing)
        self.connection.next_due, self.connection.on_limits = self.tracker.next_due, self.tracker.shorten_deadlines
        self.poller = Poller(self.connection, self.tracker, self.timing)
        self.sender = MoveSender(self.connection, self.tracker, self.timing, self.spawn)
        self.guard = Guard(self.sender, self.tracker, self.timing, on=settings.guard)
        self.person = PersonOpponent(settings, journal, page_port, self._person_played)
        self._queues = QueueManager(self.connection, self.tracker, self.timing, self.spawn)
        self._lock = KeyLock(settings, unattended=unattended)
        self._locked_at = 0.0
        self.callers = 0
        """How many calls are playing or waiting."""
        self._store_failure: StoreError | None = None
        """The embedded arena's, in a task that no caller waits for."""
        self._catching_up: asyncio.Task[None] | None = None
        self._tasks: set[asyncio.Task[Any]] = set()
        self.spawn(self.poller.follow(lambda: self._lock.held))
        self.spawn(self.guard.watch())
        self.spawn(self._queues.renew_joins())
        self.spawn(self._release_when_idle())

    def own_games(self) -> list[TrackedGame]:
        """The open games, but for an agent not those that a chat of its name has open against the person."""
        games = self.tracker.games.values()
        return [game for game in games if self._meets_person or game.playing or not self.person.plays_in(game)]

    async def queue(self, family: str, wait: float, *, by_model: bool = False) -> TrackedGame | None:
        """Join unless a join is open, and wait for the game that comes of it."""
        give_up, joins = now() + wait, self.tracker.joins
        with self._holding_key():
            await self._catch_up()
            while True:
                # A chat that calls again means the same game. An agent counts its unseen games, and means another.
                awaited = joins.open.get(family) if self.unattended else joins.awaited(family)
                join = awaited or await self._queues.join(Join(family, now(), by_model), self._seconds_to_wait(give_up))
                await self._until(lambda: join not in joins, give_up - now())  # noqa: B023 (awaited here)
                # A join whose reply was lost can turn out never to have landed, and is then made again.
                if join.game_id or not join.lost or now() >= give_up:
                    return self.tracker.find(join.game_id or "")

    async def practice(self, request: Json, wait: float, *, by_model: bool = False) -> TrackedGame:
        """Start an unrated game in our arena, and wait for its first turn."""
        game = await self.within_limit(self.spawn(self._start_practice(request, by_model)))
        if not self.person.plays_in(game):  # they cannot move before they have the link
            await self.wait_for_turn(game, wait)
        return game

    async def leave(self, family: str | None) -> None:
        """Leave one queue or all, and count the games that began before we left."""
        with self._holding_key():
            await self.within_limit(self.spawn(self._queues.leave(family)))
            if not await self._catch_up():
                if self.settings.local:  # a chat of this name may have begun a game meanwhile
                    self.tracker.resume()
                await self.ask(self.poller.count)

    async def wait_for_any_turn(self, wait: float) -> None:
        """Wait until some game needs a move, unless nothing is open or queued."""

        def is_news(game: TrackedGame) -> bool:
            # After a restart the person may be waiting for their link.
            needs_link = self.person.plays_in(game) and game.reported is None and not self.unattended
            return game.status == "your_turn" or needs_link

        following = self._lock.excludes_others
        with self._holding_key():
            if not await self._catch_up() and not following:
                await self.ask(self.poller.poll)
            await self._until(lambda: not self.tracker.load or any(map(is_news, self.own_games())), wait)

    async def game(self, game_id: str, *, whole: bool = False) -> TrackedGame:
        """A game as it stands. With `whole`, a game that we ended is read once more for its last move."""
        game = self.tracker.find(game_id)
        return game if game and self._is_current(game, whole) else await self._read(game_id)

    async def wait_for_turn(self, game: TrackedGame, wait: float) -> None:
        """Wait until the game needs the caller's move, or is over."""
        if wait > 0 and (game.status == "waiting" or game.running_autoplay):
            with self._holding_key():
                await self._until(lambda: game.status != "waiting" and not game.running_autoplay, wait)

    async def move(
        self,
        game_id: str,
        round_number: int | None,
        action: object,
        attribution: Attribution,
        *,
        allow_loss: bool,
        wait: float,
    ) -> TrackedGame:
        """Mend and play a move, and wait for the next turn. Repeating a move that was made plays nothing."""
        give_up = now() + wait
        with self._holding_key():
            await self._catch_up()
            game = await self.game(game_id)
            if game.status == "waiting" and not game.sending and (round_number is None or round_number > game.round):
                game = await self._read(game_id)  # the caller may know of a turn that no poll has brought yet
            moves, notes = plan_move(game, self.tracker.journal, round_number, action, allow_loss=allow_loss)
            if moves:
                game.undo_round = game.round
                if attribution.by == "host" and (self.person.plays_in(game) or self.tracker.journal.is_models(game.id)):
                    attribution = attribution._replace(by=MODEL)
                await self.sender.play(game, moves, attribution, self._seconds_to_wait(give_up))
            game.notes += notes
            await self.wait_for_turn(game, give_up - now())
            return game

    async def autoplay(self, game_id: str, style: str, rounds: int | None, wait: float) -> TrackedGame:
        """Hand a game to the advisor or a rule, and wait until that stops.

        A call that is repeated before a reply has told what was played only waits, so no round is played unasked.
        """
        with self._holding_key():
            await self._catch_up()
            game = await self.game(game_id)
            asked = Autoplay.of(game.payload, style, rounds)
            if not (game.autoplay and game.autoplay.asks_the_same(asked)):
                game.playing, game.autoplay, self._store_failure = True, asked, None
                game.undo_round = game.round if game.status == "your_turn" else game.undo_round
                self.tracker.notify()
            await self._until(lambda: not game.running_autoplay, wait)
            if self._store_failure and game.status != "finished" and not game.running_autoplay:
                self.tracker.mark_game_reported(game)
                raise self._store_failure
            return game

    async def stats(self) -> Stats:
        """The platform's stats, whose ratings also go into the journal."""
        stats = await self.ask(self.connection.read_stats)
        self.tracker.journal.saw_stats(stats)
        return stats

    async def ask(self, request: Callable[[], Awaitable[T]]) -> T:
        """The answer to a request that is safe to repeat, within the time that a call may take."""
        return await self.within_limit(self.connection.retried(request))

    async def ask_if_possible(self, request: Callable[[], Awaitable[T]]) -> T | None:
        """Like `ask`, for what a reply can do without: None if the platform refuses or does not answer."""
        with suppress(GleeAPIError, BusyError):
            return await self.ask(request)
        return None

    async def within_limit(self, work: Awaitable[T]) -> T:
        """The result of `work`, or `BusyError` after `ANSWER_SECONDS`. A task is not cancelled then."""
        try:
            async with asyncio.timeout(ANSWER_SECONDS):
                return await (asyncio.shield(work) if isinstance(work, asyncio.Task) else work)
        except TimeoutError:
            why = self.connection.asked_to_wait or "It is slow, down or at its rate limit."
            raise BusyError(f"{self.settings.platform} has not answered yet. {why} Try again.") from None

    def spawn(self, work: Coroutine[Any, Any, T]) -> "asyncio.Task[T]":
        """Start a task that outlives the call that began it, which a host may cancel at any moment."""

        def done(task: "asyncio.Task[T]") -> None:
            self._tasks.discard(task)
            error = None if task.cancelled() else task.exception()
            if isinstance(error, StoreError):
                self._store_failure = error
            elif error and not isinstance(error, GleeError):
                logger.error("A task of the player failed", exc_info=error)

        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(done)
        return task

    async def close(self) -> None:
        """Leave the queues that this process joined, let moves under way land, and let go of everything."""
        sending = [game.sending for game in self.tracker.games.values() if game.sending]
        leaving = self.spawn(self._queues.leave_own(list(self.tracker.joins.open.values())))
        await asyncio.wait([leaving, *sending], timeout=CLOSING_SECONDS)
        if queued := list(self.tracker.joins.open):
            logger.warning("Could not leave the queue of %s in time. Call leave_queue.", ", ".join(queued))
        await self.person.close()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self.connection.aclose()
        self.tracker.journal.close()
        self._lock.release()

    @contextmanager
    def _holding_key(self) -> Iterator[None]:
        if not self._lock.held:
            self._lock.take()
            self._locked_at, self._catching_up = now(), None
        self.callers += 1
        try:
            yield
        finally:
            self.callers -= 1
            self._release_if_idle()
            self.tracker.notify()

    async def _start_practice(self, request: Json, by_model: bool) -> TrackedGame:
        with self._holding_key():
            await self._catch_up()
            self.tracker.require_room()
            started = await start_practice(self.connection, self.poller, request, person=not self.unattended)
            for closed in started.get("closed", ()):
                await self._read(closed)
            game = await self._read(started["game_id"])
            game.playing = game.practice = True
            if by_model or (self.person.plays_in(game) and not self.unattended):
                self.tracker.journal.saw_models_game(game.payload)
            if self.person.plays_in(game):
                self.person.expect_visits()
                game.notes.append(person_note(game))
            else:
                game.notes.append(practice_note(game, request, started, by_model=by_model))
            return game

    def _person_played(self, game_id: str) -> None:
        if game := self.tracker.find(game_id):
            game.person_uses_page = True
        self.spawn(self._read(game_id))

    def _release_if_idle(self) -> None:
        playing = any(game.playing for game in self.tracker.games.values())
        joined = any(join.family for join in self.tracker.joins)
        if self._lock.held and not (self.callers or playing or joined or self.unattended):
            self._lock.release()

    async def _release_when_idle(self) -> None:
        while True:
            self._release_if_idle()
            await self.tracker.change(None)

    async def _catch_up(self) -> bool:
        """On taking the key, learn what earlier processes left open. True if that was done just now."""
        task = self._catching_up
        if task and task.done() and not task.cancelled() and not task.exception():
            return False
        if task is None or task.done():
            task = self._catching_up = self.spawn(self._learn_what_is_open())
        await self.within_limit(task)
        return True

    async def _learn_what_is_open(self) -> None:
        tracker, retried = self.tracker, self.connection.retried
        tracker.resume()
        await self.connection.probe_if_unknown()
        await retried(self.poller.poll)
        await self.connection.probe_if_unknown()  # only now can an error page be told from a wrong address
        for game in [game for game in tracker.games.values() if game.status == "waiting"]:
            with suppress(BadReplyError):  # one unreadable game must not hold up the others
                await retried(partial(self.poller.read, game.id))
            if game.payload.get("not_playable_here"):  # as one that rests in another exercise
                tracker.games.pop(game.id, None)
        await retried(self.poller.count)
        tracker.joins.inherited = set(tracker.games)

    def _is_current(self, game: TrackedGame, whole: bool) -> bool:
        """Whether a read could tell nothing new: the game is over, or nobody else can have moved in it."""
        if game.status == "finished":
            return not game.lost and (not whole or "status" in game.payload)
        return bool(game.sending) or (self._lock.excludes_others and game.stale_before >= self._locked_at)

    def _seconds_to_wait(self, give_up: float) -> float:
        return max(give_up - now(), min(max(self.timing.turn / 24, 1.0), ANSWER_SECONDS))

    async def _until(self, condition: Callable[[], object], seconds: float) -> None:
        """Wait for a condition, or raise the platform's refusal of the polls that would bring it about."""

        def refusal() -> GleeError | None:
            return None if isinstance(self.poller.failure, TransientError) else self.poller.failure

        await self.tracker.until(lambda: condition() or refusal(), seconds)
        if (failure := refusal()) and not condition():
            self.poller.failure = None
            raise failure

    async def _read(self, game_id: str) -> TrackedGame:
        return await self.ask(partial(self.poller.read, game_id))
