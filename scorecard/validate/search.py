"""The search for a baseline's settings: by AUC for a binary outcome, and by macro-F1 for grades.

Settings are searched one at a time, each with the others at the best values so far. That tries every value for the
cost of their sum, where a grid costs their product.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from scorecard.intake.book import Book
from scorecard.intake.split import sample
from scorecard.settings.settings import Settings
from scorecard.validate.encoding import Coded
from scorecard.validate.estimator import BaselineEstimator, Choice, Forecast, TrainingSet, inner_folds
from scorecard.validate.figures import brief, mean

SEARCH_ROWS = 4_500
INNER_FOLDS = 3
MARGIN = {False: 0.08, True: 0.3}
"""By whether the outcome is graded, and over the root of the rows scored: about half a paired standard error."""


@dataclass(frozen=True)
class Tuning:
    chosen: Choice
    options: dict[str, tuple]
    tried: int


def search(
    learners: Mapping[str, BaselineEstimator], settings: Settings, rows: int, book: Book, inner: int
) -> dict[str, Tuning]:
    """Settings for fits on about `rows` rows, from `inner` of this book's folds, or all where that is cheap."""
    book, tests = sample(book, SEARCH_ROWS, settings.seed), []
    for fit, check in inner_folds(book, settings, INNER_FOLDS) if learners else ():
        training_set, unseen = TrainingSet(book.take(fit), settings), book.take(check)
        tests.append((training_set, unseen, training_set.code(unseen.frame)))
    return {
        name: _coordinate_search(
            learner, tests if len(book) <= learner.cheap_rows else tests[:inner], min(rows, learner.most_rows)
        )
        for name, learner in learners.items()
    }


def _coordinate_search(learner: BaselineEstimator, tests: list[tuple[TrainingSet, Book, Coded]], rows: int) -> Tuning:
    def score(choice: Choice) -> float:
        scores = []
        for training_set, unseen, coded in tests:
            figures = brief(unseen, Forecast.of_shares(learner.learn(training_set, choice).shares(coded)))
            scores.append(figures.macro_f1 if unseen.outcome.graded else figures.auc)
        return mean(scores)

    options = dict(learner.options(rows))
    chosen = {setting: values[0] for setting, values in options.items()}
    steps = [(setting, value) for setting, values in options.items() for value in values[1:]]
    best = score(chosen) if steps else 0.0
    # A change has to win by more than a trifle, and by more on fewer rows, or the search would chase noise.
    margin = MARGIN[tests[0][1].outcome.graded] / np.sqrt(sum(len(unseen) for _, unseen, _ in tests))
    for setting, value in steps:
        if (reached := score(chosen | {setting: value})) > best + margin:
            chosen, best = chosen | {setting: value}, reached
    return Tuning(chosen, options, len(steps) + 1)
