"""The validation stage: the card, the tree and the baselines on the same folds and the same holdout.

Cross-validated figures describe the procedure, refitted in each fold. Holdout figures of the card and the tree are
those of the printed models, which are never rebalanced. The result holds counts and figures, and no applicant's row.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.model.model import CardModel, Model, TreeModel
from scorecard.progress import Progress
from scorecard.settings.settings import Settings
from scorecard.table.book import Book
from scorecard.table.split import Split, sample
from scorecard.validate import stability
from scorecard.validate.balance import METHODS, MOST_ROWS
from scorecard.validate.baselines import BASELINES, chosen_baselines
from scorecard.validate.curves import Band, Curves, Distribution, curves, distribution, grade_tests
from scorecard.validate.encoding import MOST_INPUTS
from scorecard.validate.figures import Brief, Figures, Lead, Scored
from scorecard.validate.learner import Learner, Lesson, Losses, Predict, bare
from scorecard.validate.moves import Moves, moves
from scorecard.validate.own import own_learners
from scorecard.validate.plan import Effort, Plan, make_plan
from scorecard.validate.search import SEARCH_ROWS, Search
from scorecard.validate.trials import KINDS, Trials, hand_cut, quiet_threads, run_trials
from scorecard.validate.verdict import headline, recommend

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
    search: Search | None
    losses: Losses | None


@dataclass(frozen=True)
class Comparison:
    """One model with and without rebalancing."""

    cv: tuple[Figures, Figures]  # unbalanced, then balanced
    holdout: tuple[Figures, Figures]
    gain: Lead  # in cross-validated AUC, from rebalancing


@dataclass(frozen=True)
class Method:
    split: str
    out_of_time: bool
    training_rows: int
    holdout_rows: int
    validated_rows: int  # the sample of the training rows that the folds and the baselines use
    scored_rows: int  # the sample of the holdout
    inputs: int
    baseline_inputs: int
    folds: int
    effort: Effort
    search_rows: int
    weighted: bool
    refit: bool
    balance: str | None  # the method, in words
    balance_rows: int | None  # the most rows that it works on


@dataclass(frozen=True)
class Validation:
    headline: str
    recommended: Literal["card", "tree"]
    recommendation: str
    notices: tuple[str, ...]
    method: Method
    models: dict[str, ModelFigures]
    balance: dict[str, Comparison]
    curves: dict[str, Curves]
    distributions: dict[str, Distribution]
    grades: dict[str, tuple[Band, ...]]
    moves: Moves | None
    sizes: dict[str, tuple[stability.Size, ...]]
    inputs: tuple[stability.InputRecurrence, ...]
    rules: tuple[stability.RuleRecurrence, ...]
    stratification: tuple[stability.Stratification, ...]
    hand_cut: tuple[str, ...]  # columns with cuts or groups set by hand
    hand_cut_cost: dict[str, Lead]  # by kind: the AUC that freeing them would add
    predictors: dict[str, Predictor] = field(repr=False, compare=False)


def validate(
    split: Split,
    models: Mapping[str, Model],
    settings: Settings,
    progress: Progress,
    own: Mapping[str, Any],
    effort: Effort | None = None,
) -> Validation:
    """`own` names the user's classifiers. `effort` follows the size of the book unless it is given."""
    learners, notices = chosen_baselines(settings.baselines)
    learners |= own_learners(own)
    card, tree = cast(CardModel, models["card"]), cast(TreeModel, models["tree"])
    scorers, plan = {"card": card.scorer, "tree": tree.scorer}, make_plan(split, settings, effort)
    trials = run_trials(plan, scorers, learners, settings, progress)
    figures, balance = _compare(plan, trials, learners, len(split.train))
    lines, rules = card.card.n_lines, len(tree.rulings)
    rivals = {_in_a_sentence(name, figures[name].label): figures[name].cv for name in learners}
    rivals |= {
        f"{_in_a_sentence(n, figures[n].label)} without rebalancing": balance[n].cv[0] for n in learners if balance
    }
    reported = trials.final.plain | {name: trials.final.balanced[name] for name in learners if balance}
    refits = [fold["tree"][-1][0] for fold in trials.sizes]
    return Validation(
        headline(figures["card"].cv, figures["tree"].cv, rivals, lines, rules),
        *recommend(figures["tree"].cv, lines, rules),
        notices=notices,
        method=_method(split, plan, settings),
        models=figures,
        balance=balance,
        curves={name: curves(plan.holdout, attempt.forecast) for name, attempt in reported.items()},
        distributions={kind: distribution(models[kind], plan.holdout) for kind in KINDS},
        grades={kind: grade_tests(models[kind], plan.holdout) for kind in KINDS},
        moves=moves(card, tree, [plan.book, plan.holdout]),
        sizes={kind: stability.by_size(plan, trials.sizes, kind) for kind in KINDS},
        inputs=stability.input_recurrence(scorers, trials.sizes),
        rules=stability.rule_recurrence(tree.tree, refits, plan.book),
        stratification=_both_ways(plan, trials, settings),
        hand_cut=hand_cut(plan.book, settings),
        hand_cut_cost={kind: _hand_cut_cost(plan, trials, kind) for kind in KINDS if trials.uncut},
        predictors={name: partial(_merit, cast(Predict, reported[name].predict)) for name in learners},
    )


