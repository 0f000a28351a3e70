"""The rounds of a game, and where they fall among those of the games that the tables were fitted on."""

from typing import NamedTuple

from glee_mcp.games import ROUND_CAP, Json, Player

LAST_SAFE_ROUND = 95
"""The last round that an open game is sure to have."""
STRIDES = (0, 2, 4, 8, 14, 24, 40)
"""How many rounds ahead a long game is looked at. The near future matters most, and every turn plans afresh."""
FADED = 0.3
"""An open game is not looked at beyond the round in which money has sunk to this part of its present worth."""
LAST_CALL = 91
"""The round from which many opponents in an open game take what they can get."""
ROUND_COST = 0.0002
"""The rank that one more round must be expected to earn: 1.6 rating points, for its requests and its patience."""


class RoundClock(NamedTuple):
    """A game's horizon, what its rounds cost, and how they map to the rounds of the fitted games."""

    horizon: int | None
    fitted_horizon: int | None
    first: bool
    """Whether our seat is player_1's in the fitted game. With a horizon, that goes by who has the last word."""
    closing_round: int = LAST_SAFE_ROUND
    """The round by which we mean to close an open game."""

    @classmethod
    def of(cls, view: Json, me: Player, fitted_horizon: int) -> "RoundClock":
        horizon = view.get("max_rounds")
        if horizon is None:
            return cls(None, None, me == "player_1")
        return cls(horizon, fitted_horizon, (me == "player_1") == ((horizon - fitted_horizon) % 2 == 0))

    @property
    def name(self) -> str:
        return f"{self.fitted_horizon or 'open'}|{'first' if self.first else 'second'}"

    @property
    def end(self) -> int:
        return self.horizon or self.closing_round

    @property
    def last(self) -> int:
        """The round after which none can follow."""
        return self.horizon or ROUND_CAP

    def cost(self, start: int, end: int) -> float:
        """What the rounds after `start`, up to `end`, cost in rank. The few after the last call are free."""
        return ROUND_COST * (min(end, LAST_CALL) - min(start, LAST_CALL))

    def fitted_round(self, round_number: int) -> float:
        """The last three rounds keep their distance from the end, and the others are stretched to fit."""
        if self.horizon is None or self.fitted_horizon is None:
            return round_number
        if round_number >= self.horizon - 3:
            return self.fitted_horizon - (self.horizon - round_number)
        return round(1 + (round_number - 1) * (self.fitted_horizon - 4) / (self.horizon - 4), 1)

    def offer_rounds(self, start: int, delta: float) -> list[int]:
        """The rounds to plan an offer of ours for, the next being in `start`."""
        if start >= self.end:
            return [start]
        last = self.end - (self.end - start) % 2
        if self.horizon:
            ahead = STRIDES if last - start > 2 * len(STRIDES) else range(0, last - start, 2)
            return sorted({*(start + each for each in ahead if start + each < last), max(last - 2, start), last})
        rounds = {*(start + each for each in STRIDES), max(LAST_CALL + (LAST_CALL - start) % 2, start), last}
        return sorted(
            each for each in rounds if each <= last and (each <= start + 4 or delta ** (each - start) > FADED)
        )
