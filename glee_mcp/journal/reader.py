"""Reading the journal from outside the player: for the dashboard and for `export`.

Each read opens the file read-only and closes it again, so it holds up no writer and finds a journal that appears later.
"""

import json
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from glee_mcp.errors import StoreError, UsageError
from glee_mcp.games import Json
from glee_mcp.journal.totals import totals
from glee_mcp.journal.writer import FILE_NAME, MIGRATIONS, REWOUND
from glee_mcp.storage import BUSY_SECONDS, damaged, refuse_newer

PAGE = 20
OPEN_SHOWN = 48
EXPORT_BATCH = 200
"""Games in one read. One long read, behind a slow pipe, would keep a player's log file from being reused."""
REST_PER_COUNT = 10
"""Totals are reused for this many times what they took to count, so counting takes a tenth of a core at most."""

FILTERS = ("family", "player", "outcome")
SORTS = ("finished_at", "payoff", "percentile")
NEWEST_FIRST = "-finished_at"

_LISTED = (
    f"id, game_id, family, player, started_at, finished_at, outcome, payoff, percentile, opponent, {REWOUND} AS rewound"
)
_WHOLE = "SELECT games.*, platform, identity, agent FROM games JOIN seats ON seats.id = seat"


class _CachedTotals(NamedTuple):
    """A seat's totals, which hold for as long as the journal's `fingerprint` is the same."""

    fingerprint: tuple[object, ...]
    good_until: float
    totals: Json


class JournalReader:
    """Read-only queries over the journal of every seat in a home."""

    def __init__(self, home: Path) -> None:
        self.path = home / FILE_NAME
        self._cached_totals: dict[int, _CachedTotals] = {}
        self._counting = threading.Lock()

    def check(self) -> None:
        """Raise `StoreError` if there is a journal that cannot be read."""
        with self._reading():
            pass

    def overview(self, seat: int | None, only: dict[str, str], before: int | None, sort: str | None = None) -> Json:
        """A seat's open games, totals, and one page of finished games. With no seat, the one that began a game last.

        `only` maps columns to values, and `before` is the number of the last game on the page before. `sort` is one
        of `SORTS`, after a "-" for the largest first.
        """
        with self._reading() as db:
            seats = db.execute("SELECT * FROM seats WHERE EXISTS (SELECT 1 FROM games WHERE seat = seats.id)")
            listed = [{"id": row["id"], "agent": _agent(row), "platform": row["platform"]} for row in seats]
            latest = (db.execute("SELECT seat FROM games ORDER BY id DESC LIMIT 1").fetchone() or [0])[0]
            if seat is None or all(each["id"] != seat for each in listed):
                seat = latest
            games = _finished(db, seat, only, before, sort or NEWEST_FIRST)
            return {
                "seats": listed,
                "seat": seat,
                "latest_seat": latest,
                "now": time.time(),
                **_open(db, seat),
                **self._totals(db, seat),
                "games": games[:PAGE],
                "next_before": games[PAGE - 1]["number"] if len(games) > PAGE else None,
            }

    def game(self, number: int) -> Json | None:
        with self._reading() as db:
            row = db.execute(f"{_WHOLE} WHERE games.id = ?", (number,)).fetchone()
            return _record(db, row) | {"seat": row["seat"]} if row else None

    def records(self) -> Iterator[Json]:
        """Every game of every seat, open ones too, in the order in which they began."""
        query, last = f"{_WHOLE} WHERE games.id > ? ORDER BY games.id LIMIT ?", 0
        while True:
            with self._reading() as db:
                rows = db.execute(query, (last, EXPORT_BATCH)).fetchall()
                batch = [_record(db, row) for row in rows]
            if not rows:
                return
            yield from batch
            last = rows[-1]["id"]

    def _totals(self, db: sqlite3.Connection, seat: int) -> Json:
        with self._counting:
            counted, began = self._cached_totals.get(seat), time.monotonic()
            if counted and began < counted.good_until:
                return counted.totals
            query = """SELECT count(finished_at), count(percentile), max(finished_at),
                (SELECT count(*) FROM ratings WHERE seat = :seat) FROM games WHERE seat = :seat"""
            fingerprint = tuple(db.execute(query, {"seat": seat}).fetchone())
            found = counted.totals if counted and counted.fingerprint == fingerprint else totals(db, seat)
            ended = time.monotonic()
            self._cached_totals[seat] = _CachedTotals(fingerprint, ended + REST_PER_COUNT * (ended - began), found)
            return found

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        """One consistent view of the journal; of an empty one, until a player has made it."""
        try:
            with ExitStack() as opened:
                db = self._connect(opened)
                db.row_factory = sqlite3.Row
                db.execute("BEGIN")
                yield db
        except (OSError, sqlite3.Error, json.JSONDecodeError) as error:
            if isinstance(error, OSError | sqlite3.OperationalError):
                raise StoreError(f"Cannot read {self.path}: {error}. Check GLEE_HOME and its rights.") from None
            raise damaged(self.path, error) from None

    def _connect(self, opened: ExitStack) -> sqlite3.Connection:
        if self.path.exists():
            address = f"{self.path.absolute().as_uri()}?mode=ro"
            db = opened.enter_context(closing(sqlite3.connect(address, timeout=BUSY_SECONDS, uri=True)))
            if version := refuse_newer(db, self.path, len(MIGRATIONS)):
                if version < 5:  # only a writer migrates
                    db.execute("CREATE TEMP VIEW games AS SELECT *, 0 AS by_model FROM main.games")
                if version < 4:
                    db.execute("CREATE TEMP VIEW turns AS SELECT *, NULL AS advised FROM main.turns")
                return db
        db = opened.enter_context(closing(sqlite3.connect(":memory:")))
        db.executescript(";".join(statement for migration in MIGRATIONS for statement in migration))
        return db


