"""The rows and bins on which a card or tree is searched for.

A large book is searched on a sample that keeps as many of its rarer outcomes as it can. Points, rates and counts
always come from every row.
"""

import math
from dataclasses import dataclass

import numpy as np

from scorecard.learn.bins import Bins, Ints, bin_column
from scorecard.learn.counts import Codes
from scorecard.learn.cuts import Floats
from scorecard.learn.inputs import describe
from scorecard.learn.logit import Target, make_target
from scorecard.learn.weights import believed, repeats
from scorecard.settings.settings import Settings
from scorecard.table.book import Book

MOST_ROWS = 60_000


@dataclass(frozen=True)
class Sample:
    columns: tuple[Bins, ...]
    codes: Codes
    target: Target
    rows: Ints  # positions in the book
    loans: Floats  # how many of the book's loans each row stands for
    complete: bool  # no row with a weight is left out

    def least(self, setting: float | None, default: float) -> float:
        """A minimum size in loans, from a setting that is a count or a share."""
        if setting is None:
            return default
        return math.ceil(setting * self.loans.sum() - 1e-9 if setting < 1 else setting)


def draw(book: Book, settings: Settings) -> Sample:
    loans = repeats(book.weights)
    rows, stands_for = _rows(book, settings.seed)
    loans, levels = loans[rows], book.levels[rows]
    most = int(np.clip(loans.sum() ** (1 / 3) * 1.5, 16, 48))
    binned = []
    for name in book.inputs:
        if (own := settings.column(name)).use != "never":
            cells = book.frame[name] if len(rows) == len(book) else book.frame[name].take(rows)
            bins, codes = bin_column(cells, loans, describe(book, name, settings), own, name in book.ages, most)
            binned += [(bins, codes)] * (len(bins) > 1)
    columns = tuple(bins for bins, _ in binned)
    codes = Codes(np.array([codes for _, codes in binned], np.intp).reshape(-1, len(rows)), tuple(map(len, columns)))
    weights = believed(book.weights[rows] * stands_for, levels, loans)
    target = make_target(levels, weights, len(book.outcome.names))
    return Sample(columns, codes, target, rows, loans * stands_for, bool(stands_for.max() == 1))


def _rows(book: Book, seed: int) -> tuple[Ints, Floats]:
    """The rows to search on, and how many rows each stands for."""
    rows = np.flatnonzero(book.weights > 0)
    if len(rows) <= MOST_ROWS:
        return rows, np.ones(len(rows))
    levels = book.levels[rows]
    counts = np.bincount(levels)
    rising = np.sort(counts)
    quota = ((MOST_ROWS - rising.cumsum() + rising) / np.arange(len(counts), 0, -1)).max()
    chance = np.minimum(quota / np.maximum(counts, 1), 1)[levels]
    kept = np.random.default_rng(seed).random(len(rows)) < chance
    return rows[kept], 1 / chance[kept]
