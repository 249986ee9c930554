"""Raw values that a model does not know, as a shared report may name them."""

from dataclasses import dataclass

import pandas as pd
from numpy.typing import NDArray

from scorecard.model.inputs import Outcome
from scorecard.table.outcome import OPEN, to_levels
from scorecard.values.categories import to_categories

FEWEST_TO_NAME = 10
"""A raw value is named only if so many applicants share it, so that it points to none of them."""
MOST_NAMED = 10


@dataclass(frozen=True)
class Strangers:
    """Outcome labels that are neither bad nor good, such as "Current", or a new spelling of one that is."""

    rows: int
    named: dict[str, int]
    expected: tuple[str, ...]


def commonest(values: pd.Series, rows: NDArray) -> dict[str, int]:
    sums = pd.Series(rows).groupby(pd.Series(to_categories(values)), observed=True).sum()
    return {str(value): int(count) for value, count in sums[sums >= FEWEST_TO_NAME].nlargest(MOST_NAMED).items()}


def strangers(labels: pd.Series, rows: NDArray, outcome: Outcome) -> Strangers:
    other = (to_levels(labels, outcome) == OPEN) & ~to_categories(labels).isna()
    return Strangers(int(rows[other].sum()), commonest(labels[other], rows[other]), outcome.bad + outcome.good)
