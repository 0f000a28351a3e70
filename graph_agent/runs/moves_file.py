"""The rows of `moves.csv`: one for each move of either side, and one for each failed attempt at a move."""

import json
import re
from collections.abc import Hashable, Iterable
from typing import cast

from glee_mcp.games import FAMILIES, PLAYERS, Action, Json, Move, all_amounts
from glee_mcp.text import csv_cell
from graph_agent.evaluation.scores import PlayedDraw
from graph_agent.runs.csv_rows import Record, csv_line, whole

_UNREADABLE = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]|\r(?!\n)")
"""What a terminal obeys, and what turns the text after it around. And pandas ends at a NUL; UTF-8 has no surrogates."""


def columns() -> list[str]:
    return [
        *("match_id", "step", "round", "player", "role", "chosen_by", "decision", *all_amounts(), "message"),
        *("quality", "fault", "cause", "message_json"),
    ]


def needed_columns(families: Iterable[str]) -> list[str]:
    """Those without which these families' moves cannot be read."""
    unused = {"role", *all_amounts()} - {key for family in families for key in FAMILIES[family].amounts}
    return [name for name in columns() if name not in unused]


def move_lines(results: Iterable[PlayedDraw]) -> str:
    """The `columns` of these draws' moves, as CSV. Many moves are alike, and each is formatted only once."""
    lines, formatted, amounts = [], dict[Hashable, str](), all_amounts()
    for _, draw, scores in results:
        family = FAMILIES[draw.family]
        for name, record in {
            score.match_id: score.record for score in scores if score.record and score.match_id
        }.items():
            match_id = csv_line([csv_cell(name)]).removesuffix("\r\n")
            for step, move in enumerate(record.moves, 1):
                key = family.name, move.player, *move[3:], *move.action.items()
                if (rest := formatted.get(key)) is None:
                    cells = move.player, family.role(move.player), move.chosen_by
                    rest = formatted[key] = csv_line((*cells, *_details(move, amounts)))
                lines.append(f"{match_id},{step},{move.round},{rest}")
    return "".join(lines)


def _details(move: Move, amounts: Iterable[str]) -> tuple[object, ...]:
    action = move.action
    shown = exact = None
    if (message := action.get("message")) is not None:
        shown = csv_cell(_UNREADABLE.sub("\ufffd", message))
        exact = None if shown and shown == message else json.dumps(message)
    decision = csv_cell(action.get("decision"))
    return decision, *map(action.get, amounts), shown, move.quality, move.fault, csv_cell(move.cause), exact


def parse_move(record: Record) -> tuple[str, int, Move]:
    """The match's id, the step and the move: the inverse of `move_lines`."""
    action: Json = {"decision": record["decision"]} if record["decision"] else {}
    action |= {key: float(record[key]) for key in all_amounts() if record.get(key)}
    if record["message"] or record["message_json"]:
        action["message"] = str(json.loads(record["message_json"])) if record["message_json"] else record["message"]
    player = PLAYERS[PLAYERS.index(record["player"])]
    details = (record[name] or None for name in ("quality", "fault", "cause"))
    move = Move(whole(record["round"]), player, cast(Action, action), record["chosen_by"], *details)
    return record["match_id"], whole(record["step"]), move
