"""The base class of the types of language task, and reading a file of tasks."""

import gzip
import json
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, ClassVar, Generic, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, model_validator

from glee_mcp.errors import UsageError
from glee_mcp.games import Json
from glee_mcp.text import read_text
from graph_agent.training.json_errors import parse_json, validated


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be blank")
    return text


Text = Annotated[str, AfterValidator(_not_blank)]


class TaskSchema(BaseModel):
    """A line of a task file. Published sets carry more keys than we read, so other keys are dropped."""

    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _as_meant(cls, task: Json) -> Json:
        """A spreadsheet's "Context" must not be dropped as another key, nor its 1921.0 be scored as "19210"."""
        keys = {key.strip().lower(): value for key, value in task.items()} | task
        return {
            key: int(value) if type(value) is float and value.is_integer() else value for key, value in keys.items()
        }


T = TypeVar("T", bound=TaskSchema)


class TaskType(ABC, Generic[T]):
    """How tasks of one type are read, shown to the agents and scored."""

    name: ClassVar[str]
    schema: type[T]
    goal: ClassVar[str]
    """Completes "agents who ... in turn"."""
    answer_form: ClassVar[str]
    """What the last agent is told about the form of its reply."""
    scoring: str

    @abstractmethod
    def task_text(self, task: T) -> str: ...

    @abstractmethod
    def score(self, task: T, reply: str) -> tuple[float, Json]:
        """The reward, from 0 to 1, and how it came about."""

    def checked(self, task: object, place: str) -> T:
        if not isinstance(task, dict):
            raise UsageError(f"{place} is not a JSON object. Write each task as {{...}} on a line of its own.")
        return validated(self.schema, task, f"{place} is no {self.name} task: ")

    def read(self, path: Path | None) -> list[Json]:
        path = path or Path(__file__).with_name("defaults") / f"{self.name}.jsonl"
        tasks = [self.checked(task, f"{path}, {place}").model_dump(mode="json") for place, task in _entries(path)]
        if not tasks:
            raise UsageError(f"{path} has no tasks. Write one JSON object on each line.")
        return tasks


def _entries(path: Path) -> Iterator[tuple[str, object]]:
    text = _unzipped(path) if path.suffix.lower() == ".gz" else read_text(path)
    if text.lstrip().startswith("["):  # as HotPotQA is published
        try:
            whole = json.loads(text)
        except json.JSONDecodeError as error:
            whole = None if error.msg == "Extra data" else parse_json(text, path)
        if whole is not None:
            yield from ((f"item {number}", task) for number, task in enumerate(whole, 1))
            return
    # Not `splitlines`, which also splits at separators that a JSON string may hold.
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            yield f"line {number}", parse_json(line, path, line_number=number)


def _unzipped(path: Path) -> str:
    try:
        return gzip.decompress(path.read_bytes()).decode("utf-8-sig")
    except (OSError, EOFError, zlib.error, UnicodeDecodeError) as error:
        raise UsageError(f"Cannot read {path} as gzipped UTF-8: {error}. Check the path and the file.") from None
