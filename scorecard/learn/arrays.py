"""Short names for the arrays that the searches pass around, and sums by position."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Flags = NDArray[np.bool_]


def add_up(positions: Ints, values: Floats, size: int = 0) -> Floats:
    """For each position, the sum of the values that have it."""
    return np.bincount(positions, values, size).astype(np.float64, copy=False)


def count_levels(positions: Ints, levels: Ints, shape: tuple[int, int], weights: Floats | None = None) -> NDArray:
    """Positions by outcome levels: the rows in each, or their weight."""
    return np.bincount(positions * shape[1] + levels, weights, shape[0] * shape[1]).reshape(shape)
