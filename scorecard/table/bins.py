"""A column cut into a few bins, for judging what it gives away."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

BINS = 20
BLANK, USUAL = 0, 1


@dataclass(frozen=True)
class Bins:
    """Bin 0 holds the blanks. In a measure, bin 1 holds its commonest value and the others are ranges."""

    codes: NDArray[np.integer]
    count: int
    is_measure: bool = False  # as opposed to a column with a bin for each value

    def table(self, classes: NDArray, width: int) -> NDArray[np.intp]:
        """The rows in each bin and class, leaving out class -1."""
        cells = self.codes * (width + 1) + classes + 1
        return np.bincount(cells, minlength=self.count * (width + 1)).reshape(-1, width + 1)[:, 1:]


def to_bins(cells: pd.Series) -> Bins:
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return Bins(cells.cat.codes.to_numpy(np.intp) + 1, len(cells.cat.categories) + 1)
    numbers = cells.to_numpy()
    blank = np.isnan(numbers)
    ordered = np.sort(numbers[~blank])
    values, rows = np.unique(ordered, return_counts=True)
    if len(values) <= BINS:
        return Bins(np.where(blank, BLANK, np.searchsorted(values, numbers) + 1), len(values) + 1)
    cuts = np.unique(ordered[len(ordered) * np.arange(1, BINS) // BINS])
    codes = np.where(numbers == values[rows.argmax()], USUAL, np.searchsorted(cuts, numbers, side="right") + 2)
    return Bins(np.where(blank, BLANK, codes), len(cuts) + 3, is_measure=True)


def level_rows(cells: pd.Series) -> dict[str, int]:
    """The rows of each category that has any, the commonest first; nothing for a number column."""
    if not isinstance(cells.dtype, pd.CategoricalDtype):
        return {}
    rows = np.bincount(cells.cat.codes.to_numpy(np.intp) + 1, minlength=len(cells.cat.categories) + 1)[1:]
    order = np.argsort(-rows, kind="stable")[: np.count_nonzero(rows)]
    return dict(zip(cells.cat.categories[order].tolist(), rows[order].tolist(), strict=True))


def some_of_each(classes: NDArray, most: int) -> NDArray[np.intp]:
    """Up to `most` rows of each class, so that a rare class is seen in full."""
    random = np.random.default_rng(0)
    each = (np.flatnonzero(classes == value) for value in pd.unique(classes))
    return np.sort(np.concatenate([random.permutation(rows)[:most] for rows in each]))
