"""How much a book's rows are believed.

Weights say how rows count against each other, so multiplying them all by one number changes nothing. They are
rescaled so that a log-likelihood summed with them carries the evidence that the rows really hold.
"""

import numpy as np

from scorecard.learn.arrays import Floats, Ints
from scorecard.table.book import Book

_MOST_REPEATS = 5
_LONGEST_TALLY = 50_000


def repeats(book: Book) -> Floats:
    """How many loans each row stands for. It is one, unless the weights plainly count repeated rows."""
    weights, held = book.weights, book.weights > 0
    multiples = weights / (weights if held.all() else weights[held]).min()
    if multiples.max() <= _MOST_REPEATS and abs(multiples - (whole := np.rint(multiples))).max() < 1e-9:
        return whole
    return weights if _is_tally(book) else held.astype(np.float64)


def _is_tally(book: Book) -> bool:
    """Whether the book is a table of counts: one row for each kind of applicant and outcome."""
    if len(book) > _LONGEST_TALLY or not book.inputs or (book.weights % 1).any():
        return False
    kinds = book.frame.groupby(list(book.inputs), dropna=False, observed=True, sort=False).ngroup().to_numpy()
    distinct = len(np.unique(kinds * len(book.outcome.names) + book.levels))
    return distinct == len(book) and kinds.max() < 0.75 * len(book)


def believed(weights: Floats, levels: Ints, loans: Floats) -> Floats:
    """The weights, scaled so that the weighted sum of the outcomes varies as much as the likelihood assumes."""
    weights = weights / weights.max()
    totals = np.bincount(levels, weights)
    squares = np.bincount(levels, weights**2 / np.maximum(loans, 1))
    above = 1 - totals.cumsum()[:-1] / totals.sum()
    spread = squares @ (np.arange(len(totals)) - above.sum()) ** 2
    return weights * (totals.sum() * (above @ (1 - above)) / spread if spread > 1e-12 else loans.sum() / totals.sum())


def believed_weights(book: Book) -> Floats:
    return believed(book.weights, book.levels, repeats(book))
