"""What a choice of steps would lose by having its points made to make sense. The search pays it as a price."""

from itertools import accumulate, groupby

import numpy as np

from scorecard.learn.arrays import Floats, Ints
from scorecard.learn.exchange import Choice
from scorecard.learn.likeness import Likeness
from scorecard.learn.rows import Rows
from scorecard.learn.sense import Pair, Sense, sense_of

LEAST_SUPPORT = 1.0
"""In standard errors. With less, a column's own bad rates do not even show which way its points should go."""


class Breaches:
    def __init__(self, rows: Rows, places: Ints, alike: list[Likeness], few: float) -> None:
        self.rows, self.places, self.few, sample = rows, places, few, rows.sample
        self.column, self.directions = rows.column[places].tolist(), rows.directions.tolist()
        self.named = {bins.input.name: column for column, bins in enumerate(sample.columns)}
        self.alike = [(self.named[each.first], self.named[each.second], each) for each in alike]
        self.wanted = [bins.wanted for bins in sample.columns]
        self.counts = sample.counts[:, rows.bins]
        self._known: dict[tuple[int, ...], Sense] = {}

    def __call__(self, choice: Choice) -> Floats:
        """For each column, the log-likelihood lost."""
        costs, start, heights = np.zeros(len(self.named)), 0, choice.heights.tolist()
        lines: dict[int, tuple[Sense, list[float], slice]] = {}
        for column, group in groupby(choice.chosen.tolist(), self.column.__getitem__):
            sense = self._sense(column, steps := tuple(group))
            span, way = slice(start, start := start + len(steps)), self.directions[column]
            merits = [way * height for height in accumulate(heights[span], initial=0.0)]
            if sense.support(merits) < LEAST_SUPPORT and not self.wanted[column]:
                costs[column] = _worth(choice, span)
            elif pairs := sense.mends(merits):
                costs[column] = _cost(pairs, merits, choice.inverse[span, span])
            lines[column] = sense, merits, span
        alike = [
            (first, second, likeness) for first, second, likeness in self.alike if first in lines and second in lines
        ]
        courses = {
            column: lines[column][0].course(lines[column][1]) for column in {c for pair in alike for c in pair[:2]}
        }
        for first, second, likeness in alike:
            if likeness.opposed(courses[first], courses[second]):
                yielding = (c for c in (first, second) if self.rows.sample.columns[c].controls.risk == "auto")
                worth, column = min(((_worth(choice, lines[c][2]), c) for c in yielding), default=(0.0, first))
                costs[column] = max(costs[column], worth)
        return costs

    def _sense(self, column: int, steps: tuple[int, ...]) -> Sense:
        if steps not in self._known:
            sample, places = self.rows.sample, self.places[list(steps)]
            bins, span = sample.columns[column], sample.codes.spans[column]
            bad, held = np.add.reduceat(self.counts[:, : span.stop], [span.start, *(places + 1)], axis=1)
            lines = self.rows.runs(column, places)
            self._known[steps] = sense_of(lines, bad, held, bins.controls, bins.protection, self.few)
        return self._known[steps]


def _cost(pairs: list[Pair], merits: list[float], covariance: Floats) -> float:
    """Of giving the two lines of each pair that is out of order the same points, given the covariance of the steps."""
    between = [(merits[j] - merits[i], slice(min(i, j), max(i, j))) for i, j in pairs if merits[i] < merits[j]]
    return sum(gap**2 / covariance[steps, steps].sum() / 2 for gap, steps in between)


def _worth(choice: Choice, span: slice) -> float:
    """What dropping a column's steps would lose."""
    return float(choice.heights[span] @ np.linalg.solve(choice.inverse[span, span], choice.heights[span]) / 2)
