"""Every interval of the player and the agent, as a share of the turn clock or of the rate limit.

The seconds in the comments are those at the live limits.
"""

import asyncio
import sys
import time
from typing import NamedTuple

from typing_extensions import TypedDict

from glee_mcp.settings.loading import PERSON_TURNS, RateLimit, Settings, parse_rate_limit


def now() -> float:
    """The running event loop's clock, which tests can simulate."""
    loop = asyncio.get_running_loop()
    if sys.platform == "win32" and isinstance(loop, asyncio.ProactorEventLoop):
        # Its clock moves in steps of 16 ms, in which a poll from before a move would pass for one from after it.
        return time.perf_counter()
    return loop.time()


class RetryPolicy(NamedTuple):
    """Exponential backoff, for every request that is worth sending again: to a platform or to a model."""

    first_pause: float
    longest_pause: float
    retries: int

    @classmethod
    def for_outage(cls, seconds: float) -> "RetryPolicy":
        """Six retries whose pauses add up to about half of `seconds`. Half of 120 outlasts a limit per minute."""
        return cls(seconds / 120, seconds / 4, 6)

    def pause(self, failures: int) -> float:
        """The seconds to wait after so many failures in a row."""
        return min(self.first_pause * 2.0 ** min(failures - 1, 30), self.longest_pause)


class ArenaLimits(TypedDict):
    """Our arena's turn clock (None without one) and its rate limit, written as in the settings."""

    turn_seconds: float | None
    rate_limit: str


class Timing:
    """The intervals for one platform's limits. Whoever shares one sees them change when it `adopt`s an arena's."""

    def __init__(self, settings: Settings, poll_interval: float | None = None) -> None:
        self._settings, self._poll_interval = settings, poll_interval
        self.has_clock = not settings.local
        self._fit_to(settings.turn_seconds, None if settings.local else settings.rate_limit)

    def adopt(self, limits: ArenaLimits) -> None:
        """Take an arena's limits, except where the user has set a stricter one. No setting adds a clock."""
        settings, clock = self._settings, limits["turn_seconds"]
        if clock and settings.has_person_key:
            clock *= PERSON_TURNS
        self.has_clock, turn = clock is not None, clock or settings.turn_seconds
        if settings.is_chosen("turn_seconds"):
            turn = min(turn, settings.turn_seconds)
        rates = (
            parse_rate_limit(limits["rate_limit"]),
            settings.rate_limit if settings.is_chosen("rate_limit") else None,
        )
        self._fit_to(turn, max(filter(None, rates), key=lambda rate: rate.interval, default=None))

    def _fit_to(self, turn: float, rate_limit: RateLimit | None) -> None:
        self.turn, self.rate_limit = turn, rate_limit
        self.request = rate_limit.interval if rate_limit else 0.0
        """The seconds that one request is worth; 0 with no rate limit."""
        self.capacity = max(1, int(turn / self.request / 4)) if self.request else None
        """The games that the budget can serve in time (30).

        A turn can wait one pass over all games to be seen and another to be sent, a pass costs about 1.4
        requests a game, and the rest of the clock is for choosing the move.
        """
        self.guard = turn / 8
        """The guard moves with this much left (15 s)."""
        self.policy_margin = turn * 0.15
        """A policy's time ends with this much left, before the guard's begins (18 s)."""
        self.unknown_age_left = turn / 6
        """What a turn of unknown age is taken to have left: enough for a quick policy, no more (20 s)."""

        self.timeout = max(turn / 8, 2.0)
        """For one request (15 s)."""
        self.settling = turn / 60
        """After a lost reply, the time that the request still gets to land before we ask whether it did (2 s)."""
        self.retry = RetryPolicy(turn / 480, turn / 15, 4)
        """After a failed request (0.25 s, doubling up to 8 s). Its retries are for a caller who is waiting."""

        self.shortest_gap = self.request / 2 or min(turn / 120, 0.01)
        """Between two polls (0.5 s)."""
        chosen_gap = turn / 60 if self._poll_interval is None else min(self._poll_interval, turn / 8)
        self.longest_gap = max(chosen_gap, self.shortest_gap)
        """Between two polls while the budget has room (2 s)."""
        self.overdue = turn / 3
        """Between two polls however scarce the budget is (40 s)."""
        self.recount = turn / 8
        """Between two counts of the open games while one may be unseen (15 s)."""

        self.longest_unseen = turn * 2.25
        """How long a game that has not shown is waited for (4.5 min). An opponent can take two turns in a row."""
        self.longest_missing = turn / 8
        """A game that the platform has denied having for this long is taken for lost (15 s)."""
        self.stale_join = turn * 2
        """A join this old is left and made again (4 min)."""
