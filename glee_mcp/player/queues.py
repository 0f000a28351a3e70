"""Joining and leaving queues so that no entry is ever forgotten, whatever replies are lost."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable

from glee_mcp.client.errors import TransientError, UncertainError, seconds_until
from glee_mcp.errors import GleeError
from glee_mcp.player.connection import PlatformConnection
from glee_mcp.player.joins import Join
from glee_mcp.player.tracker import GameTracker
from glee_mcp.settings import Timing, now


class QueueManager:
    """Sends the requests that join and leave queues, one at a time for each family."""

    def __init__(self, connection: PlatformConnection, tracker: GameTracker, timing: Timing) -> None:
        self._connection, self._tracker, self._timing = connection, tracker, timing
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._leaving: set[Join] = set()
        self._refusal: GleeError | None = None

    def refuse_if_closed(self) -> None:
        """Raise the platform's last refusal again until its `retry_at`; without one, once if no caller got it."""
        refusal = self._refusal
        if refusal is None:
            return
        wait = seconds_until(refusal.retry_at)
        if not wait:
            self._refusal = None
        if wait != 0:
            raise refusal.with_traceback(None)

    def refusal_reported(self) -> None:
        """Note that the refusal reached a caller. If it has no `retry_at`, the next join is sent."""
        if self._refusal and self._refusal.retry_at is None:
            self._refusal = None

    async def join(self, join: Join) -> None:
        """Get an open join onto the platform, or drop it and raise the refusal."""
        async with self._locks[join.family]:
            await self._post(join)

    async def rejoin(self, join: Join) -> None:
        """Leave and join again, for an entry that the platform seems to have forgotten, or that is contested."""
        async with self._locks[join.family]:
            if self._is_open(join) and await self._still_queued(join):
                join.since, join.contested_by = now(), None
                await self._post(join)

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
                    if self._is_open(join) and await self._still_queued(join):
                        self._drop(join)
            finally:
                self._leaving.discard(join)

        await asyncio.gather(*map(leave, joins))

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
                if not (self._is_open(join) and await self._still_queued(join)):
                    return
            except TransientError:
                continue  # it never took effect
            except GleeError as refusal:
                self._drop(join)
                self._refusal = refusal
                raise

    async def _still_queued(self, join: Join) -> bool:
        """Take the entry off the platform. If there was none, the join now counts as an unseen game."""
        reply = await self._connection.retried(lambda: self._connection.leave_queue(join.family), forever=True)
        if not reply.get("removed"):
            self._drop(join, removed=False)
        return bool(reply.get("removed"))

    def _is_open(self, join: Join) -> bool:
        return self._tracker.joins.open.get(join.family) is join

    def _drop(self, join: Join, *, removed: bool = True) -> None:
        self._tracker.joins.left(join, removed=removed)
        self._tracker.notify()
