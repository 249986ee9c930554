"""How much a book's rows are believed.

Weights say how rows count against each other; multiplying them all by one number changes nothing. They are rescaled
so that a log-likelihood summed with them carries the evidence that the rows really hold.
"""

import numpy as np
from numpy.typing import NDArray

from scorecard.learn.cuts import Floats

MOST_REPEATS = 5


def repeats(weights: Floats) -> Floats:
    """How many loans each row stands for: small whole multiples of the least weight are read as repeated rows."""
    held = weights > 0
    multiples = weights / (weights if held.all() else weights[held]).min()
    if multiples.max() <= MOST_REPEATS and abs(multiples - (whole := np.rint(multiples))).max() < 1e-9:
        return whole
    return held.astype(np.float64)


def believed(weights: Floats, levels: NDArray[np.intp], loans: Floats) -> Floats:
    """The weights, scaled so that the outcome's weighted sum varies as much as the likelihood assumes."""
    weights = weights / weights.max()
    totals = np.bincount(levels, weights)
    squares = np.bincount(levels, weights**2 / np.maximum(loans, 1))
    above = 1 - totals.cumsum()[:-1] / totals.sum()
    spread = squares @ (np.arange(len(totals)) - above.sum()) ** 2
    return weights * (totals.sum() * (above @ (1 - above)) / spread if spread > 1e-12 else loans.sum() / totals.sum())
