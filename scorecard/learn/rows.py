"""A column's bins in a row, so that every line or branch is a run of neighbours.

A *place* is a position among all columns' rows, laid end to end. A step or question at a place parts the bins of its
column up to and including that place from those after it.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import isotonic_regression

from scorecard.learn.arrays import Floats, Ints
from scorecard.learn.bins import Prebins
from scorecard.learn.orderings import DIRECTIONS
from scorecard.learn.sample import Sample
from scorecard.model.condition import Condition


@dataclass(frozen=True)
class Rows:
    sample: Sample
    bins: Ints  # at each place, the bin's position among all bins
    directions: Ints  # for each column, 1 if merit rises along its row and -1 if it falls

    @cached_property
    def column(self) -> Ints:
        """The column of each place."""
        return np.repeat(np.arange(len(self.directions)), self.sample.codes.sizes)

    def places(self) -> NDArray[np.int32]:
        """The sample's rows by its columns: the place of each value."""
        place, codes = np.argsort(self.bins).astype(np.int32), self.sample.codes
        return np.column_stack([place[span][bins] for span, bins in zip(codes.spans, codes.codes, strict=True)])

    def turns(self) -> Floats:
        """For each place, the chi-square with which the plain bad rates turn there against the column's direction.

        A turn is judged within the stretch of bins that a monotone fit has to pool.
        """
        target = self.sample.target
        mean = np.average(target.levels, weights=target.weights)
        weights = self.sample.weights[self.bins] + 1e-9
        merits = (self.sample.sums[self.bins] / weights - mean) * self.directions[self.column]
        # Each column is lifted above the one before, so that one fit serves all and pools none across columns.
        fit = isotonic_regression(merits + self.column * 4 * len(target.above), weights=weights)
        block = np.repeat(np.arange(len(fit.weights)), np.diff(fit.blocks))
        pooled = fit.x - self.column * 4 * len(target.above)
        share = (weights.cumsum() - (fit.weights.cumsum() - fit.weights)[block]) / fit.weights[block]
        variance = np.average((target.levels - mean) ** 2, weights=target.weights) + 1e-9
        return (weights * (merits - pooled)).cumsum() ** 2 / (variance * (fit.weights[block] * share * (1 - share) + 1))

    def of(self, column: int) -> Ints:
        """One column's own bins, in the order of its row."""
        span = self.sample.codes.spans[column]
        return self.bins[span] - span.start

    def protected_side(self, column: int) -> int:
        """The end of a column's row at which its protected bins stand: 0 for the start and 1 for the finish."""
        return int(self.sample.columns[column].protection.age or self.directions[column] > 0)

    def runs(self, column: int, places: Ints) -> list[Condition]:
        """The conditions into which steps at these places part a column."""
        ends, row = places - self.sample.codes.spans[column].start + 1, self.of(column).tolist()
        return [
            self.sample.columns[column].condition(row[start:stop])
            for start, stop in pairwise([0, *ends.tolist(), None])
        ]


def line_up(sample: Sample, merits: Floats, *, card: bool = False) -> Rows:
    """Ordered bins come as they are, in the modeller's direction or else the outcomes'. Loose bins go by merit.

    Shielded bins stand at the safe end, or beyond the elderly, so that what the law protects is all at one end.
    On a `card`, bins that are to be lines of their own stand at an end too, where they part no others.
    """
    bins, directions = np.arange(sample.codes.bins), []
    for column, span in zip(sample.columns, sample.codes.spans, strict=True):
        weights = sample.weights[span][: column.ordered]
        falling = column.ordered > 1 and tilt(weights, sample.sums[span][: column.ordered]) < -1e-6
        directions.append(DIRECTIONS.get(column.controls.risk, -1 if falling else 1))
        if column.ordered < len(column):
            placed = merits[span] * directions[-1]
            safe_end = 1e9 * (1 if column.protection.age else directions[-1])
            placed[column.shielded] = safe_end
            for apart in column.apart if card else ():
                placed[apart] = 2 * safe_end if apart in column.shielded else -safe_end
            bins[span] = span.start + _by_merit(column, placed, weights)
    return Rows(sample, bins, np.array(directions, np.intp))


def tilt(weights: Floats, sums: Floats) -> float:
    """Positive if the means of bins with these weights and weighted sums tend to rise along them."""
    return float((weights.cumsum() - weights / 2 - weights.sum() / 2) @ sums)


def _by_merit(column: Prebins, merits: Floats, weights: Floats) -> Ints:
    if column.ordered > 1:
        rising = isotonic_regression(merits[: column.ordered], weights=weights + 1e-9).x
        merits[: column.ordered] = np.maximum.accumulate(rising)
    return np.argsort(merits.round(8), kind="stable")
