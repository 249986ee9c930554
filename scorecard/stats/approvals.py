"""The approval ratio: the least approved group's approval rate over the reference group's. A referral is no approval.

The reference is the group that the lender names, or else the most approved one.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from scorecard.stats.estimates import Estimate, Floats, Mask, Rate, Weights, correlation, rate, ratio
from scorecard.stats.membership import Groups, members
from scorecard.values.names import key

SIZEABLE = 30
"""The rows that a group needs to be chosen as the reference, or to be ranked by its rate and not by its interval."""
WIDEST = 0.35
"""The interval of that many rows' rate is narrower. A blurred or unevenly weighted group may need more rows."""


@dataclass(frozen=True)
class Approvals:
    rates: dict[str, Rate]  # the largest group first
    reference: str | None
    ratios: dict[str, Estimate | None]  # of the other groups, the worst first; None if the reference has no approvals
    ratio: float | None  # the worst of them
    weighted_ratios: dict[str, float] = field(default_factory=dict)  # for estimated groups; they understate a gap

    @property
    def worst(self) -> str | None:
        return next(iter(self.ratios), None)

    @property
    def lowest_standing(self) -> float:
        """Ranks one ratio among others, with the same allowance for a small group."""
        return _standing(self.rates[str(self.worst)]) / self.rates[str(self.reference)].value


def approvals(
    groups: Groups,
    approved: Mask | Floats,
    weights: Weights | Floats,
    fewest: int,
    reference: str | None = None,
) -> Approvals:
    """Among the groups of `fewest` rows or more. A `reference` that is not among them is passed over."""
    weights = Weights.of(weights)
    shown = members(groups, fewest, weights.rows, weights.sums)
    rates = {name: approval for name, rows in shown.items() if (approval := rate(approved, rows, weights))}
    ranked = sorted(rates, key=lambda name: (not _is_sizeable(rates[name]), -rates[name].value))
    chosen = next(iter([name for name in rates if key(name) == key(reference or "")] + ranked), None)
    if chosen is None:
        return Approvals(rates, None, {}, None)
    others = sorted(set(rates) - {chosen}, key=lambda name: (_standing(rates[name]), name))
    ratios = {n: ratio(rates[n], rates[chosen], correlation(shown[n], shown[chosen], weights)) for n in others}
    worst, weighted = next(iter(ratios.values()), None), {}
    if isinstance(groups, pd.DataFrame):
        means = {name: weights.times(groups[name].to_numpy()).mean(approved) for name in rates}
        weighted = {name: means[name] / means[chosen] for name in others if means[chosen]}
    return Approvals(rates, chosen, ratios, worst.value if worst else None, weighted)


def ratio_gain(groups: Groups, before: Floats, after: Floats, weights: Floats) -> Estimate | None:
    """How much higher the approval ratio is under the second of two sets of approvals of the same applicants.

    The interval is paired: an applicant whom both treat alike adds almost nothing to it.
    """
    shown, ratios, pulls = members(groups, weights=weights), [], []
    for approved in (before, after):
        compared = approvals(groups, approved, weights, 1)
        if compared.ratio is None:
            return None
        sides = [(shown[str(name)], compared.rates[str(name)].value) for name in (compared.worst, compared.reference)]
        worst, best = (weights * rows / (weights @ rows) * (approved - share) for rows, share in sides)
        ratios.append(compared.ratio)
        pulls.append((worst - compared.ratio * best) / sides[1][1])
    return Estimate.around(ratios[1] - ratios[0], float(np.linalg.norm(pulls[1] - pulls[0])))


def named_reference(references: Mapping[str, str], column: str) -> str | None:
    """The group that `[audit] reference` names for a column."""
    return next((group for name, group in references.items() if key(name) == key(column)), None)


def _is_sizeable(approved: Rate) -> bool:
    return approved.total >= SIZEABLE and approved.high - approved.low <= WIDEST


def _standing(approved: Rate) -> float:
    """A handful of people are the worst treated only if their whole interval says so."""
    return approved.value if _is_sizeable(approved) else approved.high


class Queue:
    """Applicants in order of merit. Those tied at a cut-off share its last places, so any rate is met exactly."""

    def __init__(self, merit: Floats, weights: Floats) -> None:
        _, self.places = np.unique(-merit, return_inverse=True)
        self.tied = np.bincount(self.places, weights) / weights.sum()

    def approved(self, approval_rate: float) -> Floats:
        return np.clip((approval_rate - self.tied.cumsum()) / self.tied + 1, 0, 1)[self.places]
