"""The player's connection to its platform: the client, with backoff, validated replies and our arena's own routes."""

import logging
import math
from collections.abc import Awaitable, Callable
from contextlib import ExitStack, suppress
from contextvars import ContextVar
from typing import TypeVar, cast

import httpx

from glee_mcp.client import AsyncGleeClient
from glee_mcp.client.api import Shape
from glee_mcp.client.budget import Priority, RequestBudget
from glee_mcp.client.errors import (
    BadReplyError,
    GleeAPIError,
    TransientError,
    UncertainError,
    UnreachableError,
    WrongAddressError,
)
from glee_mcp.games import Action, GameRead, Json
from glee_mcp.games.turn import round_of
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
from glee_mcp.settings import ArenaLimits, Settings, Timing, is_live, now
from glee_mcp.text import one_line

logger = logging.getLogger(__name__)

T = TypeVar("T")

_sent_at: ContextVar[float] = ContextVar("sent_at")


def _advisors_move(game: Json) -> Action:
    from glee_mcp.advisor import strategy  # most games do without it

    return strategy(game)


class PlatformConnection(AsyncGleeClient):
    """The client of the platform in `settings`, or of the embedded arena. Its own methods validate replies."""

    def __init__(self, settings: Settings, timing: Timing, transport: httpx.AsyncBaseTransport | None = None) -> None:
        self._is_embedded, self._timing = settings.local, timing
        self.next_due: Callable[[], float] = lambda: now() + timing.turn
        """Gives the earliest time at which a turn could time out."""
        self.on_limits: Callable[[], None] = lambda: None
        """Called when `timing` has adopted `limits`."""
        self.limits: ArenaLimits | None = None
        self.asked_to_wait: str | None = None
        """A note on a `Retry-After` that is too long to keep, until the platform answers again."""
        self._arena = ExitStack()
        self._answered = False
        self._failures, self._failed_at = 0, 0.0
        self._info: ArenaInfo | None = None
        self._is_arena = True if settings.local else False if is_live(settings.api_url) else None  # None: not known
        self._probes = 0
        self.probe_due = 0.0 if self._is_arena is None else math.inf
        """When to `probe` next; never, once the answer is certain."""
        if settings.api_key:
            limit = str(settings.rate_limit or "off")
            super().__init__(settings.api_key, settings.api_url, timing.timeout, rate_limit=limit, transport=transport)
            return
        from glee_mcp.arena.embedded import embedded_arena

        arena = embedded_arena(settings.home, settings.name, settings.seed, _advisors_move)
        app, key = self._arena.enter_context(arena)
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

    async def read_pending(self) -> tuple[list[GameRead], dict[str, BadReplyError]]:
        """The games that wait for our move, and the error of each that cannot be read, by its id or by "?"."""
        games, errors = [], {}
        for entry in await self.pending_games():
            try:
                games.append(cast(GameRead, validated(GamePayload, entry)))
            except BadReplyError as error:
                errors[one_line(entry.get("game_id", "?") if isinstance(entry, dict) else "?")] = error
        return games, errors

    async def read_game(self, game_id: str, priority: Priority = Priority.READ, deadline: float = 0.0) -> GameRead:
        return cast(GameRead, self._validated(GamePayload, await self._game_state(game_id, priority, deadline)))

    async def read_stats(self) -> Stats:
        return self._validated(Stats, await self.stats())

    async def send_move(self, turn: GameRead, move: Action, deadline: float) -> MoveReply:
        """Send the move for `turn`, and name that turn to our arena, which checks it."""
        named = {"round": round_of(turn) or None, "phase": turn["game_state"].get("phase")} if self._is_arena else {}
        return self._validated(MoveReply, await self._move(turn["game_id"], move, deadline, **named))

    async def probe(self) -> None:
        """Ask whether this is our arena, and adopt its limits. Without a certain answer it is due again, ever later."""
        self._probes += 1
        self.probe_due = now() + self._timing.retry.first_pause * 2 ** min(self._probes, 30)
        try:
            self._info = validated(ArenaInfo, await self._optional_request("GET", "/api/arena/info"))
        except GleeAPIError as error:
            if isinstance(error, BadReplyError) or (isinstance(error, WrongAddressError) and error.detail):
                self._is_arena, self.probe_due = False, math.inf
            elif not isinstance(error, WrongAddressError):
                raise
            elif self._known_routes:  # an error page, which an outage could have shown twice
                self._is_arena = False
        else:
            self._is_arena, self.probe_due = True, math.inf
            self._adopt_limits(self._info)

    async def probe_if_unknown(self) -> None:
        """Probe once, unless it is known what the platform is. Play can do without the answer."""
        if self._is_arena is None:
            with suppress(GleeAPIError):
                await self.probe()

    async def arena_info(self) -> ArenaInfo | None:
        """What our arena offers, asked for once; None on any other platform."""
        if self._info is None and self._is_arena is not False:
            await self.probe()
        return self._info

    async def start_practice(self, request: Json) -> PracticeStart:
        """Start a practice game in our arena. It is not safe to repeat."""
        return self._validated(PracticeStart, await self._request(dict, "POST", "/api/arena/practice", body=request))

    async def recent_form(self) -> dict[str, Json] | None:
        """The recent percentiles by family; None on any platform but our arena."""
        form = await self._arena_request(RecentForm, "stats")
        return form["families"] if form else None

    async def review(self, game_id: str) -> Review:
        """Our arena's review of a finished game; empty on any other platform."""
        return await self._arena_request(Review, f"games/{game_id}/review") or {}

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

    async def _send(self, request: httpx.Request) -> tuple[httpx.Response, bytes]:
        _sent_at.set(now())
        try:
            reply = await super()._send(request)
        except TransientError:
            self._back_off()
            raise
        self._answered = True
        return reply

    def _read(self, response: httpx.Response, content: bytes, shape: type[Shape]) -> Shape:
        try:
            reply = super()._read(response, content, shape)
        except UncertainError:
            self._back_off()
            raise
        self._failures, self.asked_to_wait = 0, None
        return reply

    def _hold(self, status: int, seconds: float) -> None:
        """Wait as long as the platform asks only if that leaves half of the time until a turn can be due."""
        left = self.next_due() - now()
        pause = max(left / 4, self._timing.retry.longest_pause / 2)
        if seconds <= max(left / 2, pause):
            pause = seconds
        else:
            news = f"The platform asks to wait {seconds:.0f} s (HTTP {status}). Trying sooner, before a turn is due."
            if self.asked_to_wait is None:
                logger.warning(news)
            self.asked_to_wait = news
        self._budget.hold(pause)

    def _adopt_limits(self, info: ArenaInfo) -> None:
        if not self._is_embedded and "turn_seconds" in info and "rate_limit" in info:
            self.limits = ArenaLimits(turn_seconds=info["turn_seconds"], rate_limit=info["rate_limit"])
            self._timing.adopt(self.limits)
            self._budget.change_limit(self._timing.rate_limit)
            self._http.timeout = self.timeout = self._timing.timeout
            self.on_limits()

    async def _arena_request(self, shape: type[T], path: str) -> T | None:
        if self._is_arena is None:
            await self.probe()
        if not self._is_arena:
            return None
        return self._validated(shape, await self._request(dict, "GET", f"/api/arena/{path}"))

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
