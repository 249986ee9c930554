"""Picking each applicant's reasons from one ranked list.

Every reason a model can give has a fixed rank, so an applicant's reasons are the first four that apply. Ranks are
small integers, and the largest value of their type means "none".
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from scorecard.model.policy import MOST_REASONS

Ranks = NDArray[np.uint16]
NONE = np.uint16(np.iinfo(np.uint16).max)


def first_four(candidates: Iterable[Ranks], rows: int) -> Ranks:
    """The four lowest ranks of each row, in order, as an array of four by rows."""
    best = np.full((MOST_REASONS, rows), NONE)
    for ranks in candidates:
        for place in best:
            displaced = np.maximum(place, ranks)
            np.minimum(place, ranks, out=place)
            ranks = displaced
    return best
