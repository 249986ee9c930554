"""The approval ratio: the least approved group's approval rate over the reference group's. A referral is no approval.

The reference is the group that the lender names, or else the most approved one.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.stats.estimates import Estimate, Floats, Mask, Rate, Weights, rate, ratio
from scorecard.values.names import key

MOST_GROUPS = 12
"""Only this many groups of a column are compared, the largest."""
FEWEST_AMONG_MANY = 10
SIZEABLE = 30
"""The rows that a group needs to be chosen as the reference, or to be ranked by its rate and not by its interval."""


@dataclass(frozen=True)
class Approvals:
    rates: dict[str, Rate]  # the largest group first
    reference: str | None
    ratios: dict[str, Estimate | None]  # of the other groups, the worst first; None if the reference has no approvals
    ratio: float | None  # the worst of them

    @property
    def worst(self) -> str | None:
        return next(iter(self.ratios), None)

    @property
    def lowest_standing(self) -> float:
        """Ranks one ratio among others, with the same allowance for a small group."""
        return _standing(self.rates[str(self.worst)]) / self.rates[str(self.reference)].value


def members(groups: pd.Categorical, fewest: int = 1, rows: NDArray | None = None) -> dict[str, Mask]:
    """The entries of each group that has `fewest` rows or more, the largest first."""
    sizes = np.bincount(groups.codes.astype(np.intp) + 1, rows, len(groups.categories) + 1)[1:]
    if np.count_nonzero(sizes) > MOST_GROUPS:  # the rare values of such a column could name people
        fewest = max(fewest, FEWEST_AMONG_MANY)
    largest = np.argsort(-sizes, kind="stable")[:MOST_GROUPS]
    return {str(groups.categories[code]): groups.codes == code for code in largest if sizes[code] >= fewest}


def approvals(
    groups: pd.Categorical,
    approved: Mask | Floats,
    weights: Weights | Floats,
    fewest: int,
    reference: str | None = None,
) -> Approvals:
    """Among the groups of `fewest` rows or more. A `reference` that is not among them is passed over."""
    weights = Weights.of(weights)
    shown = members(groups, fewest, weights.rows)
    rates = {name: found for name, own in shown.items() if (found := rate(approved, own, weights))}
    ranked = sorted(rates, key=lambda name: (rates[name].total < SIZEABLE, -rates[name].value))
    chosen = next(iter([name for name in rates if key(name) == key(reference or "")] + ranked), None)
    others = sorted(set(rates) - {chosen}, key=lambda name: (_standing(rates[name]), name))
    ratios = {name: ratio(rates[name], rates[str(chosen)]) for name in others}
    worst = next(iter(ratios.values()), None)
    return Approvals(rates, chosen, ratios, worst.value if worst else None)


def named_reference(references: Mapping[str, str], column: str) -> str | None:
    """The group that `[audit] reference` names for a column."""
    return next((group for name, group in references.items() if key(name) == key(column)), None)


def _standing(approved: Rate) -> float:
    """A handful of people are the worst treated only if their whole interval says so."""
    return approved.value if approved.total >= SIZEABLE else approved.high


class Queue:
    """Applicants in order of merit. Those tied at a cut-off share its last places, so any rate is met exactly."""

    def __init__(self, merit: Floats, weights: Floats) -> None:
        _, self.places = np.unique(-merit, return_inverse=True)
        self.tied = np.bincount(self.places, weights) / weights.sum()

    def approved(self, approval_rate: float) -> Floats:
        return np.clip((approval_rate - self.tied.cumsum()) / self.tied + 1, 0, 1)[self.places]
