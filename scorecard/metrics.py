"""The few statistics that several stages share.

Outcome levels count from 0 for the worst, and higher merit is better. Intervals are two-sided at 95%.
"""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import betainc

Z = 1.959963984540054
"""Standard errors on each side of a 95% interval."""


def concordance(levels: ArrayLike, merit: ArrayLike, weights: ArrayLike | None = None) -> float:
    """The share of pairs with unequal outcomes that merit puts in order, a tie counting half. NaN with no such pair.

    With two levels this is the area under the ROC curve.
    """
    mass, ordered, rivals, _ = _pairs(levels, merit, weights)
    pairs = float(mass.sum(axis=1) @ rivals[:, 0])
    return float((mass * ordered).sum()) / pairs if pairs > 0 else math.nan


def influence(levels: ArrayLike, merit: ArrayLike, weights: ArrayLike | None = None) -> NDArray[np.float64]:
    """How far each row moves the concordance. The root of the sum of squares is its standard error (DeLong's).

    The difference of two models' influences on the same rows gives the standard error of the lead of one.
    """
    mass, ordered, rivals, cells = _pairs(levels, merit, weights)
    pairs = float(mass.sum(axis=1) @ rivals[:, 0])
    if not pairs > 0:
        return np.full(len(cells), math.nan)
    surplus = ordered - (mass * ordered).sum() / pairs * rivals
    return 2 * surplus.ravel()[cells] / pairs * (1 if weights is None else np.asarray(weights, float))


def _pairs(levels: ArrayLike, merit: ArrayLike, weights: ArrayLike | None) -> tuple[NDArray, ...]:
    """By level and distinct merit: the weight there, and the weight of other levels that it is in order with.

    Then the weight of all other levels, and each row's cell.
    """
    codes = np.asarray(levels).astype(np.intp)
    values, ranks = np.unique(np.asarray(merit), return_inverse=True)
    count, cells = codes.max(initial=0) + 1, codes * len(values) + ranks
    weights = None if weights is None else np.asarray(weights, float)
    mass = np.bincount(cells, weights, count * len(values)).reshape(count, len(values)).astype(float)
    totals = mass.sum(axis=1, keepdims=True)
    below = mass.cumsum(axis=1) - mass / 2
    worse = np.tri(count, k=-1)
    return mass, worse @ below + worse.T @ (totals - below), (worse + worse.T) @ totals, cells


def wilson(count: float, total: float) -> tuple[float, float]:
    """The Wilson interval of a share. With no rows it is 0 to 1."""
    if total <= 0:
        return 0.0, 1.0
    centre = (count + Z**2 / 2) / (total + Z**2)
    half = Z * math.sqrt(max(count * (total - count), 0) / total + Z**2 / 4) / (total + Z**2)
    return (0.0 if count <= 0 else float(centre - half)), (1.0 if count >= total else float(centre + half))


def jeffreys(bads: float, total: float, probability: float) -> float:
    """The p-value of the Jeffreys test. A small one says that `probability` understates the bad rate."""
    return float(betainc(bads + 0.5, total - bads + 0.5, min(max(probability, 0.0), 1.0)))


def effective_rows(weights: ArrayLike) -> float:
    """How many equally weighted rows would be as informative as these (Kish's effective sample size)."""
    values = np.asarray(weights, float)
    return float(values.sum() ** 2 / (values @ values)) if values.any() else 0.0


def even_rates(sizes: NDArray[np.integer], rows: int) -> NDArray[np.float64]:
    """The share to draw from each stratum for equal parts of `rows`. What small strata leave over goes to the rest."""
    rising = np.sort(sizes)
    quota = ((rows - rising.cumsum() + rising) / np.arange(len(sizes), 0, -1)).max()
    return np.minimum(quota / np.maximum(sizes, 1), 1)
