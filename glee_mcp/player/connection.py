"""The player's connection to its platform: the client, with backoff, validated replies and our arena's own routes."""

from collections.abc import Awaitable, Callable
from contextlib import ExitStack, suppress
from contextvars import ContextVar
from typing import TypeVar, cast

import httpx

from glee_mcp.client import AsyncGleeClient
from glee_mcp.client.budget import Priority, RequestBudget
from glee_mcp.client.errors import TransientError, UnreachableError, WrongAddressError
from glee_mcp.games import Action, GameRead, Json
from glee_mcp.player.errors import BadReplyError
from glee_mcp.player.payloads import (
    ArenaInfo,
    GamePayload,
    MoveReply,
    PracticeStart,
    RecentForm,
    Review,
    Stats,
    validated,
)
from glee_mcp.settings import Settings, Timing, now

T = TypeVar("T")

_sent_at: ContextVar[float] = ContextVar("sent_at")


class PlatformConnection(AsyncGleeClient):
    """The client of the platform in `settings`, or of the embedded arena. Its own methods validate replies."""

    def __init__(self, settings: Settings, timing: Timing, transport: httpx.AsyncBaseTransport | None = None) -> None:
        self._timing = timing
        self._arena = ExitStack()
        self._answered = False
        self._failures, self._failed_at = 0, 0.0
        self._info: ArenaInfo | None = None
        self._is_arena: bool | None = True if settings.local else None  # None until that is known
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

    async def read_pending(self) -> tuple[list[GameRead], list[BadReplyError]]:
        """The games that wait for our move, and an error for each that cannot be read."""
        games, errors = [], []
        for entry in await self.pending_games():
            try:
                games.append(cast(GameRead, validated(GamePayload, entry)))
            except BadReplyError as error:
                errors.append(error)
        return games, errors

    async def read_game(self, game_id: str, priority: Priority = Priority.READ, deadline: float = 0.0) -> GameRead:
        return cast(GameRead, self._validated(GamePayload, await self._game_state(game_id, priority, deadline)))

    async def read_stats(self) -> Stats:
        return self._validated(Stats, await self.stats())

    async def send_move(self, game_id: str, move: Action, deadline: float) -> MoveReply:
        return self._validated(MoveReply, await self._move(game_id, move, deadline))

    async def arena_info(self) -> ArenaInfo | None:
        """What our arena offers, asked for once; None on any other platform."""
        if self._info is None and self._is_arena is not False:
            with suppress(WrongAddressError, BadReplyError):
                self._info = validated(ArenaInfo, await self._request(dict, "GET", "/api/arena/info"))
            self._is_arena = self._info is not None
        return self._info

    async def start_practice(self, request: Json) -> str | None:
        """The id of a new practice game; None on any platform but our arena. It is not safe to repeat."""
        if self._is_arena is None:
            await self.retried(self.arena_info)
        started = await self._arena_request(PracticeStart, "POST", "practice", request)
        return started["game_id"] if started else None

    async def recent_form(self) -> dict[str, Json] | None:
        """The recent percentiles by family; None on any platform but our arena."""
        form = await self._arena_request(RecentForm, "GET", "stats")
        return form["families"] if form else None

    async def review(self, game_id: str) -> Review:
        """Our arena's review of a finished game; empty on any other platform."""
        review = await self._arena_request(Review, "GET", f"games/{game_id}/review") or {}
        if (opponent := review.get("opponent")) and "type" not in opponent and (info := await self.arena_info()):
            # The first release's arena gives no type, but it lists each house opponent with its character.
            listed = (kinds for roles in info["opponents"].values() for kinds in roles.values())
            opponent["type"] = "house" if any(opponent in kinds for kinds in listed) else "agent"
        return review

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

    async def _arena_request(self, shape: type[T], method: str, path: str, body: Json | None = None) -> T | None:
        if self._is_arena is None:
            await self.arena_info()
        if not self._is_arena:
            return None
        return self._validated(shape, await self._request(dict, method, f"/api/arena/{path}", body=body))

    def _validated(self, shape: type[T], reply: Json) -> T:
        try:
            return validated(shape, reply)
        except BadReplyError:
            self._back_off()
            raise

    def _back_off(self) -> None:
        # Requests that were under way together have met one failure, not many.
        if self.sent_at >= self._failed_at:
            self._failures, self._failed_at = self._failures + 1, now()
            self._budget.hold(self._timing.retry.pause(self._failures))
