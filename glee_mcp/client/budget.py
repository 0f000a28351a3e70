"""The request budget: a sliding window that is never overdrawn, handed out by urgency."""

import asyncio
import heapq
import itertools
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from enum import IntEnum

from glee_mcp.settings import RateLimit, now


class Priority(IntEnum):
    """How urgent a request is. Lower goes first; among equals, the earlier deadline does."""

    LEAVE = 0
    """Rare, and a process that is exiting has only seconds for it."""
    MOVE = 1
    JOIN = 2
    READ = 3


class RequestBudget:
    """Makes requests wait so that they keep to a rate limit, and lets the most urgent go first."""

    def __init__(self, limit: RateLimit | None) -> None:
        self.limit = limit
        self.paced_until = 0.0
        """When the requests so far would be over, had each waited the limit's `interval`."""
        self._free_at: deque[float] = deque()
        self._in_flight = 0
        self._held_until = 0.0
        self._waiting: list[tuple[Priority, float, int, asyncio.Future[None]]] = []
        self._order = itertools.count()
        self._timer: asyncio.TimerHandle | None = None

    def change_limit(self, limit: RateLimit | None) -> None:
        """Keep to `limit` from now on. Another limit than before starts with an empty window."""
        if limit != self.limit:
            self.limit, self.paced_until = limit, 0.0
            self._free_at.clear()
            self._grant()

    @asynccontextmanager
    async def slot(self, priority: Priority, deadline: float = 0.0) -> AsyncIterator[None]:
        """Wait for the right to send one request."""
        granted: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        heapq.heappush(self._waiting, (priority, deadline, next(self._order), granted))
        self._grant()
        try:
            await granted
            yield
        finally:
            if not granted.cancelled():
                # The platform counted the request at some moment up to its reply, so the window runs from here.
                self._in_flight -= 1
                if self.limit:
                    self._free_at.append(now() + self.limit.seconds)
            self._grant()

    def hold(self, seconds: float) -> None:
        """Send nothing for a while."""
        self._held_until = max(self._held_until, now() + seconds)

    def delay(self) -> float:
        """How long one more request would wait behind those that already do."""
        return self._wait_for(sum(not entry[-1].done() for entry in self._waiting) + 1)

    def _wait_for(self, requests: int) -> float:
        moment = now()
        while self._free_at and self._free_at[0] <= moment:
            self._free_at.popleft()
        ready = self._held_until
        if self.limit and (short := len(self._free_at) + self._in_flight + requests - self.limit.requests) > 0:
            ready = max(ready, self._free_at[short - 1] if short <= len(self._free_at) else moment + self.limit.seconds)
        return max(0.0, ready - moment)

    def _grant(self) -> None:
        if self._timer:
            self._timer.cancel()
        while self._waiting:
            granted = self._waiting[0][-1]
            if not granted.done():
                if wait := self._wait_for(1):
                    self._timer = asyncio.get_running_loop().call_later(wait, self._grant)
                    return
                self._in_flight += 1
                self.paced_until = max(self.paced_until, now()) + (self.limit.interval if self.limit else 0.0)
                granted.set_result(None)
            heapq.heappop(self._waiting)
