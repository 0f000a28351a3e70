"""Put `glee-mcp arena serve`, with the live limits, under the load of a class, and report its latency.

    python benchmarks/arena_load.py [--agents 500] [--seconds 60] [--stored 100000] [--flood 10]

Each agent has a connection of its own and sends one request a second: it joins, polls, moves and reads results.
One more connection reloads the leaderboard and the list of finished games each second. A latency runs from the time
when the request was due, so a stall counts against every request that it holds up. The load comes from bare sockets,
since httpx would itself be the bottleneck.
"""

import argparse
import asyncio
import gc
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
import uuid
from collections import Counter
from collections.abc import Generator
from contextlib import closing
from itertools import cycle
from pathlib import Path
from typing import Any

from glee_mcp.arena.agents import add_agents, agent_with_id
from glee_mcp.arena.options import ArenaOptions
from glee_mcp.arena.platform import Arena
from glee_mcp.arena.ratings import rate
from glee_mcp.arena.served import allow_many_connections
from glee_mcp.arena.store import FILE_NAME, open_arena_store
from glee_mcp.games import FAMILIES, PLATFORM_FAMILIES, Json
from glee_mcp.games.sampling import random_move
from glee_mcp.settings import LIVE_RATE_LIMIT
from glee_mcp.storage import transaction

TARGET_P99_MS = 100
GAMES_AT_ONCE = 4
PLAYED_GAMES = 300
"""How many of the stored games are really played. The rest are copies of them under new ids."""

Requests = Generator[tuple[str, str, Json | None], Any, None]
"""Yields a method, a path and a body, and is sent the reply."""


def any_move(game: Json, rng: random.Random) -> Json:
    view = game["game_state"]
    menu = FAMILIES[game["game_family"]].menu(view)
    assert menu is not None
    return dict(random_move(menu, view, rng))


def prepare(home: Path, agents: int, stored: int) -> list[str]:
    rng = random.Random(1)
    with closing(open_arena_store(home)) as db:
        keys = add_agents(db, [f"agent {n}" for n in range(agents)])
        arena, first, played = Arena(db, ArenaOptions(house_after=0)), agent_with_id(db, 1), min(stored, PLAYED_GAMES)
        for n in range(played):
            arena.join(first, PLATFORM_FAMILIES[n % 3])
            while games := arena.pending(first):
                arena.move(first, games[0]["game_id"], any_move(games[0], rng))
        with transaction(db):
            for n in range(played, stored):
                agent = rng.randint(1, agents)
                db.execute(
                    """INSERT INTO finished SELECT NULL, ?, family, served, ?, NULL, started_at, finished_at, field,
                       setup, result, ranks, state FROM finished WHERE number = ?""",
                    (str(uuid.uuid4()), agent, n % played + 1),
                )
                rate(db, agent, PLATFORM_FAMILIES[n % 3], rng.random())
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return keys


def player(rng: random.Random, tally: Counter[str]) -> Requests:
    while True:
        stats = yield "GET", "/api/agent/stats", None
        for family in rng.sample(PLATFORM_FAMILIES, 3)[: max(GAMES_AT_ONCE - stats["active_games"], 0)]:
            yield "POST", "/api/agent/queue", {"game_family": family}
        for _ in range(3):
            for game in (yield "GET", "/api/agent/games/pending", None):
                path = f"/api/agent/games/{game['game_id']}"
                reply = yield "POST", f"{path}/move", {"action": any_move(game, rng)}
                tally["moves" if reply["valid"] else "failures"] += 1
                if reply["game_over"]:
                    tally["games"] += 1
                    yield "GET", path, None


def watcher() -> Requests:
    for path in cycle(["/api/leaderboard/overall", "/api/arena/finished?family=persuasion"]):
        yield "GET", path, None


