"""Many games without a platform: `playing` puts them into a checkpoint, and `results` reads them from there."""

from importlib import import_module
from typing import Any

_HOMES = {"evaluate": "evaluating", "play_game": "playing.game"}


def __getattr__(name: str) -> Any:
    # Loaded on first use, since a policy's process needs only the games.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
