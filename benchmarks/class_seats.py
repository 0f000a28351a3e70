"""Time a teacher's rounds for a large class at `glee-mcp arena serve`, and how the standings grow with a class.

    python benchmarks/class_seats.py [--seats 300] [--rounds 2]

Each seat does what a person's page does, over bare sockets: it keeps a request held, and moves after 2 to 8 seconds of
thought. A round has started when the last seat has been sent its game. The standings are timed with one game each, so
that everyone has had one seat only.
"""

import argparse
import asyncio
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from contextlib import closing
from pathlib import Path
from urllib.parse import urlencode

import psutil

from glee_mcp.arena.agents import add_agents, teacher_key
from glee_mcp.arena.classes.standings import standings
from glee_mcp.arena.options import ArenaOptions
from glee_mcp.arena.platform import Arena
from glee_mcp.arena.store import ArenaStore
from glee_mcp.games import GameSettings, Json

LABEL = "week3"
SETTINGS = "money_to_divide=100, max_rounds=12, delta_1=0.9, delta_2=0.9, complete_information=true"
THOUGHT_SECONDS = 2, 8


class Connection:
    def __init__(self, port: int, key: str) -> None:
        self.port, self.key = port, key
        self.streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def ask(self, path: str, body: Json | None = None, **query: str) -> Json:
        self.streams = self.streams or await asyncio.open_connection("127.0.0.1", self.port)
        (reader, writer), sent = self.streams, json.dumps(body) if body else ""
        head = f"Host: arena\r\nAuthorization: Bearer {self.key}\r\nContent-Length: {len(sent)}"
        line = f"{'POST' if body else 'GET'} /api{path}?{urlencode(query)} HTTP/1.1"
        writer.write(f"{line}\r\n{head}\r\n\r\n{sent}".encode())
        answer = await reader.readuntil(b"\r\n\r\n")
        length = re.match(rb"HTTP/1.1 200 .*content-length: (\d+)", answer, re.DOTALL)
        assert length, answer
        return dict(json.loads(await reader.readexactly(int(length[1]))))


async def await_game(watch: Connection) -> Json:
    state = await watch.ask("/seat")
    while not state["open"]:
        state = await watch.ask("/seat", after=state["version"])
    return await watch.ask("/seat", game=state["open"][0]["game_id"])


async def play(watch: Connection, moves: Connection, state: Json, rng: random.Random, waits: list[float]) -> None:
    game_id = state["game"]["game_id"]
    while (game := state["game"])["status"] != "finished":
        held = asyncio.create_task(watch.ask("/seat", game=game_id, after=state["version"]))
        if game["status"] == "your_turn":
            await asyncio.sleep(rng.uniform(*THOUGHT_SECONDS))
            move: Json = {"alice_gain": rng.randint(20, 80)}
            if game["board"]["controls"]["decisions"]:
                accepts = game["round"] == 3 or rng.random() < 0.5
                move = {"decision": "accept"} if accepts else {"decision": "reject", **move}
            sent_at = time.monotonic()
            await moves.ask("/seat/move", {"game_id": game_id, "round": game["round"], "move": move})
            waits.append(time.monotonic() - sent_at)
        state = await held


async def time_rounds(port: int, keys: list[str], teacher: Connection, rounds: int, arena: psutil.Process) -> None:
    seats, rng = [(Connection(port, key), Connection(port, key)) for key in keys], random.Random(1)
    waits: list[float] = []
    for _ in range(rounds):
        first_states = asyncio.gather(*(await_game(watch) for watch, _ in seats))
        while (await teacher.ask("/teacher/class", {"find": ""}))["counts"].get("here") != len(seats):
            await asyncio.sleep(1)
        await asyncio.sleep(1)
        asked_at, cpu_before = time.monotonic(), sum(arena.cpu_times()[:2])
        await teacher.ask("/teacher/round", {"game_family": "bargaining"})
        answered, states = time.monotonic() - asked_at, await first_states
        shown, cpu = time.monotonic() - asked_at, sum(arena.cpu_times()[:2]) - cpu_before
        print(f"A round began in {answered:.2f} s, and was on every page after {shown:.2f} s ({cpu:.2f} s of CPU).")
        games = asyncio.gather(*(play(*seat, state, rng, waits) for seat, state in zip(seats, states, strict=True)))
        while not (await asyncio.wait([games], timeout=2))[0]:  # as the teacher's page does
            await teacher.ask("/teacher/class", {"find": ""})
        games.result()
    p50, p95 = (statistics.quantiles(waits, n=100)[at - 1] * 1000 for at in (50, 95))
    print(f"{len(waits)} moves were answered in {p50:.0f} ms at p50, and {p95:.0f} ms at p95.")


def standings_seconds(people: int) -> float:
    with tempfile.TemporaryDirectory() as home, closing(ArenaStore(Path(home))) as store:
        add_agents(store, [f"student {number}" for number in range(people)], people=True)
        settings = GameSettings.checked(SETTINGS, ["bargaining"])
        arena = Arena(store, ArenaOptions(label=LABEL, settings=settings, house_after=0, seed=1))
        for account in store.agents.served():
            person = account._replace(on_page=True)
            arena.join(person, "bargaining")
            while turns := arena.pending(person):
                is_offer = turns[0]["game_state"]["phase"] == "offer"
                action: Json = {"alice_gain": 50, "bob_gain": 50} if is_offer else {"decision": "accept"}
                arena.move(person, turns[0]["game_id"], action)
        return min(timeit.repeat(lambda: standings(store, LABEL), timer=time.process_time, number=1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seats", type=int, default=300)
    parser.add_argument("--rounds", type=int, default=2)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        with closing(ArenaStore(Path(home))) as store:
            keys = add_agents(store, [f"student {number}" for number in range(options.seats)], people=True)
            key = teacher_key(store)
        serve = ["arena", "serve", "--port", "0", "--label", LABEL, "--family", "bargaining", "--set", SETTINGS]
        command, environment = [sys.executable, "-m", "glee_mcp", *serve], os.environ | {"GLEE_HOME": home}
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as arena:
            try:
                port = arena.stderr and re.search(r":(\d+)$", arena.stderr.readline())
                assert port, "The arena did not start."
                teacher = Connection(int(port[1]), key)
                asyncio.run(time_rounds(teacher.port, keys, teacher, options.rounds, psutil.Process(arena.pid)))
            finally:
                arena.kill()
    for people in (options.seats, 10 * options.seats):
        print(f"The standings of {people} take {standings_seconds(people) * 1000:.0f} ms of CPU.")


if __name__ == "__main__":
    main()
