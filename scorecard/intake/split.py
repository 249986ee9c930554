"""Holdout, folds and samples.

Rows are dealt out in units: a borrower with all their loans, or else one row. The units are lined up by outcome, then
by protected group, then at random, and dealt in turn, so each part gets its share of every stratum, however small.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.errors import InputError
from scorecard.intake.book import Book
from scorecard.settings.settings import Settings
from scorecard.words.findings import Finding, paragraph

Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Partition:
    train: Book
    holdout: Book
    method: Finding
    out_of_time: bool = False
    notices: tuple[Finding, ...] = ()

    @property
    def booked(self) -> "Partition":
        return replace(self, train=self.train.booked, holdout=self.holdout.booked)


def split(book: Book, settings: Settings) -> Partition:
    if book.dates is not None:
        return _out_of_time(book, book.dates, settings)
    places = _line_up(book, _strata(book, settings.stratify_protected), np.random.default_rng(settings.seed))
    held = _every(places, settings.holdout)
    for level in _absent_levels(book, ~held):
        held &= ~np.isin(places, places[book.levels == level][:1])  # training must see every outcome there is
    if not (held & book.known).any():
        raise InputError(
            f"{book.known.sum()} loans of {places.max() + 1} borrowers are too few to hold any out for testing."
        )
    strata = ["outcome", *(book.protected.columns if settings.stratify_protected else ())]
    together = None if book.borrowers is None else Finding("split.together")
    method = paragraph([Finding("split.random", share=held.mean(), strata=strata), together])
    return Partition(book.take(np.flatnonzero(~held)), book.take(np.flatnonzero(held)), method)


def _out_of_time(book: Book, dates: NDArray[np.datetime64], settings: Settings) -> Partition:
    """The latest loans, cut between two days. A borrower goes where their first loan goes, so none is lost."""
    days = pd.Series(dates)
    if book.borrowers is not None:
        days = days.groupby(book.borrowers).transform("min")
    counts = days[book.known].value_counts().sort_index()
    if len(counts) > 1:
        from_here = counts[::-1].cumsum()[::-1].iloc[1:] / counts.sum()
        start = (from_here - settings.holdout).abs().idxmin()
        held = (days >= start).to_numpy()
        share = held[book.known].mean()
        # A file may date only the loans that were made.
        held = np.where(days.isna(), np.random.default_rng(settings.seed).random(len(book)) < share, held)
        if settings.holdout / 4 <= share <= 0.6 and _both_outcomes(book, held) and _both_outcomes(book, ~held):
            code = "split.loans" if book.borrowers is None else "split.borrowers"
            method = Finding(code, start=f"{start:%Y-%m-%d}", share=share)
            return Partition(
                book.take(np.flatnonzero(~held)), book.take(np.flatnonzero(held)), method, out_of_time=True
            )
    notice = Finding("split.no_date")
    random = split(replace(book, dates=None), settings)
    return replace(random, method=paragraph([random.method, notice]), notices=(notice,))


def _both_outcomes(book: Book, rows: Mask) -> bool:
    levels = book.levels[rows & book.known]
    return bool(levels.min() < levels.max())


def _absent_levels(book: Book, rows: Mask) -> Rows:
    return np.flatnonzero(np.bincount(book.levels[rows & book.known], minlength=book.levels.max() + 1) == 0)


def folds(book: Book, settings: Settings, repeats: int = 1) -> list[tuple[Rows, Rows]]:
    """The training and test rows of each fold, one repeat after another."""
    random, strata = np.random.default_rng(settings.seed), _strata(book, settings.stratify_protected)
    pairs = []
    for _ in range(repeats):
        places = _line_up(book, strata, random)
        count = min(settings.folds, places.max() + 1)
        if count < 2:
            raise InputError("Cross-validation needs at least two borrowers among the training rows.")
        fold = places % count
        pairs += [(np.flatnonzero(fold != number), np.flatnonzero(fold == number)) for number in range(count)]
    return pairs


def sample(book: Book, rows: int, seed: int) -> Book:
    """About `rows` rows in the book's own mix of outcomes and groups, with a row of every outcome that it holds."""
    if len(book) <= rows:
        return book
    places = _line_up(replace(book, borrowers=None), _strata(book, True), np.random.default_rng(seed))
    chosen = _every(places, rows / len(book))
    for level in _absent_levels(book, chosen):
        chosen[np.flatnonzero(book.levels == level)[:1]] = True
    return book.take(np.flatnonzero(chosen))


def _strata(book: Book, by_group: bool) -> Rows:
    """A number for each row that sorts by outcome first. Rows without one come last."""
    strata = np.where(book.known, book.levels, len(book.outcome.names))
    for group in book.groups.values() if by_group else ():
        strata = pd.factorize(strata * (len(group.categories) + 1) + group.codes + 1, sort=True)[0]
    return strata


def _line_up(book: Book, strata: Rows, random: np.random.Generator) -> Rows:
    """The place in the line of each row's unit."""
    units = np.arange(len(book))
    if book.borrowers is not None:
        units = pd.factorize(book.borrowers)[0]
        worst = np.full(units.max() + 1, strata.max())
        np.minimum.at(worst, units, strata)
        sizes = np.bincount(units)
        strata = worst * (sizes.max() + 1) + sizes  # like sizes stand together, which evens out the parts
    shuffled = random.permutation(len(strata))
    order = shuffled[np.argsort(strata.astype(np.min_scalar_type(strata.max()))[shuffled], kind="stable")]
    places = np.empty(len(order), np.intp)
    places[order] = np.arange(len(order))
    return places[units]


def _every(places: Rows, share: float) -> Mask:
    """Evenly spaced places that make up this share of the line."""
    return np.floor((places + 1) * share + 0.5) > np.floor(places * share + 0.5)
