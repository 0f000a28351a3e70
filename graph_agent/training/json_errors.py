"""Errors that name the wrong key or line of a config or task file. They quote no value, which could be a secret."""

import difflib
import json
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError

from glee_mcp.errors import UsageError
from glee_mcp.text import one_line, redact

MAX_ERRORS_SHOWN = 3

M = TypeVar("M", bound=BaseModel)


def parse_json(text: str, path: Path, line_number: int | None = None) -> Any:
    """Parse the whole of the file `path`, or its one line `line_number`. A repeated key is an error."""
    place = f"{path}, line {line_number}" if line_number else str(path)

    def without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
        found: dict[str, object] = {}
        for key, value in pairs:
            if key in found:
                raise UsageError(f'{place} has "{one_line(key, 40)}" twice. Keep one.')
            found[key] = value
        return found

    if not text.strip():
        raise UsageError(f"{place} is empty. Check that it is the right file, and saved.")
    if text.lstrip().startswith("```"):
        raise UsageError(f"{place} starts with a Markdown fence. Delete the lines with ```.")
    try:
        return json.loads(text, object_pairs_hook=without_repeats)
    except json.JSONDecodeError as error:
        form = "Write one whole JSON object on each line" if line_number else "JSON has no comments or trailing commas"
        raise UsageError(
            f"{path}, line {line_number or error.lineno}, column {error.colno} is not JSON: {error.msg}. "
            f'{form}, and quotes are straight (").'
        ) from None
    except UsageError:
        raise
    except (RecursionError, ValueError):
        raise UsageError(f"{place} is nested too deeply, or has a number that is too long.") from None


def validated(model: type[M], values: object, prefix: str = "", **context: object) -> M:
    try:
        return model.model_validate(values, context=context)
    except ValidationError as error:
        raise UsageError(prefix + _describe(error, model)) from None


def _describe(error: ValidationError, model: type[BaseModel]) -> str:
    # An unknown key first: it is often the misspelling of one that is then missing.
    problems = sorted(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
    sentences = []
    for problem in problems[:MAX_ERRORS_SHOWN]:
        path = problem["loc"]
        key = '"' + one_line(".".join(map(str, path)), 60) + '"'
        said = problem["msg"].removeprefix("Value error, ").rstrip(".")
        if problem["type"] == "extra_forbidden":
            known = _keys_at(model, path[:-1])
            close = difflib.get_close_matches(str(path[-1]), known, n=1, cutoff=0.7)
            fix = f'Did you mean "{close[0]}"?' if close else f"The keys are: {', '.join(known)}."
            sentences.append(f"{key} is not a key here. {fix}")
        elif problem["type"] == "missing":
            sentences.append(f"{key} is missing.")
        elif said.startswith(("Input should", "must ")):
            sentences.append(f"{key} {said.replace('Input should', 'must', 1)}.")
        else:
            sentences.append(f"{key}: {said}." if path else f"{said}.")
    return redact(" ".join(sentences))


def _keys_at(model: type[BaseModel], path: tuple[int | str, ...]) -> list[str]:
    for name in path:
        if field := model.model_fields.get(str(name)):
            kinds = (field.annotation, *get_args(field.annotation))
            model = next((kind for kind in kinds if isinstance(kind, type) and issubclass(kind, BaseModel)), model)
    return list(model.model_fields)
