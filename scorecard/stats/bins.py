"""A column cut into a few bins without regard to the outcome, for a diagnosis and never for a model."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.stats.estimates import Floats, Mask
from scorecard.values.categories import to_categories

BLANK = -1
"""The position of the bin that holds the blanks."""
FINE = 20
"""The parts into which screening cuts a column."""


@dataclass(frozen=True)
class Bins:
    """Ranges of numbers from low to high, then categories or special codes, and blank last."""

    codes: NDArray[np.intp]
    cuts: Floats  # where each range but the first begins
    ranges: int
    values: tuple[str | float, ...]  # of the bins after the ranges. Infinity is unreadable, and NaN is blank
    is_measure: bool = False  # whether a range holds more than one number

    @property
    def size(self) -> int:
        return self.ranges + len(self.values)

    @property
    def blank(self) -> Mask:
        return self.codes == self.size - 1

    def table(self, classes: NDArray, width: int) -> NDArray[np.intp]:
        """The rows in each bin and class, leaving out class -1."""
        cells = self.codes * (width + 1) + classes + 1
        return np.bincount(cells, minlength=self.size * (width + 1)).reshape(-1, width + 1)[:, 1:]


def even_cuts(numbers: NDArray, parts: int) -> NDArray:
    """Cuts that give about equal parts. Equal numbers go where their middle falls, so a common one stands apart."""
    values, counts = np.unique(numbers, return_counts=True)
    if len(values) <= parts + parts // 5:
        return values[1:]
    part = (parts * (counts.cumsum() - counts / 2) / len(numbers)).astype(np.intp)
    return values[1:][np.diff(part) > 0]


def to_bins(cells: pd.Series, specials: Collection[float] = (), parts: int = 10) -> Bins:
    """A column of numbers in about that many ranges, or any other column by its categories."""
    if cells.dtype.kind not in "iuf":
        labels = cells.array if isinstance(cells.array, pd.Categorical) else to_categories(cells)
        codes = np.where(labels.codes < 0, len(labels.categories), labels.codes.astype(np.intp))
        return Bins(codes, np.empty(0), 0, (*labels.categories.tolist(), np.nan))
    numbers = cells.to_numpy(float, na_value=np.nan)
    amounts = np.isfinite(numbers) & ~np.isin(numbers, list(specials))
    cuts = even_cuts(numbers[amounts], parts)
    ranges, values = len(cuts) + bool(amounts.any()), (*specials, np.inf, np.nan)
    codes = np.where(amounts, np.searchsorted(cuts, numbers, side="right"), ranges + len(values) - 1)
    for code, value in enumerate(values[:-1], ranges):
        codes[numbers == value] = code
    return Bins(codes, cuts, ranges, values, is_measure=len(pd.unique(numbers[amounts])) > ranges)