def _open(db: sqlite3.Connection, seat: int) -> Json:
    where = "FROM games WHERE seat = ? AND finished_at IS NULL"
    games = []
    for row in db.execute(f"SELECT {_LISTED} {where} ORDER BY id DESC LIMIT ?", (seat, OPEN_SHOWN)).fetchall():
        turn = db.execute("SELECT * FROM turns WHERE game = ? ORDER BY round DESC LIMIT 1", (row["id"],)).fetchone()
        game = _listed(db, row) | {"round": 1, "our_turn": False, "since": row["started_at"]}
        if turn:
            game.update(
                round=turn["round"], our_turn=turn["moved_at"] is None, since=turn["moved_at"] or turn["seen_at"]
            )
        games.append(game)
    return {"open": games[::-1], "open_count": db.execute(f"SELECT count(*) {where}", (seat,)).fetchone()[0]}


def _finished(db: sqlite3.Connection, seat: int, only: dict[str, str], before: int | None, sort: str) -> list[Json]:
    column, falling = sort.removeprefix("-"), sort.startswith("-")
    if column not in SORTS:
        raise UsageError(f"sort must be one of {', '.join(SORTS)}.")
    direction, past, last = ("DESC", "<", "-1e308") if falling else ("ASC", ">", "1e308")
    key = column if column == "finished_at" else f"coalesce({column}, {last})"  # games without a value come last
    where: dict[str, object] = {"seat = ?": seat}
    where |= {f"{name} = ?": only[name] for name in FILTERS if name in only}
    if before is not None:
        where[f"({key}, id) {past} (SELECT {key}, id FROM games WHERE id = ?)"] = before
    order = f"ORDER BY {key} {direction}, id {direction}"
    # The ids come from an index alone, so only the page's own rows are read.
    ids = f"SELECT id FROM games WHERE finished_at IS NOT NULL AND {' AND '.join(where)} {order} LIMIT ?"
    rows = db.execute(f"SELECT {_LISTED} FROM games WHERE id IN ({ids}) {order}", (*where.values(), PAGE + 1))
    return [_listed(db, row) for row in rows.fetchall()]


def _listed(db: sqlite3.Connection, row: sqlite3.Row) -> Json:
    choosers = db.execute(
        "SELECT chosen_by, count(*) FROM turns WHERE game = ? AND action IS NOT NULL GROUP BY 1 ORDER BY 2 DESC",
        (row["id"],),
    )
    opponent = _unpacked(row["opponent"])
    return {
        "number": row["id"],
        **{key: row[key] for key in ("game_id", "family", "player", "finished_at", "outcome", "payoff", "percentile")},
        "opponent": opponent.get("name") if isinstance(opponent, dict) else None,
        "rewound": bool(row["rewound"]),
        "chosen_by": [tuple(each) for each in choosers],
    }


def _record(db: sqlite3.Connection, row: sqlite3.Row) -> Json:
    """A game in the shape of the platform's game read, with what the journal adds to it."""
    turns = db.execute("SELECT * FROM turns WHERE game = ? ORDER BY round", (row["id"],))
    return {
        "game_id": row["game_id"],
        "game_family": row["family"],
        "platform": row["platform"],
        "agent": _agent(row),
        **({"by_model": True} if row["by_model"] else {}),
        "your_player": row["player"],
        "opponent": _unpacked(row["opponent"]),
        "started_at": _iso(row["started_at"]),
        "finished_at": _iso(row["finished_at"]),
        **{key: row[key] for key in ("outcome", "payoff", "percentile")},
        **{key: _unpacked(row[key]) for key in ("result", "review")},
        "game_state": _unpacked(row["state"]),
        "turns": [
            {
                "round": turn["round"],
                "seen_at": _iso(turn["seen_at"]),
                "seconds": turn["moved_at"] and round(turn["moved_at"] - turn["seen_at"], 3),
                "action": _unpacked(turn["action"]),
                "by": turn["chosen_by"],
                "reason": turn["reason"],
                "usage": _unpacked(turn["usage"]),
            }
            for turn in turns
        ],
    }


def _agent(seat: sqlite3.Row) -> str | None:
    """The seat's agent name. On a platform its identity is a digest of the key, which is never shown."""
    name: str | None = seat["agent"] or (seat["identity"] if seat["platform"] == "local" else None)
    return name


_decode = json.JSONDecoder(parse_constant=lambda _: None).decode  # NaN is no JSON to a browser or to jq


def _unpacked(text: str | None) -> Any:
    return None if text is None else _decode(text)


def _iso(moment: float | None) -> str | None:
    return None if moment is None else datetime.fromtimestamp(moment, UTC).isoformat(timespec="milliseconds")
