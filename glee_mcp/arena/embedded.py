"""The arena inside the player's own process: no clock, no rate limit, and a house that answers at once."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NoReturn

from fastapi import FastAPI, Request

from glee_mcp.arena.agents import embedded_agent, new_key
from glee_mcp.arena.http.routes import create_app
from glee_mcp.arena.levels import Strategy
from glee_mcp.arena.options import ArenaOptions
from glee_mcp.arena.platform import Arena
from glee_mcp.arena.store import FILE_NAME, open_arena_store
from glee_mcp.storage import store_error


def embedded_options(seed: int | None, hard: Strategy | None = None) -> ArenaOptions:
    return ArenaOptions(served=False, rate_limit=None, turn_seconds=None, house_after=0, seed=seed, hard=hard)


@contextmanager
def embedded_arena(
    home: Path, agent_name: str, seed: int | None, hard: Strategy | None = None
) -> Iterator[tuple[FastAPI, str]]:
    """An app for `httpx.ASGITransport`, and the agent's key, which lasts as long as the app and is never stored."""
    with closing(open_arena_store(home)) as db:
        key = new_key()
        try:
            agents = {key: embedded_agent(db, agent_name)}
        except sqlite3.Error as error:
            raise store_error(home / FILE_NAME, error) from None
        app = create_app(Arena(db, embedded_options(seed, hard)), agents.get)

        @app.exception_handler(sqlite3.DatabaseError)
        async def store_failed(request: Request, error: sqlite3.DatabaseError) -> NoReturn:
            """The store is the caller's own, so it gets the `StoreError` and not a 503 to wait out."""
            raise store_error(home / FILE_NAME, error) from None

        yield app, key
