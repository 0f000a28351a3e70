"""A real served arena for tests: uvicorn on a free loopback port, in a thread."""

import threading
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from glee_mcp.arena.agents import add_agents
from glee_mcp.arena.options import ArenaOptions
from glee_mcp.arena.platform import Arena
from glee_mcp.arena.served import ArenaServer
from glee_mcp.arena.store import ArenaStore
from glee_mcp.listening import listen, url_of
from glee_mcp.settings import RateLimit, parse_rate_limit


@dataclass
class Served:
    home: Path
    url: str
    port: int
    arena: Arena

    def add_agent(self, name, person=False):
        with closing(ArenaStore(self.home)) as store:
            return add_agents(store, [name], person)[0]


@contextmanager
def served_arena(
    home, rate_limit=None, turn_seconds=None, house_after=0.0, seed=1, house_thinks=(0, 0), wrap=None, port=0, **options
):
    """`rate_limit` is "60/60" or (60, 60). `wrap` wraps the ASGI app. `options` go to `ArenaOptions`."""
    if rate_limit is not None:
        rate_limit = parse_rate_limit(rate_limit) if isinstance(rate_limit, str) else RateLimit(*rate_limit)
    options = ArenaOptions(
        rate_limit=rate_limit,
        turn_seconds=turn_seconds,
        house_after=house_after,
        house_thinks=house_thinks,
        seed=seed,
        **options,
    )
    with closing(ArenaStore(Path(home))) as store, listen("127.0.0.1", port) as listener:
        served = Served(Path(home), url_of(listener), listener.getsockname()[1], Arena(store, options))
        server = ArenaServer(served.arena)
        if wrap:
            server.config.app = wrap(server.config.app)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield served
        finally:
            server.should_exit = True
            thread.join(60)
