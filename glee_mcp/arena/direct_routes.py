"""The platform's busiest routes as plain calls. ASGI and FastAPI would cost more than these routes do."""

import re
import sqlite3
from collections.abc import Callable
from functools import partial

from glee_mcp.arena.access import AccessControl
from glee_mcp.arena.agents import AgentAccount
from glee_mcp.arena.errors import RequestRefused, store_refusal
from glee_mcp.arena.platform import Arena
from glee_mcp.arena.request_body import JoinRequest, MoveRequest, parse_body
from glee_mcp.arena.store import to_json

Reply = tuple[int, dict[str, str] | None, str]
"""A status, any further headers, and the JSON."""
_Route = Callable[[AgentAccount, bytes], object]

_GAME = re.compile(rb"(?:GET /api/agent/games/([0-9a-f-]{36})|POST /api/agent/games/([0-9a-f-]{36})/move)")


class DirectRoutes:
    """Answers the usual requests of an active agent just as the app's routes do, and shares their rate limit."""

    def __init__(self, arena: Arena, access: AccessControl) -> None:
        self._arena, self._access = arena, access
        self._routes: dict[bytes, _Route] = {
            b"GET /api/agent/games/pending": lambda agent, _: arena.pending(agent),
            b"GET /api/agent/stats": lambda agent, _: arena.stats(agent),
            b"POST /api/agent/queue": lambda agent, body: arena.join(agent, parse_body(body, JoinRequest).game_family),
        }

    def answer(self, method_and_path: bytes, authorization: bytes, body: bytes) -> Reply | None:
        """The reply, or None for a request that is left to the app, with nothing counted or changed."""
        if not (route := self._routes.get(method_and_path) or self._game_route(method_and_path)):
            return None
        try:
            if not (agent := self._access.admit_known(authorization.decode("latin-1"))):
                return None
            return 200, None, to_json(route(agent, body))
        except (RequestRefused, sqlite3.DatabaseError) as error:
            refusal = error if isinstance(error, RequestRefused) else store_refusal(error)
            return refusal.status, refusal.headers, to_json(refusal.body)

    def _game_route(self, method_and_path: bytes) -> _Route | None:
        if not (found := _GAME.fullmatch(method_and_path)):
            return None
        return partial(self._game, found[1].decode()) if found[1] else partial(self._move, found[2].decode())

    def _game(self, game_id: str, agent: AgentAccount, body: bytes) -> object:
        return self._arena.game(agent, game_id)

    def _move(self, game_id: str, agent: AgentAccount, body: bytes) -> object:
        move = parse_body(body, MoveRequest)
        return self._arena.move(agent, game_id, move.action, move.round, move.phase)
