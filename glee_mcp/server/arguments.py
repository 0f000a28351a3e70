"""A tool's arguments: one description gives both the schema and the check.

Schemas are flat, with one plain type a property, because hosts refuse or mangle anything more. The check is
ours because the library's takes `true` for a number, ignores a misspelt name and refuses "" for an unset option.
"""

import difflib
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from glee_mcp.errors import UsageError
from glee_mcp.games import Json
from glee_mcp.text import one_line

MAX_TEXT_LENGTH = 200


@dataclass(frozen=True)
class Argument:
    name: str
    type: Literal["string", "number", "integer", "boolean"]
    description: str = ""
    required: bool = False
    choices: Sequence[str] = ()
    bounds: tuple[float, float] | None = None
    as_given: bool = False
    """Part of a move, which only the game can check."""

    def schema(self) -> Json:
        schema: Json = {"type": self.type}
        if self.description:
            schema["description"] = self.description
        if self.choices:
            schema["enum"] = list(self.choices)
        if self.bounds:
            schema["minimum"], schema["maximum"] = self.bounds
        return schema

    def read(self, value: Any) -> Any:
        if self.as_given:
            return value
        if self.type == "boolean":
            if str(value).lower() not in ("true", "false"):
                raise self._refusal("true or false", value)
            return str(value).lower() == "true"
        return self._text(value) if self.type == "string" else self._number(value)

    def _text(self, value: Any) -> str:
        if isinstance(value, bool) or not isinstance(value, str | int) or len(str(value)) > MAX_TEXT_LENGTH:
            raise self._refusal(f"text of at most {MAX_TEXT_LENGTH} characters", value)
        text = str(value).strip()
        if self.choices and text.lower() not in self.choices:
            raise self._refusal(f"one of {', '.join(self.choices)}", value)
        return text.lower() if self.choices else text

    def _number(self, value: Any) -> float:
        try:
            number = math.nan if isinstance(value, bool) else float(value)
        except (TypeError, ValueError, OverflowError):
            number = math.nan
        low, high = self.bounds or (0, 1e9)
        if not low <= number <= high or (self.type == "integer" and not number.is_integer()):
            kind = "a whole number" if self.type == "integer" else "a number"
            raise self._refusal(f"{kind} from {low:g} to {high:g}" if self.bounds else kind, value)
        return int(number) if self.type == "integer" else number

    def _refusal(self, wanted: str, value: Any) -> UsageError:
        return UsageError(f"{self.name} must be {wanted}, not {one_line(json.dumps(value, default=str), 60)}.")


def input_schema(arguments: Sequence[Argument]) -> Json:
    schema: Json = {"type": "object", "properties": {argument.name: argument.schema() for argument in arguments}}
    if required := [argument.name for argument in arguments if argument.required]:
        schema["required"] = required
    return schema


def read_arguments(tool: str, arguments: Sequence[Argument], given: Mapping[str, Any]) -> Json:
    """The arguments that are set, checked. Hosts send an unset one as null or ""."""
    known = {argument.name: argument for argument in arguments}
    values = {}
    for name, value in given.items():
        if value is None or (value == "" and not (name in known and known[name].as_given)):
            continue
        if name not in known:
            close = difflib.get_close_matches(name[:40], known, n=1, cutoff=0.5)
            hint = f"Did you mean {close[0]}? " if close else ""
            raise UsageError(
                f"{tool} has no argument '{one_line(name, 40)}'. {hint}It takes: {', '.join(known) or 'none'}."
            )
        values[name] = known[name].read(value)
    for argument in arguments:
        if argument.required and argument.name not in values:
            hint = f"one of {', '.join(argument.choices)}" if argument.choices else argument.description.rstrip(".")
            raise UsageError(f"{tool} needs {argument.name}" + (f": {hint}." if hint else "."))
    return values
