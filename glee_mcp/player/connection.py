"""The player's connection to its platform: the client, with backoff and our arena's own routes."""

from collections.abc import Awaitable, Callable, Mapping
from contextlib import ExitStack
from contextvars import ContextVar
from typing import Any, TypeVar

import httpx

from glee_mcp.client import AsyncGleeClient
from glee_mcp.client.budget import Priority, RequestBudget
from glee_mcp.client.errors import TransientError, UnreachableError, WrongAddressError
from glee_mcp.games import Json
from glee_mcp.settings import Settings, Timing, now

T = TypeVar("T")

_sent_at: ContextVar[float] = ContextVar("sent_at")


class PlatformConnection(AsyncGleeClient):
    def __init__(self, settings: Settings, timing: Timing, transport: httpx.AsyncBaseTransport | None = None) -> None:
        self._timing = timing
        self._arena = ExitStack()
        self._answered = False
        self._failures, self._failed_at = 0, 0.0
        self.is_arena: bool | None = True if settings.local else None
        """Whether the platform is our arena; None until that is known."""
        if settings.api_key:
            limit = str(settings.rate_limit or "off")
            super().__init__(settings.api_key, settings.api_url, timing.timeout, rate_limit=limit, transport=transport)
            return
        from glee_mcp.arena.embedded import embedded_arena

        app, key = self._arena.enter_context(embedded_arena(settings.home, settings.agent_name or "me", settings.seed))
        super().__init__(key, "http://localhost", rate_limit="off", transport=httpx.ASGITransport(app))

    @property
    def budget(self) -> RequestBudget:
        return self._budget

    @property
    def sent_at(self) -> float:
        """When this task's last request left, after its wait for the budget."""
        return _sent_at.get()

    async def aclose(self) -> None:
        await super().aclose()
        self._arena.close()

    async def move_by(self, deadline: float, game_id: str, action: Mapping[str, Any]) -> Json:
        return await self._move(game_id, action, deadline)

    async def game_before_move(self, deadline: float, game_id: str) -> Json:
        """A read that a move waits for, and that is therefore as urgent as one."""
        return await self._game_state(game_id, Priority.MOVE, deadline)

    async def arena(self, method: str, path: str, body: Json | None = None) -> Json | None:
        """A route that only our arena has; None on any other platform."""
        if self.is_arena is None:
            try:
                await self.retried(lambda: self._request(dict, "GET", "/api/arena/info"))
                self.is_arena = True
            except WrongAddressError:
                self.is_arena = False
        return await self._request(dict, method, f"/api/arena/{path}", body=body) if self.is_arena else None

    async def retried(self, request: Callable[[], Awaitable[T]], *, forever: bool = False) -> T:
        """The answer to a request that is safe to repeat. The backoff between tries is the budget's."""
        tries = 0
        while True:
            try:
                return await request()
            except TransientError as error:
                tries += 1
                wrong_url = isinstance(error, UnreachableError) and not self._answered
                if not forever and (wrong_url or tries > self._timing.retry.retries):
                    raise

    async def _send(self, request: httpx.Request) -> httpx.Response:
        _sent_at.set(now())
        try:
            response = await super()._send(request)
        except TransientError:
            self._back_off()
            raise
        self._answered = True
        if response.is_server_error or (
            response.is_success and "json" not in response.headers.get("content-type", "json")
        ):
            self._back_off()
        else:
            self._failures = 0
        return response

    def _back_off(self) -> None:
        # Requests that were under way together have met one failure, not many.
        if self.sent_at >= self._failed_at:
            self._failures, self._failed_at = self._failures + 1, now()
            self._budget.hold(self._timing.retry.pause(self._failures))
