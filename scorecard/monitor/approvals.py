"""Approval rates by protected group, from counts."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

FEWEST_ROWS = 30
"""A smaller group is neither shown nor compared."""


@dataclass(frozen=True)
class GroupApprovals:
    rates: dict[str, float]
    ratio: float | None  # the lowest rate over the highest; None with under two groups or no approvals


def group_approvals(groups: pd.Categorical, approved: ArrayLike, rows: ArrayLike, weights: ArrayLike) -> GroupApprovals:
    """Each entry stands for `rows` applicants of one group, all approved or none, who together have that weight."""
    table = pd.DataFrame({"rows": np.asarray(rows), "weight": np.asarray(weights)})
    table["approved"] = table["weight"] * np.asarray(approved)
    sums = table.groupby(pd.Series(groups), observed=True).sum().loc[lambda sums: sums["rows"] >= FEWEST_ROWS]
    rates = {str(name): float(rate) for name, rate in (sums["approved"] / sums["weight"]).items()}
    highest = max(rates.values(), default=0)
    return GroupApprovals(rates, min(rates.values()) / highest if len(rates) > 1 and highest else None)