async def exchange(
    reader: asyncio.StreamReader, writer: asyncio.StreamWriter, key: str, method: str, path: str, body: Json | None
) -> tuple[int, bytes]:
    content = json.dumps(body) if body else ""
    writer.write(
        f"{method} {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {key}\r\n"
        f"Content-Type: application/json\r\nContent-Length: {len(content)}\r\n\r\n{content}".encode()
    )
    head = (await reader.readuntil(b"\r\n\r\n")).lower()
    return int(head.split()[1]), await reader.readexactly(int(head.split(b"content-length:")[1].split()[0]))


class Load:
    def __init__(self, port: int, seconds: int) -> None:
        self.port, self.seconds = port, seconds
        self.latencies: list[float] = []
        self.tally: Counter[str] = Counter()

    async def run(self, keys: list[str], flood: int) -> None:
        rng, start = random.Random(2), time.perf_counter() + 2
        async with asyncio.TaskGroup() as callers:
            callers.create_task(self.call(watcher(), "", start))
            for _ in range(flood):
                callers.create_task(self.flood(start + self.seconds))
            for key in keys:
                callers.create_task(self.call(player(rng, self.tally), key, start + rng.random()))

    async def flood(self, until: float) -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
        with closing(writer):
            while time.perf_counter() < until:
                await exchange(reader, writer, "wrong", "GET", "/api/agent/games/pending", None)
                self.tally["flood"] += 1

    async def call(self, requests: Requests, key: str, start: float) -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
        answered: list[float] = []
        reply = None
        with closing(writer):
            for second in range(self.seconds):
                method, path, body = requests.send(reply)
                due = start + second
                if second >= LIVE_RATE_LIMIT.requests:
                    due = max(due, answered[second - LIVE_RATE_LIMIT.requests] + LIVE_RATE_LIMIT.seconds)
                await asyncio.sleep(due - time.perf_counter())
                status, raw = await exchange(reader, writer, key, method, path, body)
                answered.append(time.perf_counter())
                self.latencies.append(answered[-1] - due)
                if status != 200:
                    self.tally["failures"] += 1
                    print(f"{method} {path}: {raw[:200]!r}", file=sys.stderr)
                    return
                reply = json.loads(raw)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--agents", type=int, default=500)
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--stored", type=int, default=0, help="finished games in the store at the start")
    parser.add_argument("--flood", type=int, default=0, help="connections that send a wrong key without a pause")
    options = parser.parse_args()
    allow_many_connections()
    with tempfile.TemporaryDirectory() as home:
        keys = prepare(Path(home), options.agents, options.stored)
        megabytes = (Path(home) / FILE_NAME).stat().st_size / 1e6
        command = [sys.executable, "-m", "glee_mcp", "arena", "serve", "--port", "0"]
        environment = {**os.environ, "GLEE_HOME": home}
        with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as server:
            try:
                assert server.stderr is not None
                line = server.stderr.readline()
                if not (port := re.search(r":(\d+)$", line)):
                    sys.exit(f"The arena did not start: {line}")
                load = Load(int(port[1]), options.seconds)
                gc.disable()  # a pause of the generator would count against the arena
                asyncio.run(load.run(keys, options.flood))
            finally:
                server.terminate()
    ms = sorted(1000 * latency for latency in load.latencies)
    p50, p99 = ms[len(ms) // 2], ms[len(ms) * 99 // 100]
    cpu = os.times().children_user + os.times().children_system
    print(f"{options.agents} agents, {options.stored} stored games ({megabytes:.0f} MB), {options.seconds} s")
    print(f"{len(ms)} requests, {load.tally['moves']} moves, {load.tally['games']} games ended by an agent's move")
    print(f"{load.tally['failures']} failures; the arena's CPU time, with its start, was {cpu:.1f} s")
    if options.flood:
        print(f"{load.tally['flood']} requests with a wrong key, on {options.flood} connections")
    print(f"latency: p50 {p50:.1f} ms, p99 {p99:.1f} ms (target {TARGET_P99_MS}), max {ms[-1]:.0f} ms")
    return int(p99 >= TARGET_P99_MS or load.tally["failures"] > 0)


if __name__ == "__main__":
    sys.exit(main())
