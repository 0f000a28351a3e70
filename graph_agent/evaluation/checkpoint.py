"""Where finished deals wait for the end of the run: it keeps memory flat, and lets an interrupted run resume."""

import hashlib
import json
import sqlite3
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import astuple
from pathlib import Path

from filelock import FileLock, Timeout

from glee_mcp.errors import StoreError
from glee_mcp.storage import open_store, store_error, transaction
from graph_agent.evaluation.deals import Deal
from graph_agent.evaluation.plan import Outcome, Plan, Row
from graph_agent.evaluation.sources import stamp
from graph_agent.usage import Usage

MIGRATIONS = [
    [
        "CREATE TABLE deals (position INTEGER PRIMARY KEY, outcome TEXT NOT NULL)",
        "CREATE TABLE fingerprints (digest TEXT PRIMARY KEY)",
        "CREATE TABLE sources (path TEXT NOT NULL, stamp TEXT NOT NULL, PRIMARY KEY (path, stamp))",
        "CREATE TABLE usage (policy INTEGER PRIMARY KEY, calls INTEGER, input INTEGER, output INTEGER, cost REAL)",
    ]
]
_ROWS_AT_ONCE = (128, 32, 8, 1)
"""Few sizes, since each is a statement that stays cached; an old SQLite takes 999 values in one."""
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Checkpoint:
    """One file for each plan, under GLEE_HOME/eval. A run that finishes deletes its own."""

    def __init__(self, home: Path, plan: Plan) -> None:
        self._deals = plan.deals
        self.path = home / "eval" / f"{hashlib.sha256(_encode(astuple(plan)).encode()).hexdigest()[:20]}.sqlite"
        self.resumable = True
        self._lock = FileLock(self.path.with_suffix(".lock"))
        self._sources: set[tuple[str, str]] = set()
        self._spent: Sequence[object] = []
        with self._storing():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            try:
                self._lock.acquire(blocking=False)
            except Timeout:  # the same run is going on elsewhere, and the checkpoint is its own
                self.path, self.resumable = self.path.with_stem(uuid.uuid4().hex), False
        try:
            self._db = open_store(self.path, MIGRATIONS)
        except StoreError:
            self._lock.release()
            raise

    def change_since(self, fingerprint: str) -> str | None:
        """What has changed since the stored games were played, in words."""
        with self._storing():
            for path, old in self._db.execute("SELECT path, stamp FROM sources").fetchall():
                if stamp(json.loads(path)) != old:
                    return f"{json.loads(path)} has changed"
            known = self._db.execute("SELECT 1 FROM fingerprints WHERE digest = ?", [fingerprint]).fetchone()
        return None if known else "a policy's code or settings have changed"

    def clear(self) -> None:
        with self._storing(), transaction(self._db):
            for table in ("deals", "fingerprints", "sources", "usage"):
                self._db.execute(f"DELETE FROM {table}")

    def accept(self, fingerprint: str) -> None:
        with self._storing():
            self._db.execute("INSERT OR IGNORE INTO fingerprints VALUES (?)", [fingerprint])

    def save(self, outcomes: Iterable[Outcome], stamps: Mapping[str, str], usage: Sequence[Usage]) -> None:
        deals = [(outcome.position, _encode(outcome[1:])) for outcome in outcomes]
        sources = stamps.items() - self._sources
        spent = [(policy, *astuple(used)) for policy, used in enumerate(usage) if used.calls]
        if not deals and not sources and spent == self._spent:
            return
        with self._storing(), transaction(self._db):
            self._insert("deals", deals)
            self._insert("sources", [(_encode(path), value) for path, value in sources])  # a path need not be text
            self._insert("usage", spent)
        self._sources |= sources
        self._spent = spent

    def _insert(self, table: str, rows: Sequence[tuple[object, ...]]) -> None:
        # Not executemany, which lets go of the interpreter for each row and then waits behind the playing threads.
        while rows:
            size = next(size for size in _ROWS_AT_ONCE if size <= len(rows))
            part, rows = rows[:size], rows[size:]
            places = ",".join([f"({','.join('?' * len(part[0]))})"] * len(part))
            self._db.execute(f"INSERT OR REPLACE INTO {table} VALUES {places}", [cell for row in part for cell in row])

    def usage(self, policy: int) -> Usage:
        with self._storing():
            row = self._db.execute("SELECT calls, input, output, cost FROM usage WHERE policy = ?", [policy]).fetchone()
        return Usage(*row) if row else Usage()

    def count(self) -> int:
        with self._storing():
            return int(self._db.execute("SELECT COUNT(*) FROM deals").fetchone()[0])

    def missing(self) -> Iterator[int]:
        """The positions still to play. Deals finish out of order, so a few can lie among the stored ones."""
        gaps: list[int] = []
        following = 0
        with self._storing():
            for (position,) in self._db.execute("SELECT position FROM deals ORDER BY position"):
                gaps.extend(range(following, position))
                following = position + 1
        return (position for part in (gaps, range(following, self._deals)) for position in part)

    def outcomes(self) -> Iterator[Outcome]:
        """In the plan's order, so that every sum comes out the same however the work was spread."""
        with self._storing():
            for position, text in self._db.execute("SELECT position, outcome FROM deals ORDER BY position"):
                dealt, rows = json.loads(text)
                yield Outcome(position, Deal(*dealt), [Row(*row) for row in rows])

    def close(self, *, keep: bool) -> None:
        with suppress(StoreError):
            keep = keep and self.resumable and self.count() > 0
        self._db.close()
        with suppress(OSError):
            if not keep:
                self.path.unlink()
        self._lock.release()
        with suppress(OSError):
            if not keep:
                self.path.with_suffix(".lock").unlink()

    @contextmanager
    def _storing(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            raise store_error(self.path, error) from None
        except KeyboardInterrupt:  # it can land just after a BEGIN, and the last games are still to be saved
            if hasattr(self, "_db"):
                self._db.rollback()
            raise
