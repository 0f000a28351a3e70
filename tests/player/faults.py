"""A bad network, as a wrapper of the arena's app, and the check that nothing was lost to it."""

import asyncio
import json
import random
import sqlite3
from contextlib import closing
from typing import NamedTuple

import httpx

from glee_mcp.arena.store import finished_game, open_arena_store
from glee_mcp.games.turn import payoff_of

FAULTS = ("drop before", "drop after", "delay", "429", "502 before", "502 after")


class Request(NamedTuple):
    at: float
    kind: str
    status: int | None
    """The arena's own answer; None if the request never reached it."""
    valid: bool


def kind_of(method, path):
    if path.endswith("/queue"):
        return "join" if method == "POST" else "leave"
    ends = {"/move": "move", "/pending": "poll", "/stats": "stats"}
    named = next((kind for end, kind in ends.items() if path.endswith(end)), "read")
    return named if path.startswith("/api/agent/") else "other"


class Network:
    """Call it with an app to wrap that. `fault(kind)` names what befalls each request, if anything."""

    def __init__(self, fault=None, delay=1.0):
        self.fault, self.delay, self.log = fault or (lambda kind: None), delay, []

    def __call__(self, app):
        self.app = app
        return self._serve

    def once(self, kind, *faults):
        """The next requests of this kind meet these faults. One may be (status, headers, body), for any answer."""
        left, others = list(faults), self.fault
        self.fault = lambda each: left.pop(0) if each == kind and left else others(each)

    def at_random(self, share, seed):
        rng = random.Random(seed)
        self.fault = lambda kind: rng.choice(FAULTS) if rng.random() < share else None
        return self

    def count(self, kind=None, status=None):
        return sum(kind in (None, each.kind) and status in (None, each.status) for each in self.log)

    async def _serve(self, scope, receive, send):
        kind, at = kind_of(scope["method"], scope["path"]), asyncio.get_running_loop().time()
        fault, replies = self.fault(kind), []
        if fault == "delay":
            await asyncio.sleep(self.delay)
        if fault in (None, "delay", "drop after", "502 after"):

            async def keep(message):
                replies.append(message)

            await self.app(scope, receive, keep)
        body = b"".join(message.get("body", b"") for message in replies)
        self.log.append(Request(at, kind, replies[0]["status"] if replies else None, b'"valid":false' not in body))
        if fault in (None, "delay"):
            for message in replies:
                await send(message)
        elif str(fault).startswith("drop"):
            await send({"type": "http.response.start", "status": 200, "headers": [(b"content-length", b"9")]})
            raise httpx.ReadError("dropped")  # uvicorn closes the connection, and ASGITransport passes it on
        else:
            answers = {"429": (429, {"retry-after": "0"}, {"detail": "Slow down"})}
            status, headers, body = fault if isinstance(fault, tuple) else answers.get(fault, (502, {}, "<h1>502</h1>"))
            headers = [(name.encode(), value.encode()) for name, value in headers.items()]
            await send({"type": "http.response.start", "status": status, "headers": headers})
            await send(
                {"type": "http.response.body", "body": (body if isinstance(body, str) else json.dumps(body)).encode()}
            )


def left_open(arena_home):
    """The arena's queue entries and running games."""
    with closing(open_arena_store(arena_home)) as db:
        return tuple(db.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in ("queue", "running"))


def journal_rows(home, query, *values):
    with closing(sqlite3.connect(home / "journal.db")) as db:
        return db.execute(query, values).fetchall()


def assert_journal_matches_arena(home, arena_home):
    """Every game of the arena ended by the rules, and the journal has its result and exactly our moves in it."""
    games = 0
    with closing(open_arena_store(arena_home)) as arena, closing(sqlite3.connect(home / "journal.db")) as journal:
        for game in map(finished_game, arena.execute("SELECT * FROM finished")):
            row, me, result = journal.execute(
                "SELECT id, player, result FROM games WHERE seat = 1 AND game_id = ?", (game.id,)
            ).fetchone()
            assert game.status == "completed", game.match.state["result"]
            assert json.loads(result) == game.match.view(me)["result"]
            assert payoff_of(json.loads(result), me) == game.match.payoff(me)
            played = [(at, move) for at, by, move in game.match.family.moves(game.match.state) if by == me]
            noted = journal.execute("SELECT round, action FROM turns WHERE game = ? ORDER BY round", (row,)).fetchall()
            assert [at for at, _ in noted] == [at for at, _ in played]
            for (_, action), (_, move) in zip(noted, played, strict=True):
                assert move.items() <= json.loads(action).items()
            games += 1
        assert journal.execute("SELECT count(*) FROM games").fetchone()[0] == games
    return games
