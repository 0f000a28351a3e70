"""Acting on a library as it is imported, without importing it: that is slow, and most policies do without it."""

import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


class ImportWatcher:
    """Calls `action` with the module `name`: at once if it is loaded, and otherwise as its import ends."""

    def __init__(self, name: str, action: Callable[[ModuleType], None]) -> None:
        self._name, self._action = name, action
        if module := sys.modules.get(name):
            action(module)
        sys.meta_path.insert(0, self)

    def close(self) -> None:
        sys.meta_path.remove(self)

    def find_spec(self, name: str, path: Any, target: object = None) -> ModuleSpec | None:
        if name != self._name:
            return None
        found = (finder.find_spec(name, path) for finder in sys.meta_path if not isinstance(finder, ImportWatcher))
        spec = next(filter(None, found), None)
        if spec and spec.loader:
            load = spec.loader.exec_module

            def load_and_act(module: ModuleType) -> None:
                load(module)
                self._action(module)

            spec.loader.exec_module = load_and_act  # type: ignore[method-assign]
        return spec
