"""The real arena, player and server at the live limits, on a clock that skips every wait."""

import asyncio
import functools
import selectors
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass, replace
from pathlib import Path
from unittest.mock import patch

import httpx
from mcp import Client
from mcp.client.extension import advertise
from mcp.server.apps import APP_MIME_TYPE, EXTENSION_ID

from glee_mcp.arena.agents import add_agents
from glee_mcp.arena.http.access import RateLimiter
from glee_mcp.arena.options import ArenaOptions
from glee_mcp.arena.platform import Arena
from glee_mcp.arena.served import served_app
from glee_mcp.arena.store import ArenaStore
from glee_mcp.server.app import GleeServer
from glee_mcp.settings import Settings
from tests.player.faults import Network


class _SkippingSelector(selectors.DefaultSelector):
    now = 1000.0

    def select(self, timeout=None):
        assert timeout is not None, "everything is waiting for something that will never happen"
        self.now += timeout + 1e-9
        return super().select(0)


class SkippingLoop(asyncio.SelectorEventLoop):
    def __init__(self):
        self._skipping = _SkippingSelector()
        super().__init__(self._skipping)

    def time(self):
        return self._skipping.now


def skipping_waits(test):
    """Run an async test on a `SkippingLoop`."""

    @functools.wraps(test)
    def run(*args, **kwargs):
        with asyncio.Runner(loop_factory=SkippingLoop) as runner:
            return runner.run(test(*args, **kwargs))

    return run


@dataclass
class Platform:
    home: Path
    arena: Arena
    network: Network
    settings: Settings
    transport: httpx.ASGITransport

    def server(self, *, unattended=False, **settings):
        return GleeServer(replace(self.settings, **settings), unattended=unattended, transport=self.transport)

    @asynccontextmanager
    async def host(self, server=None, **settings):
        async with Client(server or self.server(**settings), **BOARD) as client:
            yield Host(client)


class Refused(Exception):
    def __init__(self, result):
        super().__init__(result.content[0].text)
        self.meta = result.meta
        self.code, self.retry_at = (result.meta["glee/error"][key] for key in ("code", "retry_at"))


BOARD = {"extensions": [advertise(EXTENSION_ID, {"mimeTypes": [APP_MIME_TYPE]})]}
"""The options of a `Client` that declares MCP Apps."""


class Host:
    """`await host.queue(game_family=...)` calls a tool, and gives its reply or raises `Refused`."""

    def __init__(self, client):
        self.client = client

    def __getattr__(self, tool):
        async def call(_meta=None, **arguments):
            result = await self.client.call_tool(tool, arguments, meta=_meta)
            if result.is_error:
                assert result.structured_content is None
                raise Refused(result)
            return result.structured_content

        return call

    async def start(self, family, **practice):
        return (await self.queue(game_family=family, full=True, **practice))["games"][0]

    async def play(self, game, **move):
        return await self.move(game_id=game["game_id"], round=game["round"], **{"full": True, **move})

    async def finish(self, game, choose):
        while game["status"] != "finished":
            if game["status"] == "your_turn":
                game = await self.play(game, **choose(game["raw"]))
            else:
                game = await self.game_state(game_id=game["game_id"], wait_seconds=25, full=True)
        return game


@asynccontextmanager
async def simulated_platform(home, key=None, **terms):
    clock, arena_home = asyncio.get_running_loop().time, home.parent / "arena"
    with closing(ArenaStore(arena_home)) as store, patch.object(RateLimiter.__init__, "__defaults__", (clock,)):
        arena = Arena(store, ArenaOptions(**{"seed": 1, "house_thinks": (0.5, 4), **terms}), clock)
        network = Network()
        transport = httpx.ASGITransport(network(served_app(arena)))
        settings = Settings(home, key or add_agents(store, ["ours"])[0], "http://127.0.0.1")

        async def tick():
            while True:
                await asyncio.sleep(0 if arena.tick() else 0.1)

        ticking = asyncio.create_task(tick())
        try:
            yield Platform(arena_home, arena, network, settings, transport)
        finally:
            ticking.cancel()
