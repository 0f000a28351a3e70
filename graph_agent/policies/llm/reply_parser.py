"""Finding the move in a model's answer. A broken answer is never completed by guessing."""

import re
from collections.abc import Collection

from glee_mcp.games import Json, Menu
from graph_agent.models.parsing import json_objects

_WRAPPERS = ("payload", "fields", "move", "action", "arguments", "parameters")
_NO_DECISION = re.compile(r"(submit|make|place|send)?_?((?P<amount>offer|propos\w+|bid)|message(_only)?|chat)", re.I)
"""Names of an action that only say what its payload holds."""


def read_answer(text: str, keys: Collection[str]) -> Json | None:
    """The last object that has one of `keys`, flat and with its keys in lower case."""
    answers = map(_flat, json_objects(text))
    return next((answer for answer in answers if any(key in answer for key in keys)), None)


def as_move(answer: Json, menu: Menu | None, keys: Collection[str]) -> Json:
    """The keys of an answer that belong to the move. It may still be illegal."""
    move = {key: value for key, value in answer.items() if key in keys}
    named = answer.get("action")
    if menu and menu.decisions and isinstance(named, str) and not _NO_DECISION.fullmatch(named.strip()):
        move.setdefault("decision", named)
    return move


def promises_amount(answer: Json) -> bool:
    """Whether the answer calls itself an offer or a bid."""
    named = _NO_DECISION.fullmatch(str(answer.get("action")).strip())
    return bool(named and named["amount"])


def _flat(found: Json) -> Json:
    flat = {str(key).strip().lower(): value for key, value in found.items() if value is not None}
    for wrapper in _WRAPPERS:
        if isinstance(flat.get(wrapper), dict):
            inner = _flat(flat.pop(wrapper))
            flat |= {key: value for key, value in inner.items() if value != "" or key not in flat}
    return flat
