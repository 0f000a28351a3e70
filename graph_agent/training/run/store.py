"""A run's store: its tasks, replies, episodes and iterations. The folder's other files are written from it."""

import hashlib
import json
import sqlite3
import threading
from pathlib import Path
from typing import Any

from glee_mcp.storage import open_store, store_error
from graph_agent.models import Reply
from graph_agent.usage import Usage

FILE_NAME = "run.db"
_FOLDER_SETTING = '"run_dir"'

_MIGRATIONS = (
    (
        # The kinds are `start` (config, tasks, policies), `episode` and `iteration`; a value is JSON.
        "CREATE TABLE records (kind TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (kind, key))",
        # `reply` is a JSON string, or NULL for a request that failed.
        """CREATE TABLE calls (
            key TEXT NOT NULL, phase TEXT NOT NULL, role TEXT NOT NULL, reply TEXT,
            calls INTEGER NOT NULL, input_tokens INTEGER NOT NULL, output_tokens INTEGER NOT NULL, cost REAL
        )""",
        "CREATE INDEX calls_by_key ON calls (key)",
    ),
)
FORMAT = len(_MIGRATIONS)


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


class RunStore:
    """A run's SQLite file. Each write is committed at once."""

    def __init__(self, folder: Path) -> None:
        self._path, self._lock = folder / FILE_NAME, threading.Lock()
        self._db = open_store(self._path, _MIGRATIONS, _FOLDER_SETTING)

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def get(self, kind: str, key: str) -> Any:
        rows = self._run("SELECT value FROM records WHERE kind = ? AND key = ?", kind, key)
        return json.loads(rows[0][0]) if rows else None

    def put(self, kind: str, key: str, value: object) -> None:
        self._run("INSERT OR REPLACE INTO records VALUES (?, ?, ?)", kind, key, json.dumps(value))

    def all(self, kind: str) -> list[Any]:
        return [json.loads(row[0]) for row in self._run("SELECT value FROM records WHERE kind = ? ORDER BY key", kind)]

    def has_begun(self) -> bool:
        """Whether it holds an episode or a reply, other than those of the start-up check of the models."""
        replies = "SELECT 1 FROM calls WHERE reply IS NOT NULL AND phase != 'probe'"
        return bool(self._run(f"{replies} UNION ALL SELECT 1 FROM records WHERE kind = 'episode' LIMIT 1"))

    def reply(self, key: str) -> Reply | None:
        columns = "reply, calls, input_tokens, output_tokens, cost"
        rows = self._run(f"SELECT {columns} FROM calls WHERE key = ? AND reply IS NOT NULL", key)
        return Reply(json.loads(rows[0][0]), Usage(*rows[0][1:])) if rows else None

    def add_call(self, key: str, phase: str, role: str, text: str | None, usage: Usage) -> None:
        reply = None if text is None else json.dumps(text)
        counts = (usage.calls, usage.input_tokens, usage.output_tokens, usage.cost)
        self._run("INSERT INTO calls VALUES (?, ?, ?, ?, ?, ?, ?, ?)", key, phase, role, reply, *counts)

    def usage(self, phase: str | None = None) -> dict[str, Usage]:
        """The usage by role, over every start of the run."""
        sums = "role, SUM(calls), SUM(input_tokens), SUM(output_tokens), SUM(cost)"
        rows = self._run(f"SELECT {sums} FROM calls WHERE phase = COALESCE(?, phase) GROUP BY role", phase)
        return {row[0]: Usage(*row[1:]) for row in rows}

    def _run(self, statement: str, *values: object) -> list[sqlite3.Row]:
        with self._lock:
            try:
                return self._db.execute(statement, values).fetchall()
            except sqlite3.Error as error:
                raise store_error(self._path, error, _FOLDER_SETTING) from None
