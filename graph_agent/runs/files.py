"""The names of a run's files. Those that the user names are checked before the run starts."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, TextIO

from glee_mcp.errors import UsageError

MANIFEST, GAMES, MOVES, CALLS, REPORT = "run.json", "games.csv", "moves.csv", "calls.jsonl", "report.html"
SKIPPED, CHECKPOINT, LOCK, DRAFT = "skipped.csv", "checkpoint.sqlite", "run.lock", "draft.tmp"


def full_path(name: str | os.PathLike[str]) -> Path:
    return Path(os.path.expanduser(name)).absolute()  # noqa: PTH111 (Path's raises on an unknown user)


def looks_like_policy(path: Path) -> bool:
    """Whether an option has swallowed a policy's name, for lack of its own value."""
    return path.suffix.lower() in (".py", ".toml") or ".py:" in path.name


def checked_output(option: str, name: str | os.PathLike[str] | None, out: Path | None = None) -> Path | None:
    """Refuse now what could not be written after the games. An existing file stays as it is until then.

    `out` is a folder that will exist by then.
    """
    if name is None:
        return None
    path = full_path(name)
    if looks_like_policy(path):
        raise UsageError(f"{option} takes the file to write, and {path.name} looks like a policy. Name another.")
    if path == out:
        raise UsageError(f"{option} and --out name the same path. Give each its own.")
    real = path.resolve()
    is_in_run = (real.parent / MANIFEST).exists() or (out and real.parent == out.resolve())
    if is_in_run and real.name.lower() in (MANIFEST, GAMES, MOVES, CALLS, CHECKPOINT):  # it cannot make these again
        raise UsageError(f"{option} names {real}, which belongs to a run folder. Name another file.")
    if path.parent == out and not out.exists():
        return path
    existed = os.path.lexists(path)
    with writing(path, "a"):
        pass
    if not existed:
        path.unlink()
    return path


@contextmanager
def writing(path: Path, mode: Literal["w", "a"] = "w") -> Iterator[TextIO]:
    try:
        with path.open(mode, encoding="utf-8", errors="backslashreplace", newline="") as file:
            yield file
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}. Name a file in a folder that exists.") from None
