"""The small-cell rule, which keeps a shared report from telling of any one applicant.

Wherever figures are broken down by protected group, or an applicant's own value is named, no count of people from 1 to
under `smallest` is shown, and no rate from which such a count of outcomes would follow.
"""

from scorecard.stats.estimates import Rate


def is_small(count: float, smallest: int) -> bool:
    return 0 < count < smallest


def shown_count(count: int, smallest: int) -> int | None:
    return None if is_small(count, smallest) else count


def shown_outcomes(rate: Rate | None, smallest: int) -> Rate | None:
    """A rate that tells of people's outcomes, unless it or its opposite would single out a few of them."""
    return None if rate is None or any(is_small(n, smallest) for n in (rate.count, rate.total - rate.count)) else rate
