"""A bad network, as a wrapper of the arena's app, and the check that nothing was lost to it."""

import asyncio
import json
import random
import sqlite3
from collections import Counter
from contextlib import closing
from typing import NamedTuple

import httpx

from glee_mcp.arena.store import ArenaStore
from glee_mcp.games.turn import payoff_of

FAULTS = ("drop before", "drop after", "delay", "429", "502 before", "502 after", "other types")
LONG_FAULTS = ("404 burst", "long 503", "long 429")
"""Each of these holds up every game for a good part of a turn."""
HTML_404 = (404, {"content-type": "text/html"}, "<h1>Not Found</h1>")
_ANSWERS = {
    "429": (429, {"retry-after": "0"}, {"detail": "Slow down"}),
    "404 burst": HTML_404,
    "long 503": (503, {"retry-after": "3600"}, "<h1>Maintenance</h1>"),
    "long 429": (429, {"retry-after": "3600"}, {"detail": "Slow down"}),
}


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


def rewritten(messages, change):
    """An ASGI reply in which each JSON object has passed through `change`."""
    body = json.loads(b"".join(message.get("body", b"") for message in messages), object_hook=change)
    start = messages[0] | {"headers": [each for each in messages[0]["headers"] if each[0] != b"content-length"]}
    return [start, {"type": "http.response.body", "body": json.dumps(body).encode()}]


def with_other_types(each):
    """An object of a reply with the same meaning, as another version of the platform might write it."""
    changed = {key: str(each[key]) for key in ("active_games", "games_played") if key in each}
    if "current_player" in each:
        changed["round"] = (str, float)[each["round"] % 2](each["round"])
    if "scores" in each:
        changed["scores"] = {"bargaining": None} | each["scores"]
    if each.get("result") and "current_player" not in each:
        changed["result"] = json.dumps(each["result"])
    return each | changed


class Network:
    """Call it with an app to wrap that. `fault(kind)` names what befalls each request, if anything."""

    def __init__(self, fault=None, delay=1.0):
        self.fault, self.delay, self.log = fault or (lambda kind: None), delay, []
        self.answered, self.met, self.change = 0, Counter(), None

    def __call__(self, app):
        self.app = app
        return self._serve

    def once(self, kind, *faults):
        """The next requests of this kind meet these faults. One may be (status, headers, body), for any answer."""
        left, others = list(faults), self.fault
        self.fault = lambda each: left.pop(0) if each == kind and left else others(each)

    def lasting(self, seconds, fault):
        """Every request meets this fault for a while."""
        clock, others = asyncio.get_running_loop().time, self.fault
        until = clock() + seconds
        self.fault = lambda kind: fault if clock() < until else others(kind)

    def rewrite(self, change):
        """From now on, each object in the arena's replies passes through `change`."""
        self.change = change

    def at_random(self, share, seed, long_share=0.1):
        """A `share` of the requests meet a fault, and a `long_share` of those a long one. A burst lasts 4 delays."""
        rng, burst_ends = random.Random(seed), 0.0

        def fault(kind):
            nonlocal burst_ends
            moment = asyncio.get_running_loop().time()
            if moment < burst_ends:
                return "404 burst"
            if rng.random() >= share:
                return None
            # At the very start, a 404 means a wrong address.
            drawn = rng.choice(LONG_FAULTS if rng.random() < long_share and self.answered > 5 else FAULTS)
            burst_ends = moment + 4 * self.delay if drawn == "404 burst" else 0.0
            self.met[drawn] += 1
            return drawn

        self.fault = fault
        return self

    def count(self, kind=None, status=None):
        return sum(kind in (None, each.kind) and status in (None, each.status) for each in self.log)

    async def _serve(self, scope, receive, send):
        kind, at = kind_of(scope["method"], scope["path"]), asyncio.get_running_loop().time()
        fault, replies = self.fault(kind), []
        if fault == "delay":
            await asyncio.sleep(self.delay)
        if fault in (None, "delay", "other types", "drop after", "502 after"):

            async def keep(message):
                replies.append(message)

            await self.app(scope, receive, keep)
        body = b"".join(message.get("body", b"") for message in replies)
        self.log.append(Request(at, kind, replies[0]["status"] if replies else None, b'"valid":false' not in body))
        if fault in (None, "delay", "other types"):
            self.answered += 1
            change = with_other_types if fault == "other types" else self.change
            for message in rewritten(replies, change) if change else replies:
                await send(message)
        elif str(fault).startswith("drop"):
            await send({"type": "http.response.start", "status": 200, "headers": [(b"content-length", b"9")]})
            raise httpx.ReadError("dropped")  # uvicorn closes the connection, and ASGITransport passes it on
        else:
            status, headers, body = (
                fault if isinstance(fault, tuple) else _ANSWERS.get(fault, (502, {}, "<h1>502</h1>"))
            )
            headers = [(name.encode(), value.encode()) for name, value in headers.items()]
            await send({"type": "http.response.start", "status": status, "headers": headers})
            await send(
                {"type": "http.response.body", "body": (body if isinstance(body, str) else json.dumps(body)).encode()}
            )


def left_open(arena_home):
    """The arena's queue entries and running games."""
    with closing(ArenaStore(arena_home)) as store:
        return tuple(store.db.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in ("queue", "running"))


def journal_rows(home, query, *values):
    with closing(sqlite3.connect(home / "journal.db")) as db:
        return db.execute(query, values).fetchall()


def assert_results_match_arena(results, arena_home):
    """A run reported each game of the arena once, with the arena's own outcome and payoff."""
    with closing(ArenaStore(arena_home)) as arena:
        games = {game.id: game.match for game in arena.finished.oldest_first()}
    assert sorted(result["game_id"] for result in results) == sorted(games)
    for result in results:
        match = games[result["game_id"]]
        assert result["outcome"] == match.state["result"]["outcome"]
        assert result["payoff"] == match.payoff(result["your_player"])


def assert_journal_matches_arena(home, arena_home):
    """Every game of the arena ended by the rules, and the journal has its result and exactly our moves in it."""
    games = 0
    with closing(ArenaStore(arena_home)) as arena, closing(sqlite3.connect(home / "journal.db")) as journal:
        for game in arena.finished.oldest_first():
            row, me, result = journal.execute(
                "SELECT id, player, result FROM games WHERE seat = 1 AND game_id = ?", (game.id,)
            ).fetchone()
            assert game.status == "completed", game.match.state["result"]
            assert json.loads(result) == game.match.view(me)["result"]
            assert payoff_of(json.loads(result), me) == game.match.payoff(me)
            played = [(at, move) for at, by, move, *_ in game.match.family.moves(game.match.state) if by == me]
            noted = journal.execute("SELECT round, action FROM turns WHERE game = ? ORDER BY round", (row,)).fetchall()
            assert [at for at, _ in noted] == [at for at, _ in played]
            for (_, action), (_, move) in zip(noted, played, strict=True):
                assert move.items() <= json.loads(action).items()
            games += 1
        assert journal.execute("SELECT count(*) FROM games").fetchone()[0] == games
    return games
