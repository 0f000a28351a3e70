"""`load_run`: run folders for a notebook."""

import json
import os
from collections.abc import Callable, Sequence
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from glee_mcp.errors import UsageError, require_extra
from glee_mcp.games import all_amounts
from graph_agent.analysis.groups import GivenKeys
from graph_agent.runs.calls_file import read_calls
from graph_agent.runs.files import GAMES, MOVES, full_path
from graph_agent.studies.reporting import report

if TYPE_CHECKING:
    from pandas import DataFrame

_TEXTS = (
    *("policy", "family", "field", "field_version", "game_id", "match_id", "player", "role", "opponent", "config"),
    *("outcome", "cause", "faults", "chosen_by", "decision", "message", "message_json", "quality", "fault"),
)
_CALL_COLUMNS = ("match_id", "policy", "player", "family", "game", "round", "move", "attempt", "messages", "reply")


class LoadedRun:
    """One or more kept runs. Each frame is read when it is first used, and its column `run` names the folder."""

    def __init__(self, folders: Sequence[str], by: GivenKeys) -> None:
        self.summary = report(folders, by)
        """As `report --json` gives it."""
        self._folders = {folder: full_path(folder) for folder in folders}

    @cached_property
    def games(self) -> "DataFrame":
        """A row for each policy in each match. `max_rounds` is missing where the horizon is open."""
        games = self._joined(lambda folder: _table(folder / GAMES, {"forfeited": bool}).sort_values("row"))
        rounds = games["max_rounds"]
        return games.assign(max_rounds=rounds.where(rounds != "open").astype("Float64").astype("Int64"))

    @cached_property
    def moves(self) -> "DataFrame":
        """A row for each move and each failed attempt, with the exact `message`."""
        moves = self._joined(lambda folder: _table(folder / MOVES, dict.fromkeys(all_amounts(), float)))
        exact = moves.pop("message_json").map(json.loads, na_action="ignore").astype(object)
        return moves.assign(message=exact.where(exact.notna(), moves["message"]))

    @cached_property
    def calls(self) -> "DataFrame":
        """A row for each request to a model."""
        no_calls = dict.fromkeys(_CALL_COLUMNS, ())
        return self._joined(lambda folder: _pandas().DataFrame(list(read_calls(folder)) or no_calls))

    def _joined(self, read: Callable[[Path], "DataFrame"]) -> "DataFrame":
        frames = [read(folder).assign(run=name) for name, folder in self._folders.items()]
        return _pandas().concat(frames, ignore_index=True)


def load_run(*folders: str | os.PathLike[str], by: GivenKeys = None) -> LoadedRun:
    """The `.summary` of folders that `eval` or `import` wrote, and their `.games`, `.moves` and `.calls` for pandas."""
    if not folders:
        raise UsageError("load_run takes a folder that `eval --out` or `import` wrote.")
    return LoadedRun([os.fspath(folder) for folder in folders], by)


def _table(path: Path, types: dict[str, Any]) -> "DataFrame":
    """Only an empty cell is missing: by default, pandas also takes the message "None" for one."""
    dtype = dict.fromkeys(_TEXTS, str) | types
    return _pandas().read_csv(path, dtype=dtype, keep_default_na=False, na_values="", low_memory=False)


def _pandas() -> Any:
    require_extra("pandas", "A run's data frame", "pandas")
    return import_module("pandas")
