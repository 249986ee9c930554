"""Figures with their 95% intervals. A figure that does not exist, or is withheld, is None.

Counts are rows. Rates and means use the weights, and their intervals use the effective number of rows.
"""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Members = Mask | Floats
"""How much each row counts towards a group: 0 or 1 if its group is known. See `membership.py` if it is estimated."""

Z = 1.959963984540054
"""Standard errors on each side of a 95% interval."""


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float

    @classmethod
    def around(cls, value: float, error: float, least: float = -math.inf, most: float = math.inf) -> "Estimate":
        return cls(float(value), float(max(value - Z * error, least)), float(min(value + Z * error, most)))


@dataclass(frozen=True)
class Rate(Estimate):
    count: int
    total: int


@dataclass(frozen=True)
class Weights:
    """What each entry of an array stands for: one row, or a count of like rows from a book too large to hold."""

    sums: Floats
    squares: Floats  # the sum of the squares of the rows' weights
    rows: NDArray

    @classmethod
    def of(cls, weights: "Weights | pd.DataFrame | ArrayLike") -> "Weights":
        """From each row's weight, or from a tally."""
        if isinstance(weights, pd.DataFrame):
            sums, squares = weights["weight"].to_numpy(float), weights["squares"].to_numpy(float)
            return cls(sums, squares, weights["rows"].to_numpy(np.intp))
        if isinstance(weights, Weights):
            return weights
        each = np.asarray(weights, float)
        return cls(each, each**2, (each > 0).astype(np.intp))

    def __getitem__(self, entries: NDArray) -> "Weights":
        return Weights(self.sums[entries], self.squares[entries], self.rows[entries])

    def times(self, members: Members) -> "Weights":
        return Weights(self.sums * members, self.squares * members**2, self.rows * members)

    def mean(self, values: NDArray) -> float:
        return float(np.average(values, weights=self.sums))


def effective_rows(weights: Weights | ArrayLike) -> float:
    """How many equally weighted rows would be as informative as these (Kish's effective sample size)."""
    weights = Weights.of(weights)
    return float(weights.sums.sum() ** 2 / weights.squares.sum()) if weights.sums.any() else 0.0


def wilson(count: float, total: float) -> tuple[float, float]:
    """The Wilson interval of a share. With no rows it is 0 to 1."""
    if total <= 0:
        return 0.0, 1.0
    centre = (count + Z**2 / 2) / (total + Z**2)
    half = Z * math.sqrt(max(count * (total - count), 0) / total + Z**2 / 4) / (total + Z**2)
    return (0.0 if count <= 0 else float(centre - half)), (1.0 if count >= total else float(centre + half))


def rate(hit: Mask | Floats, among: Members, weights: Weights | Floats) -> Rate | None:
    """The share of `among` that is `hit`, if there is anyone. An estimated group's counts are estimates too."""
    counted = among != 0
    held, hit = Weights.of(weights[counted]).times(among[counted]), hit[counted]
    if held.sums.sum() <= 0:
        return None
    share, rows, total = min(max(held.mean(hit), 0.0), 1.0), effective_rows(held), round(held.rows.sum())
    low, high = wilson(share * rows, rows)
    if among.dtype == bool:
        return Rate(share, low, high, int(hit @ held.rows), total)
    # The rows of other groups, which have other rates, add noise that Wilson's interval does not know of.
    wide = Estimate.around(share, math.sqrt(held.squares @ (hit - share) ** 2) / held.sums.sum(), 0, 1)
    return Rate(share, min(low, wide.low), max(high, wide.high), round(share * total), total)


def correlation(group: Members, other: Members, weights: Weights | Floats) -> float:
    """Between the errors of two groups' means. It is 0 for known groups, and nears -1 as two estimated ones blur."""
    squares = Weights.of(weights).squares
    return float(squares @ (group * other) / math.sqrt((squares @ group**2) * (squares @ other**2)))


def difference(first: Estimate, other: Estimate, correlated: float = 0.0) -> Estimate:
    """Newcombe's interval, from the two shares' own."""

    def reach(one: float, two: float) -> float:
        return math.sqrt(max(one**2 + two**2 - 2 * correlated * one * two, 0))

    gap = first.value - other.value
    below = reach(first.value - first.low, other.high - other.value)
    above = reach(first.high - first.value, other.value - other.low)
    return Estimate(gap, gap - below, gap + above)


def ratio(first: Estimate | None, other: Estimate | None, correlated: float = 0.0) -> Estimate | None:
    """The same interval on the log scale. The value is rounded, so that exactly 0.80 is not just under it."""
    if first is None or other is None or other.low <= 0:
        return None
    if first.low <= 0:
        return Estimate(round(first.value / other.value, 12), 0.0, first.high / other.low)
    top, bottom = (Estimate(*np.log([share.value, share.low, share.high])) for share in (first, other))
    logs = difference(top, bottom, correlated)
    return Estimate(round(first.value / other.value, 12), math.exp(logs.low), math.exp(logs.high))


def deviation(values: Floats, weights: Floats) -> float:
    """The weighted standard deviation, or 1 for a constant, so that it can always divide."""
    if not len(values) or np.ptp(values) == 0:
        return 1.0
    return math.sqrt(np.average((values - np.average(values, weights=weights)) ** 2, weights=weights))


def mean_gaps(values: Floats, weights: Floats, group: Members, other: Members) -> tuple[Floats, Floats]:
    """For each column of `values`: its mean in `group` minus its mean in `other`, and the standard error.

    A small group can miss a rare line altogether and look constant, so no variance is taken as under the pooled one.
    """
    means, variances, sizes = [], [], []
    for members in (group, other):
        counted = members != 0
        held, shares = values[counted], (weights * members)[counted] / (weights @ members)
        means.append(shares @ held)
        variances.append(shares**2 @ (held - means[-1]) ** 2)
        sizes.append(effective_rows(shares))
    pooled = (variances[0] * sizes[0] ** 2 + variances[1] * sizes[1] ** 2) / sum(sizes)
    shared = -2 * correlation(group, other, weights) * np.sqrt(variances[0] * variances[1])
    return means[0] - means[1], np.sqrt(np.maximum(sum(variances), pooled / sizes[0] + pooled / sizes[1]) + shared)
