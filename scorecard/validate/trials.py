"""Every fit that validation needs, spread over a few threads."""

from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from dataclasses import replace as changed
from functools import partial
from typing import Any

from msgspec.structs import replace

from scorecard.intake.book import Book
from scorecard.intake.split import Rows
from scorecard.progress import Progress
from scorecard.settings.settings import Settings
from scorecard.threads import thread_pool
from scorecard.validate.attempts import Sizes, Trial, try_baselines, try_both, try_sizes
from scorecard.validate.estimator import BaselineEstimator, Forecast, bare
from scorecard.validate.plan import FoldPlan
from scorecard.validate.search import INNER_FOLDS, Tuning, search


@dataclass(frozen=True)
class Trials:
    folds: list[Trial]
    final: Trial  # fitted on all the plan's rows and tried on the holdout; without the printed card and tree
    searches: dict[str, Tuning]  # that set the final fits
    sizes: list[Sizes]
    uncut: list[dict[str, Forecast]]  # in each fold, card and tree without the hand-set cuts; empty with none
    other_way: list[dict[str, Forecast]]  # card and tree in each of the plan's other folds


def run_trials(
    plan: FoldPlan, learners: Mapping[str, BaselineEstimator], settings: Settings, progress: Progress
) -> Trials:
    book = bare(plan.book)

    def on(fold: tuple[Rows, Rows], attempt: Callable[[Book, Book, Settings], Any], settings: Settings) -> Any:
        return attempt(book.take(fold[0]), book.take(fold[1]), settings)

    def rivals(fold: tuple[Rows, Rows], searched: Future) -> Trial:
        trial = on(fold, partial(try_baselines, learners=learners, searches=searched.result()), settings)
        return {key: changed(attempt, predict=None) for key, attempt in trial.items()}  # frees the fitted models

    progress("Tuning the baselines" if learners else "Cross-validating")
    with thread_pool() as pool:
        # A job waits only for jobs that were queued before it, so the pool cannot lock up.
        tune, searches = partial(search, learners, settings, len(book)), []
        for rows, count in plan.blocks():
            searches += [pool.submit(tune, book.take(rows), plan.effort.inner)] * count
        last = pool.submit(tune, book, INNER_FOLDS) if plan.small else searches[-1]
        ours = [pool.submit(on, fold, try_sizes, settings) for fold in plan.folds]
        final = pool.submit(lambda: try_baselines(book, plan.holdout, settings, learners, last.result()))
        theirs = [pool.submit(rivals, *pair) for pair in zip(plan.folds, searches, strict=True)]
        uncut = [pool.submit(on, fold, try_both, _freed(settings)) for fold in plan.folds if plan.hand_cut]
        other_way = [pool.submit(on, fold, try_both, settings) for fold in plan.other_folds]
        trials = []
        for own, others in zip(ours, theirs, strict=True):
            trials.append(own.result()[0] | others.result())
            progress(f"Cross-validating: {len(trials)} of {len(ours)} folds done")
        sizes = [job.result()[1] for job in ours]
        return Trials(trials, final.result(), last.result(), sizes, _results(uncut), _results(other_way))


def _results(jobs: list[Future]) -> list:
    return [job.result() for job in jobs]


def _freed(settings: Settings) -> Settings:
    return replace(settings, columns={name: replace(own, cuts=(), groups=()) for name, own in settings.columns.items()})
