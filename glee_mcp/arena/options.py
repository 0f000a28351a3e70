"""An arena's limits, clocks and season."""

from dataclasses import dataclass, field

from glee_mcp.arena.levels import Strategy
from glee_mcp.games import GameSettings
from glee_mcp.settings import LIVE_RATE_LIMIT, LIVE_TURN_SECONDS, PERSON_TURNS, RateLimit

HOUSE_AFTER_SECONDS = 3.0
"""Long enough for two agents that poll every 2 s, as glee-sdk does, to meet each other first."""
PERSON_HOUSE_AFTER_SECONDS = 30.0
TIMEOUTS_BEFORE_COOLDOWN = 3
COOLDOWN_SECONDS = 30 * 60.0


@dataclass(frozen=True)
class ArenaOptions:
    """How an arena is run. The defaults are a served arena's, and None switches a limit off."""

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
    families: tuple[str, ...] = ()
    """The only families that are played; with none, all are."""
    settings: GameSettings = field(default_factory=GameSettings)
    """They hold in every game that it draws."""
    label: str | None = None
    """The exercise that its rated games count in."""
    hard: Strategy | None = None
    """The moves of the opponent `hard`. They come from outside, since the arena knows nothing of the advisor."""

    @classmethod
    def embedded(cls, seed: int | None, hard: Strategy | None = None) -> "ArenaOptions":
        return cls(served=False, rate_limit=None, turn_seconds=None, house_after=0, seed=seed, hard=hard)

    def is_closed(self, now: float) -> bool:
        return self.closes_at is not None and now >= self.closes_at

    @property
    def person_turn_seconds(self) -> float | None:
        return self.turn_seconds and self.turn_seconds * PERSON_TURNS

    @property
    def person_house_after(self) -> float | None:
        """Two friends do not click within 3 s of each other, so a person waits ten times as long, up to 30 s."""
        return self.house_after and max(self.house_after, min(10 * self.house_after, PERSON_HOUSE_AFTER_SECONDS))
