"""The four-fifths screen for an approval ratio, and the tests that monitoring makes of one."""

import math
from statistics import NormalDist

from scorecard.stats.estimates import Estimate, Z

SCREEN = 0.8
"""It is customary, and no safe harbour."""
MATERIAL_FALL = 0.05
FALSE_ALARMS = 0.01
"""The chance of one, shared among the tests of a run."""


def places(ratio: float | None) -> int:
    """The decimals with which a ratio under the screen also reads as under it."""
    if ratio is None or ratio >= SCREEN:
        return 2
    return next((count for count in range(2, 6) if round(ratio, count) < SCREEN), 6)


def is_under(ratio: Estimate, level: float, tests: int, level_error: float = 0.0) -> bool:
    """Whether a ratio is under `level` by more than chance. `level_error` is that level's own standard error."""
    error = math.hypot((ratio.high - ratio.value) / Z, level_error)
    return bool(ratio.value - NormalDist().inv_cdf(FALSE_ALARMS / tests) * error < level)


def has_fallen(ratio: Estimate, rows: int, before: float, rows_before: int, tests: int) -> bool:
    """The earlier ratio is taken to be as noisy as this one would be on that many rows. A fall to 1 is no harm."""
    error = (ratio.high - ratio.low) / (2 * Z) * math.sqrt(rows / rows_before)
    level = min(before, 1)
    return level - ratio.value >= MATERIAL_FALL and is_under(ratio, level, tests, error)
