"""Polling the platform: which request to send next, and when."""

import logging
import math
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from glee_mcp.client.errors import BadReplyError, GleeAPIError, NotAPlayerError, NotFoundError, TransientError
from glee_mcp.errors import GleeError
from glee_mcp.player.connection import PlatformConnection
from glee_mcp.player.errors import UnknownGameError
from glee_mcp.player.tracked_game import TrackedGame
from glee_mcp.player.tracker import GameTracker
from glee_mcp.settings import Timing, now
from glee_mcp.text import one_line

logger = logging.getLogger(__name__)

Poll = Callable[[], Awaitable[object]]
"""One request for news: the pending games, one game, or the stats."""

LAST_REPLIES = 4
"""How many requests' time a poll waits after a burst of moves. Fitted with benchmarks/throughput.py."""
SPARE_FOR_ONE = 10
"""By how many requests polls may run ahead of the budget's pace when there is just one game to answer fast."""
MORE_PATIENT, LESS_PATIENT = 1.4, 0.97
"""How a read that came too early, and one that found the end, change the wait before the next game's.
They balance where about one read in twelve comes too early."""


class Unreadable(NamedTuple):
    """Why an open game's payload cannot be read, and whether that is more than one garbled reply."""

    error: str
    since: float
    lasts: bool


