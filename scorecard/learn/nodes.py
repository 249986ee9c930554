"""The groups of rows that cuts lead to, and the cuts worth making in each.

A node is named by its *path*: for each cut on the way, its place and the side taken, 0 for the bins up to the
place and 1 for those after it. Totals are arrays whose first axis is indexed by the names below.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csc_array

from scorecard.learn.arrays import Flags, Floats, Ints
from scorecard.learn.orderings import DIRECTIONS
from scorecard.learn.rows import line_up
from scorecard.learn.sample import Sample
from scorecard.learn.teacher import Teacher
from scorecard.settings.settings import Settings

Path = tuple[tuple[int, int], ...]

WEIGHT, LOANS, REAL, EXPECTED, SPREAD, LEAN = range(6)
"""Weight; loans; weighted real level; weighted expected level; its variance under the teacher; lean toward a group."""

_COLUMNS_TRIED = 3
_LEAST_TRUST, _MOST_TRUST, _HALF_TRUST_ROWS = 0.1, 0.8, 20_000
_CONTRARY_EVIDENCE = 3.0  # chi-square that a cut needs besides, to run against its column's direction


@dataclass(frozen=True)
class Node:
    rows: Ints
    before: Floats  # totals by places: over the node's rows on side 0 of each place

    @property
    def after(self) -> Floats:
        return self.before[:, -1:] - self.before


class Nodes:
    """Counts each node once, however many trees hold it."""

    def __init__(self, sample: Sample, teacher: Teacher, settings: Settings, lean: Floats | None = None) -> None:
        self.teacher, trust = teacher, _trust(sample, teacher)
        self.stats = _stats(sample, teacher, trust, lean)
        self.root = root = self.stats.sum(axis=0)
        merits = (sample.codes.totals(self.stats[:, EXPECTED]) + root[EXPECTED] / root[WEIGHT]) / (sample.weights + 1)
        self.rows = line_up(sample, merits)
        self.least = sample.weighing.least(settings.min_leaf)
        # Real outcomes bring their noise into the expected levels, so the bar rises with their share.
        self._expected_bar = 0.3 + 20 * min(trust, _LEAST_TRUST + _trust_by_size(sample)) ** 2
        self._real_bar = self._bars(sample, max(1, 2 * math.log(sample.size / 400)))
        self.places = self.rows.places()
        self._ones = np.ones(self.places.size)
        self._pointers = np.arange(0, self.places.size + 1, len(sample.columns), dtype=np.int32)
        self.interaction: dict[Path, Floats] = {}  # the totals of its four parts
        self._start()

    def _start(self) -> None:
        self._nodes: dict[Path, Node] = {(): self._node(np.arange(len(self.stats)))}
        self._promising: dict[tuple[Path, bool], Ints] = {}

    def believe(self, interaction: list[Path]) -> None:
        """Expect of each part of an interaction what its real outcomes show, which the teacher could not."""
        for path in interaction:
            part = self.stats[rows := self[path].rows]
            self.stats[rows, EXPECTED] += (
                part[:, WEIGHT] * (part[:, REAL] - part[:, EXPECTED]).sum() / part[:, WEIGHT].sum()
            )
            self.interaction[path] = self.stats[rows].sum(axis=0)
        self.root = self.stats.sum(axis=0)
        self._start()

    def _bars(self, sample: Sample, usual: float) -> Floats:
        """The chi-square that real outcomes must show at each place, if side 0 is the riskier and if side 1 is."""
        bars = np.empty((2, len(sample.columns)))
        for column, (bins, direction) in enumerate(zip(sample.columns, self.rows.directions, strict=True)):
            contrary = (
                np.inf if bins.controls.risk in DIRECTIONS else _CONTRARY_EVIDENCE * (bins.controls.risk == "auto")
            )
            bars[:, column] = usual + 2 * bins.burden * (not bins.wanted) if bins.controls.may_enter("tree") else np.inf
            bars[int(direction > 0), column] += contrary
            bars[self.rows.protected_side(column), column] += np.inf if bins.protection else 0
        return (bars / sample.credits)[:, self.rows.column]

    def _node(self, rows: Ints) -> Node:
        """A sparse product adds up every total for every place in one pass over the rows."""
        places = self.places.take(rows, axis=0).ravel()
        shape = (len(self.rows.column), len(rows))
        members = csc_array((self._ones[: len(places)], places, self._pointers[: len(rows) + 1]), shape)
        running = (members @ self.stats.take(rows, axis=0)).T.cumsum(axis=1)
        return Node(rows, running - running[:, -1:] / self.places.shape[1] * self.rows.column)

    def __getitem__(self, path: Path) -> Node:
        """Only the smaller side of a cut is counted; the larger is what is left."""
        if path not in self._nodes:
            parent, (place, _) = self[path[:-1]], path[-1]
            after = self.places[:, self.rows.column[place]][parent.rows] > place
            side = int(2 * np.count_nonzero(after) < len(after))
            smaller = self._nodes[(*path[:-1], (place, side))] = self._node(parent.rows[after == side])
            self._nodes[(*path[:-1], (place, 1 - side))] = Node(
                parent.rows[after != side], parent.before - smaller.before
            )
        return self._nodes[path]

    def sound(self, first: Floats, second: Floats, places: int | slice = slice(None)) -> Flags:
        """Whether cuts with these totals on their two sides are large enough, allowed, and borne out."""
        real, expected = contrast(first, second, REAL), contrast(first, second, EXPECTED)
        weight = first[WEIGHT] + second[WEIGHT]
        chance = first[WEIGHT] * second[WEIGHT] * (first[SPREAD] + second[SPREAD]) + 1e-9 * weight
        bar = np.where(real < 0, *self._real_bar[:, places])
        large = np.minimum(first[LOANS], second[LOANS]) >= self.least
        return large & (real * expected > 0) & (real**2 / bar >= chance) & (expected**2 >= self._expected_bar * chance)

    def promising(self, path: Path, any_column: bool) -> Ints:
        """The best few sound cuts at a node: on the column of the last cut and, if allowed, on any other."""
        if (path, any_column) not in self._promising:
            node = self[path]
            places = np.flatnonzero(self.sound(node.before, node.after))
            first, second = node.before[:, places], node.after[:, places]
            gain = contrast(first, second, EXPECTED)
            again = self.rows.column[places] == (self.rows.column[path[-1][0]] if path else -1)
            cuts = self.best(places[again], abs(gain[again]))
            if any_column:  # by a measure that favours even sides, one that favours clean ones, and one a narrower gap
                cuts += self.best(places, abs(gain))
                cuts += self.best(places, abs(gain) / np.sqrt(abs(first[WEIGHT] * second[WEIGHT]) + 1e-12))
                if len(first) > LEAN:
                    cuts += self.best(
                        places, (gain - self.root[SPREAD] * contrast(first, second, LEAN)) * np.sign(gain)
                    )
            self._promising[path, any_column] = np.unique(np.array(cuts, np.intp))
        return self._promising[path, any_column]

    def best(self, places: Ints, gains: Floats) -> list[int]:
        """The best place in each of the best few columns. Among equals it is the middle one, away from both sides."""
        gains, columns, cuts = gains.astype(np.float32), self.rows.column[places], []
        for _ in range(_COLUMNS_TRIED):
            if not len(gains) or gains[top := gains.argmax()] == -np.inf:
                break
            in_column = columns == columns[top]
            equals = places[in_column & (gains == gains[top])]
            cuts.append(int(equals[len(equals) // 2]))
            gains[in_column] = -np.inf
        return cuts


def _trust(sample: Sample, teacher: Teacher) -> float:
    """The share of the real outcome in a row's expected level.

    The teacher knows no interactions. Real outcomes do, and count for more the more they are and the less noisy.
    """
    weights, levels = sample.target.weights, sample.target.levels
    variance = weights @ (levels - np.average(levels, weights=weights)) ** 2 + 1e-9
    explained = 1 - weights @ (levels - teacher.levels) ** 2 / variance
    return float(min(max(_trust_by_size(sample), float(explained) ** 2, _LEAST_TRUST), _MOST_TRUST))


def _trust_by_size(sample: Sample) -> float:
    return sample.size / (sample.size + _HALF_TRUST_ROWS)


def _stats(sample: Sample, teacher: Teacher, trust: float, lean: Floats | None) -> Floats:
    """Rows by totals."""
    weights, levels, above = sample.target.weights, sample.target.levels, teacher.fit.above
    expected = teacher.levels + trust * (levels - teacher.levels)
    spread = (above * (1 - above)).sum(axis=0)
    spread += np.average(spread, weights=weights) / 1000  # the teacher is never quite sure
    stats = [weights, sample.loans, weights * levels, weights * expected, weights * spread]
    return np.column_stack(stats if lean is None else [*stats, lean])


def contrast(first: Floats, second: Floats, total: int) -> Floats:
    """The first side's mean of a total less the second's, times both weights."""
    return first[total] * second[WEIGHT] - second[total] * first[WEIGHT]
