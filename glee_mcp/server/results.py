"""A tool's reply or refusal as an MCP result."""

import json
from collections.abc import Mapping
from typing import Any

from mcp.types import Annotations, CallToolResult, TextContent

from glee_mcp.errors import GleeError
from glee_mcp.games import Json


def success(reply: Mapping[str, Any], meta: Json, *, private: bool = False) -> CallToolResult:
    """Some hosts show a model only the text and others only the structure, so each is complete."""
    text, reply = _encodable(reply)
    return CallToolResult(content=[_content(text, private)], structured_content=reply, _meta=meta or None)


def failure(error: GleeError, notes: list[str], meta: Json, *, private: bool = False) -> CallToolResult:
    """An error as text for a model, and as `_meta` for a program."""
    from glee_mcp.client import GleeAPIError
    from glee_mcp.player.errors import IllegalMoveError, with_notes

    meta = {"glee/error": {"code": error.code, "retry_at": error.retry_at}, **meta}
    if isinstance(error, GleeAPIError):
        meta["glee/platform"] = {"status_code": error.status_code, "message": error.message, "detail": error.detail}
    if isinstance(error, IllegalMoveError):
        meta["glee/refusal"] = {"problem": error.problem, "advice": error.advice}
    _, (text, meta) = _encodable([" ".join([with_notes(error), *notes]), meta])
    return CallToolResult(content=[_content(text, private)], is_error=True, _meta=meta)


def _content(text: str, private: bool) -> TextContent:
    """`private` marks it for the model alone."""
    return TextContent(text=text, annotations=Annotations(audience=["assistant"]) if private else None)


def _encodable(value: Any) -> tuple[str, Any]:
    """A value as JSON and as itself, both without any half of a surrogate pair, which would end the transport."""
    text = json.dumps(value, separators=(",", ":"), ensure_ascii=False)
    safe = text.encode(errors="replace").decode()
    return safe, value if safe == text else json.loads(safe)
