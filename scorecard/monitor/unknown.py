"""Raw values that a model does not know, as a shared report may name them."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.intake.outcome import OPEN, rejected_labels, to_levels
from scorecard.model.inputs import Outcome
from scorecard.settings.settings import Settings
from scorecard.values.categories import to_categories
from scorecard.words.findings import Finding

MOST_NAMED = 10


def commonest(values: pd.Series, rows: NDArray, fewest: int) -> dict[str, int]:
    sums = pd.Series(rows).groupby(pd.Series(to_categories(values)), observed=True).sum()
    return {str(value): int(count) for value, count in sums[sums >= fewest].nlargest(MOST_NAMED).items()}


def turned_down(labels: pd.Series, outcome: Outcome, rejected: tuple[str, ...]) -> NDArray[np.bool_]:
    read, given = to_categories(labels), Settings(rejected=rejected, bad=outcome.bad, good=outcome.good)
    return read.isin(rejected_labels(list(read.categories), given))


def other_labels(
    labels: pd.Series, rows: NDArray, outcome: Outcome, fewest: int, rejected: tuple[str, ...] = ()
) -> Finding | None:
    """Outcome labels that are neither bad nor good, such as "Current", or a new spelling of one that is."""
    refused = turned_down(labels, outcome, rejected)
    other = (to_levels(labels.mask(refused), outcome) == OPEN) & ~to_categories(labels).isna() & ~refused
    named = [f"“{label}”" for label in commonest(labels[other], rows[other], fewest)]
    details = {"count": int(rows[other].sum()), "known": [f"“{label}”" for label in outcome.bad + outcome.good]}
    return Finding("labels.named" if named else "labels.other", named=named, **details) if other.any() else None
