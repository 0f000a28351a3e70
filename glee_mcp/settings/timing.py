"""Every interval of the player and the agent, as a share of the turn clock or of the rate limit.

The seconds in the comments are those at the live limits.
"""

import asyncio
from dataclasses import dataclass
from typing import NamedTuple

from glee_mcp.settings.loading import Settings


def now() -> float:
    """The running event loop's clock, which tests can simulate."""
    return asyncio.get_running_loop().time()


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


@dataclass(frozen=True)
class Timing:
    """The intervals for one platform's limits."""

    turn: float
    has_clock: bool
    request: float
    """The seconds that one request is worth; 0 with no rate limit."""
    poll_interval: float | None = None

    @classmethod
    def of(cls, settings: Settings, poll_interval: float | None = None) -> "Timing":
        limit = None if settings.local else settings.rate_limit
        request = limit.seconds / limit.requests if limit else 0.0
        return cls(settings.turn_seconds, not settings.local, request, poll_interval)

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
    def stale_join(self) -> float:
        """A join this old is left and made again (4 min)."""
        return self.turn * 2
