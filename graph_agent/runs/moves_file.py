"""The rows of `moves.csv`: one for each move of either side, and one for each failed attempt at a move."""

import json
import re
from collections.abc import Hashable, Iterable
from typing import cast

from glee_mcp.games import FAMILIES, PLAYERS, Action, Json, all_amounts
from glee_mcp.text import csv_cell
from graph_agent.evaluation.plan import Move, ScenarioResult
from graph_agent.runs.csv_rows import Record, csv_line, whole

AMOUNTS = tuple(all_amounts())
COLUMNS = (
    *("match_id", "step", "round", "player", "role", "chosen_by", "decision", *AMOUNTS, "message"),
    *("quality", "fault", "cause", "message_json"),
)
READ_COLUMNS = tuple(name for name in COLUMNS if name != "role")
_UNREADABLE = re.compile("[\0\ud800-\udfff]")
"""pandas ends a text at a NUL, and UTF-8 has no surrogates."""


def move_lines(results: Iterable[ScenarioResult]) -> str:
    """The `COLUMNS` of these scenarios' moves, as CSV. Many moves are alike, and each is formatted only once."""
    lines, formatted = [], dict[Hashable, str]()
    for _, scenario, rows in results:
        for row in rows:
            match_id = csv_line([csv_cell(row.match_id)]).removesuffix("\r\n")
            for step, (at, player, chosen_by, action, quality, fault, cause) in enumerate(row.moves, 1):
                key = scenario.family, player, chosen_by, quality, fault, cause, *action.items()
                if (rest := formatted.get(key)) is None:
                    cells = player, FAMILIES[scenario.family].role(player), chosen_by
                    rest = formatted[key] = csv_line((*cells, *_details(action, quality, fault, cause)))
                lines.append(f"{match_id},{step},{at},{rest}")
    return "".join(lines)


def _details(action: Action, quality: str | None, fault: str | None, cause: str | None) -> tuple[object, ...]:
    shown = exact = None
    if (message := action.get("message")) is not None:
        shown = csv_cell(_UNREADABLE.sub("\ufffd", message))
        exact = None if shown and shown == message else json.dumps(message)
    decision = csv_cell(action.get("decision"))
    return decision, *map(action.get, AMOUNTS), shown, quality, fault, csv_cell(cause), exact


def parse_move(record: Record) -> tuple[str, int, Move]:
    """The match's id, the step and the move: the inverse of `move_lines`."""
    action: Json = {"decision": record["decision"]} if record["decision"] else {}
    action |= {key: float(record[key]) for key in AMOUNTS if record[key]}
    if record["message"] or record["message_json"]:
        action["message"] = str(json.loads(record["message_json"])) if record["message_json"] else record["message"]
    player = PLAYERS[PLAYERS.index(record["player"])]
    details = (record[name] or None for name in ("quality", "fault", "cause"))
    move = Move(whole(record["round"]), player, record["chosen_by"], cast(Action, action), *details)
    return record["match_id"], whole(record["step"]), move
