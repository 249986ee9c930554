"""A column's bins in a row, so that every line or branch is a run of neighbours."""

import numpy as np
from scipy.optimize import isotonic_regression

from scorecard.learn.bins import Bins, Ints
from scorecard.learn.cuts import Floats

DIRECTIONS = {"rises": -1, "falls": 1}
"""For a direction of risk, which way merit goes along the ordered bins."""


def trend(bins: Bins, sums: Floats, weights: Floats) -> int:
    """1 if merit rises along the ordered bins and -1 if it falls: as the modeller says, or else as the outcomes do."""
    sums, weights = sums[: bins.ordered], weights[: bins.ordered]
    ranks = weights.cumsum() - weights / 2 - weights.sum() / 2
    return DIRECTIONS.get(bins.own.risk, 1 if ranks @ sums >= 0 else -1)


def in_a_row(bins: Bins, merits: Floats, weights: Floats, direction: int) -> Ints:
    """The ordered bins as they come, with each loose bin among those of like merit."""
    merits = merits * direction
    if 1 < bins.ordered < len(bins):
        merits[: bins.ordered] = isotonic_regression(merits[: bins.ordered], weights=weights[: bins.ordered] + 1e-9).x
        merits[: bins.ordered] = np.maximum.accumulate(merits[: bins.ordered])
    return np.arange(len(bins)) if bins.ordered == len(bins) else np.argsort(merits.round(9), kind="stable")
