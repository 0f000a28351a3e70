"""Where finished draws wait for the end of a run: it keeps memory flat, and lets an interrupted run resume."""

import json
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, astuple
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock, Timeout

from glee_mcp.errors import StoreError
from glee_mcp.games import Measures, Move
from glee_mcp.storage import HOME, open_store, store_error, transaction
from graph_agent.evaluation.plan import Plan
from graph_agent.evaluation.scores import PlayedDraw, Score
from graph_agent.models.responses import Reply
from graph_agent.models.usage import Usage
from graph_agent.runs.old_checkpoints import old_scores

MIGRATIONS = [
    [
        "CREATE TABLE deals (position INTEGER PRIMARY KEY, outcome TEXT NOT NULL)",
        "CREATE TABLE fingerprints (digest TEXT PRIMARY KEY)",
        "CREATE TABLE sources (path TEXT NOT NULL, stamp TEXT NOT NULL, PRIMARY KEY (path, stamp))",
        "CREATE TABLE usage (policy INTEGER PRIMARY KEY, calls INTEGER, input INTEGER, output INTEGER, cost REAL)",
    ],
    [
        "DROP TABLE fingerprints",
        "DROP TABLE sources",
        "CREATE TABLE policies (digest TEXT NOT NULL, described INTEGER NOT NULL)",
    ],
    [],  # a game's row gains `replies` at its end, and one without them is still read
    [],  # a draw and a game's row gain further fields in the same way
    [  # `outcome` is an object with `scores`, and no longer has the draw, which the plan gives
        "ALTER TABLE usage RENAME TO old_usage",
        # A row for each call as it ends, or for several that have no reply.
        """CREATE TABLE usage (
            policy INTEGER, calls INTEGER, input INTEGER, output INTEGER, cost REAL, key TEXT, reply TEXT
        )""",
        "INSERT INTO usage SELECT *, NULL, NULL FROM old_usage",
        "DROP TABLE old_usage",
        "CREATE INDEX usage_by_key ON usage (key)",
    ],
]
_ROWS_AT_ONCE = (128, 32, 8, 1)
"""Few sizes, since each is a statement that stays cached; an old SQLite takes 999 values in one."""
_MEASURES, _RECORD = map(Score._fields.index, ("measures", "record"))
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class RunPolicies(NamedTuple):
    """Who played a checkpoint's games: a digest of their settings and files, and whether that describes them fully."""

    digest: str
    described: bool


class CheckpointInUse(Exception):
    """Another run has the file open."""


