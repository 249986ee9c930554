"""Sampling that keeps rare strata whole."""

import numpy as np
from numpy.typing import NDArray


def even_rates(sizes: NDArray[np.integer], rows: int) -> NDArray[np.float64]:
    """The share to draw from each stratum for equal parts of `rows`. What small strata leave over goes to the rest."""
    rising = np.sort(sizes)
    quota = ((rows - rising.cumsum() + rising) / np.arange(len(sizes), 0, -1)).max()
    return np.minimum(quota / np.maximum(sizes, 1), 1)
