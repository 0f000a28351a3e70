"""A run's store: its tasks, replies, episodes and iterations. The folder's other files are written from it."""

import json
import math
import sqlite3
import threading
from collections import Counter, defaultdict
from dataclasses import astuple
from pathlib import Path
from typing import Any

from glee_mcp.storage import open_store, store_error
from graph_agent.models.parsing import strip_thinking
from graph_agent.models.reply_counts import ReplyOutcome
from graph_agent.models.responses import Reply
from graph_agent.models.usage import Usage

FILE_NAME = "run.db"
PROBE = "probe"
"""The phase of the calls that only check a model."""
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
    (
        # A reply's `kind` and `detail` are `Reply`'s. They are NULL in one from format 1, which may also hold thinking.
        # The records gain the kind `no_move`: how many answers of an episode had text but no move.
        "ALTER TABLE calls ADD COLUMN kind TEXT",
        "ALTER TABLE calls ADD COLUMN detail TEXT",
    ),
)


class RunStore:
    """A run's SQLite file. Each write is committed at once."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._path, self._lock = folder, folder / FILE_NAME, threading.Lock()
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

    def is_check(self, phase: str, role: str) -> bool:
        """Whether such a call is a start-up check. The actor's is its first real request, until it gives an answer."""
        answers = """SELECT 1 FROM calls WHERE role = 'actor' AND reply != '""' LIMIT 1"""
        return phase == PROBE or (role == "actor" and not self._run(answers))

    def reply(self, key: str, max_tokens: int | None) -> Reply | None:
        """The latest stored reply. An actor's stands, whatever it was; another role's only if it is an answer.

        One from format 1 is left out if it may have been a failure or cut off.
        """
        columns = "reply, kind, detail, calls, input_tokens, output_tokens, cost"
        stands = """reply != '""' OR (reply IS NOT NULL AND role = 'actor')"""
        rows = self._run(f"SELECT {columns} FROM calls WHERE key = ? AND ({stands}) ORDER BY rowid DESC", key)
        if not rows:
            return None
        stored, kind, detail, *counts = rows[0]
        text, usage = json.loads(stored), Usage(*counts)
        if kind:
            return Reply(text, usage, kind, detail)
        text = strip_thinking(text)
        return Reply(text, usage) if text and usage.output_tokens < (max_tokens or math.inf) else None

    def add_call(self, payer: tuple[str, str], key: str | None, reply: Reply | None, usage: Usage) -> None:
        phase, role = payer
        if reply and not reply.text and self.is_check(phase, role):
            reply = None
        text, kind, detail = (json.dumps(reply.text), reply.kind, reply.detail) if reply else (None, None, None)
        row = (key or "", phase, role, text, *astuple(usage), kind, detail)
        self._run("INSERT INTO calls VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", *row)

    def reply_outcomes(self) -> dict[str, Counter[ReplyOutcome]]:
        """What came of each role's replies, over every start of the run."""
        outcome = """CASE WHEN kind != 'answer' THEN kind WHEN reply = '""' THEN 'no_move' ELSE 'move' END"""
        replies = "calls WHERE reply IS NOT NULL AND phase != 'probe'"
        found: dict[str, Counter[ReplyOutcome]] = defaultdict(Counter)
        for role, name, count in self._run(f"SELECT role, {outcome}, COUNT(*) FROM {replies} GROUP BY 1, 2"):
            found[role][name] = count
        if without_move := sum(self.all("no_move")):
            found["actor"].update({"move": -without_move, "no_move": without_move})
        return found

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
