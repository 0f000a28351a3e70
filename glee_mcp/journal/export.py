"""The journal as JSONL or CSV. docs/files.md gives the fields."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TextIO

from glee_mcp.games import FAMILIES, Json
from glee_mcp.text import compact_json, one_line, write_csv
from glee_mcp.web.game_view import moves_of

EXPORT_VERSION = 1
MAX_CELL = 32_000
"""Excel's limit, rounded down."""

_WHOSE = ("game_id", "game_family", "platform", "agent", "your_player")
GAME_COLUMNS = (
    *(*_WHOSE, "role", "opponent", "started_at", "finished_at", "outcome", "payoff", "percentile", "rounds"),
    *("chosen_by", "input_tokens", "output_tokens", "cost"),
)
MOVE_COLUMNS = (*_WHOSE, "round", "player", "action", "message", "chosen_by", "reason", "seconds")


def write_jsonl(records: Iterable[Json], out: TextIO) -> None:
    for record in records:
        out.write(compact_json({"version": EXPORT_VERSION, **record}) + "\n")


def write_table(records: Iterable[Json], out: TextIO, *, moves: bool = False) -> None:
    columns = MOVE_COLUMNS if moves else GAME_COLUMNS
    rows = chain.from_iterable(map(_move_rows, records)) if moves else map(_game_row, records)
    write_csv(out, columns, ([_cell(row.get(column)) for column in columns] for row in rows))


def _game_row(record: Json) -> Json:
    row, opponent = dict(record), record["opponent"]
    if record["game_family"] in FAMILIES:
        row["role"] = FAMILIES[record["game_family"]].role(record["your_player"])
    used = [turn["usage"] for turn in record["turns"] if turn["usage"]]
    for key in ("input_tokens", "output_tokens", "cost"):
        numbers = [usage[key] for usage in used if usage.get(key) is not None]
        row[key] = sum(numbers) if numbers else None
    return row | {
        "opponent": opponent.get("name") if isinstance(opponent, dict) else None,
        "rounds": record["game_state"].get("round"),
        "chosen_by": Counter(turn["by"] for turn in record["turns"] if turn["action"] is not None),
    }


def _move_rows(record: Json) -> Iterator[Json]:
    turns = {turn["round"]: turn for turn in record["turns"]}
    for at, player, action, *_ in moves_of(record, record["turns"]):
        own = turns.get(at, {}) if player == record["your_player"] else {}
        yield {
            **{key: record[key] for key in _WHOSE},
            **{"round": at, "player": player, "message": action.get("message")},
            "action": {key: value for key, value in action.items() if key != "message"},
            **{"chosen_by": own.get("by"), "reason": own.get("reason"), "seconds": own.get("seconds")},
        }


def _cell(value: object) -> object:
    """A CSV cell with no escapes and not too long, since the file goes to terminals and to spreadsheets."""
    if isinstance(value, dict | list):
        value = compact_json(value)
    if isinstance(value, str) and not (value.isprintable() and len(value) <= MAX_CELL):
        value = one_line(value, MAX_CELL)
    return value
