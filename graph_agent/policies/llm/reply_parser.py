"""Finding the answer in a model's reply. A broken or unfinished answer is never completed by guessing."""

import ast
import json
import re
from collections.abc import Collection
from contextlib import suppress

from glee_mcp.games import Json, Menu

MAX_REPLY_LENGTH = 500_000
"""Characters: more than any provider's limit of about 128,000 output tokens."""
MAX_UNCLOSED = 3
"""Unclosed objects after which a reply is given up, since each is read to the reply's end."""

_THOUGHT = r"(?:think|thinking|thoughts?|reason|reasoning|analysis|scratchpad)"
_OPENS, _CLOSES = rf"<{_THOUGHT}>|\[THINK\]", rf"</{_THOUGHT}>|\[/THINK\]|<\|channel\|>final"
_THOUGHT_ENDS = re.compile(_CLOSES, re.IGNORECASE)
_THOUGHTS = re.compile(rf"(?:{_OPENS}).*?(?:{_CLOSES}|\Z)", re.IGNORECASE | re.DOTALL)
_LANDMARK = re.compile(rf"""(?P<opens>{_OPENS})|(?P<closes>{_CLOSES})|\{{(?=\s*(?:["']|\w+\s*:|//))""", re.IGNORECASE)
_TOKEN = re.compile(
    r""""(?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.)*+'?|//[^\n]*|[A-Za-z_]\w*|[\d.]+(?:[eE][-+]?\d+)?|\S""", re.S
)
_CONSTANTS = {"true": "True", "false": "False", "null": "None", "True": "True", "False": "False", "None": "None"}

_WRAPPERS = ("payload", "fields", "move", "action", "arguments", "parameters")
_NO_DECISION = re.compile(r"(submit|make|place|send)?_?((?P<amount>offer|propos\w+|bid)|message(_only)?|chat)", re.I)
"""Names of an action that only say what its payload holds."""


def read_answer(text: str, keys: Collection[str]) -> Json | None:
    """The last object outside any thinking that has one of `keys`, flat and with its keys in lower case."""
    if len(text) > MAX_REPLY_LENGTH:
        return None
    for found in reversed(_objects(text)):
        if found is None:
            return None  # an earlier object may be a draft, or a quotation of the opponent
        answer = _flat(found)
        if any(key in answer for key in keys):
            return answer
    return None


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


def without_thoughts(message: str) -> str:
    return _THOUGHT_ENDS.split(_THOUGHTS.sub("", message))[-1].strip()


def _objects(text: str) -> list[Json | None]:
    """Each outermost object after the thinking, or None for one that is broken."""
    found: list[Json | None] = []
    at = unclosed = 0
    while mark := _LANDMARK.search(text, at):
        at = mark.end()
        if mark["opens"]:
            end = _THOUGHT_ENDS.search(text, at)
            at = end.end() if end else len(text)
        elif mark["closes"]:
            found.clear()  # some chat templates open the thinking themselves
        else:
            tokens, at = _tokens_of_object(text, mark.start())
            found.append(_parsed(tokens))
            unclosed += not tokens
            if unclosed > MAX_UNCLOSED:
                break
    return found


def _tokens_of_object(text: str, start: int) -> tuple[list[str], int]:
    tokens, depth = [], 0
    for token in _TOKEN.finditer(text, start):
        if not token[0].startswith("//"):
            tokens.append(token[0])
        depth += (token[0] == "{") - (token[0] == "}")
        if depth == 0:
            return tokens, token.end()
    end = _THOUGHT_ENDS.search(text, start)
    return [], end.start() if end else len(text)


def _parsed(tokens: list[str]) -> Json | None:
    """JSON, also with comments, trailing commas, single quotes, bare keys or line breaks in a string."""
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        following = [*tokens[1:], ""]
        value = ast.literal_eval(" ".join(_as_python(*pair) for pair in zip(tokens, following, strict=True)))
        return value if isinstance(value, dict) else None
    return None


def _as_python(token: str, following: str) -> str:
    if token[0] in "\"'":
        if following[:1] in ("'", '"'):
            raise ValueError("two strings with no comma, which Python would join")
        if token[0] == "'":
            token = '"' + re.sub(r"""\\(.)|\"""", _requoted, token[1:-1], flags=re.S) + '"'
        return repr(json.loads(token, strict=False))
    if token.isidentifier():
        return repr(token) if following == ":" else _CONSTANTS.get(token, "?")
    return token if token[0].isdigit() or token[0] in "{}[]:,-." else "?"


def _requoted(match: re.Match[str]) -> str:
    return {"\\'": "'", '"': '\\"'}.get(match[0], match[0])


def _flat(found: Json) -> Json:
    flat = {str(key).strip().lower(): value for key, value in found.items() if value is not None}
    for wrapper in _WRAPPERS:
        if isinstance(flat.get(wrapper), dict):
            inner = _flat(flat.pop(wrapper))
            flat |= {key: value for key, value in inner.items() if value != "" or key not in flat}
    return flat
