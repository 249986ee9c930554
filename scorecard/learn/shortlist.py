"""The columns of a wide book that are worth a closer look.

Counting pairs of bins costs the square of the number of columns, and a card has room for twenty at most. Columns are
picked one by one, each for what it adds to those before it, so many copies of one strong column crowd out nothing.
"""

import numpy as np

from scorecard.learn.arrays import Floats, Ints
from scorecard.learn.bins import Prebins
from scorecard.learn.logit import Target

MOST_COLUMNS = 40
_RECHECKED = 8  # columns whose worth is brought up to date for each pick
_REFRESH = 10  # picks after which that of all columns is
_PRIOR_WEIGHT = 20.0  # rows of no effect added to each bin


def shortlist(columns: list[Prebins], codes: list[Ints], target: Target) -> list[int]:
    """The positions of the columns to keep, rising. Those the modeller wants are always among them."""
    if len(columns) <= MOST_COLUMNS:
        return list(range(len(columns)))
    weights = target.weights
    totals = [np.bincount(located, weights, len(bins)) for bins, located in zip(columns, codes, strict=True)]
    left = target.levels - np.average(target.levels, weights=weights)
    variance = np.average(left**2, weights=weights) + 1e-12

    def explained(column: int) -> tuple[float, Floats]:
        """The log-likelihood that the column's bins would gain beyond chance, and their effects."""
        sums, total = np.bincount(codes[column], weights * left, len(totals[column])), totals[column]
        effects = sums / (total + _PRIOR_WEIGHT)
        free = effects @ sums / variance - (total / (total + _PRIOR_WEIGHT)).sum()
        before = total.cumsum()[: columns[column].ordered]
        steps = sums.cumsum()[: len(before)] ** 2 / (before * (1 - before / total.sum()) + _PRIOR_WEIGHT) / variance
        return max(free, steps.max(initial=0) - 3) / 2 - columns[column].burden, effects

    worth, kept = np.zeros(len(columns)), {column for column, bins in enumerate(columns) if bins.wanted}
    for pick in range(MOST_COLUMNS - len(kept)):
        others = sorted(set(range(len(columns))) - kept, key=lambda column: (-worth[column], column))
        checked = others[:_RECHECKED] if pick % _REFRESH else others
        worth[checked] = [explained(column)[0] for column in checked]
        kept.add(best := checked[worth[checked].argmax()])
        left = left - explained(best)[1][codes[best]]
    return sorted(kept)
