"""Reading a model's text: its thinking is removed, and its JSON is found. Broken JSON is never completed."""

import ast
import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress

from glee_mcp.games import Json

MAX_REPLY_LENGTH = 500_000
"""Characters: more than any provider's limit of about 128,000 output tokens."""
MAX_UNCLOSED = 3
"""Unclosed objects after which no further one is looked for, since each is read to the reply's end."""

_TAG_NAMES = ("think(?:ing)?", "thoughts?", "reason(?:ing)?", "analysis", "scratchpad", "(?:inner_)?monologue")
_THINKING_TAGS = (
    *((rf"<(?:\w+:)?{name}>", rf"</(?:\w+:)?{name}>") for name in _TAG_NAMES),
    (r"\[THINK\]", r"\[/THINK\]"),  # Mistral
    ("◁think▷", "◁/think▷"),  # Kimi
    (r"<\|START_THINKING\|>", r"<\|END_THINKING\|>"),  # Cohere
    (r"<\|begin_of_thought\|>", r"<\|end_of_thought\|>"),  # OpenThinker
    (r"<\|inner_prefix\|>", r"<\|inner_suffix\|>"),  # Apertus
    (r"<\|channel>thought", r"<channel\|>"),  # Gemma
    (r"<\|channel\|>analysis", r"<\|channel\|>final(?:[^{}\n]{0,30}?<\|message\|>)?"),  # gpt-oss
)
"""Patterns for the start and the end of each kind of thinking block."""
_OPENS, _CLOSES = ("|".join(patterns) for patterns in zip(*_THINKING_TAGS, strict=True))
_OBJECT_START = re.compile(r"""\{(?=\s*(?:["']|\w+\s*:|//))""")
_QUOTED_TAG = rf"""(?P<quote>["'`])(?:{_OPENS}|{_CLOSES})+(?P=quote)"""
_NAMED_TAG = rf"(?<= )(?:{_OPENS})(?:(?:[ .…]*| and )(?:{_CLOSES}))? tags?\b"
_LANDMARK = re.compile(
    rf"{_QUOTED_TAG}|{_NAMED_TAG}|(?P<opens>{_OPENS})|(?P<closes>{_CLOSES})|(?P<object>{_OBJECT_START.pattern})",
    re.IGNORECASE,
)
_TOKEN = re.compile(
    r""""(?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.)*+'?|//[^\n]*|[A-Za-z_]\w*|[\d.]+(?:[eE][-+]?\d+)?|\S""", re.S
)
_MID_SENTENCE = re.compile(r"(?:[^\W_]|[,;:(\u2013\u2014])\Z")
_CONSTANTS = {"true": "True", "false": "False", "null": "None", "True": "True", "False": "False", "None": "None"}


def strip_thinking(text: str) -> str:
    """`text` without its thinking blocks or blank lines around the rest, whose first line keeps its indentation.

    A block that is never closed runs to the end. A closing tag alone ends a block that the chat template opened.
    A tag is part of the answer inside a JSON object, in quotes of its own as in code, and where a prompt that the
    model wrote speaks of "<think> tags".
    """
    kept: list[str] = []
    start = at = unclosed = 0
    while mark := _LANDMARK.search(text, at):
        at = mark.end()
        if mark["opens"]:
            kept.append(text[start : mark.start()])
            closes = next(closes for opens, closes in _THINKING_TAGS if re.fullmatch(opens, mark[0], re.IGNORECASE))
            end = re.compile(closes, re.IGNORECASE).search(text, at)
            start = at = end.end() if end else len(text)
        elif mark["closes"]:
            kept, start = [], at
        elif mark["object"] and unclosed <= MAX_UNCLOSED and len(text) <= MAX_REPLY_LENGTH:
            tokens, after = _tokens_of_object(text, mark.start())
            at = after if tokens else at
            unclosed += not tokens
    rest = "".join([*kept, text[start:].lstrip(" ") if start and not "".join(kept) else text[start:]]).rstrip()
    return re.sub(r"\A\s*\n", "", rest)


def ends_in_thinking(text: str) -> bool:
    """Whether a thinking block is still open at the end of `text`."""
    return not strip_thinking(f"{text}\0").endswith("\0")


def trails_off(text: str) -> bool:
    """Whether a text that is without thinking stops inside a JSON object, or in mid-sentence after one."""
    objects = _objects(text)
    return bool(objects) and (not objects[-1] or bool(_MID_SENTENCE.search(text[-1:])))


def json_objects(text: str) -> Iterator[Json]:
    """Each outermost JSON object in a text that is without thinking, the last one first.

    None comes from before a broken object: it may be a draft of that one, or a quotation.
    """
    found = _objects(text)
    while found and (parsed := _parsed(found.pop())) is not None:
        yield parsed


def last_object(text: str, keys: Collection[str]) -> Json:
    """The first of `json_objects` that has one of `keys`; empty if none has."""
    return next((found for found in json_objects(text) if any(key in found for key in keys)), {})


def _objects(text: str) -> list[list[str]]:
    """The tokens of each outermost object, in order."""
    found, at = [], 0
    while len(text) <= MAX_REPLY_LENGTH and (mark := _OBJECT_START.search(text, at)):
        tokens, at = _tokens_of_object(text, mark.start())
        found.append(tokens)
    return found


def _tokens_of_object(text: str, start: int) -> tuple[list[str], int]:
    """The tokens of the object at `start`, or none if it is never closed; and where it ends."""
    tokens, depth = [], 0
    for token in _TOKEN.finditer(text, start):
        if not token[0].startswith("//"):
            tokens.append(token[0])
        depth += (token[0] == "{") - (token[0] == "}")
        if depth == 0:
            return tokens, token.end()
    return [], len(text)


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
