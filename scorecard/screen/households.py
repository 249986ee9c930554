"""A household's size beside its number of children. Each may be scored, but together they tell who has a partner."""

from collections.abc import Collection
from itertools import permutations

import numpy as np
import pandas as pd

from scorecard.screen.causes import Cause
from scorecard.values.numbers import Numbers

_LOOK = 5_000
_NEARLY_ALL = 0.95
_FEWEST = 10


def household_sizes(frame: pd.DataFrame, barred: Collection[str]) -> dict[str, Cause]:
    """The columns that are another one plus one or two adults, whatever the two are called."""
    numbers = frame.iloc[:: len(frame) // _LOOK + 1].select_dtypes(float)
    small = {
        name: numbers[name].to_numpy()
        for name in numbers.columns
        if name not in barred and numbers[name].dropna().isin(range(13)).mean() >= _NEARLY_ALL
    }
    return {
        size: Cause("household", "marital_status", column=children)
        for size, children in permutations(small, 2)
        if _leave_the_adults(small[size], small[children])
    }


def _leave_the_adults(size: Numbers, children: Numbers) -> bool:
    adults = size - children
    # Each size of family is tested apart, or any column of ones and twos would pass beside one of zeros.
    families = (adults[np.isfinite(adults) & rows] for rows in (children == 0, children == 1, children > 1))
    if not all(len(each) >= _FEWEST and ((each == 1) | (each == 2)).mean() >= _NEARLY_ALL for each in families):
        return False
    return bool(min((adults == 1).sum(), (adults == 2).sum()) >= _FEWEST)
