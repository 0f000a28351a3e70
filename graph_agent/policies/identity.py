"""What tells one version of a user's code from another: its entry, and the contents of the user's own modules."""

import ast
import hashlib
import inspect
import secrets
import sys
import sysconfig
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from importlib.machinery import PathFinder
from importlib.util import cache_from_source, resolve_name
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

from glee_mcp.games import Json

FRESH_SECONDS = 2
"""Cached bytecode misses an edit that keeps the size within one second, so a file this new loses its cache."""

_OURS = ("glee_mcp", "graph_agent")
_loaded: dict[Path, tuple[object, str | None]] = {}
"""Each imported file's module spec, and its digest then. An edit reaches this process only with a new spec."""
_marks = WeakKeyDictionary[object, str]()


class Identity(NamedTuple):
    """What is known of a policy. Data files, the environment and globals that a caller changes are no part of it."""

    entry: str | None = None
    """Its name in its module, with any factory arguments. None for a closure or an object, which has no identity."""
    files: Mapping[str, str] = {}
    """By path, the SHA-256 of each of the user's own modules, the entry's first."""
    model: Json | None = None
    """A model player's provider, name, address, settings and prompts."""
    mark: str | None = None
    """With no `entry`: what a policy that takes up its interrupted run must have too."""
    modules: Mapping[str, str] = {}
    """The digests of `files`, by the modules' names."""

    def program(self) -> list[object]:
        """The same wherever the files lie."""
        return [self.entry, sorted((Path(path).name, digest) for path, digest in self.files.items()), self.model]

    def changed_here(self) -> str | None:
        """In words, its modules that this process has imported in another version."""
        here = {name: _digest_as_loaded(name, path) for name in self.modules if (path := _file_of(name))}
        stale = [name for name in here if name in sys.modules and here[name] != self.modules[name]]
        return f"its module {stale[0]} differs" if stale else None

    def changes_since(self, earlier: "Identity") -> str | None:
        if self.program() == earlier.program():
            return None
        return changed_files(earlier.files, self.files) or "its model's settings or prompts have changed"


def changed_files(earlier: Mapping[str, str], now: Mapping[str, str]) -> str | None:
    """In words, the files that only one of the two has with that content."""
    old, new = ({(Path(path).name, digest) for path, digest in each.items()} for each in (earlier, now))
    names = sorted({name for name, _ in old ^ new})
    return f"{', '.join(names[:5])} {'have' if names[1:] else 'has'} changed" if names else None


def file_digest(path: str | Path) -> str | None:
    """None if the file cannot be read."""
    with suppress(OSError):
        return hashlib.sha256(Path(path).read_bytes()).hexdigest()
    return None


def identity_of(found: object) -> Identity:
    """Of what a program hands over. Only a function that can be imported by its name has an entry."""
    name = getattr(found, "__name__", "")
    module = sys.modules.get(getattr(found, "__module__", ""))
    code = own_code([module.__name__]) if module else Identity()
    if module and inspect.isfunction(found) and vars(module).get(name) is found:
        if module.__name__ != "__main__" and getattr(module, "__file__", None):
            return code._replace(entry=name)
        with suppress(OSError):  # a script or a notebook is edited to resume, so only the function itself counts
            source = inspect.getsource(vars(module)[name])
            return code._replace(mark=hashlib.sha256(source.encode()).hexdigest())
    return code._replace(mark=mark_of(found))


def mark_of(found: object) -> str:
    """A text that no other object gets, in any process."""
    with suppress(TypeError):  # it has no hash, or takes no weak reference
        return _marks.setdefault(found, secrets.token_hex(16))
    return secrets.token_hex(16)


def own_code(modules: Iterable[str]) -> Identity:
    """The user's own among these modules and all that they import, also inside a function. The first is the entry's."""
    waiting, files, digests = list(modules), dict[str, str](), dict[str, str]()
    package, seen = waiting[0].partition(".")[0], set(waiting)
    for name in waiting:
        top = name.partition(".")[0]
        path = None if top in _OURS or top in sys.stdlib_module_names else _file_of(name)
        if path is None or (top != package and _is_installed(path)):
            continue
        if name != "__main__" and (digest := _digest_as_loaded(name, path)):
            files[str(path)] = digests[name] = digest
        for imported in _imports(name, path):
            if imported not in seen:
                seen.add(imported)
                waiting.append(imported)
    return Identity(files=files, modules=digests)


def _file_of(name: str) -> Path | None:
    """Found without running anything."""
    if module := sys.modules.get(name):
        file = getattr(module, "__dict__", {}).get("__file__")
    else:
        file, folders = None, sys.path
        for part in name.split("."):
            spec = PathFinder.find_spec(part, folders)
            file, folders = spec and spec.origin, list((spec and spec.submodule_search_locations) or ())
    return Path(file).absolute() if isinstance(file, str) else None


def _is_installed(path: Path) -> bool:
    return bool({"site-packages", "dist-packages"} & {*path.parts}) or path.is_relative_to(sysconfig.get_path("stdlib"))


def _digest_as_loaded(name: str, path: Path) -> str | None:
    spec = getattr(sys.modules.get(name), "__spec__", None)
    if spec is None or path not in _loaded or _loaded[path][0] is not spec:
        _loaded[path] = spec, file_digest(path)
        with suppress(OSError):
            if time.time() - path.stat().st_mtime < FRESH_SECONDS:
                Path(cache_from_source(str(path))).unlink()
    return _loaded[path][1]


def _imports(name: str, path: Path) -> Iterator[str]:
    """The name of each module that a file may import, and of its parents."""
    package = name if path.stem == "__init__" else name.rpartition(".")[0]
    names = [package]
    with suppress(OSError, SyntaxError, ValueError, RecursionError):  # as for a compiled module
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                names += [each.name for each in node.names]
            elif isinstance(node, ast.ImportFrom):
                with suppress(ImportError):
                    source = resolve_name("." * node.level + (node.module or ""), package)
                    names += [f"{source}.{each.name}" for each in node.names]
    for parts in (each.split(".") for each in names if each):
        yield from (".".join(parts[: length + 1]) for length in range(len(parts)))
