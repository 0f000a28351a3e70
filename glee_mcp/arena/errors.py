"""The arena's error replies."""

import logging
from collections.abc import Sequence

from glee_mcp.arena.store import StoreFailure
from glee_mcp.errors import FAMILY_NOT_DEALT
from glee_mcp.games import FAMILIES, AnyFamily, Json
from glee_mcp.text import one_line

log = logging.getLogger(__name__)


class RequestRefused(Exception):
    """An HTTP error reply: its status, its body's `detail`, and `beside`, the further keys of its body."""

    def __init__(self, status: int, detail: str | Json, headers: dict[str, str] | None = None, **beside: str) -> None:
        super().__init__(detail)
        self.status, self.detail, self.headers = status, detail, headers
        # The platform's clients read only `detail`, so it keeps the platform's shape and the data goes beside it.
        self.body = {"detail": detail, **({"code": detail["code"]} if isinstance(detail, dict) else {}), **beside}


def store_refusal(error: StoreFailure) -> RequestRefused:
    """The reply to a request that the store failed, which is also logged."""
    detail = f"The arena cannot use its store ({error}), so nothing was changed. Check the disk of its GLEE_HOME"
    log.error(detail)
    return RequestRefused(503, detail, {"Retry-After": "1"})


def family_named(name: str | None, served: Sequence[str] = ()) -> AnyFamily:
    """The family of this name, which must be one of `served` if there are any."""
    if name not in FAMILIES:
        wrong = "A game family is needed" if name is None else f"Unknown game family '{one_line(name, 40)}'"
        raise RequestRefused(400, f"{wrong}. Choose from: {', '.join(served or FAMILIES)}")
    if served and name not in served:
        message = f"This arena has no {name} games. Choose from: {', '.join(served)}"
        raise RequestRefused(400, {"code": FAMILY_NOT_DEALT, "message": message, "game_family": name})
    return FAMILIES[name]
