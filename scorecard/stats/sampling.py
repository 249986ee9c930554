"""Sampling that keeps rare strata whole."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray


def even_rates(sizes: NDArray[np.integer], rows: int) -> NDArray[np.float64]:
    """The share to draw from each stratum for equal parts of `rows`. What small strata leave over goes to the rest."""
    rising = np.sort(sizes)
    quota = ((rows - rising.cumsum() + rising) / np.arange(len(sizes), 0, -1)).max()
    return np.minimum(quota / np.maximum(sizes, 1), 1)


def some_of_each(classes: NDArray, most: int) -> NDArray[np.intp]:
    """Up to `most` rows of each class, so that a rare class is seen in full."""
    random = np.random.default_rng(0)
    each = (np.flatnonzero(classes == value) for value in pd.unique(classes))
    return np.sort(np.concatenate([random.permutation(rows)[:most] for rows in each]))
