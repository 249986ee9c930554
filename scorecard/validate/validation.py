"""The validation stage: the card, the tree and the baselines on the same folds and the same holdout.

Cross-validated figures describe the procedure, refitted in each fold. Holdout figures of the card and the tree are
those of the printed models, which are never rebalanced. The result holds counts and figures, and no applicant's row.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.intake.book import Book
from scorecard.intake.split import Partition, sample
from scorecard.model.model import CardModel, Model, TreeModel
from scorecard.progress import Progress
from scorecard.settings.settings import Settings
from scorecard.stats.backtest import BandTest
from scorecard.threads import alone
from scorecard.validate import stability
from scorecard.validate.attempts import KINDS, Attempt
from scorecard.validate.balance import MOST_ROWS
from scorecard.validate.baselines import BASELINES, chosen_baselines
from scorecard.validate.curves import Curves, Distribution, curves, distribution, grade_tests
from scorecard.validate.encoding import MOST_INPUTS
from scorecard.validate.estimator import Forecast, Losses, Predict, TrainingSet, bare
from scorecard.validate.figures import Brief, Figures, Lead, Scored
from scorecard.validate.moves import Moves, moves
from scorecard.validate.plan import Effort, FoldPlan, make_plan
from scorecard.validate.search import SEARCH_ROWS, Tuning
from scorecard.validate.trials import Trials, run_trials
from scorecard.validate.verdict import after_overrules, headline, holdout_notices, recommend
from scorecard.words.findings import Finding, paragraph

BLACK_BOXES = ("knn", "nn")
LABELS = {"card": "Points card", "tree": "Rulebook"}
Predictor = Callable[[pd.DataFrame], NDArray[np.float64]]


@dataclass(frozen=True)
class Fold:
    training: Brief | None
    validation: Brief


@dataclass(frozen=True)
class ModelFigures:
    label: str
    cv: Figures
    holdout: Figures
    folds: tuple[Fold, ...]
    rows: int  # that the model scored on the holdout learnt from
    search: Tuning | None
    losses: Losses | None


@dataclass(frozen=True)
class Rebalancing:
    """One model with and without rebalancing."""

    cv: tuple[Figures, Figures]  # unbalanced, then balanced
    holdout: tuple[Figures, Figures]
    gain: Lead  # in cross-validated AUC, from rebalancing


@dataclass(frozen=True)
class Method:
    split: Finding
    out_of_time: bool
    training_rows: int
    holdout_rows: int
    validated_rows: int  # the sample of the training rows that the folds and the baselines use
    scored_rows: int  # the sample of the holdout
    inputs: tuple[str, ...]
    baseline_inputs: int
    folds: int
    effort: Effort
    search_rows: int
    smallest_cell: int
    weighted: bool
    refit: bool
    balance: Finding | None  # the method
    balance_rows: int | None  # the most rows that it works on


@dataclass(frozen=True)
class Validation:
    headline: Finding
    recommended: Literal["card", "tree"]
    recommendation: Finding
    notices: tuple[Finding, ...]
    method: Method
    models: dict[str, ModelFigures]
    balance: dict[str, Rebalancing]
    curves: dict[str, Curves]
    distributions: dict[str, Distribution]
    grades: dict[str, tuple[BandTest, ...]]
    moves: Moves | None
    sizes: dict[str, tuple[stability.Size, ...]]
    inputs: tuple[stability.InputRecurrence, ...]
    rules: tuple[stability.RuleRecurrence, ...]
    stratification: tuple[stability.Stratification, ...]  # the way in use first
    hand_cut: tuple[str, ...]  # columns with cuts or groups set by hand
    hand_cut_cost: dict[str, Lead]  # by kind: the AUC that freeing them would add
    predictors: dict[str, Predictor] = field(repr=False, compare=False)


def validate(
    split: Partition,
    models: Mapping[str, Model],
    settings: Settings,
    progress: Progress,
    classifiers: Mapping[str, Any],
    effort: Effort | None = None,
    offered: Book | None = None,
) -> Validation:
    """`classifiers` are the user's own. `effort` follows the size of the book unless it is given.

    The review asks whether the black boxes would lean on a proxy that was removed. `offered` is the book that holds it.
    """
    learners, notices = chosen_baselines(settings.baselines)
    if classifiers:
        from scorecard.validate.custom import custom_estimators  # which imports scikit-learn

        learners |= custom_estimators(classifiers)
    card, tree = cast(CardModel, models["card"]), cast(TreeModel, models["tree"])
    scorers, plan = {"card": card.scorer, "tree": tree.scorer}, make_plan(split, settings, effort)
    trials = run_trials(plan, learners, settings, progress)
    for kind, scorer in scorers.items():
        trials.final[kind, False] = Attempt(Forecast.of_scorer(scorer, plan.holdout.frame), len(split.train))
    # Under rebalancing the baselines are reported balanced, while the card and the tree stay as printed.
    ways = dict.fromkeys(KINDS, False) | dict.fromkeys(learners, settings.balance != "none")
    figures, balance = _compare(
        plan, trials, ways, LABELS | {name: estimator.label for name, estimator in learners.items()}
    )
    reported = {name: trials.final[name, balanced] for name, balanced in ways.items()}
    lines, rules, rivals = card.card.n_lines, len(tree.rulings), _rivals(figures, balance)
    edited = {kind: figures[kind].holdout for kind in KINDS if models[kind].policy.edits}
    refits = [fold["tree"][-1][0] for fold in trials.sizes]
    return Validation(
        paragraph([headline(figures["card"].cv, figures["tree"].cv, rivals, lines, rules), *after_overrules(edited)]),
        *recommend(figures["tree"].cv, lines, rules),
        notices=notices + holdout_notices(figures["card"].cv, figures["card"].holdout, split.out_of_time),
        method=_method(split, plan, settings),
        models=figures,
        balance=balance,
        curves={name: curves(plan.holdout, attempt.forecast) for name, attempt in reported.items()},
        distributions={kind: distribution(models[kind], plan.holdout) for kind in KINDS},
        grades={kind: grade_tests(models[kind], plan.holdout, settings.audit.smallest_cell) for kind in KINDS},
        moves=moves(card, tree, [plan.book, plan.holdout], settings.audit.smallest_cell),
        sizes={kind: stability.by_size(plan, trials.sizes, kind) for kind in KINDS},
        inputs=stability.input_recurrence(scorers, trials.sizes),
        rules=stability.rule_recurrence(tree.tree, refits, plan.book),
        stratification=_both_ways(plan, trials, settings.stratify_protected),
        hand_cut=plan.hand_cut,
        hand_cut_cost={kind: _hand_cut_cost(plan, trials, kind) for kind in KINDS if trials.uncut},
        predictors=_black_boxes(reported, trials, offered, len(plan.book), settings),
    )


def _black_boxes(
    reported: Mapping[str, Attempt], trials: Trials, offered: Book | None, rows: int, settings: Settings
) -> dict[str, Predictor]:
    """As validated or, given `offered`, fitted on that book with the settings already chosen."""
    names = [name for name in BLACK_BOXES if name in reported]
    if offered is None or not names:
        return {name: partial(_merit, cast(Predict, reported[name].predict)) for name in names}
    training_set = TrainingSet(sample(bare(offered), rows, settings.seed), settings)
    jobs = [partial(BASELINES[name].learn, training_set, trials.searches[name].chosen) for name in names]
    fits = dict(zip(names, map(alone, jobs), strict=True))
    return {name: partial(_merit, training_set.predictor(fitted)) for name, fitted in fits.items()}


def _merit(predict: Predict, frame: pd.DataFrame) -> NDArray[np.float64]:
    return predict(frame).merit


def _rivals(figures: dict[str, ModelFigures], balance: dict[str, Rebalancing]) -> dict[str | Finding, Figures]:
    """Each baseline as a sentence would name it. Rebalancing may weaken one, so the card faces it both ways."""
    rivals: dict[str | Finding, Figures] = {}
    for name, model in figures.items():
        label = model.label.lower() if name in BASELINES and not model.label.isupper() else model.label
        if name not in KINDS:
            rivals[label] = model.cv
            if balance:
                rivals[Finding("rival.unbalanced", label=label)] = balance[name].cv[0]
    return rivals


def _compare(
    plan: FoldPlan, trials: Trials, ways: dict[str, bool], labels: dict[str, str]
) -> tuple[dict[str, ModelFigures], dict[str, Rebalancing]]:
    """`ways` says for each model whether to report it rebalanced."""
    folded = {key: Scored(plan.book, plan.tests, [fold[key].forecast for fold in trials.folds]) for key in trials.final}
    everyone = [np.arange(len(plan.holdout))]
    held = {key: Scored(plan.holdout, everyone, [final.forecast]) for key, final in trials.final.items()}
    cv, holdout = ({key: scored.figures(all["card", False]) for key, scored in all.items()} for all in (folded, held))
    models, balance = {}, {}
    for key in ways.items():
        name, final = key[0], trials.final[key]
        folds = tuple(map(Fold, [fold[key].training for fold in trials.folds], folded[key].briefs))
        search = trials.searches[name] if name in BASELINES else None
        models[name] = ModelFigures(labels[name], cv[key], holdout[key], folds, final.rows, search, final.losses)
        if (even := (name, True)) in cv:
            plain = name, False
            gain = folded[even].lead_over(folded[plain])
            balance[name] = Rebalancing((cv[plain], cv[even]), (holdout[plain], holdout[even]), gain)
    return models, balance


def _both_ways(plan: FoldPlan, trials: Trials, stratified: bool) -> tuple[stability.Stratification, ...]:
    if not plan.other_folds:
        return ()
    used = [{kind: fold[kind, False].forecast for kind in KINDS} for fold in trials.folds]
    other_tests = [test for _, test in plan.other_folds]
    return (
        stability.stratification(plan.book, plan.tests, used, stratified),
        stability.stratification(plan.book, other_tests, trials.other_way, not stratified),
    )


def _hand_cut_cost(plan: FoldPlan, trials: Trials, kind: str) -> Lead:
    free = Scored(plan.book, plan.tests, [fold[kind] for fold in trials.uncut])
    return free.lead_over(Scored(plan.book, plan.tests, [fold[kind, False].forecast for fold in trials.folds]))


def _method(split: Partition, plan: FoldPlan, settings: Settings) -> Method:
    most = MOST_ROWS.get(settings.balance)
    return Method(
        split=split.method,
        out_of_time=split.out_of_time,
        training_rows=len(split.train),
        holdout_rows=len(split.holdout),
        validated_rows=len(plan.book),
        scored_rows=len(plan.holdout),
        inputs=plan.book.inputs,
        baseline_inputs=min(len(plan.book.inputs), MOST_INPUTS),
        folds=len(plan.folds) // plan.effort.repeats,
        effort=plan.effort,
        search_rows=min(SEARCH_ROWS, max(len(rows) for rows, _ in plan.blocks())),
        smallest_cell=settings.audit.smallest_cell,
        weighted=bool(np.ptp(plan.book.weights)),
        refit=settings.refit,
        balance=None if settings.balance == "none" else Finding(f"balance.{settings.balance}"),
        balance_rows=most if most and most < len(plan.book) else None,
    )
