"""Every fit that validation needs, spread over the cores."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from dataclasses import replace as changed
from functools import partial
from itertools import islice
from typing import Any

from msgspec.structs import replace

from scorecard.intake.book import Book
from scorecard.intake.split import Rows
from scorecard.progress import Progress
from scorecard.settings.settings import Settings
from scorecard.threads import alone, in_parallel, started
from scorecard.validate.attempts import Sizes, Trial, try_baselines, try_both, try_sizes
from scorecard.validate.baselines import BASELINES, load_scikit_learn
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

    def rivals(fold: tuple[Rows, Rows], tuned: dict[str, Tuning]) -> Trial:
        trial = on(fold, partial(try_baselines, learners=learners, searches=tuned), settings)
        return {key: changed(attempt, predict=None) for key, attempt in trial.items()}  # frees the fitted models

    progress("Cross-validating the card and the tree")
    uncut = plan.folds if plan.hand_cut else []
    jobs = [partial(on, fold, try_sizes, settings) for fold in plan.folds]
    jobs += [partial(on, fold, try_both, _freed(settings)) for fold in uncut]
    jobs += [partial(on, fold, try_both, settings) for fold in plan.other_folds]
    with started(jobs) as results:
        if learners or settings.balance != "none":
            load_scikit_learn()  # meanwhile, so that no later worker has to
        ours, sizes = zip(*islice(results, len(plan.folds)), strict=True)
        freed, other_way = list(islice(results, len(uncut))), list(results)
    if not learners and settings.balance == "none":
        return Trials(list(ours), {}, {}, list(sizes), freed, other_way)

    # A library that runs threads of its own may hang in a forked process, and we cannot know what others' do.
    fork = learners.keys() <= BASELINES.keys() - {"deep"}
    progress("Tuning the baselines")
    blocks, tune = plan.blocks(), partial(search, learners, settings, len(book))
    searches = [partial(tune, book, INNER_FOLDS)] * plan.small
    searches += [partial(tune, book.take(rows), plan.effort.inner) for rows, _ in blocks]
    tuned = in_parallel(searches, fork)
    last, by_fold = (
        tuned[0 if plan.small else -1],
        [t for t, (_, count) in zip(tuned[plan.small :], blocks, strict=True) for _ in range(count)],
    )

    progress("Cross-validating the baselines")
    with started([partial(rivals, *pair) for pair in zip(plan.folds, by_fold, strict=True)], fork) as theirs:
        final = alone(partial(try_baselines, book, plan.holdout, settings, learners, last))
        trials = [card_and_tree | baselines for card_and_tree, baselines in zip(ours, theirs, strict=True)]
    return Trials(trials, final, last, list(sizes), freed, other_way)


def _freed(settings: Settings) -> Settings:
    return replace(
        settings, columns={name: replace(column, cuts=(), groups=()) for name, column in settings.columns.items()}
    )
