"""A person's page and its routes. They are private to that page, and the same on a served arena and on loopback."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from fastapi import FastAPI, Request, Response
from pydantic import BaseModel, Field

from glee_mcp.arena.errors import RequestRefused
from glee_mcp.arena.http.access import AccessControl, require_same_site
from glee_mcp.arena.http.request_body import read_body
from glee_mcp.arena.people.person_seat import PersonSeat, Reasons
from glee_mcp.arena.platform import Arena
from glee_mcp.arena.practice import PracticeRequest
from glee_mcp.links import SEAT_PAGE
from glee_mcp.web.responses import add_page, json_response

HOLD_SECONDS = 25.0
"""Shorter than the silence after which proxies close a connection."""
FREE_HOLDS = 8
"""The requests that one person may have held at once, as by several tabs, without their counting against a limit."""
RECHECK_SECONDS = 0.1
"""In the embedded arena the opponent may move in another process, which can wake nobody here."""


class SeatAction(BaseModel):
    """What the page's actions take, each its own part."""

    game_id: str = ""
    round: int | None = Field(None, strict=True)
    move: dict[str, Any] = {}
    allow_loss: bool = False
    game_family: str = ""
    practice: bool = False


@dataclass
class SeatRoutes:
    """`on_play` gets the id of each game that the person has moved in or started."""

    arena: Arena
    access: AccessControl
    reasons: Reasons | None = None
    on_play: Callable[[str], object] = lambda game_id: None

    def add_to(self, app: FastAPI) -> None:
        add_page(app, SEAT_PAGE, "seat")
        app.add_route("/api/seat", self._watch)
        app.add_route("/api/seat/{action}", self._act, ["POST"])

    async def _watch(self, request: Request) -> Response:
        """The seat's state. While that is still the version `after`, the request is held."""
        seat, after = self._seat(request, None), request.query_params.get("after")
        if seat.version() != after or self.arena.referee.wakeups.waiting(seat.person.id) >= FREE_HOLDS:
            self.access.authenticate(request, "own")
        if seat.version() == after:
            await self._hold(request, seat, after)
            # The key may have been replaced meanwhile, or the person renamed.
            seat = PersonSeat(self.arena, self.access.authenticate(request, None), self.reasons)
        return _state(seat, request.query_params.get("game"))

    async def _hold(self, request: Request, seat: PersonSeat, after: str) -> None:
        """While it is held, the person is here."""
        person, wakeups, give_up = seat.person.id, self.arena.referee.wakeups, time.monotonic() + HOLD_SECONDS
        self.arena.presence.saw(seat.person, HOLD_SECONDS)
        closed = asyncio.create_task(_disconnection(request))
        try:
            while not closed.done() and not wakeups.closed and (left := give_up - time.monotonic()) > 0:
                await wakeups.wait(person, left if self.arena.options.served else RECHECK_SECONDS, closed)
                if self.arena.options.served or seat.version() != after:
                    break
        finally:
            if not wakeups.waiting(person):
                self.arena.presence.released(person, page_closed=closed.done())
            closed.cancel()

    async def _act(self, request: Request) -> Response:
        arena, seat, body = self.arena, self._seat(request, "platform"), await read_body(request, SeatAction)
        game_id = body.game_id
        match request.path_params["action"]:
            case "move":
                seat.move(game_id, body.round, body.move, body.allow_loss)
                self.on_play(game_id)
            case "rematch":
                game_id = seat.rematch(game_id)
                self.on_play(game_id)
            case "join" if arena.options.served and body.practice:
                arena.practice(seat.person, PracticeRequest(game_family=body.game_family, person=True))
            case "join" if arena.options.served:
                arena.join(seat.person, body.game_family)
            case "leave":
                arena.leave(seat.person, None)
            case _:
                raise RequestRefused(404, "Not Found")
        arena.referee.wakeups.notify([seat.person.id])
        return _state(seat, game_id)

    def _seat(self, request: Request, allowance: Literal["platform"] | None) -> PersonSeat:
        require_same_site(request)
        account = self.access.authenticate(request, allowance)
        if not account.person:
            raise RequestRefused(403, "This key is an agent's, and only a person's opens a seat", code="bad_key")
        seat = PersonSeat(self.arena, account, self.reasons)
        self.arena.presence.saw(seat.person)
        return seat


async def _disconnection(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass


def _state(seat: PersonSeat, game_id: str | None) -> Response:
    version = seat.version()  # first, so that what another process changes meanwhile is asked for again
    shown = {"game": seat.game(game_id)} if game_id else seat.lobby()
    return json_response({"version": version, **seat.overview(), **shown})
