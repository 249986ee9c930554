"""A test on one raw column.

A range holds its low end and not its high end, compared in float64. It never holds a special code.
"""

import math

from scorecard.errors import InputError
from scorecard.model.data import Data


def just_over(end: float) -> float | None:
    """The number x, if this end of a range is the next float64 after it and so stands for "over x"."""
    before = math.nextafter(end, -math.inf) + 0.0
    return before if float(f"{before:.15g}") == before and (before == 0 or float(f"{end:.15g}") != end) else None


class Range(Data, frozen=True):
    """low <= value < high, where None is an open end."""

    low: float | None = None
    high: float | None = None

    def __post_init__(self) -> None:
        if not self.start < self.stop:
            raise InputError(f"The range from {self.low} to under {self.high} is empty.")

    @property
    def start(self) -> float:
        return -math.inf if self.low is None else self.low

    @property
    def stop(self) -> float:
        return math.inf if self.high is None else self.high

    def meets(self, other: "Range") -> bool:
        return max(self.start, other.start) < min(self.stop, other.stop)

    def overlap(self, other: "Range") -> "Range | None":
        low = self.low if self.start >= other.start else other.low
        high = self.high if self.stop <= other.stop else other.high
        return Range(low, high) if self.meets(other) else None


class Condition(Data, frozen=True, omit_defaults=True):
    """True when the value is in any one of the parts."""

    column: str
    range: Range | None = None
    levels: tuple[str, ...] = ()
    codes: tuple[float, ...] = ()
    blank: bool = False
    unknown: bool = False  # the route for every value that training never saw

    @property
    def names_values(self) -> bool:
        """Whether it is more than a route for unknown values."""
        return bool(self.range or self.levels or self.codes or self.blank)

    def __and__(self, other: "Condition") -> "Condition":
        """The values that meet both of two conditions on one column."""
        levels = set(other.levels)
        return Condition(
            self.column,
            self.range.overlap(other.range) if self.range and other.range else None,
            tuple(level for level in self.levels if level in levels),
            tuple(code for code in self.codes if code in other.codes),
            self.blank and other.blank,
            self.unknown and other.unknown,
        )
