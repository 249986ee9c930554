"""How a whole policy treats each group. A referral is no approval.

Every gap is the group minus the reference, and every ratio the group over the reference, so a negative gap or a ratio
under 1 is worse treatment. The reference is the most approved group unless the settings name one.
"""

from dataclasses import dataclass, field

import numpy as np

from scorecard.audit.reading import Predictions
from scorecard.intake.book import Book
from scorecard.settings.settings import Settings
from scorecard.stats.approvals import Queue, approvals, named_reference
from scorecard.stats.estimates import Estimate, Mask, Rate, deviation, difference, mean_gaps, rate, ratio
from scorecard.stats.small_cells import shown_count, shown_outcomes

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

    @property
    def worst(self) -> Comparison | None:
        return self.comparisons[0] if self.comparisons else None


def disparity(book: Book, reading: Predictions, protected: str, settings: Settings) -> Disparity:
    fewest, members, weights = settings.audit.smallest_cell, book.members(protected), book.weights
    named = named_reference(settings.audit.reference, protected)
    approved = approvals(book.groups[protected], reading.approved, weights, fewest, named)
    unit, reference, comparisons = deviation(reading.merit, weights), str(approved.reference), []
    queue, values = Queue(reading.merit, weights), np.column_stack([reading.merit, reading.shap])
    by_cutoff = [queue.approved(share) for share in APPROVAL_RATES]
    curves = {name: [rate(hit, members[name], weights) for hit in by_cutoff] for name in approved.rates}
    for name, approval_ratio in approved.ratios.items():
        gaps, errors = mean_gaps(values, weights, members[name], members[reference])
        score_gap, *shap_gaps = map(Estimate.around, gaps, errors)
        comparisons.append(
            Comparison(
                name,
                approval_ratio,
                difference(approved.rates[name], approved.rates[reference]),
                score_gap,
                Estimate.around(gaps[0] / unit, errors[0] / unit),
                dict(zip(reading.scored, shap_gaps, strict=True)),
                tuple(map(ratio, curves[name], curves[reference])),
            )
        )
    return Disparity(
        approved.reference,
        tuple(
            _group(name, approval, members[name], book, reading, fewest) for name, approval in approved.rates.items()
        ),
        tuple(comparisons),
        withheld=tuple(name for name in members if name not in approved.rates),
        ungrouped=len(book) - sum(int(rows.sum()) for rows in members.values()),
        score_deviation=unit,
        standing=None if approved.ratio is None else approved.lowest_standing,
    )


def _group(name: str, approved: Rate, rows: Mask, book: Book, reading: Predictions, fewest: int) -> Group:
    weights, known = book.weights, rows & book.known

    def share(hit: Mask, among: Mask = known) -> Rate | None:
        return shown_outcomes(rate(hit, among, weights), fewest)

    size, chances, enough = len(book.outcome.names), reading.probability_bad, known.sum() >= fewest
    cells = np.bincount(book.levels[known] * size + reading.predicted[known], minlength=size**2).reshape(size, size)
    return Group(
        name,
        approved.total,
        approved,
        share(book.bad),
        float(np.average(chances[known], weights=weights[known])) if enough and chances is not None else None,
        book.auc(reading.merit, known, fewest),
        share(reading.declined, known & ~book.bad),
        share(reading.predicted > book.levels),
        share(reading.predicted < book.levels),
        tuple(tuple(shown_count(count, fewest) for count in row) for row in cells.tolist()) if enough else (),
    )
