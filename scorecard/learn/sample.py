"""The rows and bins on which a card or tree is searched for.

A large book is searched on a sample that keeps as many of its rarer outcomes as it can. Points, rates and counts
always come from every row.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from scorecard.intake.book import Book
from scorecard.learn.arrays import Floats, Ints
from scorecard.learn.bins import LONGEST_LIST, Prebins, bin_column
from scorecard.learn.borrowers import column_credits
from scorecard.learn.counts import Codes
from scorecard.learn.inputs import describe
from scorecard.learn.logit import Target, make_target
from scorecard.learn.orderings import Protection, controls_of
from scorecard.learn.shortlist import shortlist
from scorecard.learn.weights import Weighing, believed
from scorecard.model.inputs import Input
from scorecard.settings.settings import Settings
from scorecard.stats.sampling import even_rates
from scorecard.values.names import has_column

MOST_ROWS = 50_000
_MOST_UNLISTED = 0.1  # the share of rows in categories too rare to name, whose applicants are referred
_ALL_CUTS = 600  # shared among the columns


@dataclass(frozen=True)
class Sample:
    weighing: Weighing
    columns: tuple[Prebins, ...]
    codes: Codes
    target: Target
    rows: Ints  # positions in the book
    loans: Floats  # how many of the book's loans each row stands for
    counts: Floats  # the bad loans in each bin and then all its loans
    credits: Floats  # for each column, what its evidence is multiplied by; 1 unless borrowers repeat
    complete: bool  # no row that has a weight is left out
    passed_over: int  # columns that missed the shortlist

    @cached_property
    def weights(self) -> Floats:
        """The weight in each bin."""
        return self.codes.totals(self.target.weights)

    @cached_property
    def sums(self) -> Floats:
        """The weighted sum of the outcome levels in each bin."""
        return self.codes.totals(self.target.weights * self.target.levels)

    @cached_property
    def size(self) -> float:
        """How many loans' worth of evidence the rows hold."""
        return float(min(self.target.weights.sum(), self.loans.sum()))


def draw(book: Book, weighing: Weighing, settings: Settings) -> Sample:
    rows, stands_for = _rows(book, settings.seed)
    loans, levels = weighing.loans[rows], book.levels[rows]
    target = make_target(levels, believed(weighing.within[rows] * stands_for, levels, loans), len(book.outcome.names))
    cuts = int(np.clip(min(2.5 * loans.sum() ** (1 / 3), _ALL_CUTS / max(len(book.inputs), 1)), 20, 80))
    columns, codes = [], []
    for name in (name for name in book.inputs if settings.column(name).use != "never"):
        cells = book.frame[name] if len(rows) == len(book) else book.frame[name].take(rows)
        input = describe(book, name, settings)
        bins = bin_column(cells, loans, input, controls_of(input, settings), Protection.of(book, name), cuts)
        if len(bins) > 1 and (bins.wanted or has_column(settings.allow, name) or _listable(cells, input)):
            columns.append(bins)
            codes.append(bins.locate(cells, loans))
    kept = shortlist(columns, codes, target)
    codes, credits = [codes[column] for column in kept], np.ones(len(kept))
    if book.borrowers is not None:
        credits = column_credits(book.borrowers[rows], levels, codes)
    binned, held = (
        Codes.of(codes, [len(columns[column]) for column in kept], len(rows)),
        loans * stands_for,
    )
    return Sample(
        weighing,
        tuple(columns[column] for column in kept),
        binned,
        target,
        rows,
        loans * stands_for,
        np.array([binned.totals(held * (levels < book.outcome.bad_levels)), binned.totals(held)]),
        credits,
        complete=bool(stands_for.max() == 1),
        passed_over=len(columns) - len(kept),
    )


def _listable(cells: pd.Series, input: Input) -> bool:
    """Whether an officer could look through the column's categories, and would find most applicants' among them."""
    if input.kind == "number":
        return True
    categories, listed = pd.Categorical(cells), set(input.levels)
    rows = np.bincount(categories.codes.astype(np.intp) + 1, minlength=len(categories.categories) + 1)[1:]
    unlisted = rows @ [level not in listed for level in categories.categories.tolist()]
    return bool(np.count_nonzero(rows) <= LONGEST_LIST and unlisted <= _MOST_UNLISTED * len(cells))


def _rows(book: Book, seed: int) -> tuple[Ints, Floats]:
    """The rows to search on, and how many rows each stands for."""
    rows = np.flatnonzero(book.weights > 0)
    if len(rows) <= MOST_ROWS:
        return rows, np.ones(len(rows))
    levels = book.levels[rows]
    chance = even_rates(np.bincount(levels), MOST_ROWS)[levels]
    kept = np.random.default_rng(seed).random(len(rows)) < chance
    return rows[kept], 1 / chance[kept]
