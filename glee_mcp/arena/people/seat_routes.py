"""A person's page and its routes. They are private to that page, and the same on a served arena and on loopback."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import Any

from pydantic import BaseModel, Field
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from glee_mcp.arena.errors import RequestRefused, store_refusal
from glee_mcp.arena.http.access import AccessControl
from glee_mcp.arena.http.request_body import read_body
from glee_mcp.arena.people.person_seat import PersonSeat, Reasons
from glee_mcp.arena.platform import Arena
from glee_mcp.arena.practice import PracticeRequest
from glee_mcp.arena.store import StoreFailure
from glee_mcp.arena.store.agents import AgentAccount
from glee_mcp.games import Json
from glee_mcp.links import SEAT_PAGE
from glee_mcp.web.responses import json_response, page_response

HOLD_SECONDS = 25.0
"""Shorter than the silence after which proxies close a connection."""
FREE_HOLDS = 8
"""The requests that one person may have held at once, as by several tabs, without their counting against a limit."""
RECHECK_SECONDS = 0.1
"""In the embedded arena the opponent may move in another process, which can wake nobody here."""


class SeatMove(BaseModel):
    game_id: str
    round: int = Field(strict=True)
    move: dict[str, Any]
    allow_loss: bool = False


class SeatJoin(BaseModel):
    game_family: str
    practice: bool = False


class SeatRematch(BaseModel):
    game_id: str


class SeatRoutes:
    """The routes, for an app to add. `on_play` gets the id of each game that the person has moved in or started."""

    def __init__(
        self,
        arena: Arena,
        access: AccessControl,
        reasons: Reasons | None = None,
        on_play: Callable[[str], object] = lambda game_id: None,
    ) -> None:
        self._arena, self._access, self._reasons, self._on_play = arena, access, reasons, on_play
        self._wakeups = arena.referee.wakeups
        posts = {"move": self._move} | (
            {"join": self._join, "leave": self._leave} if arena.options.served else {"rematch": self._rematch}
        )
        self.routes = [
            Route(SEAT_PAGE, self._page, include_in_schema=False),
            Route("/api/seat", page_endpoint(self._watch)),
            *(Route(f"/api/seat/{name}", page_endpoint(handle), methods=["POST"]) for name, handle in posts.items()),
        ]

    async def _page(self, request: Request) -> Response:
        """It is the same for everyone and made only once, so a whole class may load it at a time."""
        return page_response("seat")

    async def _watch(self, request: Request) -> Json:
        """The seat's state. While that is still the version `after`, the request is held."""
        seat, after = self._seat(self._access.authenticate_held(request)), request.query_params.get("after")
        if seat.version() != after or self._wakeups.waiting(seat.person.id) >= FREE_HOLDS:
            self._access.authenticate_extra(request)
        if seat.version() == after:
            await self._hold(request, seat, after)
            # The key may have been replaced meanwhile, or the person renamed.
            seat = PersonSeat(self._arena, self._access.authenticate_held(request), self._reasons)
        return _state(seat, request.query_params.get("game"))

    async def _hold(self, request: Request, seat: PersonSeat, after: str) -> None:
        """While it is held, the person is here."""
        person, give_up = seat.person.id, time.monotonic() + HOLD_SECONDS
        self._arena.presence.saw(seat.person, HOLD_SECONDS)
        closed = asyncio.create_task(_disconnection(request))
        try:
            while not closed.done() and not self._wakeups.closed and (left := give_up - time.monotonic()) > 0:
                await self._wakeups.wait(person, left if self._arena.options.served else RECHECK_SECONDS, closed)
                if self._arena.options.served or seat.version() != after:
                    break
        finally:
            if not self._wakeups.waiting(person):
                self._arena.presence.released(person, page_closed=closed.done())
            closed.cancel()

    async def _move(self, request: Request) -> Json:
        seat, body = self._seat(self._access.authenticate(request)), await read_body(request, SeatMove)
        seat.move(body.game_id, body.round, body.move, body.allow_loss)
        self._on_play(body.game_id)
        return _state(seat, body.game_id)

    async def _join(self, request: Request) -> Json:
        seat, body = self._seat(self._access.authenticate(request)), await read_body(request, SeatJoin)
        if body.practice:
            practice = PracticeRequest.model_validate({"game_family": body.game_family, "person": True})
            self._arena.practice(seat.person, practice)
        else:
            self._arena.join(seat.person, body.game_family)
        self._wakeups.notify([seat.person.id])
        return _state(seat, None)

    async def _leave(self, request: Request) -> Json:
        seat = self._seat(self._access.authenticate(request))
        self._arena.leave(seat.person, None)
        self._wakeups.notify([seat.person.id])
        return _state(seat, None)

    async def _rematch(self, request: Request) -> Json:
        seat, body = self._seat(self._access.authenticate(request)), await read_body(request, SeatRematch)
        game_id = seat.rematch(body.game_id)
        self._on_play(game_id)
        return _state(seat, game_id)

    def _seat(self, account: AgentAccount) -> PersonSeat:
        if not account.person:
            raise RequestRefused(403, "This key is an agent's, and only a person's opens a seat", code="bad_key")
        seat = PersonSeat(self._arena, account, self._reasons)
        self._arena.presence.saw(seat.person)
        return seat


async def _disconnection(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass


def _state(seat: PersonSeat, game_id: str | None) -> Json:
    version = seat.version()  # first, so that what another process changes meanwhile is asked for again
    return {"version": version, **seat.overview(), **({"game": seat.game(game_id)} if game_id else seat.lobby())}


def page_endpoint(handle: Callable[[Request], Awaitable[Json]]) -> Callable[[Request], Awaitable[Response]]:
    """An endpoint that refuses other sites, and whose every reply has a page's protective headers."""

    async def endpoint(request: Request) -> Response:
        try:
            _require_same_site(request)
            return json_response(await handle(request))
        except (RequestRefused, StoreFailure) as error:
            refusal = error if isinstance(error, RequestRefused) else store_refusal(error)
            reply = json_response(refusal.body, refusal.status)
            reply.headers.update(refusal.headers or {})
            return reply

    return endpoint


def _require_same_site(request: Request) -> None:
    """Another site cannot send the key's header anyway. This holds even if a proxy in front were to allow it."""
    origin = request.headers.get("origin")
    if origin is not None and origin.partition("://")[2].lower() != request.headers.get("host", "").lower():
        detail = "This request came from another site. If a proxy is in front, it must pass on the Host header"
        raise RequestRefused(403, detail, code="other_site")
