"""The arena inside the player's own process: no clock, no rate limit, and a house that answers at once."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

from fastapi import FastAPI, Request

from glee_mcp.arena.agents import new_key
from glee_mcp.arena.http.access import AccessControl
from glee_mcp.arena.http.routes import create_app
from glee_mcp.arena.levels import Strategy
from glee_mcp.arena.options import ArenaOptions
from glee_mcp.arena.platform import Arena
from glee_mcp.arena.store import ArenaStore, StoreFailure
from glee_mcp.storage import store_error


@contextmanager
def embedded_arena(
    home: Path, agent_name: str, seed: int | None, hard: Strategy | None = None
) -> Iterator[tuple[FastAPI, str]]:
    """An app for `httpx.ASGITransport`, and the agent's key, which lasts as long as the app and is never stored."""
    with ArenaStore(home) as store:
        key = new_key()
        agents = {key: store.agents.embedded(agent_name)}
        app = create_app(Arena(store, ArenaOptions.embedded(seed, hard)), AccessControl(agents.get, None))

        @app.exception_handler(StoreFailure)
        async def store_failed(request: Request, error: StoreFailure) -> NoReturn:
            """The store is the caller's own, so it gets the `StoreError` and not a 503 to wait out."""
            raise store_error(store.path, error) from None

        yield app, key
