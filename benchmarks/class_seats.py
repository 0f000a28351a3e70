"""Seat a class behind one address at `glee-mcp arena serve`, with its default limits, and time the opponents' moves.

    python benchmarks/class_seats.py [--seats 40] [--seconds 30]

Each seat does what a person's page does: it loads the page, joins, keeps a request held, moves after 1 to 2 seconds of
thought, and plays again. A delay runs from the sending of a move until the opponent's held request has brought it.
Before play, the arena's CPU time is read while nobody is connected, and while every seat waits. Afterwards each
person's games and mean percentile in `standings` are compared with the export.
"""

import argparse
import asyncio
import csv
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

import httpx
import psutil

from glee_mcp.arena.agents import add_agents
from glee_mcp.arena.store import ArenaStore
from glee_mcp.games import PLAYERS, Json

COMMAND = [sys.executable, "-m", "glee_mcp", "arena"]
LABEL = "week3"
EXERCISE = ["--family", "bargaining", "--set", "money_to_divide=100, max_rounds=12, delta_1=0.9, delta_2=0.9"]
IDLE_SECONDS = 5
MOST_P95_SECONDS = 1.0


@dataclass
class Tally:
    statuses: Counter[int] = field(default_factory=Counter)
    delays: list[float] = field(default_factory=list)
    moved_at: dict[str, tuple[object, float]] = field(default_factory=dict)
    """By game: the seat that moved last, and when."""


class Seat:
    def __init__(self, http: httpx.AsyncClient, tally: Tally, rng: random.Random) -> None:
        self.http, self.tally, self.rng = http, tally, rng

    async def ask(self, path: str, body: Json | None = None, **query: str) -> Json:
        reply = await self.http.request("POST" if body else "GET", f"/api/seat{path}", json=body, params=query)
        self.tally.statuses[reply.status_code] += 1
        return dict(reply.raise_for_status().json())

    async def play(self, start: asyncio.Event) -> None:
        self.tally.statuses[(await self.http.get("/play")).status_code] += 1
        held = asyncio.create_task(self.ask("", after=(await self.ask(""))["version"]))
        await start.wait()
        held.cancel()
        while True:
            await asyncio.sleep(self.rng.uniform(1, 2))
            state = await self.ask("/join", {"game_family": "bargaining"})
            while not state["open"]:
                state = await self.ask("", after=state["version"])
            await self.play_game(state["open"][0]["game_id"])

    async def play_game(self, game_id: str) -> None:
        state = await self.ask("", game=game_id)
        while (game := state["game"])["status"] != "finished":
            if game["status"] == "your_turn":
                await asyncio.sleep(self.rng.uniform(1, 2))
                move: Json = {"alice_gain": self.rng.randint(20, 80)}
                if game["board"]["controls"]["decisions"]:
                    accepts = game["round"] == 12 or self.rng.random() < 0.25
                    move = {"decision": "accept"} if accepts else {"decision": "reject", **move}
                self.tally.moved_at[game_id] = self, time.monotonic()
                state = await self.ask("/move", {"game_id": game_id, "round": game["round"], "move": move})
            else:
                state = await self.ask("", game=game_id, after=state["version"])
                mover, moved_at = self.tally.moved_at.get(game_id, (self, 0.0))
                if mover is not self and state["game"]["status"] != "waiting":
                    self.tally.delays.append(time.monotonic() - moved_at)


async def idle_share(arena: psutil.Process) -> float:
    """The share of a core that the arena uses over the next seconds."""
    before = sum(arena.cpu_times()[:2])
    await asyncio.sleep(IDLE_SECONDS)
    return (sum(arena.cpu_times()[:2]) - before) / IDLE_SECONDS


async def measure(url: str, keys: list[str], arena: psutil.Process, seconds: float) -> bool:
    tally, start = Tally(), asyncio.Event()

    async def sit(number: int, key: str) -> None:
        headers = {"Authorization": f"Bearer {key}"}
        async with httpx.AsyncClient(base_url=url, headers=headers, timeout=60, trust_env=False, verify=False) as http:
            await Seat(http, tally, random.Random(number)).play(start)

    await asyncio.sleep(3)  # the arena is still starting
    empty = await idle_share(arena)
    async with asyncio.TaskGroup() as group:
        seats = [group.create_task(sit(*each)) for each in enumerate(keys)]
        await asyncio.sleep(3)
        waiting = await idle_share(arena)
        start.set()
        await asyncio.sleep(seconds)
        for seat in seats:
            seat.cancel()
    p50, p95 = (statistics.quantiles(tally.delays, n=100)[at - 1] for at in (50, 95))
    print(f"Idle, the arena uses {empty:.1%} of a core, and {waiting:.1%} with {len(keys)} pages waiting.")
    print(f"{len(tally.delays)} moves in {len(tally.moved_at)} games. Replies by status: {dict(tally.statuses)}.")
    print(f"A move is seen after {p50 * 1000:.0f} ms at p50, {p95 * 1000:.0f} ms at p95.")
    return p95 <= MOST_P95_SECONDS


def marks_agree(environment: dict[str, str]) -> bool:
    def rows(*arguments: str) -> list[dict[str, str]]:
        printed = subprocess.check_output([*COMMAND, *arguments, "--format", "csv"], env=environment, encoding="utf-8")
        return list(csv.DictReader(printed.splitlines()))

    exported = defaultdict(list)
    for game in rows("export"):
        for player in PLAYERS:
            exported[game[f"{player}_name"]].append(float(game[f"{player}_percentile"]))
    agreed = [
        int(row["games"]) == len(ranks := exported[row["name"]])
        and (not ranks or abs(float(row["mean_percentile"]) - statistics.mean(ranks)) < 1e-3)
        for row in rows("standings", "--label", LABEL)
    ]
    print(f"The standings agree with the export for {sum(agreed)} of {len(agreed)} people.")
    return all(agreed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seats", type=int, default=40)
    parser.add_argument("--seconds", type=float, default=30)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        with closing(ArenaStore(Path(home))) as store:
            keys = add_agents(store, [f"student {number}" for number in range(options.seats)], people=True)
        command = [*COMMAND, "serve", "--port", "0", "--label", LABEL, *EXERCISE]
        environment = os.environ | {"GLEE_HOME": home}
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as arena:
            try:
                address = arena.stderr and re.search(r"http://\S+", arena.stderr.readline())
                assert address, "The arena did not start."
                met = asyncio.run(measure(address[0], keys, psutil.Process(arena.pid), options.seconds))
            finally:
                arena.kill()
        sys.exit(not (marks_agree(environment) and met))


if __name__ == "__main__":
    main()
