"""How a whole policy treats each group. A referral is no approval.

Every gap is the group minus the reference, and every ratio the group over the reference, so a negative gap or a ratio
under 1 is worse treatment. The reference is the most approved group unless the settings name one.
"""

from dataclasses import dataclass

import numpy as np

from scorecard.audit.cohort import FEWEST, Cohort, set_reference
from scorecard.audit.estimates import (
    Estimate,
    Floats,
    Mask,
    Rate,
    deviation,
    difference,
    mean_gaps,
    outcome_rate,
    rate,
    ratio,
)
from scorecard.audit.reading import Reading
from scorecard.metrics import concordance, influence
from scorecard.settings.settings import Settings

APPROVAL_RATES = tuple(tenths / 10 for tenths in range(1, 10))


@dataclass(frozen=True)
class Group:
    name: str
    rows: int
    approved: Rate
    bad: Rate | None
    predicted_bad: float | None  # the mean probability, over the rows that have an outcome
    auc: Estimate | None
    good_declined: Rate | None
    upgraded: Rate | None  # predicted above the true outcome, among all rows that have one
    downgraded: Rate | None
    confusion: tuple[tuple[int | None, ...], ...]  # rows by true level, then predicted level; worst first

    @property
    def standing(self) -> float:
        """Its approval rate. A handful of people are the worst treated only if their whole interval says so."""
        return self.approved.value if self.rows >= FEWEST else self.approved.high


@dataclass(frozen=True)
class Comparison:
    group: str
    approval_ratio: Estimate | None  # None if nobody in the reference group is approved
    approval_gap: Estimate
    score_gap: Estimate  # in the model's own units
    standardised_gap: Estimate  # in standard deviations of the score
    shap_gaps: dict[str, Estimate]  # they sum to the score gap
    ratio_by_cutoff: tuple[Estimate | None, ...]  # were the score alone to approve each of APPROVAL_RATES


@dataclass(frozen=True)
class Disparity:
    reference: str | None
    groups: tuple[Group, ...]
    comparisons: tuple[Comparison, ...]  # the worst first
    withheld: tuple[str, ...]  # groups too small to show
    ungrouped: int  # rows with a blank group, or in none of the largest groups
    score_deviation: float

    @property
    def worst(self) -> Comparison | None:
        return self.comparisons[0] if self.comparisons else None

    @property
    def lowest_standing(self) -> float:
        """That of the worst compared group, over the reference's approval rate. It ranks one disparity among others."""
        groups = {group.name: group for group in self.groups}
        return groups[self.comparisons[0].group].standing / groups[str(self.reference)].approved.value


class Queue:
    """Applicants in order of merit. Those tied at a cut-off share its last places, so any rate is met exactly."""

    def __init__(self, merit: Floats, weights: Floats) -> None:
        _, self.places = np.unique(-merit, return_inverse=True)
        self.tied = np.bincount(self.places, weights) / weights.sum()

    def approved(self, approval_rate: float) -> Floats:
        return np.clip((approval_rate - self.tied.cumsum()) / self.tied + 1, 0, 1)[self.places]


def disparity(cohort: Cohort, reading: Reading, protected: str, settings: Settings) -> Disparity:
    fewest, members = settings.audit.smallest_cell, cohort.members(protected)
    found = [_group(name, rows, cohort, reading, fewest) for name, rows in members.items()]
    groups = {group.name: group for group in found if group}
    ranked = sorted(groups, key=lambda name: (groups[name].rows < FEWEST, -groups[name].approved.value))
    reference = set_reference(protected, groups, settings) or next(iter(ranked), None)
    unit = deviation(reading.merit, cohort.weights)
    comparisons = []
    if reference is not None:
        queue = Queue(reading.merit, cohort.weights)
        by_cutoff = [queue.approved(share) for share in APPROVAL_RATES]
        curves = {name: [rate(hit, members[name], cohort.weights) for hit in by_cutoff] for name in groups}
        values = np.column_stack([reading.merit, reading.shap])
        for name in sorted(set(groups) - {reference}, key=lambda name: (groups[name].standing, name)):
            gaps, errors = mean_gaps(values, cohort.weights, members[name], members[reference])
            score_gap, *shap_gaps = map(Estimate.around, gaps, errors)
            rates = groups[name].approved, groups[reference].approved
            comparisons.append(
                Comparison(
                    name,
                    ratio(*rates),
                    difference(*rates),
                    score_gap,
                    Estimate.around(gaps[0] / unit, errors[0] / unit),
                    dict(zip(reading.scored, shap_gaps, strict=True)),
                    tuple(map(ratio, curves[name], curves[reference])),
                )
            )
    withheld = tuple(name for name in members if name not in groups)
    ungrouped = len(cohort) - sum(int(rows.sum()) for rows in members.values())
    return Disparity(reference, tuple(groups.values()), tuple(comparisons), withheld, ungrouped, unit)


def _group(name: str, rows: Mask, cohort: Cohort, reading: Reading, fewest: int) -> Group | None:
    weights, known = cohort.weights, rows & cohort.known
    approved, bad = rate(reading.approved, rows, weights, fewest), outcome_rate(cohort.bad, known, weights, fewest)
    if approved is None:
        return None
    size, chances, enough = len(cohort.outcome.names), reading.probability_bad, known.sum() >= fewest
    cells = np.bincount(cohort.levels[known] * size + reading.predicted[known], minlength=size**2).reshape(size, size)
    return Group(
        name,
        approved.total,
        approved,
        bad,
        float(np.average(chances[known], weights=weights[known])) if enough and chances is not None else None,
        auc(cohort, reading.merit, known, fewest),
        outcome_rate(reading.declined, known & ~cohort.bad, weights, fewest),
        outcome_rate(reading.predicted > cohort.levels, known, weights, fewest),
        outcome_rate(reading.predicted < cohort.levels, known, weights, fewest),
        tuple(tuple(None if 0 < n < fewest else n for n in row) for row in cells.tolist()) if enough else (),
    )


def auc(cohort: Cohort, merit: Floats, rows: Mask, fewest: int = 1) -> Estimate | None:
    """Over `rows`, unless under `fewest` of them are off the commonest outcome."""
    ranked = cohort.levels[rows], merit[rows], cohort.weights[rows]
    if rows.sum() - np.bincount(ranked[0], minlength=1).max() < fewest:
        return None
    return Estimate.around(concordance(*ranked), float(np.linalg.norm(influence(*ranked))), 0, 1)
