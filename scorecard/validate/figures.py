"""How well a forecast matches what happened. Every figure is weighted; a figure that does not exist is NaN.

The predicted outcome is the likeliest one. Intervals are at 95%, and treat one borrower's loans as one observation.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scorecard.intake.book import Book
from scorecard.intake.split import Rows
from scorecard.stats.auc import Auc, by_borrower, concordance, influence
from scorecard.stats.estimates import Z
from scorecard.validate.estimator import Forecast

Interval = tuple[float, float]


@dataclass(frozen=True)
class Lead:
    """One model's AUC less another's on the same rows, with the paired interval."""

    auc: float
    interval: Interval


@dataclass(frozen=True)
class Brief:
    auc: float
    accuracy: float
    macro_f1: float


@dataclass(frozen=True)
class ClassFigures:
    name: str
    rows: int
    precision: float
    recall: float
    specificity: float
    f1: float


@dataclass(frozen=True)
class Figures(Brief):
    """Over folds, the three brief figures are means of the folds' own, and the rest pool all their rows."""

    auc_interval: Interval
    gini: float
    gini_interval: Interval
    lead: Lead  # over the card
    ks: float
    average_precision: float  # in finding the bad loans
    brier: float
    mean_probability: float  # of a bad outcome
    bad_rate: float
    bad_loans: int  # unweighted
    majority_accuracy: float
    balanced_accuracy: float
    specificity: float  # the share of good loans that are predicted good
    mean_error: float  # in grades
    classes: tuple[ClassFigures, ...]
    confusion: tuple[tuple[float, ...], ...]  # rows of each actual level by predicted level: unweighted, per repeat


class Scored:
    """One model's forecasts for parts of a book: the folds, or the holdout as a single part."""

    def __init__(self, book: Book, parts: Sequence[Rows], forecasts: Sequence[Forecast]) -> None:
        self.book, self.parts, self.forecasts = book, parts, forecasts
        self.briefs = [brief(book, forecast, rows) for rows, forecast in zip(parts, forecasts, strict=True)]
        self.aucs = np.array([part.auc for part in self.briefs])
        self.auc = mean(self.aucs.tolist())
        self.influence = self._influence()

    def _influence(self) -> NDArray:
        """Each borrower's pull on the mean AUC. A row that is scored in several repeats is still one row."""
        book, pulls = self.book, np.zeros(len(self.book))
        ranked = [place for place, part in enumerate(self.briefs) if not math.isnan(part.auc)]
        for place in ranked:
            rows = self.parts[place]
            pulls[rows] += influence(book.levels[rows], self.forecasts[place].merit, book.weights[rows]) / len(ranked)
        return by_borrower(pulls, book.borrowers)

    def lead_over(self, other: "Scored") -> Lead:
        lead = self.auc - other.auc
        half = Z * math.sqrt(self._variance(self.influence - other.influence, self.aucs - other.aucs))
        return Lead(lead, (lead - half, lead + half))

    def _variance(self, pulls: NDArray, by_part: NDArray) -> float:
        """DeLong's, unless the folds disagree by more, as they do when a fit is unsteady."""
        known, folds = by_part[~np.isnan(by_part)], len(self.book) / np.mean([len(rows) for rows in self.parts])
        return float(max(pulls @ pulls, known.var(ddof=1) / folds if len(known) > 1 else 0))

    def interval(self) -> Interval:
        if math.isnan(self.auc):
            return math.nan, math.nan
        estimate = Auc.of(self.auc, self._variance(self.influence, self.aucs), np.bincount(self.book.levels))
        return estimate.low, estimate.high

    def figures(self, card: "Scored") -> Figures:
        book, rows = self.book, np.concatenate(self.parts)
        shares = np.concatenate([forecast.shares for forecast in self.forecasts])
        levels, weights, bad, predicted = book.levels[rows], book.weights[rows], book.bad[rows], shares.argmax(axis=1)
        width, bad_levels = shares.shape[1], book.outcome.bad_levels
        probability = shares[:, :bad_levels].sum(axis=1)
        table = confusion(levels, predicted, weights, width)
        counts = confusion(levels, predicted, None, width) * len(book) / len(rows)
        classes = _classes(book, table)
        low, high = self.interval()
        ks, average_precision = _separation(bad, probability, weights)
        return Figures(
            auc=self.auc,
            accuracy=mean([part.accuracy for part in self.briefs]),
            macro_f1=mean([part.macro_f1 for part in self.briefs]),
            auc_interval=(low, high),
            gini=2 * self.auc - 1,
            gini_interval=(2 * low - 1, 2 * high - 1),
            lead=self.lead_over(card),
            ks=ks,
            average_precision=average_precision,
            brier=ratio(weights @ (probability - bad) ** 2, weights.sum()),
            mean_probability=ratio(weights @ probability, weights.sum()),
            bad_rate=ratio(weights @ bad, weights.sum()),
            bad_loans=sum(level.rows for level in classes[:bad_levels]),
            majority_accuracy=ratio(table.sum(axis=1).max(), table.sum()),
            balanced_accuracy=mean([level.recall for level in classes]),
            specificity=ratio(table[bad_levels:, bad_levels:].sum(), table[bad_levels:].sum()),
            mean_error=ratio(weights @ np.abs(predicted - levels), weights.sum()),
            classes=classes,
            confusion=tuple(map(tuple, counts.tolist())),
        )


