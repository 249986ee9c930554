"""Which rows each fit learns from and is scored on. The work is bounded by counts of rows, never by the clock."""

from dataclasses import dataclass

import numpy as np

from scorecard.settings.settings import Settings
from scorecard.table.book import Book
from scorecard.table.split import Rows, Split, folds, sample

SMALL = 1_000
"""A book with fewer training rows than this gets repeated folds."""
MOST_ROWS = 50_000
MOST_CELLS = 4_000_000


@dataclass(frozen=True)
class Effort:
    repeats: int  # of the folds
    searches: int  # in each repeat; the folds are shared out among them
    inner: int  # folds that each of those searches scores its candidates on

    @classmethod
    def suiting(cls, rows: int) -> "Effort":
        if rows < SMALL:
            return cls(repeats=3, searches=2, inner=1)
        return cls(repeats=1, searches=2, inner=3 if rows < 3 * SMALL else 1)


@dataclass(frozen=True)
class Plan:
    book: Book  # the training rows, or a sample of them
    holdout: Book
    folds: list[tuple[Rows, Rows]]
    effort: Effort

    @property
    def tests(self) -> list[Rows]:
        return [test for _, test in self.folds]

    def blocks(self) -> list[tuple[Rows, list[int]]]:
        """The rows of each search, with the folds that use its settings. None of those folds scores any of them."""
        found = []
        for repeat in np.split(np.arange(len(self.folds)), self.effort.repeats):
            for block in np.array_split(repeat, min(self.effort.searches, len(repeat))):
                others = [self.tests[fold] for fold in repeat if fold not in block]
                found.append((np.sort(np.concatenate(others)), block.tolist()))
        return found


def make_plan(split: Split, settings: Settings, effort: Effort | None = None) -> Plan:
    def bounded(book: Book) -> Book:
        return sample(book, min(MOST_ROWS, MOST_CELLS // max(len(split.train.inputs), 1)), settings.seed)

    book = bounded(split.train)
    effort = effort or Effort.suiting(len(book))
    return Plan(book, bounded(split.holdout), folds(book, settings, effort.repeats), effort)
