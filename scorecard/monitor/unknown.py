"""Raw values that a model does not know, as a shared report may name them."""

from dataclasses import dataclass

import pandas as pd
from numpy.typing import NDArray

from scorecard.model.inputs import Outcome
from scorecard.table.outcome import OPEN, to_levels
from scorecard.values.categories import to_categories

MOST_NAMED = 10


@dataclass(frozen=True)
class OtherLabels:
    """Outcome labels that are neither bad nor good, such as "Current", or a new spelling of one that is."""

    rows: int
    named: dict[str, int]
    expected: tuple[str, ...]


def commonest(values: pd.Series, rows: NDArray, fewest: int) -> dict[str, int]:
    sums = pd.Series(rows).groupby(pd.Series(to_categories(values)), observed=True).sum()
    return {str(value): int(count) for value, count in sums[sums >= fewest].nlargest(MOST_NAMED).items()}


def other_labels(labels: pd.Series, rows: NDArray, outcome: Outcome, fewest: int) -> OtherLabels:
    other = (to_levels(labels, outcome) == OPEN) & ~to_categories(labels).isna()
    return OtherLabels(
        int(rows[other].sum()), commonest(labels[other], rows[other], fewest), outcome.bad + outcome.good
    )
