"""What a choice of steps would lose by having its points made to make sense. The search pays it as a price."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from scorecard.learn.arrays import Floats, Ints
from scorecard.learn.exchange import Choice
from scorecard.learn.likeness import Likeness
from scorecard.learn.rows import Rows
from scorecard.learn.sense import Pair, Sense, sense_of


@dataclass(frozen=True)
class _Lines:
    sense: Sense
    merits: Floats  # lines by steps: what each step's height adds to each line


class Breaches:
    def __init__(self, rows: Rows, places: Ints, alike: list[Likeness]) -> None:
        self.rows, self.places, sample = rows, places, rows.sample
        self.column = rows.column[places].tolist()
        self.named = {bins.input.name: column for column, bins in enumerate(sample.columns)}
        self.alike = [(self.named[each.first], self.named[each.second], each) for each in alike]
        self.counts = sample.counts[:, rows.bins]
        self._known: dict[tuple[int, ...], _Lines] = {}

    def __call__(self, choice: Choice) -> Floats:
        """For each column, the log-likelihood lost."""
        costs, start = np.zeros(len(self.named)), 0
        courses: dict[int, tuple[tuple[int, ...], slice]] = {}
        for column, group in groupby(choice.chosen.tolist(), self.column.__getitem__):
            lines = self._lines(column, steps := tuple(group))
            span = slice(start, start := start + len(steps))
            merits = lines.merits @ choice.heights[span]
            if pairs := lines.sense.mends(points := merits.tolist()):
                costs[column] = _cost(pairs, merits, lines.merits @ choice.inverse[span, span] @ lines.merits.T)
            courses[column] = lines.sense.course(points), span
        for first, second, likeness in self.alike:
            if first in courses and second in courses and likeness.opposed(courses[first][0], courses[second][0]):
                yielding = (c for c in (first, second) if self.rows.sample.columns[c].controls.risk == "auto")
                worth, column = min(((_worth(choice, courses[c][1]), c) for c in yielding), default=(0.0, first))
                costs[column] = max(costs[column], worth)
        return costs

    def _lines(self, column: int, steps: tuple[int, ...]) -> _Lines:
        if steps not in self._known:
            sample, places = self.rows.sample, self.places[list(steps)]
            bins, span = sample.columns[column], sample.codes.spans[column]
            bad, held = np.add.reduceat(self.counts[:, : span.stop], [span.start, *(places + 1)], axis=1)
            sense = sense_of(self.rows.runs(column, places), bad, held, bins.controls, bins.protection, sample.few)
            self._known[steps] = _Lines(sense, np.tri(len(steps) + 1, len(steps), -1) * self.rows.directions[column])
        return self._known[steps]


def _cost(pairs: list[Pair], merits: Floats, covariance: Floats) -> float:
    """Of giving the two lines of each pair that is out of order the same points."""
    return sum(
        (merits[j] - merits[i]) ** 2 / (covariance[i, i] + covariance[j, j] - 2 * covariance[i, j]) / 2
        for i, j in pairs
        if merits[i] < merits[j]
    )


def _worth(choice: Choice, span: slice) -> float:
    """What dropping a column's steps would lose."""
    return float(choice.heights[span] @ np.linalg.solve(choice.inverse[span, span], choice.heights[span]) / 2)
