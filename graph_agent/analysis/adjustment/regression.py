"""Ridge regression of several targets on the same features, with every leave-one-out fit in closed form."""

from collections.abc import Collection, Hashable, Iterable, Sequence
from operator import mul

from graph_agent.analysis.adjustment.features import Features

RIDGE = 0.05
"""Fixed, since a penalty that was chosen by the scores would let each score into its own prediction."""
_INTERCEPT, _INTERCEPT_SCALE = "intercept", 10.0
"""A feature of every deal, so large that it is all but unshrunk."""

Vector = Sequence[float]


class LinearModel:
    """Predicts `targets` numbers from a deal's features. `coefficients` has each feature's, one for each target."""

    def __init__(self, coefficients: dict[Hashable, Vector], targets: int) -> None:
        self.coefficients, self._zeros = coefficients, [0.0] * targets

    def predict(self, features: Features) -> list[float]:
        features = _with_intercept(features)
        rows = [self.coefficients.get(key, self._zeros) for key in features]
        return [dot(column, features.values()) for column in zip(*rows, strict=True)]


class RidgeFit:
    """A fit to some deals, each with its features and its targets. It takes time in the cube of their number."""

    def __init__(self, features: Sequence[Features], targets: Sequence[Vector]) -> None:
        deals = [_with_intercept(each) for each in features]
        self._keys = list(dict.fromkeys(key for deal in deals for key in deal))
        self._rows = [[deal.get(key, 0.0) for key in self._keys] for deal in deals]
        self._inverse = _inverse(
            [[dot(row, other) + RIDGE * (row is other) for other in self._rows] for row in self._rows]
        )
        # In the dual form: for each target, a weight for each deal.
        self._duals = [[dot(row, column) for row in self._inverse] for column in zip(*targets, strict=True)]
        self._errors = [[dual / self._inverse[at][at] for at, dual in enumerate(duals)] for duals in self._duals]
        self.left_out = [
            [target - error for target, error in zip(own, errors, strict=True)]
            for own, errors in zip(targets, zip(*self._errors, strict=True), strict=True)
        ]
        """For each deal, what the fit to all the others predicts."""

    def model(self, without: Collection[int] = (), whole: int = 1) -> LinearModel:
        """The mean of some fits: one without each of the deals at the places `without`, and `whole` with them all."""
        fits = len(without) + whole
        duals = [
            [
                dual - sum(row[at] * errors[at] for at in without) / fits
                for dual, row in zip(duals, self._inverse, strict=True)
            ]
            for duals, errors in zip(self._duals, self._errors, strict=True)
        ]
        columns = zip(self._keys, zip(*self._rows, strict=True), strict=True)
        return LinearModel({key: [dot(column, each) for each in duals] for key, column in columns}, len(duals))


def dot(first: Iterable[float], second: Iterable[float]) -> float:
    total: float = sum(map(mul, first, second))
    return total


def _with_intercept(features: Features) -> Features:
    return features | {_INTERCEPT: _INTERCEPT_SCALE}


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
