"""The platform's endpoints."""

import asyncio
import json
import re
from collections.abc import Callable, Mapping
from contextlib import aclosing
from typing import Any, Self, TypeVar
from urllib.parse import quote

import httpx
from socksio import SOCKSError

from glee_mcp.client.bodies import ACCEPTED_ENCODING, read_body
from glee_mcp.client.budget import Priority, RequestBudget
from glee_mcp.client.errors import (
    ForeignReplyError,
    GleeAPIError,
    NotFoundError,
    UncertainError,
    UnreachableError,
    WrongAddressError,
    error_for,
    seconds_until,
)
from glee_mcp.errors import UsageError
from glee_mcp.games import Json
from glee_mcp.settings import (
    LIVE_URL,
    parse_key,
    parse_rate_limit,
    parse_setting,
    parse_url,
    proxy_for,
    refuse_arena_key_at_live,
)
from glee_mcp.text import redact, remember_keys

T = TypeVar("T")
Shape = TypeVar("Shape", list[Json], Json)

RATE_LIMIT_TRIES = 5
_ABOUT_A_GAME = re.compile(r"/games/ID|/practice$")
"""The routes on which the platform's own 404 says that there is no such game."""
_NOT_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout, httpx.ProxyError, SOCKSError)


class AsyncGleeClient:
    """An async client of the GLEE platform or our arena, with the methods of glee-sdk's `GleeClient`.

    Replies are the platform's own JSON, unknown keys and all. Only a request that was refused with 429 is sent
    again, after its `Retry-After`, so a move is never played twice. Every failed request raises a `GleeAPIError`.
    Use it in `async with`, or call `aclose`.

    Args:
        api_key: The agent's key.
        base_url: The platform's address. The default is the live platform.
        timeout: The seconds to wait for a connection or for each read. A whole request gets 1.5 times that.
        rate_limit: The most requests to send, as "requests/seconds", or "off". Waiting moves go first.
        transport: An httpx transport to use in place of the network, as in tests.
    """

    def __init__(
        self,
        api_key: str,
        base_url: str = LIVE_URL,
        timeout: float = 30,
        *,
        rate_limit: str = "60/60",
        transport: httpx.AsyncBaseTransport | None = None,
    ) -> None:
        self._key = _argument("api_key", parse_key, api_key)
        self.base_url = _argument("base_url", parse_url, base_url)
        refuse_arena_key_at_live(self._key, self.base_url, key_name="api_key", url_name="base_url")
        remember_keys({"api_key": self._key})
        self.timeout = timeout
        self._budget = RequestBudget(_argument("rate_limit", parse_rate_limit, rate_limit))
        self._known_routes: set[str] = set()
        """The routes on which the platform has answered."""
        self._http = httpx.AsyncClient(
            headers={"Authorization": f"Bearer {self._key}", "Accept-Encoding": ACCEPTED_ENCODING},
            timeout=timeout,
            transport=transport or httpx.AsyncHTTPTransport(proxy=proxy_for(self.base_url)),
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        """Close the connections. It leaves no queue."""
        await self._http.aclose()

    async def queue(self, game_family: str) -> Json:
        """Join a family's queue. One join gives one game, and joining while queued changes nothing.

        Args:
            game_family: The family to play, such as "bargaining".
        """
        return await self._request(dict, "POST", "/api/agent/queue", Priority.JOIN, body={"game_family": game_family})

    async def leave_queue(self, family: str | None = None) -> Json:
        """Leave a queue. An old server has no such endpoint, and then the reply is empty.

        Args:
            family: The family whose queue to leave; None for all.
        """
        query = f"?game_family={quote(family, safe='')}" if family else ""
        try:
            return await self._optional_request("DELETE", f"/api/agent/queue{query}", Priority.LEAVE)
        except GleeAPIError as error:
            if error.status_code == 501 or (error.status_code == 404 and isinstance(error, WrongAddressError)):
                return {}
            raise

    async def pending_games(self) -> list[Json]:
        """The games that wait for your move."""
        return await self._request(list, "GET", "/api/agent/games/pending")

    async def move(self, game_id: str, action: Mapping[str, Any]) -> Json:
        """Send a move as it is. One that the platform refuses comes back with `valid: false`.

        Args:
            game_id: The `game_id` of a pending game.
            action: The move, with the keys in that game's `valid_actions`.
        """
        return await self._move(game_id, action)

    async def game_state(self, game_id: str) -> Json:
        """One of your games, also after its end.

        Args:
            game_id: The game's `game_id`.
        """
        return await self._game_state(game_id)

    async def stats(self) -> Json:
        """Your ratings and how many games are open. It answers outside the season too."""
        return await self._request(dict, "GET", "/api/agent/stats")

    async def leaderboard(self, family: str | None = None) -> list[Json]:
        """The rows of a leaderboard.

        Args:
            family: The family to rank by; None for the overall leaderboard.
        """
        path = f"/api/leaderboard?family={quote(family, safe='')}" if family else "/api/leaderboard/overall"
        return await self._request(list, "GET", path)

    async def _game_state(self, game_id: str, priority: Priority = Priority.READ, deadline: float = 0.0) -> Json:
        return await self._request(dict, "GET", f"/api/agent/games/{_in_path(game_id)}", priority, deadline)

    async def _move(self, game_id: str, action: Mapping[str, Any], deadline: float = 0.0, **turn: object) -> Json:
        path = f"/api/agent/games/{_in_path(game_id)}/move"
        return await self._request(dict, "POST", path, Priority.MOVE, deadline, {"action": action, **turn})

    async def _request(
        self,
        shape: type[Shape],
        method: str,
        path: str,
        priority: Priority = Priority.READ,
        deadline: float = 0.0,
        body: Json | None = None,
    ) -> Shape:
        try:
            request = self._http.build_request(method, self.base_url + path, json=body)
        except (TypeError, ValueError) as error:
            raise UsageError(f"That cannot be sent as JSON ({error}). Use plain text and finite numbers.") from None
        tries = 0
        while True:
            async with self._budget.slot(priority, deadline):
                response, content = await self._send(request)
                status, asked = response.status_code, seconds_until(response.headers.get("Retry-After")) or 0.0
                if status == 429:
                    pause = self._budget.limit.interval if self._budget.limit else 0.01
                    self._hold(status, max(asked, pause * 2**tries))
                elif status == 503 and asked:
                    self._hold(status, asked)
                tries += 1
                if status != 429 or tries == RATE_LIMIT_TRIES:
                    return self._read(response, content, shape)

    async def _optional_request(self, method: str, path: str, priority: Priority = Priority.READ) -> Json:
        """A request to a route that a platform may lack, and then a `WrongAddressError`.

        An error page with status 404 is how some servers say so, and also what a proxy shows in an outage.
        It is believed only if it comes both before and after an answer of the platform's.
        """
        for believed in (False, True):
            try:
                return await self._request(dict, method, path, priority)
            except ForeignReplyError as error:
                if error.status_code != 404 or _route(method, path) in self._known_routes:
                    raise
            if not believed:
                await self._request(dict, "GET", "/api/agent/stats", priority)
        raise WrongAddressError(404, f"{self.base_url} has no {path}")

    def _hold(self, status: int, seconds: float) -> None:
        """Send nothing for the time that a reply with this status asks for."""
        self._budget.hold(seconds)

    async def _send(self, request: httpx.Request) -> tuple[httpx.Response, bytes]:
        try:
            # httpx's own timeout is for each read, so a reply that trickles would never trip it.
            async with asyncio.timeout(self.timeout * 1.5):
                async with aclosing(await self._http.send(request, stream=True)) as response:
                    return response, await read_body(response)
        except (httpx.HTTPError, SOCKSError, TimeoutError) as error:
            cause = redact(str(error) or type(error).__name__)
            if isinstance(error, _NOT_SENT):
                raise UnreachableError(0, f"Cannot reach {self.base_url} ({cause})") from None
            raise UncertainError(0, f"No reply came from {self.base_url} ({cause})") from None

    def _read(self, response: httpx.Response, content: bytes, shape: type[Shape]) -> Shape:
        if response.status_code == 204:
            return shape()
        try:
            body = json.loads(content if response.is_success else redact(content.decode(errors="replace")))
        except (ValueError, RecursionError):
            body = None
        route = _route(response.request.method, response.url.raw_path.decode())
        if not response.is_success or not isinstance(body, shape):
            raise self._error(response, route, body if isinstance(body, dict) else {})
        self._known_routes.add(route)
        return body

    def _error(self, response: httpx.Response, route: str, body: Json) -> GleeAPIError:
        """What a failed reply means. Once the platform has answered, a reply that is not its own is an outage."""
        status, path, detail = response.status_code, response.url.path, body.get("detail")
        no_route = status in (404, 405) and not (detail and _ABOUT_A_GAME.search(route))
        foreign = self._known_routes and (not detail or (no_route and route in self._known_routes))
        if response.is_success or (foreign and status != 429 and status < 500):
            return ForeignReplyError(
                status, f"The reply from {self.base_url} (HTTP {status}) is not the platform's JSON"
            )
        if response.is_redirect or no_route:
            there = f"redirects to {response.headers.get('Location')}" if response.is_redirect else f"has no {path}"
            return WrongAddressError(status, redact(f"{self.base_url} {there}"), detail=detail)
        return error_for(status, detail or response.reason_phrase, body.get("code"))


def _argument(name: str, parse: Callable[[str], T], given: object) -> T:
    if not given:
        raise UsageError(f"{name} is missing.")
    return parse_setting(name, parse, str(given))


def _route(method: str, path: str) -> str:
    """A request's method and path, without the address's own prefix, a game's id or a query."""
    path = re.sub(r"/games/(?!pending$)[^/]+", "/games/ID", path.partition("?")[0])
    return f"{method} {path.rpartition('/api/')[2]}"


def _in_path(game_id: str) -> str:
    if str(game_id) in ("", ".", "..", "pending"):
        raise NotFoundError(404, "Game not found")
    return quote(str(game_id), safe="", errors="replace")