class Poller:
    """The one task that polls the platform for every waiting caller, within the request budget."""

    def __init__(self, connection: PlatformConnection, tracker: GameTracker, timing: Timing) -> None:
        self._connection, self._tracker, self._timing = connection, tracker, timing
        self._polled_at = 0.0
        self._patience: dict[str, float] = {}
        self.failure: GleeError | None = None
        """Why the last poll failed, if it did."""
        self.unreadable: dict[str, Unreadable] = {}
        """By the game's id."""

    async def poll(self) -> None:
        """Read the games that wait for our move."""
        pending, errors = await self._connection.read_pending()
        not_shown = self._tracker.games.keys() - {game["game_id"] for game in pending}
        for game_id in self.unreadable.keys() - errors.keys() - not_shown:
            del self.unreadable[game_id]
        for game_id, error in errors.items():
            self._saw_unreadable(game_id, error)
        self._polled_at = self._connection.sent_at
        self._tracker.saw_poll(pending, self._connection.sent_at)

    async def read(self, game_id: str) -> TrackedGame:
        """Read one game."""
        try:
            read = await self._connection.read_game(game_id)
        except BadReplyError as error:
            if game := self._tracker.games.get(game_id):
                self._saw_unreadable(game_id, error)
                game.read_at, game.reads = now(), game.reads + 1  # or its reads would crowd out every other poll
            raise
        except (NotFoundError, NotAPlayerError):
            if game := self._tracker.find(game_id):
                game.read_at = now()
                self._tracker.saw_missing(game)
                return game
            raise UnknownGameError(
                f"You have no game '{one_line(game_id, 60)}' here. pending_games and past_games list yours."
            ) from None
        self.unreadable.pop(game_id, None)
        return self._tracker.saw_read(read, self._connection.sent_at)

    async def count(self) -> None:
        """Read the stats, and with them how many games are open."""
        tracker = self._tracker
        known, load = list(tracker.games), len(tracker.games) + len(tracker.joins.open)
        unseen = list(tracker.joins.unseen)
        stats = await self._connection.read_stats()
        tracker.journal.saw_stats(stats)
        # A game or a join that came up meanwhile may be in the count or not, so that count is of no use.
        undisturbed = all(join in unseen for join in tracker.joins.unseen) and set(tracker.games) <= set(known)
        if undisturbed:
            active = stats.get("active_games", 0)
            active = len(known) + len(unseen) if active is None else active  # null rules nothing in or out
            load = max(load, len(tracker.games) + len(tracker.joins.open))
            tracker.joins.count(active, known, self._connection.sent_at, at_least=active - load)
            if overdue := tracker.joins.mark_overdue(now(), self._timing.longest_unseen):
                logger.warning("No longer waiting for %d of the platform's open games, which never showed.", overdue)
            tracker.notify()

    async def follow(self, wanted: Callable[[], bool]) -> None:
        """Send each poll when it falls due, while polling is `wanted`. It runs until it is cancelled."""
        while True:
            when, poll = min(self._useful_polls(), key=lambda each: each[0], default=(0.0, None))
            if poll is None or not wanted():
                await self._tracker.change(None)
            elif (wait := max(when - now(), self._connection.budget.delay())) > 1e-6:
                await self._tracker.change(wait)
            else:
                await self._run(poll)

    def _saw_unreadable(self, game_id: str, error: BadReplyError) -> None:
        text = f"Game {game_id} cannot be played. {error}"
        if game_id not in self.unreadable:
            logger.warning(text)
        since = self.unreadable[game_id].since if game_id in self.unreadable else now()
        self.unreadable[game_id] = Unreadable(text, since, now() - since >= self._timing.retry.longest_pause)

    async def _run(self, poll: Poll) -> None:
        try:
            await poll()
            self.failure = None
        except GleeError as error:
            if not isinstance(error, TransientError):
                self._connection.budget.hold(self._timing.retry.longest_pause)
            self.failure = error
            self._tracker.notify()
        except Exception:
            logger.exception("A poll of the platform failed")
            self._connection.budget.hold(self._timing.retry.longest_pause)

    def _useful_polls(self) -> Iterator[tuple[float, Poll]]:
        """Each poll that could bring news, with the time at which it falls due."""
        tracker, timing = self._tracker, self._timing
        awaited = []
        for game in tracker.games.values():
            if game.status == "your_turn":
                if timing.has_clock:  # nobody moved, so it has probably timed out
                    yield max(game.deadline, game.read_at) + timing.turn / 4, partial(self.read, game.id)
            elif game.sending is None:
                awaited.append(game)
                if game.last_seen_waiting_at is not None and game.last_seen_waiting_at > self._read_due(game):
                    yield 0.0, partial(self._ask_whether_ended, game)
        if tracker.joins.unseen and tracker.joins.counted_at is None:
            yield 0.0, self.count
        elif tracker.joins.expected:
            yield (tracker.joins.counted_at or 0.0) + timing.recount, self.count
        if tracker.load and self._connection.probe_due < math.inf:
            yield self._connection.probe_due, self._probe
        since = [game.waiting_since for game in awaited]
        since += [join.since for join in tracker.joins]
        if len(since) == 1 and awaited and awaited[0].can_end:
            yield self._next_poll_at(since), partial(self._read_alone, awaited[0])
        elif since:
            yield self._next_poll_at(since), self.poll

    def _next_poll_at(self, since: list[float]) -> float:
        """When to poll, given when each wait began: soon at first, then less often, and never ahead of the budget.

        Moves go out at once and the next poll waits until the budget has caught up with them. So the scarcer
        the budget is, the more turns each poll brings.
        """
        timing, last = self._timing, self._polled_at
        if fresh := [moment for moment in since if moment >= last]:
            when = min(fresh) + timing.request / 2
        else:
            when = last + min(max((last - max(since)) / 4, timing.shortest_gap), timing.longest_gap)
        spare = 0.0
        if len(since) == self._tracker.load:
            # No move is being thought about, so a short wait for the last replies holds up nothing.
            when = max(when, max(since) + min(len(since) / 2, LAST_REPLIES) * timing.request)
            spare = (SPARE_FOR_ONE if len(since) == 1 else LAST_REPLIES) * timing.request
        overdue = max(last, min(since)) + timing.overdue
        return max(when, min(self._connection.budget.paced_until - spare, overdue))

    def _read_due(self, game: TrackedGame) -> float:
        """When to read a game that is still not pending, since only a read tells whether it has ended."""
        timing = self._timing
        if game.reads:
            return game.read_at + min(max(game.read_at - game.waiting_since, timing.longest_gap), timing.turn / 4)
        if not game.can_end:
            return game.waiting_since + timing.turn / 4
        return game.waiting_since + self._patience.get(game.family, min(5 * timing.request, timing.turn / 4))

    async def _probe(self) -> None:
        with suppress(GleeAPIError):  # play does without the answer
            await self._connection.probe()

    async def _read_alone(self, game: TrackedGame) -> None:
        """With one game to wait for, a read tells all that a poll would, and the end too."""
        await self.read(game.id)
        self._polled_at = self._connection.sent_at
        game.reads += 1

    async def _ask_whether_ended(self, game: TrackedGame) -> None:
        """Read a waiting game, and learn from the answer how long to wait before reading the family's next."""
        waited, first = now() - game.waiting_since, game.can_end and not game.reads
        patience = self._read_due(game) - game.waiting_since
        await self.read(game.id)
        game.reads += 1
        if first and patience:
            learnt = patience * LESS_PATIENT if game.status == "finished" else min(patience * MORE_PATIENT, waited * 2)
            self._patience[game.family] = min(max(learnt, self._timing.request), self._timing.turn / 4)
