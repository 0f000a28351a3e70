"""An opponent's random numbers. They come from a hash: seeding `random.Random` costs more than a short game."""

from hashlib import blake2b
from statistics import NormalDist

_UNIFORM = tuple((byte + 0.5) / 256 for byte in range(256))
_NORMAL = tuple(map(NormalDist().inv_cdf, _UNIFORM))
_PER_ROUND = 36
"""How many of the hash's 64 bytes serve the rounds. Four pick the kind, and the other 24 are drawn in order."""


class HashRandom:
    """`uniform`, `normal` and `index` use up a draw, so only `draw_parameters` may call them. `for_round` does not."""

    __slots__ = ("_bytes", "_draws", "kind_draw")

    def __init__(self, seed: int, salt: str) -> None:
        self._bytes = blake2b(f"{salt}{seed}".encode()).digest()
        self._draws = iter(self._bytes[_PER_ROUND + 4 :])
        self.kind_draw = int.from_bytes(self._bytes[_PER_ROUND : _PER_ROUND + 4], "big") / 2**32
        """The number in [0, 1) that picks the kind."""

    def uniform(self, low: float = 0.0, high: float = 1.0) -> float:
        return low + (high - low) * _UNIFORM[next(self._draws)]

    def normal(self, deviation: float) -> float:
        return deviation * _NORMAL[next(self._draws)]

    def index(self, count: int) -> int:
        return next(self._draws) * count >> 8

    def for_round(self, round_number: int) -> float:
        """A uniform number that belongs to a round."""
        return _UNIFORM[self._bytes[round_number % _PER_ROUND]]
