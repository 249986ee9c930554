"""Like rows as one entry, so that figures on a large book need only a small table.

A tally has a column for each key, then the `rows`, their `weight` and its sum of `squares`.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from scorecard.stats.estimates import Floats

SUMS = ["rows", "weight", "squares"]


def tally(keys: Mapping[str, Any], weights: Floats) -> pd.DataFrame:
    table = pd.DataFrame({**keys, "rows": weights > 0, "weight": weights, "squares": weights**2}, copy=False)
    return merged([table])


def merged(tallies: Iterable[pd.DataFrame]) -> pd.DataFrame:
    table = pd.concat(tallies, ignore_index=True)
    sums = table.groupby([key for key in table if key not in SUMS], dropna=False, observed=True)[SUMS].sum()
    return sums[sums["rows"] > 0].reset_index()
