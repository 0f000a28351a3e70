"""Finished games: the public ones for anyone, and all of them for the host. Nothing here reads a running game."""

import csv
from datetime import UTC, datetime
from typing import TextIO

from glee_mcp.arena.errors import RequestRefused, family_named
from glee_mcp.arena.store import ArenaStore
from glee_mcp.arena.store.games import FinishedGame
from glee_mcp.games import PLAYERS, Json
from glee_mcp.text import compact_json, csv_cell

EXPORT_VERSION = 1
DEFAULT_PAGE, MAX_PAGE = 50, 100

_SEAT_COLUMNS = ("name", "type", "role", "payoff", "percentile", "rated")
_GAME_COLUMNS = ("game_id", "game_family", "arena", "practice", "started_at", "finished_at", "field", "outcome")


def page(
    store: ArenaStore,
    served: bool,
    family: str | None,
    before: int | None,
    limit: int,
    agent: str = "",
    label: str | None = None,
) -> Json:
    """The newest public games whose number is below `before`, and the `before` of the next page if there is one.

    With `agent`, only the games of the served agent of that name. With `label`, that exercise's, private ones too.
    """
    rows = store.finished.newest(served, label, family and family_named(family).name, agent, before, limit + 1)
    more = len(rows) > limit
    return {"games": [_summary(row) for row in rows[:limit]], "next_before": rows[-2].number if more else None}


def replay(store: ArenaStore, served: bool, game_id: str) -> Json:
    row = store.finished.find(game_id)
    if row is None or row.served != served or row.private:
        raise RequestRefused(404, "No finished game that is public has this id")
    return _record(row)


def write_jsonl(store: ArenaStore, out: TextIO, label: str | None = None) -> int:
    count = 0
    for row in store.finished.oldest_first(label):
        out.write(compact_json({"version": EXPORT_VERSION, **_record(row)}) + "\n")
        count += 1
    return count


def write_csv(store: ArenaStore, out: TextIO, label: str | None = None) -> int:
    writer = csv.writer(out)
    seat_columns = [f"{player}_{key}" for player in PLAYERS for key in _SEAT_COLUMNS]
    last = ["label", *(f"{player}_route" for player in PLAYERS)] if store.exercises.labels() else []
    writer.writerow([*_GAME_COLUMNS, *seat_columns, "config", *last])
    count = 0
    for game in map(_summary, store.finished.oldest_first(label)):
        seats = [game["players"][player][key] for player in PLAYERS for key in _SEAT_COLUMNS]
        cells = [*(game[key] for key in _GAME_COLUMNS), *seats, compact_json(game["config"])]
        if last:
            cells += [game.get("label"), *(game["players"][player].get("route") for player in PLAYERS)]
        writer.writerow(map(csv_cell, cells))
        count += 1
    return count


def iso_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")


def _summary(row: FinishedGame) -> Json:
    setup, result = row.setup, row.result
    players = {
        player: {
            **setup["seats"][player],
            "role": row.family.role(player),
            "payoff": result[f"{player}_payoff"],
            **row.ranks[player],
        }
        for player in PLAYERS
    }
    where_they_apply = {"forfeited_by": row.forfeited_by, **{key: setup.get(key) for key in ("label", "rewound_from")}}
    return {
        "number": row.number,
        "game_id": row.id,
        "game_family": row.family.name,
        "arena": "served" if row.served else "embedded",
        "practice": setup["practice"],
        "started_at": iso_time(row.started_at),
        "finished_at": iso_time(row.finished_at),
        "field": row.field,
        "outcome": result["outcome"],
        "players": players,
        "config": setup["config"],
        "result": result,
        **{key: value for key, value in where_they_apply.items() if value},
    }


def _record(row: FinishedGame) -> Json:
    state = row.revealed_state()
    moves = [{"round": at, "player": by, "action": action} for at, by, action, *_ in row.family.moves(state)]
    return {**_summary(row), "game_state": state, "moves": moves}
