"""AUC, and its interval. Outcome levels count from 0 for the worst, and higher merit is better."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scorecard.stats.estimates import Estimate, Floats, Weights, wilson


@dataclass(frozen=True)
class Auc(Estimate):
    error: float  # the standard error

    @classmethod
    def of(cls, value: float, variance: float, outcomes: ArrayLike) -> "Auc":
        """Wilson's interval with that variance: inside 0 to 1, and of some width even at a perfect AUC.

        `outcomes` counts the rows at each level.
        """
        rows = value * (1 - value) / variance if variance > 1e-18 else rarer_rows(outcomes)
        return cls(value, *wilson(value * rows, rows), math.sqrt(variance))


def auc(
    levels: NDArray[np.intp],
    merit: Floats,
    weights: Weights | Floats,
    borrowers: NDArray | None = None,
    fewest: int = 1,
) -> Auc | None:
    """With DeLong's variance, and a borrower's loans as one observation. It takes `fewest` of the rarer outcomes."""
    weights = Weights.of(weights)
    if rarer_rows(outcomes := np.bincount(levels, weights.rows, 1)) < fewest:
        return None
    pulls = influence(levels, merit, weights.sums) * np.sqrt(weights.squares) / np.maximum(weights.sums, 1e-300)
    pulls = by_borrower(pulls, borrowers)
    return Auc.of(concordance(levels, merit, weights.sums), float(pulls @ pulls), outcomes)


def rarer_rows(outcomes: ArrayLike) -> float:
    """The rows that are off the commonest outcome."""
    return float(np.sum(outcomes) - np.max(outcomes))


def by_borrower(pulls: Floats, borrowers: NDArray | None) -> NDArray:
    return pulls if borrowers is None else np.bincount(np.unique_inverse(borrowers)[1], pulls)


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
