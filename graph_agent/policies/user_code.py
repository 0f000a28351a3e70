"""Importing a user's function: `module:function`, `file.py:function` or `module:factory()`."""

import hashlib
import importlib
import importlib.util
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import reduce
from pathlib import Path
from types import ModuleType
from typing import NoReturn

from glee_mcp.errors import UsageError
from graph_agent.policies.functions import cause_of


class _SdkLoopStarted(BaseException):
    """Not an Exception, so that the file's own `except Exception: retry` cannot swallow it."""


def import_object(spec: str) -> object:
    source, _, name = spec.rpartition(":")
    _make_importable(Path.cwd())
    try:
        with _sdk_held_back():
            module = import_file(Path(source)) if source.endswith(".py") else importlib.import_module(source)
            found = _attribute(module, source, name.removesuffix("()"))
            return found() if name.endswith("()") and callable(found) else found
    except _SdkLoopStarted:
        raise UsageError(
            f"{source} starts playing through glee-sdk when it is imported; nothing was sent. "
            'Put its client.run(...) under `if __name__ == "__main__":`.'
        ) from None
    except UsageError:
        raise
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and f"{source}.".startswith(f"{error.name}."):
            raise UsageError(
                f"There is no module '{source}' here. Run from its folder, or name its file: path/to/file.py:{name}"
            ) from None
        fix = f"Mend that, or install what it needs, so that {source} imports."
        if getattr(error, "name", None) == "glee_sdk" or "GLEE_API_KEY" in str(error):
            fix = 'A policy needs no glee-sdk client: move that code under `if __name__ == "__main__":`.'
        raise UsageError(f"The policy {spec} failed to load: {cause_of(error)}. {fix}") from None


def _attribute(module: ModuleType, source: str, name: str) -> object:
    try:
        return reduce(getattr, name.split("."), module)
    except AttributeError:
        own = [key for key, value in vars(module).items() if getattr(value, "__module__", "") == module.__name__]
        raise UsageError(f"{source} has no '{name}'. It defines: {', '.join(own[:8]) or 'no function'}.") from None


def _make_importable(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    importlib.invalidate_caches()


def import_file(path: Path) -> ModuleType:
    path = path.expanduser().resolve()
    if not path.is_file():
        raise UsageError(f"There is no file {path}. Check the policy's path.")
    _make_importable(path.parent)
    # The file's own name where it is free, so that its classes pickle; two `agent.py` must not meet.
    name = path.stem
    taken = name in sys.modules and getattr(sys.modules[name], "__file__", None) != str(path)
    if taken or name in sys.stdlib_module_names or not name.isidentifier():
        name = f"glee_policy_{hashlib.sha256(bytes(path)).hexdigest()[:12]}"
    if name in sys.modules:
        return sys.modules[name]
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader  # every .py file has both
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    return module


@contextmanager
def _sdk_held_back() -> Iterator[None]:
    """Stop a file that ends as the SDK's quick start does, in `client.run(strategy)`, before its first request."""
    try:
        client = importlib.import_module("glee_sdk").GleeClient
    except (ImportError, AttributeError):
        yield
        return

    def stop(*args: object, **kwargs: object) -> NoReturn:
        raise _SdkLoopStarted

    originals = {name: vars(client)[name] for name in ("run", "_request") if name in vars(client)}
    for name in originals:
        setattr(client, name, stop)
    try:
        yield
    finally:
        for name, original in originals.items():
            setattr(client, name, original)
