"""The types of the tools' arguments, and their lenient reading.

Hosts send numbers as text, ids as numbers and unset options as "" or null, and add switches of their own. All of that
is read as meant. `true` for a number and a misspelt name are refused, which the SDK's own check would let through.
"""

import difflib
import inspect
import json
from collections.abc import Callable, Mapping
from typing import Annotated, Any, TypeVar

from mcp.server.mcpserver.tools import Tool
from pydantic import BeforeValidator, Field, WithJsonSchema

from glee_mcp.errors import UsageError
from glee_mcp.games import Json, all_amounts
from glee_mcp.games.registry import action_keys
from glee_mcp.text import one_line

MAX_TEXT_LENGTH = 200
MAX_WAIT_SECONDS = 25
"""Claude Desktop drops a call after about a minute, even one that succeeded."""
_TRUTH = {"true": True, "false": False}

Function = TypeVar("Function", bound=Callable[..., Any])


def _text(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int) or len(str(value)) > MAX_TEXT_LENGTH:
        raise ValueError("not a short text")
    return str(value).strip()


def _number(value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise ValueError("not a number")
    if not 0 <= (number := float(value) if isinstance(value, str) else value) <= 1e9:
        raise ValueError("out of range")
    return number


def about(description: str) -> Any:
    """What a model is told of an argument."""
    return Field(description=description)


AS_CHOICE, AS_NUMBER = BeforeValidator(lambda value: _text(value).lower()), BeforeValidator(_number)

Text = Annotated[str, BeforeValidator(_text)]
FamilyName = Annotated[str, AS_CHOICE]
"""For an argument named `game_family`, whose choices are the families that the platform has."""
Flag = Annotated[bool, BeforeValidator(lambda value: _TRUTH.get(str(value).lower()))]
Full = Annotated[Flag, about("Add `raw`, with the whole history.")]
Wait = Annotated[float, Field(ge=0, le=MAX_WAIT_SECONDS), AS_NUMBER]
Count = Annotated[int, AS_NUMBER]


def with_move_arguments(*, described: bool) -> Callable[[Function], Function]:
    """Have a tool's `**parts` stand for every part that a move can have. Only the game can check them."""

    def parameter(name: str, kind: str, description: str) -> inspect.Parameter:
        as_given = Annotated[
            object, WithJsonSchema({"type": kind} | ({"description": description} if described else {}))
        ]
        return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=as_given)

    def expand(tool: Function) -> Function:
        signature = inspect.signature(tool)
        *named, _ = signature.parameters.values()
        at = sum(each.kind is not inspect.Parameter.KEYWORD_ONLY for each in named)
        parts = [
            parameter("decision", "string", "One of those in `expects`."),
            *(parameter(key, "number", name.help) for key, name in all_amounts().items()),
            parameter("message", "string", "What the opponent reads."),
        ]
        tool.__signature__ = signature.replace(parameters=[*named[:at], *parts, *named[at:]])  # type: ignore[attr-defined]
        return tool

    return expand


def read_arguments(tool: Tool, given: Mapping[str, Any]) -> Json:
    """`given` without what is unset, or is a host's own switch. Any other argument that it lacks is refused."""
    taken, values = tool.fn_metadata.arg_model.model_fields, {}
    for name, value in given.items():
        # An empty part of a move stays: where a message is the whole move, it means silence.
        if value is None or (value == "" and not (name in taken and name in action_keys())):
            continue
        if name not in taken:
            if isinstance(value, bool):
                continue
            raise refusal(tool, name, given)
        choices = tool.parameters["properties"].get(name, {}).get("enum")
        if choices and str(value).strip().lower() not in choices:
            raise refusal(tool, name, given)
        values[name] = value
    return values


def refusal(tool: Tool, name: str, given: Mapping[str, Any]) -> UsageError:
    """The error for an argument that is unknown, missing or wrong, with its fix."""
    properties = tool.parameters["properties"]
    if name not in properties:
        close = difflib.get_close_matches(name[:40], properties, n=1, cutoff=0.5)
        hint = f"Did you mean {close[0]}? " if close else ""
        takes = ", ".join(properties) or "none"
        return UsageError(f"{tool.name} has no argument '{one_line(name, 40)}'. {hint}It takes: {takes}.")
    wanted = properties[name]
    choices = f"one of {', '.join(wanted['enum'])}" if "enum" in wanted else ""
    if name not in given:
        hint = choices or wanted.get("description", "").rstrip(".")
        return UsageError(f"{tool.name} needs {name}" + (f": {hint}." if hint else "."))
    kinds = {"boolean": "true or false", "integer": "a whole number", "number": "a number", "object": "an object"}
    words = choices or kinds.get(wanted["type"], f"text of at most {MAX_TEXT_LENGTH} characters")
    if "maximum" in wanted:
        words += f" from {wanted['minimum']:g} to {wanted['maximum']:g}"
    return UsageError(f"{name} must be {words}, not {one_line(json.dumps(given[name], default=str), 60)}.")
