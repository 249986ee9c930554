"""A model beside the lender's past decisions: who is swapped in and out, and what is not known about them."""

from dataclasses import dataclass

import numpy as np

from scorecard.intake.book import Book
from scorecard.model.model import Decided, Model
from scorecard.policy.coverage import Gap, coverage_gaps
from scorecard.policy.inference import Sensitivity, sensitivity
from scorecard.settings.settings import Settings
from scorecard.stats.approvals import approvals, named_reference
from scorecard.stats.estimates import Mask, Rate, rate
from scorecard.words.conditions import statement
from scorecard.words.findings import Finding

MOST_TRAITS = 4
FEWEST_SWAPPED = 30  # on each side, to say how the two differ
NOTABLE = 0.15  # a difference between the two sides' shares
WORTH_A_NOTICE = 0.005  # of all applicants, approved where no loans were booked


@dataclass(frozen=True)
class SwapSet:
    rows: int
    share: float  # of all applicants
    bad: Rate | None  # observed, so None for those who were turned down
    expected_bad_rate: float | None  # the model's mean probability


@dataclass(frozen=True)
class Trait:
    condition: str
    swapped_in: float  # the share of them who meet it
    swapped_out: float


@dataclass(frozen=True)
class PastDecisions:
    """Swap sets and approval ratios are those of the held-out applicants. The rest is of the training rows."""

    headline: Finding
    approval_rate: float  # in the past
    sets: dict[str, SwapSet]  # approved_by_both, swapped_in, swapped_out, approved_by_neither
    traits: tuple[Trait, ...]
    approval_ratios: dict[str, float | None]  # in the past, by protected column
    gaps: tuple[Gap, ...]
    approved_in_gaps: float  # as a share of all applicants
    sensitivity: tuple[Sensitivity, ...]  # empty without reject inference
    notices: tuple[Finding, ...]


def past_decisions(model: Model, holdout: Book, train: Book, settings: Settings) -> PastDecisions | None:
    if holdout.rejected is None or train.rejected is None:
        return None
    decided, before, weights = model.decide(holdout.frame), ~holdout.rejected, holdout.weights
    now, risks = decided.approved, model.scorer.probability_bad(decided.results)

    def swap_set(rows: Mask) -> SwapSet:
        expected = float(np.average(risks[rows], weights=weights[rows])) if rows.any() else None
        share = float(np.average(rows, weights=weights))
        return SwapSet(int(rows.sum()), share, rate(holdout.bad, rows & holdout.known, weights), expected)

    sets = {
        "approved_by_both": swap_set(before & now),
        "swapped_in": swap_set(~before & now),
        "swapped_out": swap_set(before & ~now),
        "approved_by_neither": swap_set(~before & ~now),
    }
    audit, trained = settings.audit, model.decide(train.frame)
    ratios = {
        name: approvals(groups, before, weights, audit.smallest_cell, named_reference(audit.reference, name)).ratio
        for name, groups in holdout.audited.items()
    }
    gaps, blind = coverage_gaps(train, train.rejected, trained.approved, settings)
    name, past_rate = Finding(f"rejects.{model.kind}"), float(np.average(before, weights=weights))
    shares = {"gained": sets["swapped_in"].share, "lost": sets["swapped_out"].share}
    headline = Finding("rejects.swaps", model=name, past=past_rate, now=np.average(now, weights=weights), **shares)
    notices = (
        [Finding("rejects.blind", model=name, share=blind, values=gaps[0].values)] if blind >= WORTH_A_NOTICE else []
    )
    return PastDecisions(
        headline,
        past_rate,
        sets,
        _traits(model, decided, holdout, ~before & now, before & ~now),
        ratios,
        gaps,
        blind,
        sensitivity(model, train, trained.barred, settings) if settings.reject_inference == "fuzzy" else (),
        tuple(notices),
    )


def _traits(model: Model, decided: Decided, book: Book, gained: Mask, lost: Mask) -> tuple[Trait, ...]:
    """The model's conditions that tell the two swap sets apart best, one for each column."""
    if min(gained.sum(), lost.sum()) < FEWEST_SWAPPED:
        return ()
    by_column: dict[str, list[Trait]] = {}
    for condition in model.scorer.conditions():
        met = decided.applicants.meet([condition])
        shares = (float(np.average(met[rows], weights=book.weights[rows])) for rows in (gained, lost))
        words = statement(condition, model.input(condition.column))
        by_column.setdefault(condition.column, []).append(Trait(words, *shares))
    ranked = sorted((max(traits, key=_contrast) for traits in by_column.values()), key=_contrast, reverse=True)
    return tuple(trait for trait in ranked[:MOST_TRAITS] if _contrast(trait) >= NOTABLE)


def _contrast(trait: Trait) -> float:
    return round(abs(trait.swapped_in - trait.swapped_out), 9)
