"""A run's folder: its lock, its stored settings, and the files that people read."""

import csv
import difflib
import io
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

from filelock import FileLock, Timeout

from glee_mcp.errors import GleeError, StoreError, UsageError
from glee_mcp.games import Json
from glee_mcp.text import csv_cell
from graph_agent.models.usage import UsageTotals
from graph_agent.training.config import BaseConfig, LLMConfig
from graph_agent.training.run.results import Iteration, best_policies
from graph_agent.training.run.store import FILE_NAME, RunStore

_LOCK_NAME = "run.lock"
_SECRET = re.compile(r"(^|_)(api_?key|(access|secret|private)_key|token|secret|password)$", re.IGNORECASE)
_MAY_CHANGE = frozenset(
    ("num_iterations", "max_cost", "token_budget", "max_calls", "concurrency", "run_dir", "plugins", "tasks_file")
) | {"max_episode_chars", "base_url", "api_key_env", "timeout", "input_price", "output_price"}
"""The settings that may change on a resume, since no stored episode depends on them."""
_REPLACEABLE_MODELS = ("critic_llm", "optimizer_llm")
_CURVE = ("iteration", "outcome", "train_before", "train_after", "rewrite_validation", "validation", "agents")
_USAGE = tuple(UsageTotals.__annotations__)


@contextmanager
def open_run(folder: Path) -> Iterator[RunStore]:
    lock = FileLock(folder / _LOCK_NAME)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        names = {path.name for path in folder.iterdir() if not path.name.startswith(".")} - {_LOCK_NAME}
        if names and FILE_NAME not in names:
            raise UsageError(f'{folder} holds other files and no run. Set "run_dir" to a new or empty folder.')
        lock.acquire(timeout=0)
    except Timeout:
        raise GleeError(f'Another process is training in {folder}. Let it end, or set another "run_dir".') from None
    except OSError as error:
        raise _cannot_write(folder, error) from None
    try:
        with closing(RunStore(folder)) as store:
            yield store
    finally:
        lock.release()


def without_keys(config: BaseConfig) -> Json:
    """The settings as a config file that resumes the run from inside its folder."""

    def cleaned(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: cleaned(inner) for key, inner in value.items() if not _SECRET.search(key)}
        return [cleaned(inner) for inner in value] if isinstance(value, list) else value

    return {**cleaned(config.model_dump(mode="json")), "policies": config.policies, "run_dir": "."}


def changed_setting(stored: Json, now: Json) -> str | None:
    """The first key that makes `now` another experiment. A model's key that `stored` lacks had its default."""
    # A failing critic can be replaced without paying for the episodes again; but it may also be the judge.
    judges = stored.get("task_type") == "writing" and not stored.get("judge_llm")
    free = _MAY_CHANGE | set(_REPLACEABLE_MODELS[judges:])
    for key in sorted(stored.keys() & now.keys() - free):
        old, new = stored[key], now[key]
        if key.endswith("llm") and isinstance(old, dict) and isinstance(new, dict):
            if inner := changed_setting(LLMConfig(model="unset").model_dump(mode="json") | old, new):
                return f"{key}.{inner}"
        elif old != new:
            return key
    return None


def write_json(path: Path, value: object) -> None:
    write_file(path, json.dumps(value, indent=2, ensure_ascii=False) + "\n")


def write_file(path: Path, text: str) -> None:
    """Write atomically, so that a killed process leaves no partial file."""
    draft = path.with_name(f".{path.name}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(text, encoding="utf-8", errors="replace", newline="")
        draft.replace(path)
    except OSError as error:
        raise _cannot_write(path, error) from None


def write_iteration(folder: Path, history: Sequence[Iteration]) -> None:
    """Write the files of the last iteration in `history`."""
    record, before = history[-1], best_policies(history[:-1])
    number = f"{record['iteration']:03}"
    stem = f"{number}.rejected" if record["outcome"] == "rejected" else number
    for agent, text in record["rewrites"].items():
        place = folder / "prompts" / quote(agent, safe="", errors="replace").replace(".", "%2E")
        write_file(place / f"{stem}.txt", text + "\n")
        if agent in before:
            lines = difflib.unified_diff(before[agent].split("\n"), text.split("\n"), "before", stem, lineterm="")
            write_file(place / f"{stem}.diff", "\n".join(lines) + "\n")
    write_json(folder / "iterations" / f"{number}.json", record)


def write_curve(folder: Path, history: Sequence[Iteration]) -> None:
    table = io.StringIO()
    writer = csv.writer(table, lineterminator="\n")
    writer.writerow([*_CURVE, *_USAGE])
    for record in history:
        facts: Json = {**record, **record["usage"], "agents": csv_cell(" ".join(record["rewrites"]))}
        cells = (facts[key] for key in (*_CURVE, *_USAGE))
        writer.writerow(round(cell, 6) if isinstance(cell, float) else cell for cell in cells)
    write_file(folder / "curve.csv", table.getvalue())


def _cannot_write(path: Path, error: OSError) -> StoreError:
    return StoreError(f'Cannot write {path}: {error.strerror}. Close what has it open, or set another "run_dir".')
