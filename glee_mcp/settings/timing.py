"""Every interval of the player and the agent, as a share of the turn clock or of the rate limit.

The seconds in the comments are those at the live limits.
"""

import asyncio
import sys
import time
from dataclasses import dataclass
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


@dataclass
class Timing:
    """The intervals for one platform's limits. Whoever shares one sees them change when it `adopt`s an arena's."""

    turn: float
    has_clock: bool
    rate_limit: RateLimit | None
    poll_interval: float | None = None

    @classmethod
    def of(cls, settings: Settings, poll_interval: float | None = None) -> "Timing":
        limit = None if settings.local else settings.rate_limit
        return cls(settings.turn_seconds, not settings.local, limit, poll_interval)

    def adopt(self, limits: ArenaLimits, settings: Settings) -> None:
        """Take an arena's limits, except where the user has set a stricter one. No setting adds a clock."""
        clock = limits["turn_seconds"]
        if clock and settings.has_person_key:
            clock *= PERSON_TURNS
        self.has_clock, self.turn = clock is not None, clock or settings.turn_seconds
        if settings.is_chosen("turn_seconds"):
            self.turn = min(self.turn, settings.turn_seconds)
        rates = parse_rate_limit(limits["rate_limit"]), settings.is_chosen("rate_limit") and settings.rate_limit
        self.rate_limit = min(
            (rate for rate in rates if rate), key=lambda rate: rate.requests / rate.seconds, default=None
        )

    @property
    def request(self) -> float:
        """The seconds that one request is worth; 0 with no rate limit."""
        return self.rate_limit.seconds / self.rate_limit.requests if self.rate_limit else 0.0

    @property
    def capacity(self) -> int | None:
        """The games that the budget can serve in time (30).

        A turn can wait one pass over all games to be seen and another to be sent, a pass costs about 1.4
        requests a game, and the rest of the clock is for choosing the move.
        """
        return max(1, int(self.turn / self.request / 4)) if self.request else None

    @property
    def guard(self) -> float:
        """The guard moves with this much left (15 s)."""
        return self.turn / 8

    @property
    def policy_margin(self) -> float:
        """A policy's time ends with this much left, before the guard's begins (18 s)."""
        return self.turn * 0.15

    @property
    def unknown_age_left(self) -> float:
        """What a turn of unknown age is taken to have left: enough for a quick policy, no more (20 s)."""
        return self.turn / 6

    @property
    def timeout(self) -> float:
        """For one request (15 s)."""
        return max(self.turn / 8, 2.0)

    @property
    def settling(self) -> float:
        """After a lost reply, the time that the request still gets to land before we ask whether it did (2 s)."""
        return self.turn / 60

    @property
    def retry(self) -> RetryPolicy:
        """After a failed request (0.25 s, doubling up to 8 s). Its retries are for a caller who is waiting."""
        return RetryPolicy(self.turn / 480, self.turn / 15, 4)

    @property
    def shortest_gap(self) -> float:
        """Between two looks (0.5 s)."""
        return self.request / 2 or min(self.turn / 120, 0.01)

    @property
    def longest_gap(self) -> float:
        """Between two looks while the budget has room (2 s)."""
        chosen = self.turn / 60 if self.poll_interval is None else min(self.poll_interval, self.turn / 8)
        return max(chosen, self.shortest_gap)

    @property
    def overdue(self) -> float:
        """Between two looks however scarce the budget is (40 s)."""
        return self.turn / 3

    @property
    def recount(self) -> float:
        """Between two counts of the open games while one may be unseen (15 s)."""
        return self.turn / 8

    @property
    def longest_unseen(self) -> float:
        """How long a game that has not shown is waited for (4.5 min). An opponent can take two turns in a row."""
        return self.turn * 2.25

    @property
    def longest_missing(self) -> float:
        """A game that the platform has denied having for this long is taken for lost (15 s)."""
        return self.turn / 8

    @property
    def stale_join(self) -> float:
        """A join this old is left and made again (4 min)."""
        return self.turn * 2
