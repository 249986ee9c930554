"""How much a book's rows are believed.

Weights say how rows count against each other, so multiplying them all by one number changes nothing. They are
rescaled so that a log-likelihood summed with them carries the evidence that the rows really hold.
"""

import math
from dataclasses import dataclass

import numpy as np

from scorecard.intake.book import Book
from scorecard.learn.arrays import Floats, Ints, add_up
from scorecard.learn.borrowers import row_worth

_MOST_REPEATS = 5
_FEW_LOANS = 30
_LONGEST_TALLY = 50_000


def _repeats(book: Book) -> Floats:
    """How many loans each row stands for. It is one, unless the weights plainly count repeated rows."""
    weights, held = book.weights, book.weights > 0
    multiples = weights / (weights if held.all() else weights[held]).min()
    if multiples.max() <= _MOST_REPEATS and abs(multiples - (whole := np.rint(multiples))).max() < 1e-9:
        return whole
    return weights if is_tally(book) else held.astype(np.float64)


def is_tally(book: Book) -> bool:
    """Whether the book is a table of counts: one row for each kind of applicant and outcome."""
    if len(book) > _LONGEST_TALLY or not book.inputs or book.weights.max() <= 1 or (book.weights % 1).any():
        return False
    kinds = book.frame.groupby(list(book.inputs), dropna=False, observed=True, sort=False).ngroup().to_numpy()
    distinct = len(np.unique(kinds * len(book.outcome.names) + book.levels))
    return distinct == len(book) and kinds.max() < 0.75 * len(book)


def believed(weights: Floats, levels: Ints, loans: Floats) -> Floats:
    """The weights, scaled so that the weighted sum of the outcomes varies as much as the likelihood assumes."""
    weights = weights / weights.max()
    totals = np.bincount(levels, weights)
    squares = np.bincount(levels, weights**2 / np.where(loans > 0, loans, 1))
    above = 1 - totals.cumsum()[:-1] / totals.sum()
    spread = squares @ (np.arange(len(totals)) - above.sum()) ** 2
    return weights * (totals.sum() * (above @ (1 - above)) / spread if spread > 1e-12 else loans.sum() / totals.sum())


@dataclass(frozen=True)
class Weighing:
    """A book's weights as what tells rows of one outcome apart, times what tells the outcomes apart.

    Weighting all bad loans alike, as an oversampled book does, moves only the level of risk. So models are fitted
    without that factor, where heavy rows would pass their noise off as evidence, and are then brought to the level.
    """

    repeats: Floats  # the loans that each row stands for: 1, unless the weights count repeated rows
    loans: Floats  # the same, but a fraction of that where a borrower repeats
    within: Floats  # for each row
    between: Floats  # for each outcome level; all 1 for grades, whose boundaries do not move together

    def least(self, setting: float | None) -> float:
        """The fewest loans in a line or rule, from a setting that is a count or a share."""
        total = self.loans.sum()
        loans = max(2, math.sqrt(total) / 3) if setting is None else setting * total if setting < 1 else setting
        return loans - 1e-6  # running totals carry rounding errors

    def few(self, min_bin: float | None) -> float:
        """A hand-set range with fewer loans than this cannot speak for itself."""
        return min(self.least(None), self.least(min_bin), _FEW_LOANS)

    def believed(self, levels: Ints) -> Floats:
        return believed(self.within, levels, self.loans)


def weigh(book: Book) -> Weighing:
    loans, weights, between = _repeats(book), book.weights, np.ones(len(book.outcome.names))
    repeats = loans
    if book.borrowers is not None:
        worth = row_worth(book.borrowers, book.levels, weights > 0)
        # Each outcome keeps its share of the weight, since the bad rate to be met is that of loans, not of borrowers.
        kept = add_up(book.levels, weights * worth) / np.maximum(add_up(book.levels, weights), 1e-300)
        loans, weights = loans * worth, weights * worth / np.maximum(kept, 1e-300)[book.levels]
    if len(between) == 2 and (counts := add_up(book.levels, loans, 2)).all():
        means = add_up(book.levels, weights) / counts
        between = between if means.min() > means.max() * (1 - 1e-9) else means / means.max()
    return Weighing(repeats, loans, weights / between[book.levels], between)
