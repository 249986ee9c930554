"""How a whole policy treats each group. A referral is no approval.

Every gap is the group minus the reference, and every ratio the group over the reference, so a negative gap or a ratio
under 1 is worse treatment. The reference is the most approved group unless the settings name one.
"""

from dataclasses import dataclass, field

import numpy as np

from scorecard.audit.reading import Predictions
from scorecard.intake.book import Book
from scorecard.intake.person import is_geographic
from scorecard.settings.settings import Settings
from scorecard.stats.approvals import Queue, approvals, named_reference
from scorecard.stats.estimates import (
    Estimate,
    Mask,
    Members,
    Rate,
    correlation,
    deviation,
    difference,
    mean_gaps,
    rate,
    ratio,
)
from scorecard.stats.membership import present, size, worth
from scorecard.stats.small_cells import shown_count, shown_outcomes
from scorecard.words.findings import Finding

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
    terms: dict[str, Rate | None] = field(
        default_factory=dict
    )  # among its approved, the share in each grade, best first

    @property
    def best_terms(self) -> Rate | None:
        return next(iter(self.terms.values()), None)


@dataclass(frozen=True)
class Comparison:
    group: str
    approval_ratio: Estimate | None  # None if nobody in the reference group is approved
    approval_gap: Estimate
    score_gap: Estimate  # in the model's own units
    standardised_gap: Estimate  # in standard deviations of the score
    shap_gaps: dict[str, Estimate]  # they sum to the score gap
    ratio_by_cutoff: tuple[Estimate | None, ...]  # were the score alone to approve each of APPROVAL_RATES
    weighted_ratio: float | None = None  # for estimated groups: with each row weighted by its probability
    terms_ratio: Estimate | None = None  # with grades: the ratio of the shares of the approved who get the best terms


@dataclass(frozen=True)
class Disparity:
    reference: str | None
    groups: tuple[Group, ...]
    comparisons: tuple[Comparison, ...]  # the worst first
    withheld: tuple[str, ...]  # groups too small to show
    ungrouped: int  # rows with a blank group, or in none of the largest groups
    score_deviation: float
    standing: float | None  # ranks one disparity among others, the worst lowest
    clarity: float | None = None  # for estimated groups only: the rows of known group that one of these rows is worth
    assumptions: tuple[Finding, ...] = ()  # on which the figures of estimated groups rest

    @property
    def worst(self) -> Comparison | None:
        return self.comparisons[0] if self.comparisons else None


def disparity(book: Book, reading: Predictions, protected: str, settings: Settings) -> Disparity:
    fewest, members, weights = settings.audit.smallest_cell, book.members(protected), book.weights
    named = named_reference(settings.audit.reference, protected)
    approved = approvals(book.audited[protected], reading.approved, weights, fewest, named)
    unit, reference, comparisons = deviation(reading.merit, weights), str(approved.reference), []
    queue, values = Queue(reading.merit, weights), np.column_stack([reading.merit, reading.shap])
    by_cutoff = [queue.approved(share) for share in APPROVAL_RATES]
    curves = {name: [rate(hit, members[name], weights) for hit in by_cutoff] for name in approved.rates}
    groups = {name: _group(name, each, members[name], book, reading, fewest) for name, each in approved.rates.items()}
    for name, approval_ratio in approved.ratios.items():
        gaps, errors = mean_gaps(values, weights, members[name], members[reference])
        shared = correlation(members[name], members[reference], weights)
        score_gap, *shap_gaps = map(Estimate.around, gaps, errors)
        comparisons.append(
            Comparison(
                name,
                approval_ratio,
                difference(approved.rates[name], approved.rates[reference], shared),
                score_gap,
                Estimate.around(gaps[0] / unit, errors[0] / unit),
                dict(zip(reading.scored, shap_gaps, strict=True)),
                tuple(
                    ratio(first, other, shared) for first, other in zip(curves[name], curves[reference], strict=True)
                ),
                approved.weighted_ratios.get(name),
                ratio(groups[name].best_terms, groups[reference].best_terms, shared),
            )
        )
    estimated = book.estimated.get(protected)
    names = members if estimated is None else present(estimated)
    grouped = sum(map(size, members.values())) if estimated is None else int(estimated.any(axis=1).sum())
    clarity = min((worth(members[name]) / max(size(members[name]), 1) for name in approved.rates), default=0.0)
    return Disparity(
        approved.reference,
        tuple(groups.values()),
        tuple(comparisons),
        withheld=tuple(name for name in names if name not in approved.rates),
        ungrouped=len(book) - grouped,
        score_deviation=unit,
        standing=None if approved.ratio is None else approved.lowest_standing,
        clarity=None if estimated is None else min(clarity, 1.0),
        assumptions=() if estimated is None else _assumptions(protected, reading),
    )


def _assumptions(protected: str, reading: Predictions) -> tuple[Finding, ...]:
    places = [label for name, label in reading.labels.items() if is_geographic(name) or is_geographic(label)]
    told = [Finding("estimated.best", protected=protected), Finding("estimated.weighted", protected=protected)]
    return (*told, *[Finding("estimated.places", places=places, protected=protected)] * bool(places))


def _group(name: str, approved: Rate, rows: Members, book: Book, reading: Predictions, fewest: int) -> Group:
    weights, known = book.weights, rows * book.known

    def share(hit: Mask, among: Members = known) -> Rate | None:
        return shown_outcomes(rate(hit, among, weights), fewest)

    chances, enough = reading.probability_bad, worth(known) >= fewest
    predicted = rate(chances, known, weights) if enough and chances is not None else None
    counted = known != 0 if rows.dtype == bool else None  # an estimated group has no people to rank or count
    return Group(
        name,
        approved.total,
        approved,
        share(book.bad),
        predicted.value if predicted else None,
        None if counted is None else book.auc(reading.merit, counted, fewest),
        share(reading.declined, known * ~book.bad),
        share(reading.predicted > book.levels),
        share(reading.predicted < book.levels),
        _confusion(book, reading, counted, fewest) if enough and counted is not None else (),
        {grade: share(held, rows * reading.approved) for grade, held in reading.grades.items()},
    )


def _confusion(book: Book, reading: Predictions, rows: Mask, fewest: int) -> tuple[tuple[int | None, ...], ...]:
    levels = len(book.outcome.names)
    cells = np.bincount(book.levels[rows] * levels + reading.predicted[rows], minlength=levels**2).reshape(levels, -1)
    return tuple(tuple(shown_count(count, fewest) for count in row) for row in cells.tolist())
