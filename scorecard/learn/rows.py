"""A column's bins in a row, so that every line or branch is a run of neighbours.

A *place* is a position among all columns' rows, laid end to end. A step or question at a place parts the bins of its
column up to and including that place from those after it.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import isotonic_regression

from scorecard.learn.arrays import Floats, Ints
from scorecard.learn.bins import Bins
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

    def of(self, column: int) -> Ints:
        """One column's own bins, in the order of its row."""
        span = self.sample.codes.spans[column]
        return self.bins[span] - span.start

    def runs(self, column: int, places: Ints) -> list[Condition]:
        """The conditions into which steps at these places part a column."""
        ends = places - self.sample.codes.spans[column].start + 1
        return [self.sample.columns[column].condition(run) for run in np.split(self.of(column), ends)]


def line_up(sample: Sample, merits: Floats) -> Rows:
    """Ordered bins come as they are, in the modeller's direction or else the outcomes'. Loose bins go by merit."""
    sums = sample.codes.totals(sample.target.weights * sample.target.levels)
    bins, directions = np.arange(sample.codes.bins), []
    for column, span in zip(sample.columns, sample.codes.spans, strict=True):
        weights = sample.weights[span][: column.ordered]
        ranks = weights.cumsum() - weights / 2 - weights.sum() / 2
        falling = column.ordered > 1 and ranks @ sums[span][: column.ordered] < -1e-6
        directions.append(DIRECTIONS.get(column.own.risk, -1 if falling else 1))
        if column.ordered < len(column):
            bins[span] = span.start + _by_merit(column, merits[span] * directions[-1], weights)
    return Rows(sample, bins, np.array(directions, np.intp))


def _by_merit(column: Bins, merits: Floats, weights: Floats) -> Ints:
    if column.ordered > 1:
        rising = isotonic_regression(merits[: column.ordered], weights=weights + 1e-9).x
        merits[: column.ordered] = np.maximum.accumulate(rising)
    return np.argsort(merits.round(8), kind="stable")
