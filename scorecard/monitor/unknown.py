"""Raw values that a model does not know, as a shared report may name them."""

import pandas as pd
from numpy.typing import NDArray

from scorecard.intake.outcome import OPEN, to_levels
from scorecard.model.inputs import Outcome
from scorecard.values.categories import to_categories
from scorecard.words.findings import Finding

MOST_NAMED = 10


def commonest(values: pd.Series, rows: NDArray, fewest: int) -> dict[str, int]:
    sums = pd.Series(rows).groupby(pd.Series(to_categories(values)), observed=True).sum()
    return {str(value): int(count) for value, count in sums[sums >= fewest].nlargest(MOST_NAMED).items()}


def other_labels(labels: pd.Series, rows: NDArray, outcome: Outcome, fewest: int) -> Finding | None:
    """Outcome labels that are neither bad nor good, such as "Current", or a new spelling of one that is."""
    other = (to_levels(labels, outcome) == OPEN) & ~to_categories(labels).isna()
    named = [f"“{label}”" for label in commonest(labels[other], rows[other], fewest)]
    details = {"count": int(rows[other].sum()), "own": [f"“{label}”" for label in outcome.bad + outcome.good]}
    return Finding("labels.named" if named else "labels.other", named=named, **details) if other.any() else None
