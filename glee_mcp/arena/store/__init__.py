"""The arena's SQLite store. All of the arena's SQL is in this package.

The store is the only memory that matters: every request reads it and commits before it is answered. So a
killed process loses nothing that it acknowledged, and several processes can share one home.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from glee_mcp.arena.store.agents import AgentTable
from glee_mcp.arena.store.exercises import ExerciseTable
from glee_mcp.arena.store.formats import MIGRATIONS
from glee_mcp.arena.store.games import FinishedTable, RunningTable
from glee_mcp.arena.store.people import PeopleTable
from glee_mcp.arena.store.queue import QueueTable
from glee_mcp.arena.store.scores import ScoreTable
from glee_mcp.arena.store.stored_game import StoredGame
from glee_mcp.storage import open_store, store_error, transaction

__all__ = ["FILE_NAME", "MIGRATIONS", "ArenaStore", "StoreFailure"]

FILE_NAME = "arena.db"
StoreFailure = sqlite3.DatabaseError
"""What any method raises when the file is full, damaged or locked."""


class ArenaStore:
    """The open store of a home. Each change commits at once, unless it is in a `transaction`.

    As a context manager it closes, and gives its owner a failure as a `StoreError`, with its cause and fix.
    """

    def __init__(self, home: Path) -> None:
        self.path = home / FILE_NAME
        self.db = open_store(self.path, MIGRATIONS)
        self._opened = self.path.stat()
        self.has_failed = False
        """Whether a transaction has failed since this was last reset, so that someone may have been unable to move."""
        self.agents = AgentTable(self.db)
        self.people = PeopleTable(self.db)
        self.queue = QueueTable(self.db)
        self.running = RunningTable(self.db)
        self.finished = FinishedTable(self.db)
        self.scores = ScoreTable(self.db)
        self.exercises = ExerciseTable(self.db)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self.close()
        if isinstance(error, StoreFailure):
            raise store_error(self.path, error) from None

    def close(self) -> None:
        self.db.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        try:
            self.require_file()
            with transaction(self.db):
                yield
        except StoreFailure:
            self.has_failed = True
            raise

    def require_file(self) -> None:
        """SQLite would go on writing to a deleted file, which is lost when it closes."""
        if not self.has_file():
            raise sqlite3.OperationalError("it was deleted or replaced while in use")

    def has_file(self) -> bool:
        try:
            return os.path.samestat(self._opened, self.path.stat())
        except FileNotFoundError:
            return False

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Reads that see one state of the store, while games go on."""
        self.db.execute("BEGIN")
        with self.db:
            yield

    def find_game(self, game_id: str) -> StoredGame | None:
        # In this order, a game that another process finishes meanwhile is still found.
        return self.running.find(game_id) or self.finished.find(game_id)
