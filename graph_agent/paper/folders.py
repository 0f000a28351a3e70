"""Finding the games in a copy of the dataset, and reading their files."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from glee_mcp.errors import UsageError
from glee_mcp.text import read_text

CONFIG, MOVES = "config.json", "game.csv"
LLM_SET, HUMAN_SET = "llm_vs_llm", "human_vs_llm"
_GAME_FILES = frozenset((CONFIG, MOVES, "log_player_1.csv", "log_player_2.csv"))


class BadGame(Exception):
    """Why a game is skipped."""


def game_folders(data: Path, on_error: Callable[[OSError], None]) -> Iterator[Path]:
    """Each folder in or under `data` that has any of a game's files, sorted by path. Links are followed once."""
    if any((data / "Data" / name).is_dir() for name in (LLM_SET, HUMAN_SET)):
        data /= "Data"  # the repository's other folders have configurations that are no games
    visited: set[tuple[int, int]] = set()
    for folder, inner, files in os.walk(data, onerror=on_error, followlinks=True):
        if inner:
            status = Path(folder).stat()
            is_loop = status.st_ino and (status.st_dev, status.st_ino) in visited  # some drives number no files
            visited.add((status.st_dev, status.st_ino))
            inner[:] = [] if is_loop else sorted(name for name in inner if not name.startswith("."))
        if _GAME_FILES.intersection(files):
            yield Path(folder)


def game_text(folder: Path, name: str) -> str:
    if not (path := folder / name).is_file():
        raise BadGame(f"it has no {name}")
    try:
        return read_text(path).rstrip("\0")
    except UsageError as error:
        raise BadGame(str(error)) from None
