"""What every model under comparison has in common: it learns from rows, and forecasts each outcome's share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from dataclasses import replace as changed
from typing import Any

import numpy as np
import pandas as pd
from msgspec.structs import replace
from numpy.typing import NDArray

from scorecard.intake.book import Book
from scorecard.intake.split import Rows, folds, sample
from scorecard.model.scorer import Scorer
from scorecard.settings.settings import Settings
from scorecard.validate.encoding import Coded, EncodedColumn, fit_columns

RESCORED_ROWS = 4_000
"""The most of its own training rows that a model is scored on."""

Shares = NDArray[np.float64]
"""For each row, the probability of each outcome level, worst first."""
Choice = dict[str, Any]
"""A value for each setting of a baseline."""


@dataclass(frozen=True)
class Forecast:
    shares: Shares
    merit: NDArray[np.float64]

    @classmethod
    def of_shares(cls, shares: Shares) -> "Forecast":
        """Merit is the expected grade from 0 to 1, which for a binary outcome is the chance of a good one."""
        return cls(shares, shares @ np.linspace(0, 1, shares.shape[1]))

    @classmethod
    def of_scorer(cls, scorer: Scorer, frame: pd.DataFrame) -> "Forecast":
        results = scorer.results(frame)
        return cls(scorer.shares(results), scorer.merit(results))

    @property
    def likeliest(self) -> NDArray[np.intp]:
        return self.shares.argmax(axis=1)


Predict = Callable[[pd.DataFrame], Forecast]


class TrainingSet:
    """The rows that a baseline may learn from, with whatever can be shared between its fits."""

    def __init__(self, book: Book, settings: Settings, columns: list[EncodedColumn] | None = None) -> None:
        self.book, self.settings = book, settings
        self.coded = fit_columns(book, settings) if columns is None else Coded(columns, book.frame)
        self.weights = book.weights / book.weights.mean()  # so that a penalty means the same whatever their unit
        self.width = len(book.outcome.names)
        self.memo: dict[Any, Any] = {}

    def code(self, frame: pd.DataFrame) -> Coded:
        return Coded(self.coded.columns, frame)

    def predictor(self, fitted: "Fitted") -> Predict:
        columns = self.coded.columns
        return lambda frame: Forecast.of_shares(fitted.shares(Coded(columns, frame)))

    def at_most(self, rows: int) -> "TrainingSet":
        if len(self.book) > rows and rows not in self.memo:
            self.memo[rows] = TrainingSet(
                sample(self.book, rows, self.settings.seed), self.settings, self.coded.columns
            )
        return self.memo.get(rows, self)


@dataclass(frozen=True)
class Losses:
    """A network's mean log loss after each round of training. Rounds count from 1."""

    training: tuple[float, ...]
    validation: tuple[float, ...]
    kept: int


@dataclass(frozen=True)
class Fitted:
    shares: Callable[[Coded], Shares]
    losses: Losses | None = None


@dataclass(frozen=True)
class BaselineEstimator:
    label: str
    fit: Callable[[TrainingSet, Choice], Fitted]
    # The values to try for each setting, given the number of rows. The search starts from the first of each.
    options: Callable[[int], Mapping[str, tuple]] = field(default=lambda rows: {})
    most_rows: int = 50_000
    cheap_rows: int = 0  # up to this many, its search can afford every inner fold

    def learn(self, training_set: TrainingSet, choice: Choice) -> Fitted:
        """Fit on a bounded sample. With one outcome or no input there is nothing to learn but the shares."""
        training_set = training_set.at_most(self.most_rows)
        shares = outcome_shares(training_set.book)
        if np.count_nonzero(shares) < 2 or not training_set.coded.columns:
            return Fitted(lambda rows: np.tile(shares, (len(rows.frame), 1)))
        return self.fit(training_set, choice)


def bare(book: Book) -> Book:
    """The book with nothing but its inputs, which is quicker to sample and hides the protected columns."""
    return changed(book, frame=book.frame[list(book.inputs)], protected=book.protected.iloc[:, :0], dates=None)


def inner_folds(book: Book, settings: Settings, count: int) -> list[tuple[Rows, Rows]]:
    """Folds within training rows. No reported figure rests on them, so a few large borrowers may be split up."""
    if book.borrowers is not None and len(np.unique(book.borrowers)) < 2 * count:
        book = changed(book, borrowers=None)
    return folds(book, replace(settings, folds=count))


def outcome_shares(book: Book) -> NDArray[np.float64]:
    return np.bincount(book.levels, book.weights, len(book.outcome.names)) / book.weights.sum()


def by_level(classifier: Any, inputs: Any, width: int) -> Shares:
    """A classifier's probabilities, with a column of zeros for each level that it never saw."""
    shares = np.zeros((len(inputs), width))
    shares[:, classifier.classes_] = classifier.predict_proba(inputs)
    return shares


def rescaled(shares: Shares, factors: NDArray[np.float64]) -> Shares:
    """The shares that follow when each outcome is made more or less common by its factor."""
    scaled = (shares + 1e-12) * factors
    return scaled / scaled.sum(axis=1, keepdims=True)


def anchoring(shares: Shares, weights: NDArray, real: NDArray[np.float64]) -> Callable[[Shares], Shares]:
    """What rescales a model's shares so that, on the rows which gave these, their mean is the real share."""
    soft, factors = 1e-3, np.ones(len(real))  # no factor can move a probability of exactly 0 or 1
    for _ in range(100):
        reached = weights @ rescaled(shares + soft, factors) / weights.sum()
        if np.allclose(reached, real, rtol=1e-3):
            break
        factors *= real / np.maximum(reached, 1e-12)
    return lambda forecast: rescaled(forecast + soft, factors)


def evening(book: Book) -> NDArray[np.float64]:
    """For each level, the factor that gives all the levels present the same weight."""
    shares = outcome_shares(book)
    return 1 / (np.where(shares > 0, shares, 1) * np.count_nonzero(shares))
