"""Ridge regression of several targets on the same features, with every leave-one-out fit in closed form."""

from collections.abc import Collection, Hashable, Sequence
from itertools import chain
from operator import mul
from typing import NamedTuple

RIDGE = 0.05
"""Fixed, since a penalty that was chosen by the scores would let each score into its own prediction."""
_INTERCEPT_SCALE = 10.0
"""Of a feature that every deal has: so large that it is all but unshrunk."""

Vector = Sequence[float]
Features = dict[Hashable, float]
"""A missing feature is 0. The larger a feature's scale, the less the regression shrinks its coefficient."""


class LinearModel(NamedTuple):
    keys: Sequence[Hashable]
    coefficients: Sequence[Vector]
    """For each target, the intercept's and then each key's."""

    def predict(self, features: Features) -> list[float]:
        row = _row(features, self.keys)
        return [_dot(row, each) for each in self.coefficients]


class RidgeFit:
    """A fit to some deals, each with its features and its targets. Its time grows with the features' number cubed."""

    def __init__(self, features: Sequence[Features], targets: Sequence[Vector]) -> None:
        self._keys, self._targets = list(dict.fromkeys(chain.from_iterable(features))), targets
        rows = [_row(each, self._keys) for each in features]
        columns = list(zip(*rows, strict=True))
        inverse = _inverse([[_dot(one, other) + RIDGE * (one is other) for other in columns] for one in columns])
        self._weights = [[_dot(row, each) for row in rows] for each in inverse]
        """Each coefficient is the sum of the deals' targets, with these weights."""
        self.left_out: list[Vector] = []
        """For each deal, what the fit to all the others predicts."""
        whole = self.model()
        for at, row in enumerate(rows):
            leverage = _dot(row, [weights[at] for weights in self._weights])
            pairs = zip(whole.predict(features[at]), targets[at], strict=True)
            self.left_out.append([(guess - leverage * own) / (1 - leverage) for guess, own in pairs])

    def model(self, without: Collection[int] = (), whole: int = 1) -> LinearModel:
        """The mean of some fits: one without each of the deals at the places `without`, and `whole` with them all."""
        targets, fits = list(self._targets), len(without) + whole
        for at in without:  # to leave a deal out is to give it the target that the others predict
            targets[at] = [
                own + (guess - own) / fits for own, guess in zip(targets[at], self.left_out[at], strict=True)
            ]
        columns = zip(*targets, strict=True)
        return LinearModel(self._keys, [[_dot(weights, column) for weights in self._weights] for column in columns])


def _row(features: Features, keys: Sequence[Hashable]) -> list[float]:
    return [_INTERCEPT_SCALE, *(features.get(key, 0.0) for key in keys)]


def _dot(first: Vector, second: Vector) -> float:
    total: float = sum(map(mul, first, second))
    return total


def _inverse(matrix: list[list[float]]) -> list[list[float]]:
    """By Gauss-Jordan elimination, in place. A positive definite matrix needs no pivoting."""
    for at, pivot_row in enumerate(matrix):
        pivot, pivot_row[at] = pivot_row[at], 1.0
        pivot_row[:] = [value / pivot for value in pivot_row]
        for row in matrix:
            if row is not pivot_row:
                factor, row[at] = row[at], 0.0
                row[:] = [value - factor * other for value, other in zip(row, pivot_row, strict=True)]
    return matrix
