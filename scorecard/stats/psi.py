"""The population stability index (PSI), against a limit that allows for the size of both samples."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtri

from scorecard.stats.estimates import Weights, effective_rows

MATERIAL = 0.10
"""The conventional index under which a shift is too small to act on, however many rows show it."""
LARGE = 0.25
"""The conventional index of a large shift. Under a higher limit, finding no drift says little."""
FALSE_ALARMS = 0.002
"""The nominal chance that noise alone passes any limit in one run. Thin bins raise the real one."""


@dataclass(frozen=True)
class Stability:
    name: str
    index: float
    limit: float
    drift: bool
    shares: tuple[float, ...]
    empty_bin: bool  # a bin is empty on one side only, so the index is a lower bound


def stability(
    name: str, before: Sequence[float], before_rows: float, bins: ArrayLike, weights: Weights, tests: int
) -> Stability:
    """Entries in these `bins` against the shares `before`. `tests` indices share the chance of a false alarm."""
    then, rows = np.asarray(before), effective_rows(weights)
    now = np.bincount(np.asarray(bins, np.intp), weights.sums, len(then)) / weights.sums.sum()
    # Half a row of the smaller sample keeps the index finite, and adds nothing where both bins are empty.
    old, new = (np.maximum(shares, 0.5 / min(rows, before_rows)) for shares in (then, now))
    index = float((new - old) @ np.log(new / old))
    noise = chdtri(max(np.count_nonzero(then) - 1, 1), FALSE_ALARMS / tests) * (1 / rows + 1 / before_rows)
    limit = max(float(noise), MATERIAL)
    return Stability(name, index, limit, index > limit, tuple(now.tolist()), bool(((then == 0) != (now == 0)).any()))
