"""Finished games, for anyone to read. Nothing here touches the table of running games."""

import csv
import json
import sqlite3
from collections.abc import Iterator
from typing import TextIO

from glee_mcp.arena.classes.exercises import exercise_labels
from glee_mcp.arena.errors import RequestRefused, family_named
from glee_mcp.arena.store import finished_game, iso_time, to_json
from glee_mcp.games import FAMILIES, FORFEITS, PLAYERS, Json
from glee_mcp.text import csv_cell

EXPORT_VERSION = 1
DEFAULT_PAGE, MAX_PAGE = 50, 100
MAX_GAME_NUMBER = 2**63 - 1

_SEAT_COLUMNS = ("name", "type", "role", "payoff", "percentile", "rated")
_GAME_COLUMNS = ("game_id", "game_family", "arena", "practice", "started_at", "finished_at", "field", "outcome")
_OF_AGENT = """number IN (SELECT number FROM agents JOIN finished ON agent_1 = agents.id OR agent_2 = agents.id
    WHERE agents.served = 1 AND name = ?)"""


def page(
    db: sqlite3.Connection, served: bool, family: str | None, before: int | None, limit: int, agent: str = ""
) -> Json:
    """The newest games whose number is below `before`, and the `before` of the next page if there is one.

    With `agent`, only the games of the served agent of that name.
    """
    where = {"served = ?": served, "number < ?": MAX_GAME_NUMBER if before is None else before}
    only = {"family = ?": family_named(family).name} if family else {}
    only |= {_OF_AGENT: agent} if agent else {}
    rows = db.execute(
        f"SELECT * FROM finished WHERE {' AND '.join([*where, *only])} ORDER BY number DESC LIMIT ?",
        (*where.values(), *only.values(), limit + 1),
    ).fetchall()
    more = len(rows) > limit
    return {"games": [_summary(row) for row in rows[:limit]], "next_before": rows[-2]["number"] if more else None}


def replay(db: sqlite3.Connection, served: bool, game_id: str) -> Json:
    row = db.execute("SELECT * FROM finished WHERE id = ? AND served = ?", (game_id, served)).fetchone()
    if row is None:
        raise RequestRefused(404, "No finished game has this id")
    return _record(row)


def write_jsonl(db: sqlite3.Connection, out: TextIO, label: str | None = None) -> int:
    count = 0
    for row in _oldest_first(db, label):
        out.write(to_json({"version": EXPORT_VERSION, **_record(row)}) + "\n")
        count += 1
    return count


def write_csv(db: sqlite3.Connection, out: TextIO, label: str | None = None) -> int:
    writer = csv.writer(out)
    seat_columns = [f"{player}_{key}" for player in PLAYERS for key in _SEAT_COLUMNS]
    last = ["label"] if exercise_labels(db) else []
    writer.writerow([*_GAME_COLUMNS, *seat_columns, "config", *last])
    count = 0
    for game in map(_summary, _oldest_first(db, label)):
        seats = [game["players"][player][key] for player in PLAYERS for key in _SEAT_COLUMNS]
        cells = [*(game[key] for key in _GAME_COLUMNS), *seats, to_json(game["config"]), *map(game.get, last)]
        writer.writerow(map(csv_cell, cells))
        count += 1
    return count


def _oldest_first(db: sqlite3.Connection, label: str | None) -> Iterator[sqlite3.Row]:
    # Page by page: one long read, behind a slow pipe, would keep a serving arena's log file from being reused.
    query, last = "SELECT * FROM finished WHERE number > ?1 AND (?2 IS NULL OR label = ?2) ORDER BY number LIMIT ?3", 0
    while rows := db.execute(query, (last, label, MAX_PAGE)).fetchall():
        yield from rows
        last = rows[-1]["number"]


def _summary(row: sqlite3.Row) -> Json:
    setup, result, ranks = (json.loads(row[column]) for column in ("setup", "result", "ranks"))
    players = {
        player: {
            **setup["seats"][player],
            "role": FAMILIES[row["family"]].role(player),
            "payoff": result[f"{player}_payoff"],
            **ranks[player],
        }
        for player in PLAYERS
    }
    return {
        "number": row["number"],
        "game_id": row["id"],
        "game_family": row["family"],
        "arena": "served" if row["served"] else "embedded",
        "practice": setup["practice"],
        "started_at": iso_time(row["started_at"]),
        "finished_at": iso_time(row["finished_at"]),
        "field": row["field"],
        "outcome": result["outcome"],
        "players": players,
        "config": setup["config"],
        "result": result,
        **({"forfeited_by": finished_game(row).match.on_turn} if result["outcome"] in FORFEITS else {}),
        **({"label": setup["label"]} if "label" in setup else {}),
        **({"rewound_from": setup["rewound_from"]} if "rewound_from" in setup else {}),
    }


def _record(row: sqlite3.Row) -> Json:
    match = finished_game(row).match
    state = {key: value for key, value in match.state.items() if not key.startswith("_")}
    moves = [{"round": at, "player": by, "action": action} for at, by, action in match.family.moves(state)]
    return {**_summary(row), "game_state": state, "moves": moves}
