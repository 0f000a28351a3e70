"""The rounds of a game: in which of them an ask may change, and where they fall among those of the fitted games."""

from typing import NamedTuple

from glee_mcp.games import ROUND_CAP, Player

LAST_SAFE_ROUND = 95
"""The last round that an open game is sure to have."""
REVIEWS = (1, 3, 5, 7, 9, 11, 15, 21, 31, 51, 89, 93)
"""The rounds in which player_1 may change its ask, besides its last two. Those of player_2 are one later."""
FADED = 0.3
"""An open game is not looked at beyond the round in which money has sunk to this part, which saves time."""


class Stretch(NamedTuple):
    """The first and the last round in which we make one and the same offer."""

    first: int
    last: int


class RoundClock(NamedTuple):
    horizon: int | None
    fitted_horizon: int | None
    first: bool
    """Whether our seat is player_1's in the fitted game. With a horizon, that goes by who has the last word."""

    @classmethod
    def of(cls, horizon: int | None, me: Player, fitted: tuple[int, ...]) -> "RoundClock":
        if horizon is None:
            return cls(None, None, me == "player_1")
        like = horizon if horizon in fitted else max(fitted)
        return cls(horizon, like, (me == "player_1") == ((horizon - like) % 2 == 0))

    @property
    def name(self) -> str:
        return f"{self.fitted_horizon or 'open'}|{'first' if self.first else 'second'}"

    @property
    def end(self) -> int:
        """The round by which we mean to close."""
        return self.horizon or LAST_SAFE_ROUND

    @property
    def last(self) -> int:
        """The round after which none can follow."""
        return self.horizon or ROUND_CAP

    def fitted_round(self, round_number: int) -> float:
        """The last three rounds keep their distance from the end, and the others are stretched to fit."""
        if self.horizon is None or self.fitted_horizon is None:
            return round_number
        if round_number >= self.horizon - 3:
            return self.fitted_horizon - (self.horizon - round_number)
        return round(1 + (round_number - 1) * (self.fitted_horizon - 4) / (self.horizon - 4), 1)

    def is_review(self, round_number: int) -> bool:
        """Whether our offer in this round may differ from the one before."""
        return round_number >= self.end - 3 or round_number in REVIEWS or round_number - 1 in REVIEWS

    def stretches(self, start: int, delta: float) -> list[Stretch]:
        """Our remaining offers, of which the next is in round `start`."""
        final = max(self.end - (self.end - start) % 2, start)
        reviews = {final - 2, final, *(each + 1 - start % 2 for each in REVIEWS)}
        firsts = [start, *sorted(each for each in reviews if start < each <= final)]
        found = map(Stretch, firsts, [*(each - 2 for each in firsts[1:]), final])
        return [each for each in found if self.horizon or delta ** (each.first - start) > FADED]