def refit_predictors(
    validation: Validation, book: Book, settings: Settings, names: Iterable[str] = ("knn", "nn")
) -> dict[str, Predictor]:
    """Those of these baselines that were validated, fitted on another book with the settings already chosen."""
    searches = {
        name: search for name in names if name in validation.models and (search := validation.models[name].search)
    }
    if not searches:
        return {}
    with quiet_threads():
        lesson = Lesson(sample(bare(book), validation.method.validated_rows, settings.seed), settings)
        fits = {name: BASELINES[name].learn(lesson, search.chosen) for name, search in searches.items()}
    return {name: partial(_merit, lesson.predictor(fitted)) for name, fitted in fits.items()}


def _merit(predict: Predict, frame: pd.DataFrame) -> NDArray[np.float64]:
    return predict(frame).merit


def _in_a_sentence(name: str, label: str) -> str:
    return label[0].lower() + label[1:] if name in BASELINES and not label.isupper() else label


def _compare(
    plan: Plan, trials: Trials, learners: Mapping[str, Learner], training_rows: int
) -> tuple[dict[str, ModelFigures], dict[str, Comparison]]:
    """Under rebalancing the baselines are reported balanced, while the card and the tree stay as printed."""

    def scored(way: str, name: str) -> tuple[Scored, Scored]:
        forecasts = [getattr(trial, way)[name].forecast for trial in (*trials.folds, trials.final)]
        everyone = np.arange(len(plan.holdout))
        return Scored(plan.book, plan.tests, forecasts[:-1]), Scored(plan.holdout, [everyone], forecasts[-1:])

    card, models, balance = scored("plain", "card"), {}, {}
    for name in trials.final.plain:
        ways = {way: scored(way, name) for way in ("plain", "balanced") if getattr(trials.final, way)}
        figures = {way: tuple(map(Scored.figures, both, card)) for way, both in ways.items()}
        if "balanced" in ways:
            cv, holdout = zip(figures["plain"], figures["balanced"], strict=True)
            balance[name] = Comparison(cv, holdout, ways["balanced"][0].lead_over(ways["plain"][0]))
        way = "balanced" if "balanced" in ways and name in learners else "plain"
        final, training = getattr(trials.final, way)[name], [getattr(fold, way)[name].training for fold in trials.folds]
        models[name] = ModelFigures(
            learners[name].label if name in learners else LABELS[name],
            *figures[way],
            folds=tuple(map(Fold, training, ways[way][0].briefs)),
            rows=final.rows if name in learners else training_rows,
            search=trials.searches[name] if name in BASELINES else None,
            losses=final.losses,
        )
    return models, balance


def _both_ways(plan: Plan, trials: Trials, settings: Settings) -> tuple[stability.Stratification, ...]:
    if not trials.other_way:
        return ()
    used = [{kind: fold.plain[kind].forecast for kind in KINDS} for fold in trials.folds]
    return (
        stability.stratification(plan.book, plan.tests, used, settings.stratify_protected, True),
        stability.stratification(
            plan.book, trials.other_tests, trials.other_way, not settings.stratify_protected, False
        ),
    )


def _hand_cut_cost(plan: Plan, trials: Trials, kind: str) -> Lead:
    free = Scored(plan.book, plan.tests, [fold[kind] for fold in trials.uncut])
    return free.lead_over(Scored(plan.book, plan.tests, [fold.plain[kind].forecast for fold in trials.folds]))


def _method(split: Split, plan: Plan, settings: Settings) -> Method:
    most = MOST_ROWS.get(settings.balance)
    return Method(
        split=split.method,
        out_of_time=split.out_of_time,
        training_rows=len(split.train),
        holdout_rows=len(split.holdout),
        validated_rows=len(plan.book),
        scored_rows=len(plan.holdout),
        inputs=len(plan.book.inputs),
        baseline_inputs=min(len(plan.book.inputs), MOST_INPUTS),
        folds=len(plan.folds) // plan.effort.repeats,
        effort=plan.effort,
        search_rows=min(SEARCH_ROWS, max(len(rows) for rows, _ in plan.blocks())),
        weighted=bool(np.ptp(plan.book.weights)),
        refit=settings.refit,
        balance=METHODS.get(settings.balance),
        balance_rows=most if most and most < len(plan.book) else None,
    )
