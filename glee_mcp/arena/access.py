"""What a request must pass before the arena sees it: a key, a rate, and a body of bounded size and depth."""

import json
import math
import time
from collections import OrderedDict, deque
from collections.abc import Callable, Hashable
from typing import TypeVar

import anyio
from pydantic import BaseModel, ValidationError
from starlette.requests import ClientDisconnect, Request

from glee_mcp.arena.agents import AgentAccount
from glee_mcp.arena.errors import RequestRefused
from glee_mcp.settings import RateLimit

MAX_BODY_BYTES = 64 * 1024
"""The longest legal message takes 24 KB when every character is an escaped surrogate pair."""
MAX_NESTING = 16
"""A move needs 2. The rest is room for the extra keys that the platform ignores."""
BODY_SECONDS = 10.0
KEYLESS_LIMIT = RateLimit(100, 10.0)
"""For each address. It lets a room behind one router watch the leaderboard."""
MAX_CALLERS = 10_000
"""How many callers' requests are remembered, so that a flood from many addresses cannot fill the memory."""

Body = TypeVar("Body", bound=BaseModel)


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
            raise RequestRefused(429, detail, {"Retry-After": str(wait)})
        times.append(now)


class AccessControl:
    """Each kind of request has its own allowance, so no flood without a key can hold up an agent that has one."""

    def __init__(self, identify: Callable[[str], AgentAccount | None], limit: RateLimit | None) -> None:
        self._identify = identify
        self._platform, self._extras = RateLimiter(limit), RateLimiter(limit)
        self._public, self._strangers = (RateLimiter(KEYLESS_LIMIT if limit else None) for _ in range(2))

    def authenticate(self, request: Request) -> AgentAccount:
        """The caller of one of the platform's routes."""
        return self._admit(request, self._platform)

    def authenticate_extra(self, request: Request) -> AgentAccount:
        """The caller of a route that the platform lacks, and that therefore costs it no move."""
        return self._admit(request, self._extras)

    def limit_public(self, request: Request) -> None:
        self._public.count(_address(request))

    def _admit(self, request: Request, window: RateLimiter) -> AgentAccount:
        scheme, _, key = request.headers.get("authorization", "").partition(" ")
        key = key.strip() if scheme.lower() == "bearer" else ""
        agent = self._identify(key) if key else None
        if agent and agent.active:
            window.count(agent.id)
            return agent
        self._strangers.count(_address(request))
        if agent:
            raise RequestRefused(403, "Agent is deactivated")
        if key:
            raise RequestRefused(401, "Invalid API key", {"WWW-Authenticate": "Bearer"})
        raise RequestRefused(403, "Not authenticated")


async def read_body(request: Request, shape: type[Body]) -> Body:
    """The body as `shape`, whatever its Content-Type says. NaN gets through, for the referee to refuse."""
    too_deep = RequestRefused(400, f"Malformed body: it is nested more than {MAX_NESTING} deep")
    try:
        value = json.loads(await _bounded(request))
    except RecursionError:
        raise too_deep from None
    except ValueError:
        raise RequestRefused(400, "Malformed body: it is not JSON") from None
    if not isinstance(value, dict):
        raise RequestRefused(400, "Malformed body: it must be a JSON object")
    if _nested_too_deep(value):
        raise too_deep
    try:
        return shape.model_validate(value)
    except ValidationError as error:
        problem = error.errors(include_input=False)[0]
        raise RequestRefused(400, f"Malformed body: {'.'.join(map(str, problem['loc']))}: {problem['msg']}") from None


async def _bounded(request: Request) -> bytearray:
    too_large = RequestRefused(413, f"The body is over the limit of {MAX_BODY_BYTES} bytes")
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and float(declared) > MAX_BODY_BYTES:
        raise too_large
    body = bytearray()
    try:
        with anyio.fail_after(BODY_SECONDS):
            async for chunk in request.stream():  # a chunked body declares no length
                body += chunk
                if len(body) > MAX_BODY_BYTES:
                    raise too_large
    except (TimeoutError, ClientDisconnect):
        raise RequestRefused(
            408, f"The body did not arrive in {BODY_SECONDS:g} seconds", {"Connection": "close"}
        ) from None
    return body


def _nested_too_deep(value: object) -> bool:
    level = [value]
    for _ in range(MAX_NESTING + 1):
        boxes = [each for each in level if isinstance(each, dict | list)]
        if not boxes:
            return False
        level = [inner for box in boxes for inner in (box.values() if isinstance(box, dict) else box)]
    return True


def _address(request: Request) -> str:
    return request.client.host if request.client else ""
