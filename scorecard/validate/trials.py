"""Every fit that validation needs, spread over a few threads.

Threads start at once and are safe in any script or notebook. Each job keeps its numerical libraries to one thread, so
a result does not depend on the number of cores.
"""

import os
import warnings
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial

from msgspec.structs import replace
from threadpoolctl import ThreadpoolController

from scorecard.learn.fit import fit_both, fit_sizes
from scorecard.model.card import Card
from scorecard.model.scorer import Scorer
from scorecard.model.tree import Tree
from scorecard.progress import Progress
from scorecard.settings.settings import Settings
from scorecard.table.book import Book
from scorecard.table.split import Rows, folds, sample
from scorecard.validate.balance import Rebalanced
from scorecard.validate.figures import Brief, brief
from scorecard.validate.learner import Forecast, Learner, Lesson, Losses, Predict, bare
from scorecard.validate.plan import SMALL, Plan
from scorecard.validate.search import INNER_FOLDS, Search, search

KINDS = ("card", "tree")
SIZES = (0.125, 0.25, 0.375, 0.5, 0.75, 1)
"""The shares of the budget at which smaller cards and trees are tried."""
RESCORED_ROWS = 4_000
MOST_THREADS = 4


@dataclass(frozen=True)
class Attempt:
    """One model, fitted once and tried on rows that it never saw."""

    forecast: Forecast
    training: Brief | None  # on a sample of the rows that it was given
    rows: int
    predict: Predict | None = None  # kept for the final fit only
    losses: Losses | None = None


@dataclass(frozen=True)
class Trial:
    """One fold, or the final fit and the holdout."""

    plain: dict[str, Attempt] = field(default_factory=dict)
    balanced: dict[str, Attempt] = field(default_factory=dict)

    def __or__(self, other: "Trial") -> "Trial":
        return Trial(self.plain | other.plain, self.balanced | other.balanced)


Sizes = dict[str, list[tuple[Scorer, Forecast]]]
"""By kind, a model for each budget from the smallest to the full one."""


@dataclass(frozen=True)
class Trials:
    folds: list[Trial]
    final: Trial
    searches: dict[str, Search]  # that set the final fits
    sizes: list[Sizes]
    uncut: list[dict[str, Forecast]]  # for each fold, card and tree without the hand-set cuts; empty with none
    other_tests: list[Rows]  # folds stratified the other way; empty unless the book is small and has groups
    other_way: list[dict[str, Forecast]]


@contextmanager
def quiet_threads() -> Iterator[ThreadPoolExecutor]:
    libraries = ThreadpoolController()
    one_each = partial(libraries.select(user_api="openmp").limit, limits=1)  # OpenMP's limit is a thread's own
    pool = ThreadPoolExecutor(min(MOST_THREADS, os.cpu_count() or 1), initializer=one_each)
    # A candidate that does not converge simply scores worse, which is all that a user needs to know of it.
    with libraries.limit(limits=1), warnings.catch_warnings(record=True, action="ignore"):
        try:
            yield pool
        finally:
            pool.shutdown(cancel_futures=True)


def run_trials(
    plan: Plan, printed: Mapping[str, Scorer], learners: Mapping[str, Learner], settings: Settings, progress: Progress
) -> Trials:
    book, uncut = bare(plan.book), _without_hand_cuts(plan.book, settings)
    other_folds = []
    if len(book) < SMALL and len(plan.book.protected.columns):
        other_way = replace(settings, stratify_protected=not settings.stratify_protected)
        other_folds = folds(plan.book, other_way, plan.effort.repeats)
    with quiet_threads() as pool:
        # A job waits only for jobs that were queued before it, so the pool cannot lock up.
        searches = {}
        for rows, block in plan.blocks():
            searches |= dict.fromkeys(
                block, pool.submit(search, learners, book.take(rows), settings, plan.effort.inner)
            )
        last = pool.submit(search, learners, book, settings, INNER_FOLDS) if len(book) < SMALL else searches[block[-1]]
        own = [pool.submit(_own_models, book, fold, settings) for fold in plan.folds]
        final = pool.submit(_baselines, book, plan.holdout, learners, last, settings, final=True)
        rivals = [
            pool.submit(_fold_baselines, book, fold, learners, searches[place], settings)
            for place, fold in enumerate(plan.folds)
        ]
        free = [pool.submit(_forecasts, book, fold, uncut) for fold in plan.folds] if uncut else []
        others = [pool.submit(_forecasts, book, fold, settings) for fold in other_folds]
        progress("Searching for the baselines' settings" if learners else "Cross-validating")
        results = []
        for place, (ours, theirs) in enumerate(zip(own, rivals, strict=True), 1):
            results.append(ours.result()[0] | theirs.result())
            progress(f"Cross-validating: {place} of {len(own)} folds done")
        held = {kind: Attempt(Forecast.of_scorer(printed[kind], plan.holdout.frame), None, 0) for kind in KINDS}
        return Trials(
            results,
            Trial(held) | final.result(),
            last.result(),
            [job.result()[1] for job in own],
            [job.result() for job in free],
            [test for _, test in other_folds],
            [job.result() for job in others],
        )


