"""An arena whose time the test sets, and agents that call it through its routes."""

import random
import re
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx

from glee_mcp.arena.agents import add_agents
from glee_mcp.arena.options import ArenaOptions
from glee_mcp.arena.platform import Arena
from glee_mcp.arena.served import served_app
from glee_mcp.games import FAMILIES, random_move

COMMAND = [sys.executable, "-m", "glee_mcp", "arena"]


def any_move(game):
    """A legal move that depends on the round alone."""
    view = game["game_state"]
    return random_move(FAMILIES[game["game_family"]].menu(view), view, random.Random(view["round"]))


def timeless(value):
    """A payload without the fields that differ between two plays of one game."""
    if isinstance(value, dict):
        return {key: timeless(each) for key, each in value.items() if key not in ("game_id", "response_time_ms")}
    return [timeless(each) for each in value] if isinstance(value, list) else value


class Caller:
    def __init__(self, app, key=None):
        self.key = key
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        self.http = httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://arena/api", headers=headers)

    async def get(self, path, **params):
        return (await self.http.get(path, params=params)).raise_for_status().json()

    async def join(self, family):
        return await self.http.post("/agent/queue", json={"game_family": family})

    async def practice(self, **wish):
        return await self.http.post("/arena/practice", json=wish)

    async def pending(self):
        return await self.get("/agent/games/pending")

    async def game(self, game_id):
        return await self.get(f"/agent/games/{game_id}")

    async def review(self, game_id):
        return await self.get(f"/arena/games/{game_id}/review")

    async def stats(self):
        return await self.get("/agent/stats")

    async def move(self, game_id, action):
        return await self.http.post(f"/agent/games/{game_id}/move", json={"action": action})

    async def start(self, family):
        """Join, where the house answers at once, and return the new game's first turn."""
        (await self.join(family)).raise_for_status()
        return (await self.pending())[-1]

    async def finish(self):
        """Play until nothing is pending, and return the ids of the games played."""
        ids = {}
        while games := await self.pending():
            for game in games:
                assert (await self.move(game["game_id"], any_move(game))).json()["valid"]
                ids[game["game_id"]] = None
        return list(ids)

    async def play(self, family):
        await self.start(family)
        return (await self.finish())[0]


class Stage:
    def __init__(self, store, time=1_800_000_000.0, **options):
        self.time = time
        self.store = store
        options = ArenaOptions(**{"rate_limit": None, "house_after": 0, "seed": 1, **options})
        self.arena = Arena(store, options, lambda: self.time)
        self.app = served_app(self.arena)
        self.visitor = Caller(self.app)

    def agent(self, name="ann"):
        return Caller(self.app, add_agents(self.store, [name])[0])

    def wait(self, seconds):
        self.time += seconds
        while self.arena.tick():
            pass

    async def pair(self, family, names=("ann", "ben")):
        """Two agents in one game, player_1 first, and its id. The house must not be quicker than the second join."""
        agents = [self.agent(name) for name in names]
        for agent in agents:
            await agent.join(family)
        if not await agents[0].pending():
            agents.reverse()
        return *agents, (await agents[0].pending())[0]["game_id"]


def until(condition):
    give_up = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < give_up, "the condition never held"
        time.sleep(0.02)
    return value


def command(*arguments, **options):
    return subprocess.run([*COMMAND, *arguments], capture_output=True, encoding="utf-8", timeout=120, **options)


@contextmanager
def arena_process(*flags):
    """The real command, on a free port unless one is given: its process, and the URL that it printed."""
    port = () if "--port" in flags else ("--port", "0")
    with subprocess.Popen([*COMMAND, "serve", *port, *flags], stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process, re.search(r"http://127\.0\.0\.1:\d+", process.stderr.readline())[0]
        finally:
            process.kill()


def client(url, key):
    headers = {"Authorization": f"Bearer {key}"}
    return httpx.Client(base_url=f"{url}/api/agent", headers=headers, trust_env=False, verify=False, timeout=120)
