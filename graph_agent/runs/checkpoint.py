"""Where finished draws wait for the end of a run: it keeps memory flat, and lets an interrupted run resume."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, astuple
from pathlib import Path
from typing import Any, NamedTuple

from glee_mcp.errors import StoreError
from glee_mcp.games import Measures, Move
from glee_mcp.storage import HOME, open_store, store_error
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
_MEASURES, _RECORD = map(Score._fields.index, ("measures", "record"))
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class RunPolicies(NamedTuple):
    """Who played a checkpoint's games: a digest of their settings and files, and whether that describes them fully."""

    digest: str
    described: bool


class Checkpoint:
    """The file that a run folder has until its run is finished. Whoever opens it holds the folder's lock."""

    def __init__(self, path: Path, plan: Plan, folder_setting: str = HOME) -> None:
        self.path, self._plan, self._folder_setting = path, plan, folder_setting
        self._db = open_store(path, MIGRATIONS, folder_setting)
        self.is_spent = False
        """Set when the run has ended, so that `close` deletes the file."""

    @property
    def policies(self) -> RunPolicies | None:
        rows = self._run("SELECT digest, described FROM policies")
        return RunPolicies(*rows[0]) if rows else None

    @property
    def resumes_unasked(self) -> bool:
        return bool(self.policies and self.policies.described)

    def claim(self, policies: RunPolicies) -> None:
        """Record who plays, unless that is known."""
        if self.policies is None:
            self._run("INSERT INTO policies VALUES (?, ?)", *policies)

    def save(self, results: Iterable[PlayedDraw]) -> None:
        if played := {result.position: _encode({"scores": list(map(_stored, result.scores))}) for result in results}:
            # Not executemany, which lets go of the interpreter for each row and then waits behind the playing threads.
            self._run("INSERT OR REPLACE INTO deals SELECT key, value FROM json_each(?)", _encode(played))

    def usage(self, policy: int) -> Usage:
        sums = "SUM(calls), SUM(input), SUM(output), SUM(cost)"
        rows = self._run(f"SELECT {sums} FROM usage WHERE policy = ? GROUP BY policy", policy)
        return Usage(*rows[0]) if rows else Usage()

    def add_call(self, payer: int, key: str | None, reply: Reply | None, usage: Usage) -> None:
        stored = (key, _encode(asdict(reply))) if key and reply else (None, None)
        self._run("INSERT INTO usage VALUES (?, ?, ?, ?, ?, ?, ?)", payer, *astuple(usage), *stored)

    def reply(self, key: str, max_tokens: int | None = None) -> Reply | None:
        if not (rows := self._run("SELECT reply FROM usage WHERE key = ?", key)):
            return None
        fields = json.loads(rows[0][0])
        return Reply(**fields | {"usage": Usage(**fields["usage"])})

    def has_replies(self) -> bool:
        return bool(self._run("SELECT 1 FROM usage WHERE key IS NOT NULL LIMIT 1"))

    def is_empty(self) -> bool:
        """Calls count even with no game, since a run accounts for them all."""
        return not self._run("SELECT 1 FROM deals UNION ALL SELECT 1 FROM usage LIMIT 1")

    def count(self) -> int:
        return int(self._run("SELECT COUNT(*) FROM deals")[0][0])

    def has(self, position: int) -> bool:
        return bool(self._run("SELECT 1 FROM deals WHERE position = ?", position))

    def missing(self) -> Iterator[int]:
        """The positions still to play. Draws finish out of order, so a few can lie among the stored ones."""
        # Each gap starts after a stored position, or at 0, and ends at the next stored one.
        gaps = self._run(
            """SELECT start, (SELECT MIN(position) FROM deals WHERE position > start)
            FROM (SELECT 0 AS start UNION ALL SELECT position + 1 FROM deals)
            WHERE start NOT IN (SELECT position FROM deals) ORDER BY start"""
        )
        return (position for start, end in gaps for position in range(start, end or self._plan.draws))

    def result(self, position: int) -> PlayedDraw | None:
        if not (rows := self._run("SELECT outcome FROM deals WHERE position = ?", position)):
            return None
        draw, stored = self._plan.draw(position), json.loads(rows[0][0])
        read = old_scores(draw.family, stored[1]) if isinstance(stored, list) else map(_read, stored["scores"])
        scores = [
            score if moves is None else score.with_moves(self._plan.scenario_of(draw, score.condition), moves)
            for score, moves in read
        ]
        return PlayedDraw(position, draw, scores)

    def results(self, start: int = 0) -> Iterator[PlayedDraw]:
        """In the plan's order, from `start` up to the first that is missing. Those beyond it are the short ones."""
        while result := self.result(start):
            yield result
            start += 1

    def close(self) -> None:
        with suppress(StoreError):
            self.is_spent = self.is_spent or self.is_empty()
        self._db.close()
        if self.is_spent:
            with suppress(OSError):
                self.path.unlink()

    def _run(self, statement: str, *values: object) -> list[sqlite3.Row]:
        """Each is its own transaction, so replies can come from other threads."""
        try:
            return self._db.execute(statement, values).fetchall()
        except sqlite3.Error as error:
            raise store_error(self.path, error, self._folder_setting) from None


def _stored(score: Score) -> Sequence[object]:
    """Of its record, only the moves: the draw and the score have the rest."""
    return [*score[:_RECORD], score.record.moves, *score[_RECORD + 1 :]] if score.record else score


def _read(fields: list[Any]) -> tuple[Score, list[Move] | None]:
    moves, fields[_RECORD], fields[_MEASURES] = fields[_RECORD], None, Measures(*fields[_MEASURES])
    return Score(*fields), None if moves is None else [Move(*move) for move in moves]
