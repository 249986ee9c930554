"""Percentages. `83.7%` is read as 83.7, so it must never meet a column in which the same thing is written 0.837."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from scorecard.errors import InputError
from scorecard.values.text import is_typed, to_text

Signed = NDArray[np.bool_]

FRACTION = 2
"""A column whose high values are no larger than this may hold fractions."""


def percent_signs(cells: pd.Series, numbers: NDArray[np.float64]) -> Signed:
    """Which numbers were written with a percent sign."""
    if is_typed(cells):
        return np.zeros(len(cells), bool)
    return np.asarray(pc.match_substring(to_text(cells), "%"), bool) & np.isfinite(numbers)


@dataclass
class Scales:
    """The sizes of a column's numbers with a percent sign and without, gathered a batch at a time."""

    column: str
    seen: int = 0
    bare: int = 0
    fractions: int = 0  # bare numbers that are small enough to be fractions
    largest_fraction: float = 0.0
    percents: int = 0
    percent_sum: float = 0.0
    first: tuple[int, float] | None = None  # the position and value of the first percentage other than 0

    def add(self, numbers: NDArray[np.float64], signed: Signed) -> None:
        bare = np.abs(numbers[~signed & np.isfinite(numbers)])
        small, percents = bare[bare <= FRACTION], np.flatnonzero(signed & (numbers != 0))
        if self.first is None and len(percents):
            self.first = self.seen + int(percents[0]), float(numbers[percents[0]])
        self.seen += len(numbers)
        self.bare += len(bare)
        self.fractions += len(small)
        self.largest_fraction = max(self.largest_fraction, small.max(initial=0))
        self.percents += len(percents)
        self.percent_sum += np.abs(numbers[percents]).sum()

    def check(self) -> None:
        """Refuse a column in which some cells are percentages and the others fractions."""
        are_fractions = self.largest_fraction > 0 and self.fractions >= 0.9 * self.bare
        if self.first and are_fractions and self.percent_sum / self.percents > 5 * self.largest_fraction:
            row, value = self.first
            raise InputError(
                f"Row {row + 1} of {self.column!r} holds '{value:.15g}%', which reads as {value:.15g}, but this "
                "column is otherwise a fraction, like 0.25. Write it as a fraction throughout."
            )
