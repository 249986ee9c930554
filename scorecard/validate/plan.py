"""Which rows each fit learns from and is scored on. The work is bounded by counts of rows, never by the clock."""

from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from scorecard.intake.book import Book
from scorecard.intake.split import Partition, Rows, folds, sample
from scorecard.settings.settings import Settings

SMALL = 1_000
MOST_ROWS = 50_000
MOST_CELLS = 4_000_000


@dataclass(frozen=True)
class Effort:
    repeats: int  # of the folds
    searches: int  # in each repeat; the folds are shared out among them
    inner: int  # folds on which each of those searches scores a costly baseline

    @classmethod
    def suiting(cls, rows: int) -> "Effort":
        if rows < SMALL:
            return cls(repeats=3 if rows < SMALL / 2 else 2, searches=2, inner=1)
        return cls(repeats=1, searches=2, inner=2 if rows < 3 * SMALL else 1)


@dataclass(frozen=True)
class FoldPlan:
    book: Book  # the training rows, or a sample of them
    holdout: Book
    effort: Effort
    folds: list[tuple[Rows, Rows]]
    other_folds: list[tuple[Rows, Rows]]  # stratified the other way; none unless the book is small and has groups
    hand_cut: tuple[str, ...]  # inputs with cuts or groups set by hand

    @property
    def small(self) -> bool:
        return len(self.book) < SMALL

    @property
    def tests(self) -> list[Rows]:
        return [test for _, test in self.folds]

    def blocks(self) -> list[tuple[Rows, int]]:
        """The rows of each search, and how many folds in turn use its settings. Those folds score none of its rows."""
        searches, tests = [], self.tests
        for repeat in np.split(np.arange(len(tests)), self.effort.repeats):
            for block in np.array_split(repeat, min(self.effort.searches, len(repeat))):
                others = [tests[fold] for fold in repeat if fold not in block]
                searches.append((np.sort(np.concatenate(others)), len(block)))
        return searches


def make_plan(split: Partition, settings: Settings, effort: Effort | None = None) -> FoldPlan:
    most = min(MOST_ROWS, MOST_CELLS // max(len(split.train.inputs), 1))
    book, holdout = sample(split.train, most, settings.seed), sample(split.holdout, MOST_ROWS, settings.seed)
    effort = effort or Effort.suiting(len(book))
    other_way = replace(settings, stratify_protected=not settings.stratify_protected)
    return FoldPlan(
        book,
        holdout,
        effort,
        folds(book, settings, effort.repeats),
        folds(book, other_way, effort.repeats) if len(book) < SMALL and len(book.protected.columns) else [],
        tuple(name for name in book.inputs if settings.column(name).cuts or settings.column(name).groups),
    )
