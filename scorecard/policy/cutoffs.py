"""Where the cut-offs fall: how many steps of the ladder are approved, and how many more are referred."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from scorecard.errors import InputError
from scorecard.model.card import Card, Scale
from scorecard.model.policy import DECISIONS, Cutoffs, Decision
from scorecard.model.tree import Tree
from scorecard.policy.ladder import Ladder, possible_scores, rule_steps
from scorecard.settings.settings import Settings

Basis = Literal["default", "approval_rate", "max_bad_rate", "costs", "scores"]
NOISE = 1e-12  # what summing weights can add to a rate that meets its limit exactly
USUAL_RATES = 0.2, 0.95
"""A default cut-off approves a share in this range of those whom it could approve, if any cut-off does."""
TOKEN_RATE = 0.05  # failing that, it approves at least this share
NEAR_ENOUGH = 0.01  # to the approval rate that was asked for


def basis(settings: Settings) -> Basis:
    ways: dict[Basis, object] = {
        "scores": settings.approve_from,
        "approval_rate": settings.approval_rate,
        "max_bad_rate": settings.max_bad_rate,
        "costs": settings.costs,
    }
    return next((way for way, given in ways.items() if given is not None), "default")


def scale_of(settings: Settings) -> Scale:
    """The scale by which a score in the settings means a probability to a tree."""
    return Scale(settings.base_score, settings.base_odds, settings.points_to_double)


def card_cutoffs(card: Card, ladder: Ladder, settings: Settings, trial: bool) -> Cutoffs:
    """A cut-off that no score reaches is refused, since a perfect applicant could be given no reason."""
    scores = possible_scores(card)
    highest = int(scores[0])

    def floor(steps: int) -> int:
        if steps == len(ladder.results):
            return int(scores[-1])
        return int(ladder.results[steps - 1]) if steps else highest + 1

    # A limit on the probability holds for every score, not only for those that training reached.
    by_grade = _by_grade(card, ladder, settings)
    if settings.approve_from is not None:
        approve_from = settings.approve_from
    elif basis(settings) == "costs":
        approve_from = highest + 1 - int((card.probability_bad(scores) <= _break_even(settings)).sum())
    elif by_grade:
        approve_from = highest + 1 - int((card.shares(scores).argmax(axis=1) >= by_grade).sum())
    else:
        approve_from = floor(_approved_steps(ladder, settings))
    if approve_from > highest and not trial:
        raise InputError(_out_of_reach(card, ladder, settings))
    approve_from = min(approve_from, highest)
    if not trial:
        _check_reachable(ladder, settings)

    if settings.refer_from is not None:
        refer_from = settings.refer_from
    elif settings.refer_band is not None:
        approved = int((ladder.results >= approve_from).sum())
        kept = _widened(ladder, approved, settings.refer_band)
        refer_from = floor(kept) if kept > approved else approve_from
    elif by_grade:
        refer_from = highest + 1 - int((card.shares(scores).argmax(axis=1) >= card.outcome.bad_levels).sum())
    else:
        refer_from = approve_from
    if settings.refer_from is not None and refer_from > approve_from and not trial:
        raise InputError(f"refer_from = {refer_from} is above the card's cut-off of {approve_from}. Lower it.")
    return Cutoffs(approve_from, min(refer_from, approve_from))


def tree_decisions(tree: Tree, ladder: Ladder, has_reason: Sequence[bool], settings: Settings) -> list[Decision]:
    """The decision of each rule. One in which nothing counts against the applicant is never declined."""
    steps = rule_steps(tree)
    numbers = np.arange(1, len(steps) + 1)
    predicted, risks = tree.shares(numbers).argmax(axis=1), tree.probability_bad(numbers)
    by_grade = _by_grade(tree, ladder, settings)
    if settings.approve_from is not None:
        approved = risks <= _risk_at(settings.approve_from, settings)
    elif basis(settings) == "costs":
        approved = risks <= _break_even(settings)
    else:
        approved = predicted >= by_grade if by_grade else steps < _approved_steps(ladder, settings)
    if settings.refer_from is not None:
        kept = risks <= _risk_at(settings.refer_from, settings)
    elif settings.refer_band is not None:
        kept = steps < _widened(ladder, int(steps[approved].max(initial=-1)) + 1, settings.refer_band)
    else:
        kept = predicted >= tree.outcome.bad_levels if by_grade else approved
    return [DECISIONS[position] for position in np.where(approved, 0, np.where(kept | ~np.array(has_reason), 1, 2))]


def _by_grade(scorer: Card | Tree, ladder: Ladder, settings: Settings) -> int:
    """The outcome level from which ordered grades are approved by default, or 0 if predicted grades do not decide.

    It is the good grade that, with those above it, is predicted for the share nearest to half of the applicants.
    """
    if not scorer.outcome.graded or basis(settings) != "default":
        return 0
    predicted, shares = scorer.shares(ladder.results).argmax(axis=1), np.diff(_open_approvals(ladder), prepend=0)
    good = np.unique(predicted[predicted >= scorer.outcome.bad_levels])[::-1]
    rates = {int(level): round(float(shares[predicted >= level].sum()), 9) for level in good}
    usual = [level for level, rate in rates.items() if USUAL_RATES[0] <= rate <= USUAL_RATES[1]]
    return min(usual, key=lambda level: round(abs(rates[level] - 0.5), 6), default=0)


def _open_approvals(ladder: Ladder) -> NDArray[np.float64]:
    """The approval rate at each step, among those whom a cut-off could approve."""
    return (ladder.approvals / (ladder.approvals[-1] or 1)).round(9)


def rate_for(ladder: Ladder, step: int) -> float | None:
    """The shortest `approval_rate` that approves down to a step, or None if no applicant is on that step."""
    if step == len(ladder.results) - 1:
        return 1.0
    rounded = (round(float(ladder.approvals[step]), places) for places in range(2, 13))
    return next((rate for rate in rounded if rate and _steps_at(ladder, rate) == step + 1), None)


def _steps_at(ladder: Ladder, approval_rate: float) -> int:
    if approval_rate == 1:
        return len(ladder.results)
    distance = np.abs(ladder.approvals - approval_rate).round(12)
    return int(np.where(ladder.approvals > 0, distance, np.inf).argmin()) + 1


def _approved_steps(ladder: Ladder, settings: Settings) -> int:
    if settings.approval_rate is not None:
        return _steps_at(ladder, settings.approval_rate)
    if settings.max_bad_rate is not None:
        return int(np.flatnonzero(ladder.bad_rates <= settings.max_bad_rate + NOISE).max(initial=-1)) + 1
    # The ROC curve has the diagonal's slope where it stands furthest above it.
    lead = np.cumsum(ladder.goods) * ladder.bads.sum() - np.cumsum(ladder.bads) * ladder.goods.sum()
    rates = _open_approvals(ladder)
    usual = (rates >= USUAL_RATES[0]) & (rates <= USUAL_RATES[1])
    lead = np.where(usual if usual.any() else rates >= TOKEN_RATE, lead.round(12), -np.inf)
    return len(lead) - int(lead[::-1].argmax())


def _widened(ladder: Ladder, approved: int, band: float) -> int:
    """The number of steps that takes in the nearest share to `band` beyond the approved ones."""
    reached = np.append(0, ladder.approvals)[approved:]
    return approved + int(np.abs(reached - reached[0] - band).round(12).argmin())


def _risk_at(score: int, settings: Settings) -> float:
    return float(scale_of(settings).probability_bad(np.array([score]))[0]) + NOISE


def _break_even(settings: Settings) -> float:
    """The highest probability of a bad outcome at which a loan is expected to pay."""
    loss, gain = settings.costs or (1, 1)
    return gain / (loss + gain) + NOISE


def _check_reachable(ladder: Ladder, settings: Settings) -> None:
    """Chasing a rate that the rules put out of reach would approve every score, however low."""
    most = ladder.approvals[-1]
    if settings.approval_rate is not None and most + NEAR_ENOUGH < settings.approval_rate < 1:
        raise InputError(
            f"No cut-off approves {settings.approval_rate:.0%}: knock-outs, referring rules and unknown values stop "
            f"{1 - most:.1%} of applicants, so approving every score gives {most:.1%}. Lower approval_rate, "
            "set approve_from instead, or narrow the rules."
        )


def _out_of_reach(card: Card, ladder: Ladder, settings: Settings) -> str:
    top = possible_scores(card)[:1]
    if settings.approve_from is not None:
        return f"approve_from = {settings.approve_from} is above the card's highest score, {top[0]}. Lower it."
    if settings.max_bad_rate is not None:
        return (
            f"No cut-off keeps the bad rate to {settings.max_bad_rate:.2%}: the lowest that the card reaches is "
            f"{np.fmin.reduce(ladder.bad_rates):.2%}. Raise max_bad_rate."
        )
    return (
        f"At these costs a loan pays only if its risk is {_break_even(settings):.2%} or less, and the card's highest "
        f"score has {card.probability_bad(top)[0]:.2%}. Check that costs gives the loss first, then the gain."
    )