def hand_cut(book: Book, settings: Settings) -> tuple[str, ...]:
    return tuple(name for name in book.inputs if settings.column(name).cuts or settings.column(name).groups)


def _without_hand_cuts(book: Book, settings: Settings) -> Settings | None:
    columns = {name: replace(column, cuts=(), groups=()) for name, column in settings.columns.items()}
    return replace(settings, columns=columns) if hand_cut(book, settings) else None


def _forecasts(book: Book, fold: tuple[Rows, Rows], settings: Settings) -> dict[str, Forecast]:
    scorers: tuple[Card, Tree] = fit_both(book.take(fold[0]), settings)
    frame = book.frame.take(fold[1])
    return {kind: Forecast.of_scorer(scorer, frame) for kind, scorer in zip(KINDS, scorers, strict=True)}


def _own_models(book: Book, fold: tuple[Rows, Rows], settings: Settings) -> tuple[Trial, Sizes]:
    train, frame = book.take(fold[0]), book.frame.take(fold[1])
    lines, rules = (
        sorted({max(2, round(most * s)) for s in SIZES}) for most in (settings.max_lines, settings.max_rules)
    )
    sizes: Sizes = {
        kind: [(scorer, Forecast.of_scorer(scorer, frame)) for scorer in scorers]
        for kind, scorers in zip(KINDS, fit_sizes(train, settings, lines, rules), strict=True)
    }
    seen, plain = sample(train, RESCORED_ROWS, settings.seed), {}
    for kind, (*_, (scorer, forecast)) in sizes.items():
        plain[kind] = Attempt(forecast, brief(seen, Forecast.of_scorer(scorer, seen.frame)), len(train))
    return Trial(plain), sizes


def _fold_baselines(
    book: Book, fold: tuple[Rows, Rows], learners: Mapping[str, Learner], searches: Future, settings: Settings
) -> Trial:
    return _baselines(book.take(fold[0]), book.take(fold[1]), learners, searches, settings, final=False)


def _baselines(
    train: Book, test: Book, learners: Mapping[str, Learner], searches: Future, settings: Settings, final: bool
) -> Trial:
    """Each baseline on the real rows and, if asked, every model on rebalanced ones."""

    def attempt(predict: Predict, seen: Book, rows: int, losses: Losses | None = None) -> Attempt:
        if final:
            return Attempt(predict(test.frame), None, rows, predict, losses)
        return Attempt(predict(test.frame), brief(seen, predict(seen.frame)), rows)

    def attempts(book: Book, correct: Rebalanced | None) -> Iterator[tuple[str, Attempt]]:
        lesson = Lesson(book, settings) if learners else None
        for name, learner in learners.items():
            assert lesson
            fitted, given = learner.learn(lesson, searches.result()[name].chosen), lesson.at_most(learner.most_rows)
            predict = lesson.predictor(fitted)
            seen = sample(given.book, min(RESCORED_ROWS, learner.most_rows // 4), settings.seed)
            yield (
                name,
                attempt(correct.corrected(predict) if correct else predict, seen, len(given.book), fitted.losses),
            )

    trial = Trial(dict(attempts(train, None)))
    if settings.balance != "none":
        even = Rebalanced(train, settings)
        for kind, scorer in zip(KINDS, fit_both(even.book, settings), strict=True):
            predict = even.corrected(partial(Forecast.of_scorer, scorer))
            trial.balanced[kind] = Attempt(predict(test.frame), None, len(even.book))
        trial.balanced.update(attempts(even.book, even))
    return trial
