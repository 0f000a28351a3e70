"""The payoffs that a result is ranked among, and the files that hold them."""

import gzip
import json
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from pathlib import Path

TABLES = Path(__file__).with_name("tables")
FORMAT = 1
UNITS = 10**8
"""How many steps of a pool make one scale. A step is a cent at the largest scale."""
_HALF_A_CENT = 0.005_000_1
"""The referee pays whole cents, so whatever would round to a payoff ties with it. The excess covers float error."""


class PayoffPool:
    """One seat's payoffs in one configuration, as sorted distinct values and how many lie below each."""

    __slots__ = ("_below", "_values")

    def __init__(self, gaps: Iterable[int], counts: Iterable[int]) -> None:
        self._values = list(accumulate(gaps))
        self._below = [0, *accumulate(counts)]

    @classmethod
    def of(cls, fractions: Iterable[float]) -> "PayoffPool":
        counts = Counter(round(fraction * UNITS) for fraction in fractions)
        values = sorted(counts)
        return cls(_gaps([0, *values]), [counts[value] for value in values])

    def percentile(self, payoff: float, scale: float) -> float:
        steps = UNITS / scale
        below = self._below[bisect_left(self._values, (payoff - _HALF_A_CENT) * steps)]
        up_to = self._below[bisect_right(self._values, (payoff + _HALF_A_CENT) * steps)]
        return (below + up_to) / (2 * self._below[-1])

    def packed(self) -> list[list[int]]:
        return [_gaps([0, *self._values]), _gaps(self._below)]


def _gaps(numbers: Sequence[int]) -> list[int]:
    return [high - low for low, high in pairwise(numbers)]


@dataclass(frozen=True, slots=True)
class RankingTable:
    """One field's payoff pools for one family, as stored in `tables/`."""

    version: str
    fingerprint: str
    """A hash of the opponents' moves when the pools were played."""
    pools: Mapping[str, Sequence[PayoffPool]]
    """By `PoolingRule.key`, the pools of player_1 and player_2."""

    @staticmethod
    def path(field: str, family: str) -> Path:
        return TABLES / f"{field}-{family}.json.gz"

    @classmethod
    def read(cls, path: Path) -> "RankingTable":
        stored = json.loads(gzip.decompress(path.read_bytes()))
        pools = {key: [PayoffPool(*seat) for seat in seats] for key, seats in stored["pools"].items()}
        return cls(stored["version"], stored["fingerprint"], pools)

    def write(self, path: Path) -> None:
        pools = {key: [seat.packed() for seat in seats] for key, seats in self.pools.items()}
        stored = {"format": FORMAT, "version": self.version, "fingerprint": self.fingerprint, "pools": pools}
        draft = path.with_suffix(".tmp")
        draft.write_bytes(gzip.compress(json.dumps(stored, separators=(",", ":")).encode(), mtime=0))
        draft.replace(path)
