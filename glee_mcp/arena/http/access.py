"""Who may call the arena, and how often."""

import math
import time
from collections import OrderedDict, deque
from collections.abc import Callable, Hashable

from starlette.requests import Request

from glee_mcp.arena.errors import RequestRefused
from glee_mcp.arena.store.agents import AgentAccount
from glee_mcp.settings import RateLimit
from glee_mcp.web.responses import bearer_key

KEYLESS_LIMIT = RateLimit(100, 10.0)
"""For each address."""
PAGE_LIMIT = RateLimit(500, 10.0)
"""For the arena's page, at each address. A page asks once in 10 seconds, and a whole class may share one router."""
MAX_CALLERS = 10_000
"""How many callers' requests are remembered, so that a flood from many addresses cannot fill the memory."""


class RateLimiter:
    """At most `limit.requests` from each caller in any `limit.seconds`. A refused request does not count."""

    def __init__(self, limit: RateLimit | None, now: Callable[[], float] = time.monotonic) -> None:
        self.limit, self.now = limit, now
        self._times: OrderedDict[Hashable, deque[float]] = OrderedDict()

    def count(self, caller: Hashable) -> None:
        if self.limit is None:
            return
        (requests, seconds), now = self.limit, self.now()
        times = self._times.get(caller) or self._times.setdefault(caller, deque())
        self._times.move_to_end(caller)
        if len(self._times) > MAX_CALLERS:
            self._times.popitem(last=False)
        while times and times[0] <= now - seconds:
            times.popleft()
        if len(times) >= requests:
            wait = max(math.ceil(times[0] + seconds - now), 1)
            detail = f"Rate limit exceeded: {requests} requests in {seconds:g} seconds. Try again in {wait} s"
            raise RequestRefused(429, detail, {"Retry-After": str(wait)}, code="rate_limited")
        times.append(now)


class AccessControl:
    """Checks keys and rate limits. Each kind of request has its own limit, so keyless floods hold up no agent."""

    def __init__(self, identify: Callable[[str], AgentAccount | None], limit: RateLimit | None) -> None:
        self._identify = identify
        self._platform, self._extras = RateLimiter(limit), RateLimiter(limit)
        self._public, self._strangers = (RateLimiter(KEYLESS_LIMIT if limit else None) for _ in range(2))
        self._pages = RateLimiter(PAGE_LIMIT if limit else None)

    def authenticate(self, request: Request) -> AgentAccount:
        """The caller of one of the platform's routes."""
        return self._admit(request, self._platform)

    def authenticate_extra(self, request: Request) -> AgentAccount:
        """The caller of a route that the platform lacks. It does not count against the platform's limit."""
        return self._admit(request, self._extras)

    def authenticate_held(self, request: Request) -> AgentAccount:
        """The caller of a request that waits for news. It counts against no limit."""
        return self._admit(request, RateLimiter(None))

    def limit_public(self, request: Request) -> None:
        self._public.count(_address(request))

    def limit_page(self, request: Request) -> None:
        self._pages.count(_address(request))

    def _admit(self, request: Request, window: RateLimiter) -> AgentAccount:
        key = bearer_key(request)
        agent = self._identify(key) if key else None
        if agent and agent.active:
            window.count(agent.id)
            return agent
        self._strangers.count(_address(request))
        if agent:
            raise RequestRefused(403, "Agent is deactivated", code="agent_deactivated")
        if key:
            raise RequestRefused(401, "Invalid API key", {"WWW-Authenticate": "Bearer"}, code="bad_key")
        raise RequestRefused(403, "Not authenticated", code="bad_key")


def _address(request: Request) -> str:
    return request.client.host if request.client else ""
