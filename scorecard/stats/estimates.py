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
    rows: NDArray[np.intp]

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


def rate(hit: Mask | Floats, among: Mask, weights: Weights | Floats) -> Rate | None:
    """The share of `among` that is `hit`, if there is anyone."""
    own, hit = Weights.of(weights[among]), hit[among]
    if not own.sums.any():
        return None
    share, rows = own.mean(hit), effective_rows(own)
    return Rate(share, *wilson(share * rows, rows), int(hit @ own.rows), int(own.rows.sum()))


def difference(own: Estimate, other: Estimate) -> Estimate:
    """Newcombe's interval, from the two shares' own."""
    gap = own.value - other.value
    below = math.hypot(own.value - own.low, other.high - other.value)
    above = math.hypot(own.high - own.value, other.value - other.low)
    return Estimate(gap, gap - below, gap + above)


def ratio(own: Estimate | None, other: Estimate | None) -> Estimate | None:
    """The same interval on the log scale."""
    if own is None or other is None or other.low <= 0:
        return None
    if own.low <= 0:
        return Estimate(own.value / other.value, 0.0, own.high / other.low)
    logs = difference(*(Estimate(*np.log([share.value, share.low, share.high])) for share in (own, other)))
    return Estimate(own.value / other.value, math.exp(logs.low), math.exp(logs.high))


def deviation(values: Floats, weights: Floats) -> float:
    """The weighted standard deviation, or 1 for a constant, so that it can always divide."""
    if not len(values) or np.ptp(values) == 0:
        return 1.0
    return math.sqrt(np.average((values - np.average(values, weights=weights)) ** 2, weights=weights))


def mean_gaps(values: Floats, weights: Floats, group: Mask, other: Mask) -> tuple[Floats, Floats]:
    """For each column of `values`: its mean in `group` minus its mean in `other`, and the standard error.

    A small group can miss a rare line altogether and look constant, so no variance is taken as under the pooled one.
    """
    means, variances, sizes = [], [], []
    for rows in (group, other):
        own, shares = values[rows], weights[rows] / weights[rows].sum()
        means.append(shares @ own)
        variances.append(shares**2 @ (own - means[-1]) ** 2)
        sizes.append(effective_rows(shares))
    pooled = (variances[0] * sizes[0] ** 2 + variances[1] * sizes[1] ** 2) / sum(sizes)
    return means[0] - means[1], np.sqrt(np.maximum(sum(variances), pooled / sizes[0] + pooled / sizes[1]))
