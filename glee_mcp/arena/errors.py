"""The arena's error replies."""

from collections.abc import Sequence

from glee_mcp.errors import FAMILY_NOT_DEALT
from glee_mcp.games import FAMILIES, AnyFamily, Json
from glee_mcp.text import one_line


class RequestRefused(Exception):
    """An HTTP error reply: its status, its body's `detail`, and `beside`, the further keys of its body."""

    def __init__(self, status: int, detail: str | Json, headers: dict[str, str] | None = None, **beside: str) -> None:
        super().__init__(detail)
        self.status, self.detail, self.headers = status, detail, headers
        # The platform's clients read only `detail`, so it keeps the platform's shape and the data goes beside it.
        self.body = {"detail": detail, **({"code": detail["code"]} if isinstance(detail, dict) else {}), **beside}


def family_named(name: str | None, served: Sequence[str] = ()) -> AnyFamily:
    """The family of this name, which must be one of `served` if there are any."""
    if name not in FAMILIES:
        wrong = "A game family is needed" if name is None else f"Unknown game family '{one_line(name, 40)}'"
        raise RequestRefused(400, f"{wrong}. Choose from: {', '.join(served or FAMILIES)}")
    if served and name not in served:
        message = f"This arena has no {name} games. Choose from: {', '.join(served)}"
        raise RequestRefused(400, {"code": FAMILY_NOT_DEALT, "message": message, "game_family": name})
    return FAMILIES[name]