def ratio(part: Any, whole: Any) -> float:
    return float(part / whole) if whole > 0 else math.nan


def mean(values: Sequence[float]) -> float:
    """Of those that exist."""
    known = [value for value in values if not math.isnan(value)]
    return ratio(sum(known), len(known))


def confusion(levels: NDArray, predicted: NDArray, weights: NDArray | None, width: int) -> NDArray:
    return np.bincount(levels * width + predicted, weights, width * width).reshape(width, width)


def _f1(table: NDArray) -> list[float]:
    """NaN for a level that is neither present nor predicted."""
    return list(map(ratio, 2 * table.diagonal(), table.sum(axis=0) + table.sum(axis=1)))


def brief(book: Book, forecast: Forecast, rows: Rows | slice = slice(None)) -> Brief:
    levels, weights = book.levels[rows], book.weights[rows]
    table = confusion(levels, forecast.likeliest, weights, forecast.shares.shape[1])
    return Brief(concordance(levels, forecast.merit, weights), ratio(table.trace(), table.sum()), mean(_f1(table)))


def _classes(book: Book, table: NDArray) -> tuple[ClassFigures, ...]:
    right, actual, predicted = table.diagonal(), table.sum(axis=1), table.sum(axis=0)
    others = table.sum() - actual
    columns = (
        np.bincount(book.levels, minlength=len(table)).tolist(),
        map(ratio, right, predicted),
        map(ratio, right, actual),
        map(ratio, others - (predicted - right), others),
        _f1(table),
    )
    return tuple(map(ClassFigures, book.outcome.names, *columns))


def has_both(bad: NDArray[np.bool_], weights: NDArray[np.float64]) -> bool:
    return bool(weights[bad].any() and weights[~bad].any())


def _separation(bad: NDArray[np.bool_], probability: NDArray, weights: NDArray) -> tuple[float, float]:
    """The Kolmogorov-Smirnov statistic and the average precision."""
    if not has_both(bad, weights):
        return math.nan, math.nan
    goods, bads = roc_curve(bad, probability, weights)
    caught = bads[1:] * weights[bad].sum()
    called = caught + goods[1:] * weights[~bad].sum()
    return float(np.abs(bads - goods).max()), float(np.diff(bads) @ (caught / called))


def roc_curve(bad: NDArray[np.bool_], probability: NDArray, weights: NDArray) -> tuple[NDArray, NDArray]:
    """The shares of good and of bad loans at or above each distinct probability, from none to all."""
    counted = weights > 0
    ranks = np.unique_inverse(-probability[counted])[1]
    goods, bads = (np.append(0, np.bincount(ranks, (weights * side)[counted]).cumsum()) for side in (~bad, bad))
    return goods / goods[-1], bads / bads[-1]
