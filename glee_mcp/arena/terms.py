"""The terms that an arena plays on, and how it says no."""

from dataclasses import dataclass
from datetime import UTC, datetime

from glee_mcp.games import FAMILIES, Family, Json
from glee_mcp.settings import LIVE_RATE_LIMIT, LIVE_TURN_SECONDS, RateLimit
from glee_mcp.text import one_line

HOUSE_AFTER_SECONDS = 3.0
"""Long enough for two agents that poll every 2 s, as glee-sdk does, to meet each other first."""
TIMEOUTS_BEFORE_COOLDOWN = 3
COOLDOWN_SECONDS = 30 * 60.0


@dataclass(frozen=True)
class Terms:
    """The defaults are a served arena's. None switches a limit off."""

    served: bool = True
    """Served and embedded play share a store and nothing else: no agent, queue, clock or leaderboard."""
    rate_limit: RateLimit | None = LIVE_RATE_LIMIT
    turn_seconds: float | None = LIVE_TURN_SECONDS
    house_after: float | None = HOUSE_AFTER_SECONDS
    house_thinks: tuple[float, float] = (0.0, 0.0)
    """The least and the most seconds that a house opponent takes over a move."""
    cooldown_seconds: float = COOLDOWN_SECONDS
    opens_at: float | None = None
    closes_at: float | None = None
    seed: int | None = None


class Refusal(Exception):
    """An error reply: its status, and its body's `detail`."""

    def __init__(self, status: int, detail: str | Json, headers: dict[str, str] | None = None) -> None:
        super().__init__(detail)
        self.status, self.detail, self.headers = status, detail, headers


def family_named(name: str | None) -> Family:
    if name not in FAMILIES:
        wrong = "A game family is needed" if name is None else f"Unknown game family '{one_line(name, 40)}'"
        raise Refusal(400, f"{wrong}. Choose from: {', '.join(FAMILIES)}")
    return FAMILIES[name]


def iso_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")
