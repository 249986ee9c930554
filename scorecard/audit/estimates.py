"""Figures with their 95% intervals. A figure that does not exist, or is withheld, is None.

Counts are rows. Rates and means use the weights, and their intervals use the effective number of rows.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scorecard.metrics import Z, effective_rows, wilson

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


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


def rate(hit: Mask | Floats, among: Mask, weights: Floats, fewest: int = 1) -> Rate | None:
    """The share of `among` that is `hit`, unless it rests on under `fewest` rows."""
    if among.sum() < fewest:
        return None
    share, rows = float(np.average(hit[among], weights=weights[among])), effective_rows(weights[among])
    return Rate(share, *wilson(share * rows, rows), int(hit[among].sum()), int(among.sum()))


def outcome_rate(hit: Mask, among: Mask, weights: Floats, fewest: int) -> Rate | None:
    """A rate that tells of people's outcomes. It is withheld too if it would single out a few of them."""
    found = rate(hit, among, weights, fewest)
    return None if found and any(0 < n < fewest for n in (found.count, found.total - found.count)) else found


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
