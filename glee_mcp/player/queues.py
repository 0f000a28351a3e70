"""Joining and leaving queues so that no entry is ever forgotten, whatever replies are lost."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable

from glee_mcp.client.errors import TransientError, UncertainError, seconds_until
from glee_mcp.errors import GleeError
from glee_mcp.player.connection import PlatformConnection
from glee_mcp.player.joins import Join
from glee_mcp.player.tracker import GameTracker, Spawn
from glee_mcp.settings import Timing, now


class QueueManager:
    """Sends the requests that join and leave queues, one at a time for each family."""

    def __init__(self, connection: PlatformConnection, tracker: GameTracker, timing: Timing, spawn: Spawn) -> None:
        self._connection, self._tracker, self._timing, self._spawn = connection, tracker, timing, spawn
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._leaving: set[Join] = set()
        self._refusal: GleeError | None = None
        """The platform's last one. It is raised until its `retry_at`; without one, until a caller has got it."""

    async def join(self, join: Join, seconds: float) -> Join:
        """Open a join, and wait that long for the platform to take or refuse it. It goes on without the caller."""

        async def post() -> None:
            async with self._locks[join.family]:
                await self._post(join)

        self._raise_refusal()
        self._tracker.require_room()
        self._tracker.joins.open[join.family] = join
        posting = self._spawn(post())
        await asyncio.wait([posting], timeout=seconds)
        if posting.done() and (error := posting.exception()):
            self._raise_refusal()
            raise error
        return join

    async def renew_joins(self) -> None:
        """Leave and join again, for each entry that is contested, or that the platform seems to have forgotten."""

        def due(join: Join) -> float:
            return 0.0 if join.contested_by else join.since + self._timing.stale_join

        while True:
            join = min(self._tracker.joins.open.values(), key=due, default=None)
            if join is None or due(join) > now():
                await self._tracker.change(due(join) - now() if join else None)
                continue
            try:
                async with self._locks[join.family]:
                    if await self._was_queued(join):
                        join.since, join.contested_by = now(), None
                        await self._post(join)
            except GleeError:
                await asyncio.sleep(self._timing.retry.longest_pause)
            await self._tracker.change(self._timing.shortest_gap)

    async def leave(self, family: str | None) -> None:
        """Leave one queue or all, whoever joined them."""
        joins = [join for join in self._tracker.joins.open.values() if family in (None, join.family)]
        await self.leave_own(joins)
        if family is None or not joins:
            await self._connection.retried(lambda: self._connection.leave_queue(family))

    async def leave_own(self, joins: Iterable[Join]) -> None:
        async def leave(join: Join) -> None:
            self._leaving.add(join)
            join.lost = False  # nobody is to make it again
            try:
                async with self._locks[join.family]:
                    if await self._was_queued(join):
                        self._drop(join)
            finally:
                self._leaving.discard(join)

        await asyncio.gather(*map(leave, joins))

    def _raise_refusal(self) -> None:
        if refusal := self._refusal:
            wait = seconds_until(refusal.retry_at)
            self._refusal = refusal if wait else None
            if wait != 0:
                raise refusal.with_traceback(None)

    async def _post(self, join: Join) -> None:
        while self._is_open(join):
            if join in self._leaving:
                self._drop(join)
                return
            try:
                await self._connection.queue(join.family)
                self._tracker.notify()
                return
            except UncertainError:
                join.lost = True
                await asyncio.sleep(self._timing.settling)
                if not await self._was_queued(join):
                    return
            except TransientError:
                continue  # it never took effect
            except GleeError as refusal:
                self._drop(join)
                self._refusal = refusal
                raise

    async def _was_queued(self, join: Join) -> bool:
        """Take an open join's entry off the platform. If there was none, the join now counts as an unseen game."""
        if not self._is_open(join):
            return False
        reply = await self._connection.retried(lambda: self._connection.leave_queue(join.family), forever=True)
        if not reply.get("removed"):
            self._drop(join, removed=False)
        return bool(reply.get("removed"))

    def _is_open(self, join: Join) -> bool:
        return self._tracker.joins.open.get(join.family) is join

    def _drop(self, join: Join, *, removed: bool = True) -> None:
        self._tracker.joins.left(join, removed=removed)
        self._tracker.notify()
