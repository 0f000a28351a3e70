"""Who may call the arena, and how often."""

import math
import time
from collections import OrderedDict, deque
from collections.abc import Callable, Hashable
from typing import Literal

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
        times = self._times.setdefault(caller, deque())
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
        self._keys = RateLimiter(limit)
        self._keyless, self._pages = (RateLimiter(each if limit else None) for each in (KEYLESS_LIMIT, PAGE_LIMIT))

    def limit_public(self, request: Request) -> None:
        self._keyless.count(_address(request))

    def limit_page(self, request: Request) -> None:
        self._pages.count(_address(request))

    def authenticate(self, request: Request, allowance: Literal["platform", "own"] | None) -> AgentAccount:
        """The caller, whose key has an `allowance` for the platform's routes and one for ours. None uses neither."""
        key = bearer_key(request)
        agent = self._identify(key) if key else None
        if agent and agent.active:
            if allowance:
                self._keys.count((allowance, agent.id))
            return agent
        self._keyless.count(("bad key", _address(request)))
        if agent:
            raise RequestRefused(403, "Agent is deactivated", code="agent_deactivated")
        if key:
            raise RequestRefused(401, "Invalid API key", {"WWW-Authenticate": "Bearer"}, code="bad_key")
        raise RequestRefused(403, "Not authenticated", code="bad_key")


def require_same_site(request: Request) -> None:
    """Another site cannot send the key's header anyway. This holds even if a proxy in front were to allow it."""
    origin = request.headers.get("origin")
    if origin is not None and origin.partition("://")[2].lower() != request.headers.get("host", "").lower():
        detail = "This request came from another site. If a proxy is in front, it must pass on the Host header"
        raise RequestRefused(403, detail, code="other_site")


def _address(request: Request) -> str:
    return request.client.host if request.client else ""
