"""The files that a run's results depend on: the code that is loaded, and the data that policies read."""

import hashlib
import os
import site
import sys
import sysconfig
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

OUR_PACKAGES = ("glee_mcp", "graph_agent")
_LARGEST_HASHED = 20_000_000
"""Bytes. A larger file is known by its size and time, since reading a model's weights takes long."""

_watches: list["Sources"] = []
_policy_modules: dict[str, tuple[str, str]] = {}
"""The modules that loading a policy imported, each with its file and that file's stamp at the time."""
_importing = threading.RLock()


class Sources:
    """Notes each file that is imported or read while it is open, other than installed libraries'."""

    def __init__(self) -> None:
        self.packages = set(OUR_PACKAGES)
        """The installed packages that count all the same."""
        self.read: set[str] = set()
        self.written: set[str] = set()
        self._stamps: dict[str, str] = {}
        self._modules: set[str] = set()

    def __enter__(self) -> "Sources":
        _listen()
        _watches.append(self)
        return self

    def __exit__(self, *error: object) -> None:
        _watches.remove(self)

    def stamps(self) -> dict[str, str]:
        """Each file as it was when this first saw it. A file that the run writes is a log, and no source."""
        for name in sys.modules.copy().keys() - self._modules:
            self._modules.add(name)
            path = _file_of(name)
            if path and (name.partition(".")[0] in self.packages or not is_library(path)):
                self.read.add(path)
        for path in self.read.copy() - self._stamps.keys():
            self._stamps[path] = stamp(path)
        return {path: value for path, value in self._stamps.items() if path not in self.written}


def stamp(path: str) -> str:
    file = Path(path)
    try:
        if not file.is_file():
            return "absent"
        status = file.stat()
        if status.st_size > _LARGEST_HASHED:
            return f"{status.st_size}/{status.st_mtime_ns}"
        return hashlib.sha256(file.read_bytes()).hexdigest()
    except (OSError, ValueError):
        return "absent"


def is_library(path: str) -> bool:
    return path.startswith(_library_folders())


@contextmanager
def fresh_imports() -> Iterator[None]:
    """Import edited policies anew: a notebook or a worker outlives the run that first loaded them."""
    with _importing:
        if any(stamp(path) != old for path, old in _policy_modules.values()):
            for name in _policy_modules:
                sys.modules.pop(name, None)
            _policy_modules.clear()
        before = set(sys.modules)
        try:
            yield
        finally:
            _remember(set(sys.modules) - before)


def _remember(modules: Iterable[str]) -> None:
    for name in modules:
        path = _file_of(name)
        if path and path.endswith(".py") and not is_library(path) and name.partition(".")[0] not in OUR_PACKAGES:
            _policy_modules[name] = path, stamp(path)


def _file_of(module: str) -> str | None:
    # Through __dict__, since asking a lazy module for an attribute can import or warn.
    path = getattr(sys.modules.get(module), "__dict__", {}).get("__file__")
    return path if isinstance(path, str) else None


@cache
def _library_folders() -> tuple[str, ...]:
    installed = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib", "scripts")]
    system = ["/dev", "/proc", "/sys", "/etc"]
    folders = [*installed, *site.getsitepackages(), site.getusersitepackages(), *system]
    return tuple(f"{Path(folder)}{os.sep}" for folder in folders)


@cache
def _listen() -> None:
    sys.addaudithook(_on_event)  # for good: Python cannot remove one


def _on_event(event: str, details: tuple[Any, ...]) -> None:
    if event != "open" or not _watches or isinstance(details[0], int):
        return
    try:
        path = os.path.abspath(os.fsdecode(details[0]))  # noqa: PTH100 (this runs on every open, and Path is slow)
    except (OSError, TypeError, ValueError):
        return
    # A .env file holds keys, which may change. The fingerprint has the values that a policy uses.
    if "__pycache__" not in path and not path.endswith(f"{os.sep}.env") and not is_library(path):
        writing = details[2] & (os.O_WRONLY | os.O_RDWR)
        for watch in _watches:
            (watch.written if writing else watch.read).add(path)
