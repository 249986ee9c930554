"""Rebalancing the outcomes of training rows, and correcting a model's probabilities back to the real rates.

The textbook correction assumes that a model is calibrated on the rows it learnt from, which copied, invented or
condensed rows do not give. So some real rows are set aside first, and each outcome's odds are scaled until the mean
forecast on them is its real rate.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.intake.book import Book
from scorecard.intake.split import sample
from scorecard.settings.settings import Settings
from scorecard.validate.estimator import Forecast, Predict, TrainingSet, anchoring, evening, inner_folds, outcome_shares

SET_ASIDE = 6
"""One training row in this many is kept real, for the correction."""
FEWEST_KEPT = 20
"""Undersampling leaves at least this many rows of an outcome, or a grade with one row would empty the book."""
MOST_ROWS = {"smote": 20_000, "condensed": 1_500}


class Rebalanced:
    def __init__(self, book: Book, settings: Settings) -> None:
        fit, check = inner_folds(book, settings, SET_ASIDE)[-1]
        self.book = rebalance(book.take(fit), settings)
        self.check, self.real = sample(book.take(check), 5_000, settings.seed), outcome_shares(book)

    def corrected(self, predict: Predict) -> Predict:
        anchor = anchoring(predict(self.check.frame).shares, self.check.weights, self.real)
        return lambda frame: Forecast.of_shares(anchor(predict(frame).shares))


def rebalance(book: Book, settings: Settings) -> Book:
    """The book with its outcomes evened out. Copies of one row count as one borrower, so no later split parts them."""
    if book.levels.min() == book.levels.max():
        return book
    if settings.balance == "weights":
        return replace(book, weights=book.weights * evening(book)[book.levels])
    book = sample(book, MOST_ROWS.get(settings.balance, len(book)), settings.seed)
    counts = np.bincount(book.levels)
    mean_weights = np.bincount(book.levels, book.weights) / np.maximum(counts, 1)
    borrowers = np.arange(len(book)) if book.borrowers is None else book.borrowers
    book = replace(book, weights=book.weights / mean_weights[book.levels], borrowers=borrowers)
    if settings.balance == "smote":
        return _smote(book, settings)
    if settings.balance == "condensed":
        return _condense(book, settings)
    present = counts[counts > 0]
    size = {"under": max(present.min(), FEWEST_KEPT), "over": present.max(), "both": present.mean()}[settings.balance]
    return _resize(book, int(size), settings)


def _sizes(book: Book, size: Callable[[int], int]) -> dict[int, int]:
    return {level: size(count) for level, count in enumerate(np.bincount(book.levels).tolist()) if count}


def _pick(sampler: Any, book: Book, points: NDArray | None = None) -> Book:
    sampler.fit_resample(np.zeros((len(book), 1)) if points is None else points, book.levels)
    return book.take(sampler.sample_indices_)


def _resize(book: Book, size: int, settings: Settings) -> Book:
    from imblearn.over_sampling import RandomOverSampler  # imported here because most builds never rebalance
    from imblearn.under_sampling import RandomUnderSampler

    fewer = _sizes(book, lambda count: min(count, size))
    book = _pick(RandomUnderSampler(sampling_strategy=fewer, random_state=settings.seed), book)
    if settings.balance == "under":
        return book
    return _pick(RandomOverSampler(sampling_strategy=_sizes(book, lambda _: size), random_state=settings.seed), book)


def _condense(book: Book, settings: Settings) -> Book:
    from imblearn.under_sampling import CondensedNearestNeighbour

    if not book.inputs:
        return book
    # Each outcome is condensed against the rarest, so one with next to no rows would leave next to none of any.
    counts = np.bincount(book.levels)[book.levels]
    rare = counts < min(FEWEST_KEPT, np.sort(np.bincount(book.levels))[-2])
    common, points = np.flatnonzero(~rare), TrainingSet(book, settings).coded.matrix("standard")
    sampler = CondensedNearestNeighbour(random_state=settings.seed)
    sampler.fit_resample(points[common], book.levels[common])
    return book.take(np.union1d(common[sampler.sample_indices_], np.flatnonzero(rare)))


def _smote(book: Book, settings: Settings) -> Book:
    """Amounts are interpolated. Categories, blanks and special codes are taken from the neighbours as they are."""
    from imblearn.over_sampling import SMOTE, SMOTENC

    counts = np.bincount(book.levels)
    wanted = {level: int(counts.max()) for level, count in enumerate(counts) if 1 < count < counts.max()}
    if not (wanted and book.inputs):
        return book
    parts = [_Parts(book.frame[name], list(settings.specials(name))) for name in book.inputs]
    points = np.column_stack([part.amounts for part in parts] + [part.states for part in parts])
    is_state, varies = np.arange(points.shape[1]) >= len(parts), np.ptp(points, axis=0) > 0
    varies[0] = True  # SMOTE wants one amount at least, even if it is all zeros
    options: dict[str, Any] = {"sampling_strategy": wanted, "random_state": settings.seed}
    options["k_neighbors"] = min(5, counts[list(wanted)].min() - 1)
    sampler = SMOTENC(is_state[varies].tolist(), **options) if is_state[varies].any() else SMOTE(**options)
    resampled, levels = sampler.fit_resample(points[:, varies], book.levels)
    made = np.zeros((len(levels) - len(book), points.shape[1]))
    made[:, varies] = resampled[len(book) :]
    columns = map(_Parts.join, parts, made.T[~is_state], made.T[is_state].astype(np.intp))
    frames = [book.frame[list(book.inputs)], pd.DataFrame(dict(zip(book.inputs, columns, strict=True)))]
    frame, weights = pd.concat(frames, ignore_index=True), np.append(book.weights, np.ones(len(made)))
    return Book(frame, book.inputs, book.outcome, levels, weights, frame.iloc[:, :0], ages=book.ages)


class _Parts:
    """A column as standardised amounts and as states. A category's amounts are all zero."""

    PLAIN = -np.inf  # the state of an ordinary amount

    def __init__(self, values: pd.Series, specials: list[float]) -> None:
        self.numeric, self.amounts = not isinstance(values.dtype, pd.CategoricalDtype), np.zeros(len(values))
        if self.numeric:
            plain = (np.isfinite(values) & ~values.isin(specials)).to_numpy()
            known = values.to_numpy()[plain].clip(-1e150, 1e150) if plain.any() else np.zeros(1)
            self.mean, self.spread, self.whole = known.mean(), known.std() or 1.0, not (known % 1).any()
            self.amounts[plain] = (known - self.mean) / self.spread
            values = values.mask(plain, self.PLAIN)
        self.states, self.values = pd.factorize(values, use_na_sentinel=False)

    def join(self, amounts: NDArray[np.float64], states: NDArray[np.intp]) -> Any:
        values = self.values.take(states)
        if not self.numeric:
            return values
        numbers = amounts * self.spread + self.mean
        # A fraction in a column of whole numbers would mark its row as invented, and so give away its outcome.
        return np.where(values == self.PLAIN, numbers.round() if self.whole else numbers, values)
