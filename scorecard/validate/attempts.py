"""One fold's work: fit on its training rows, and forecast rows that the fit never saw."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from scorecard.intake.book import Book
from scorecard.intake.split import sample
from scorecard.learn.fit import fit_both, fit_sizes
from scorecard.model.scorer import Scorer
from scorecard.settings.settings import Settings
from scorecard.validate.balance import Rebalanced
from scorecard.validate.estimator import RESCORED_ROWS, BaselineEstimator, Forecast, Losses, Predict, TrainingSet
from scorecard.validate.figures import Brief, brief
from scorecard.validate.search import Tuning

KINDS = ("card", "tree")
SIZES = (0.125, 0.25, 0.375, 0.5, 0.75, 1)
"""The shares of the budget at which cards and trees are tried."""


@dataclass(frozen=True)
class Attempt:
    forecast: Forecast
    rows: int  # that it learnt from
    training: Brief | None = None  # on a sample of those rows
    predict: Predict | None = None
    losses: Losses | None = None


Trial = dict[tuple[str, bool], Attempt]
"""By the model's name and whether its rows were rebalanced."""
Sizes = dict[str, list[tuple[Scorer, Forecast]]]
"""By kind, a model for each budget from the smallest to the full one."""


def _on_own_rows(predict: Predict, book: Book, rows: int, settings: Settings) -> Brief:
    seen = sample(book, rows, settings.seed)
    return brief(seen, predict(seen.frame))


def try_both(train: Book, test: Book, settings: Settings) -> dict[str, Forecast]:
    scorers = zip(KINDS, fit_both(train, settings), strict=True)
    return {kind: Forecast.of_scorer(scorer, test.frame) for kind, scorer in scorers}


def try_sizes(train: Book, test: Book, settings: Settings) -> tuple[Trial, Sizes]:
    budgets = [sorted({max(2, round(most * s)) for s in SIZES}) for most in (settings.max_lines, settings.max_rules)]
    trial: Trial = {}
    sizes: Sizes = {}
    fitted: Iterable[Sequence[Scorer]] = fit_sizes(train, settings, *budgets)
    for kind, scorers in zip(KINDS, fitted, strict=True):
        sizes[kind] = [(scorer, Forecast.of_scorer(scorer, test.frame)) for scorer in scorers]
        full, forecast = sizes[kind][-1]
        training = _on_own_rows(partial(Forecast.of_scorer, full), train, RESCORED_ROWS, settings)
        trial[kind, False] = Attempt(forecast, len(train), training)
    return trial, sizes


def try_baselines(
    train: Book,
    test: Book,
    settings: Settings,
    learners: Mapping[str, BaselineEstimator],
    searches: Mapping[str, Tuning],
) -> Trial:
    """Each baseline on the real rows and, if the settings ask, every model on rebalanced ones."""
    trial: Trial = {}

    def teach(book: Book, balanced: bool, corrected: Callable[[Predict], Predict]) -> None:
        training_set = TrainingSet(book if learners else book.without(book.inputs), settings)
        for name, learner in learners.items():
            fitted, given = (
                learner.learn(training_set, searches[name].chosen),
                training_set.at_most(learner.most_rows).book,
            )
            raw = training_set.predictor(fitted)
            training = _on_own_rows(raw, given, min(RESCORED_ROWS, learner.most_rows // 4), settings)
            predict = corrected(raw)
            trial[name, balanced] = Attempt(predict(test.frame), len(given), training, predict, fitted.losses)

    teach(train, False, lambda predict: predict)
    if settings.balance != "none":
        even = Rebalanced(train, settings)
        for kind, scorer in zip(KINDS, fit_both(even.book, settings), strict=True):
            trial[kind, True] = Attempt(even.corrected(partial(Forecast.of_scorer, scorer))(test.frame), len(even.book))
        teach(even.book, True, even.corrected)
    return trial