class Checkpoint:
    """The file that a run folder has until its run is finished."""

    def __init__(self, path: Path, plan: Plan, folder_setting: str = HOME) -> None:
        self.path, self._plan, self._folder_setting = path, plan, folder_setting
        self._lock = FileLock(path.with_suffix(".lock"), thread_local=False)
        self._writing = threading.RLock()
        """Replies come from other threads, and must not land in a transaction that may be rolled back."""
        with self._storing():
            try:
                self._lock.acquire(blocking=False)
            except Timeout:
                raise CheckpointInUse from None
        try:
            self._db = open_store(path, MIGRATIONS, folder_setting)
        except StoreError:
            self._lock.release()
            raise
        with self._storing():
            row = self._db.execute("SELECT digest, described FROM policies").fetchone()
        self.policies = RunPolicies(*row) if row else None

    @property
    def resumes_unasked(self) -> bool:
        return bool(self.policies and self.policies.described)

    def claim(self, policies: RunPolicies) -> None:
        """Record who plays, unless that is known."""
        if self.policies is None:
            with self._storing():
                self._db.execute("INSERT INTO policies VALUES (?, ?)", policies)
            self.policies = policies

    def save(self, results: Iterable[PlayedDraw]) -> None:
        if played := [(result.position, _encode({"scores": list(map(_stored, result.scores))})) for result in results]:
            with self._writing, self._storing(), transaction(self._db):
                self._insert("deals", played)

    def _insert(self, table: str, rows: Sequence[tuple[object, ...]]) -> None:
        # Not executemany, which lets go of the interpreter for each row and then waits behind the playing threads.
        while rows:
            size = next(size for size in _ROWS_AT_ONCE if size <= len(rows))
            part, rows = rows[:size], rows[size:]
            places = ",".join([f"({','.join('?' * len(part[0]))})"] * len(part))
            self._db.execute(f"INSERT OR REPLACE INTO {table} VALUES {places}", [cell for row in part for cell in row])

    def usage(self, policy: int) -> Usage:
        sums = "SUM(calls), SUM(input), SUM(output), SUM(cost)"
        with self._storing():
            row = self._db.execute(f"SELECT {sums} FROM usage WHERE policy = ? GROUP BY policy", [policy]).fetchone()
        return Usage(*row) if row else Usage()

    def add_call(self, payer: int, key: str | None, reply: Reply | None, usage: Usage) -> None:
        stored = (key, _encode(asdict(reply))) if key and reply else (None, None)
        with self._writing, self._storing():
            self._insert("usage", [(payer, *astuple(usage), *stored)])

    def reply(self, key: str, max_tokens: int | None = None) -> Reply | None:
        with self._storing():
            row = self._db.execute("SELECT reply FROM usage WHERE key = ?", [key]).fetchone()
        fields = row and json.loads(row[0])
        return Reply(**fields | {"usage": Usage(**fields["usage"])}) if row else None

    def has_replies(self) -> bool:
        with self._storing():
            return bool(self._db.execute("SELECT 1 FROM usage WHERE key IS NOT NULL").fetchone())

    def count(self) -> int:
        with self._storing():
            return int(self._db.execute("SELECT COUNT(*) FROM deals").fetchone()[0])

    def has(self, position: int) -> bool:
        with self._storing():
            return bool(self._db.execute("SELECT 1 FROM deals WHERE position = ?", [position]).fetchone())

    def missing(self) -> Iterator[int]:
        """The positions still to play. Draws finish out of order, so a few can lie among the stored ones."""
        gaps: list[int] = []
        following = 0
        with self._storing():
            for (position,) in self._db.execute("SELECT position FROM deals ORDER BY position"):
                gaps.extend(range(following, position))
                following = position + 1
        return (position for part in (gaps, range(following, self._plan.draws)) for position in part)

    def results(self, start: int = 0) -> Iterator[PlayedDraw]:
        """In the plan's order, from `start` up to the first that is missing. Those beyond it are the short ones."""
        with self._storing():
            rows = self._db.execute("SELECT * FROM deals WHERE position >= ? ORDER BY 1", [start])
            for expected, (position, text) in enumerate(rows, start):
                if position != expected:
                    return
                draw, stored = self._plan.draw(position), json.loads(text)
                read = old_scores(draw.family, stored[1]) if isinstance(stored, list) else map(_read, stored["scores"])
                scores = [
                    score if moves is None else score.with_moves(self._plan.scenario_of(draw, score.condition), moves)
                    for score, moves in read
                ]
                yield PlayedDraw(position, draw, scores)

    def close(self, *, keep: bool) -> None:
        """Without a game there is nothing to `keep`, except that a run accounts for all its calls."""
        with suppress(StoreError):
            keep = keep and (self.count() > 0 or self._has_usage())
        self._db.close()
        with suppress(OSError):
            if not keep:
                self.path.unlink()
        self._lock.release()
        with suppress(OSError):
            if not keep:
                self.path.with_suffix(".lock").unlink()

    def _has_usage(self) -> bool:
        with self._storing():
            return bool(self._db.execute("SELECT 1 FROM usage").fetchone())

    @contextmanager
    def _storing(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            raise store_error(self.path, error, self._folder_setting) from None
        except KeyboardInterrupt:  # it can land just after a BEGIN, and the last games are still to be saved
            if hasattr(self, "_db"):
                self._db.rollback()
            raise


def _stored(score: Score) -> Sequence[object]:
    """Of its record, only the moves: the draw and the score have the rest."""
    return [*score[:_RECORD], score.record.moves, *score[_RECORD + 1 :]] if score.record else score


def _read(fields: list[Any]) -> tuple[Score, list[Move] | None]:
    moves, fields[_RECORD], fields[_MEASURES] = fields[_RECORD], None, Measures(*fields[_MEASURES])
    return Score(*fields), None if moves is None else [Move(*move) for move in moves]
