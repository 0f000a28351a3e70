"""Put `glee-mcp arena serve`, with the live limits, under the load of a class, and report its CPU time and latency.

    python benchmarks/arena_load.py [--against PYTHON] [--runs 5] [--seconds 15] [--stored 100000] [--flood 10]

Each agent has a connection of its own and sends one request a second: it joins, polls, moves and reads results.
One more connection reloads the leaderboard and the list of finished games each second. A latency runs from the time
when the request was due, so a stall counts against every request that it holds up. The load comes from bare sockets,
since httpx would itself be the bottleneck.

The CPU time is the arena's process's, from the first request to the last. `--against` names the Python of another
installation of glee-mcp, whose arena then gets the same load in turn with this one's. Every run has a new store.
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
from typing import Any, NamedTuple

import psutil

from glee_mcp.arena.options import ArenaOptions
from glee_mcp.arena.platform import Arena
from glee_mcp.arena.ratings import rate
from glee_mcp.arena.served import allow_many_connections
from glee_mcp.arena.store import ArenaStore
from glee_mcp.games import FAMILIES, PLATFORM_FAMILIES, Json, random_move
from glee_mcp.settings import LIVE_RATE_LIMIT

MOST_P99_MS = 100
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


def store_games(home: Path, agents: int, stored: int) -> None:
    rng = random.Random(1)
    with closing(ArenaStore(home)) as store:
        arena, first, played = (
            Arena(store, ArenaOptions(house_after=0)),
            store.agents.with_id(1),
            min(stored, PLAYED_GAMES),
        )
        for n in range(played):
            arena.join(first, PLATFORM_FAMILIES[n % 3])
            while games := arena.pending(first):
                arena.move(first, games[0]["game_id"], any_move(games[0], rng))
        with store.transaction():
            for n in range(played, stored):
                agent = rng.randint(1, agents)
                store.db.execute(
                    """INSERT INTO finished SELECT NULL, ?, family, served, ?, NULL, started_at, finished_at, field,
                       setup, result, ranks, state, label FROM finished WHERE number = ?""",
                    (str(uuid.uuid4()), agent, n % played + 1),
                )
                rate(store, agent, PLATFORM_FAMILIES[n % 3], rng.random())
        store.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")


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
        rng, start = random.Random(2), time.perf_counter() + 0.5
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


class Run(NamedTuple):
    requests: int
    cpu_seconds: float
    p99_ms: float
    failures: int


def measure(name: str, python: list[str], options: argparse.Namespace) -> Run:
    """One run against a new arena of the glee-mcp that `python` has. It prints the run's line."""
    command = [*python, "-m", "glee_mcp", "arena"]
    with tempfile.TemporaryDirectory() as home:
        environment = {**os.environ, "GLEE_HOME": home}
        names = [f"agent {n}" for n in range(options.agents)]
        keys = subprocess.check_output([*command, "add-agent", *names], env=environment, text=True).split()
        if options.stored:
            store_games(Path(home), options.agents, options.stored)
        serve = [*command, "serve", "--port", "0"]
        with psutil.Popen(serve, env=environment, stderr=subprocess.PIPE, text=True) as server:
            try:
                line = server.stderr.readline()
                if not (port := re.search(r":(\d+)$", line)):
                    sys.exit(f"The arena did not start: {line}")
                asyncio.run(Load(int(port[1]), 1).call(watcher(), "", time.perf_counter()))  # waits until it is up
                load, before = Load(int(port[1]), options.seconds), sum(server.cpu_times()[:2])
                asyncio.run(load.run(keys, options.flood))
                cpu = sum(server.cpu_times()[:2]) - before
            finally:
                server.terminate()
    ms, tally = sorted(1000 * latency for latency in load.latencies), load.tally
    run = Run(len(ms) + tally["flood"], cpu, ms[len(ms) * 99 // 100], tally["failures"])
    print(
        f"{name:>5}: {run.requests} requests ({tally['moves']} moves, {tally['flood']} with a wrong key), "
        f"{run.failures} failed, {1000 * cpu / run.requests:.3f} ms of CPU each; "
        f"p50 {ms[len(ms) // 2]:.1f} ms, p99 {run.p99_ms:.1f} ms, max {ms[-1]:.0f} ms",
        flush=True,
    )
    return run


def cpu_per_request(*runs: Run) -> float:
    return sum(run.cpu_seconds for run in runs) / sum(run.requests for run in runs)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--agents", type=int, default=500)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--seconds", type=int, default=15, help="the length of one run")
    parser.add_argument("--flood", type=int, default=0, help="connections that send a wrong key without a pause")
    either = parser.add_mutually_exclusive_group()  # an earlier release could not open the store that this one fills
    either.add_argument("--stored", type=int, default=0, help="finished games in the store at the start")
    either.add_argument("--against", metavar="PYTHON", help="the Python of another installation, to compare with")
    options = parser.parse_args()
    allow_many_connections()
    gc.disable()  # a pause of the generator would count against the arena
    # With -I, the other Python finds its own glee_mcp, and not the one in this folder or on PYTHONPATH.
    pythons = {"this": [sys.executable], **({"other": [options.against, "-I"]} if options.against else {})}
    runs: dict[str, list[Run]] = {name: [] for name in pythons}
    for number in range(options.runs):
        for name in sorted(pythons, reverse=number % 2 == 1):
            runs[name].append(measure(name, pythons[name], options))
            gc.collect()
    for name, own in runs.items():
        cpu, p99s = cpu_per_request(*own), [run.p99_ms for run in own]
        print(f"{name:>5}: {1 / cpu:.0f} requests a CPU-second; p99 from {min(p99s):.1f} to {max(p99s):.1f} ms")
    if options.against:
        ratio = cpu_per_request(*runs["this"]) / cpu_per_request(*runs["other"])
        pairs = [cpu_per_request(this) / cpu_per_request(other) for this, other in zip(*runs.values(), strict=True)]
        print(f"A request costs {ratio:.2f} times the other's CPU time (by run, {min(pairs):.2f} to {max(pairs):.2f})")
    return int(any(run.failures or run.p99_ms >= MOST_P99_MS for run in runs["this"]))


if __name__ == "__main__":
    sys.exit(main())
