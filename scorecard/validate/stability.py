"""How the card and the tree change with their size, their rows and the way the folds are dealt.

The resamples are the training rows of the cross-validation folds.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scorecard.intake.book import Book
from scorecard.intake.split import Rows
from scorecard.model.card import Card
from scorecard.model.scorer import Scorer
from scorecard.model.tree import Tree
from scorecard.validate.attempts import KINDS, Sizes
from scorecard.validate.estimator import Forecast
from scorecard.validate.figures import Brief, Lead, Scored, brief, mean
from scorecard.validate.plan import FoldPlan
from scorecard.words.conditions import statement

SAME_RULE = 0.7
"""Two rules are one if this share of the applicants in either are in both."""


@dataclass(frozen=True)
class Size:
    size: float  # lines or rules, the mean over the folds
    auc: float
    lead: Lead  # over the full budget


@dataclass(frozen=True)
class InputRecurrence:
    label: str
    printed: dict[str, bool]  # by kind
    share: dict[str, float]  # of the resamples whose model of that kind uses it


@dataclass(frozen=True)
class RuleRecurrence:
    number: int
    text: str
    share: float  # of the resamples with the same rule
    overlap: float  # with the nearest rule of a resample, on average


@dataclass(frozen=True)
class Variation:
    mean: float
    deviation: float
    lowest: float
    highest: float


@dataclass(frozen=True)
class Stratification:
    stratified: bool  # on the protected columns as well as on the outcome
    group: str  # the smallest group of the first protected column
    group_share: Variation
    auc: dict[str, Variation]
    macro_f1: dict[str, Variation]


def _size(scorer: Scorer) -> int:
    return scorer.n_lines if isinstance(scorer, Card) else len(scorer.rules)  # type: ignore[attr-defined]


def by_size(plan: FoldPlan, sizes: Sequence[Sizes], kind: str) -> tuple[Size, ...]:
    """One point for each budget, less those that the data left as small as the next."""
    budgets = [list(zip(*budget, strict=True)) for budget in zip(*(fold[kind] for fold in sizes), strict=True)]
    scored = {mean([*map(_size, scorers)]): Scored(plan.book, plan.tests, forecasts) for scorers, forecasts in budgets}
    full = Scored(plan.book, plan.tests, budgets[-1][1])
    return tuple(Size(size, tried.auc, tried.lead_over(full)) for size, tried in sorted(scored.items()))


def input_recurrence(printed: dict[str, Scorer], sizes: Sequence[Sizes]) -> tuple[InputRecurrence, ...]:
    """The printed models' inputs, and any other that half the resamples use."""
    refits = {kind: [fold[kind][-1][0] for fold in sizes] for kind in KINDS}
    uses = {kind: Counter(input.name for scorer in refits[kind] for input in scorer.inputs) for kind in KINDS}
    labels = {i.name: i.label for kind in KINDS for scorer in (*refits[kind], printed[kind]) for i in scorer.inputs}
    recurrences = [
        InputRecurrence(
            label,
            {kind: any(input.name == name for input in printed[kind].inputs) for kind in KINDS},
            {kind: uses[kind][name] / len(sizes) for kind in KINDS},
        )
        for name, label in labels.items()
    ]
    shown = [one for one in recurrences if any(one.printed.values()) or max(one.share.values()) >= 0.5]
    return tuple(sorted(shown, key=lambda one: (-one.share["card"], -one.share["tree"], one.label)))


def rule_recurrence(tree: Tree, others: Sequence[Scorer], book: Book) -> tuple[RuleRecurrence, ...]:
    """Rules are matched by the applicants they hold, since a moved threshold or a reordered question is no news."""
    numbers, overlaps = tree.results(book.frame) - 1, []
    for other in others:
        both = np.zeros((len(tree.rules), _size(other)))
        np.add.at(both, (numbers, other.results(book.frame) - 1), 1)
        either = both.sum(axis=0) + both.sum(axis=1, keepdims=True) - both
        overlaps.append((both / np.maximum(either, 1)).max(axis=1))
    return tuple(
        RuleRecurrence(
            rule.number,
            "; ".join(statement(part, tree.input(part.column)) for part in rule.conditions) or "Everyone",
            float(np.mean(overlap >= SAME_RULE)),
            float(overlap.mean()),
        )
        for rule, overlap in zip(tree.rules, np.transpose(overlaps), strict=True)
    )


def _spread(values: Sequence[float]) -> Variation:
    present = np.array(values)[~np.isnan(values)]
    if len(present) < 2:
        return Variation(mean(values), np.nan, np.nan, np.nan)
    return Variation(float(present.mean()), float(present.std(ddof=1)), float(present.min()), float(present.max()))


def stratification(
    book: Book, tests: Sequence[Rows], forecasts: Sequence[dict[str, Forecast]], stratified: bool
) -> Stratification:
    column, group = next(iter(book.groups.items()))
    counts = group.value_counts()
    smallest = counts[counts > 0].idxmin() if counts.any() else None
    briefs: dict[str, list[Brief]] = {
        kind: [brief(book, fold[kind], rows) for rows, fold in zip(tests, forecasts, strict=True)] for kind in KINDS
    }
    return Stratification(
        stratified,
        f"{column} is {'blank' if smallest is None else smallest}",
        _spread(
            [float(np.mean(group.isna()[rows] if smallest is None else group[rows] == smallest)) for rows in tests]
        ),
        {kind: _spread([one.auc for one in by_fold]) for kind, by_fold in briefs.items()},
        {kind: _spread([one.macro_f1 for one in by_fold]) for kind, by_fold in briefs.items()},
    )
