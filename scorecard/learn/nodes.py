"""The groups of rows that questions lead to, and the questions worth asking of each.

A node is named by its *path*: for each question on the way, its place and the side taken, 0 for the bins up to the
place and 1 for those after it. Totals are arrays whose first axis is indexed by the names below.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csc_array

from scorecard.learn.arrays import Flags, Floats, Ints
from scorecard.learn.guide import Guide
from scorecard.learn.orderings import DIRECTIONS
from scorecard.learn.rows import line_up
from scorecard.learn.sample import Sample
from scorecard.settings.settings import Settings

Path = tuple[tuple[int, int], ...]

WEIGHT, LOANS, REAL, EXPECTED, SPREAD, LEAN = range(6)
"""Weight; loans; weighted real level; weighted expected level; its variance under the guide; lean toward a group."""

_COLUMNS_TRIED = 3
_LEAST_TRUST, _MOST_TRUST, _HALF_TRUST_ROWS = 0.1, 0.8, 20_000
_CONTRARY_EVIDENCE = 3.0  # chi-square that a question needs besides, to run against its column's direction


@dataclass(frozen=True)
class Node:
    rows: Ints
    before: Floats  # totals by places: over the node's rows on side 0 of each place

    @property
    def totals(self) -> Floats:
        return self.before[:, -1]

    @property
    def after(self) -> Floats:
        return self.before[:, -1:] - self.before


class Nodes:
    """Counts each node once, however many trees hold it."""

    def __init__(self, sample: Sample, guide: Guide, settings: Settings, lean: Floats | None = None) -> None:
        target, above = sample.target, guide.fit.above
        weights, size = target.weights, sample.size
        trust = _trust(sample, guide)
        expected = weights * (guide.levels + trust * (target.levels - guide.levels))
        variances = (above * (1 - above)).sum(axis=0)
        spread = weights * (variances + np.average(variances, weights=weights) / 1000)
        stats = [weights, sample.loans, weights * target.levels, expected, spread]
        self.stats = np.column_stack(stats if lean is None else [*stats, lean])
        self.rows = rows = line_up(
            sample, (sample.codes.totals(expected) + expected.sum() / weights.sum()) / (sample.weights + 1)
        )
        self.starts = np.array([span.start for span in sample.codes.spans])
        places = np.argsort(rows.bins).astype(np.int32)
        self.places = np.column_stack(
            [places[s][c] for s, c in zip(sample.codes.spans, sample.codes.codes, strict=True)]
        )
        self.least = sample.least(settings.min_leaf) - 1e-6
        self._ones = np.ones(self.places.size)
        self._pointers = np.arange(len(weights) + 1, dtype=np.int32) * len(self.starts)
        # The share of real outcomes brings their noise in, so the bar rises with it.
        self._expected_bar = 0.3 + 20 * min(trust, _LEAST_TRUST + size / (size + _HALF_TRUST_ROWS)) ** 2
        self._real_bar = self._bars(sample, max(1, 2 * math.log(size / 400)))
        self._nodes = {(): Node(everyone := np.arange(len(weights)), self.count(everyone))}
        self._per_lean = spread.sum()  # the expected levels that weigh as much in the AUC as one unit of lean
        self._promising: dict[Path, Ints] = {}

    def _bars(self, sample: Sample, usual: float) -> Floats:
        """The chi-square that real outcomes must show at each place, if side 0 is the riskier and if side 1 is."""
        bars = np.empty((2, len(sample.columns)))
        for column, (bins, direction) in enumerate(zip(sample.columns, self.rows.directions, strict=True)):
            contrary = np.inf if bins.own.risk in DIRECTIONS else _CONTRARY_EVIDENCE * (bins.own.risk == "auto")
            bars[:, column] = usual + 2 * bins.burden * (not bins.wanted)
            bars[int(direction > 0), column] += contrary
            bars[1, column] += np.inf if bins.age else 0
        return bars[:, self.rows.column]

    def count(self, rows: Ints) -> Floats:
        """For each place, the totals of those of the rows that are on its side 0."""
        places = self.places.take(rows, axis=0).ravel()
        shape = (len(self.rows.column), len(rows))
        members = csc_array((self._ones[: len(places)], places, self._pointers[: len(rows) + 1]), shape)
        running = (members @ self.stats.take(rows, axis=0)).T.cumsum(axis=1)
        return running - running[:, -1:] / len(self.starts) * self.rows.column

    def on_side(self, rows: Ints, place: int, side: int) -> Ints:
        return rows[(self.places[:, self.rows.column[place]][rows] > place) == side]

    def __getitem__(self, path: Path) -> Node:
        if path not in self._nodes:
            parent, (place, _) = self[path[:-1]], path[-1]
            rows = [self.on_side(parent.rows, place, side) for side in (0, 1)]
            smaller = int(len(rows[1]) < len(rows[0]))
            before = self.count(rows[smaller])
            self._nodes[(*path[:-1], (place, smaller))] = Node(rows[smaller], before)
            self._nodes[(*path[:-1], (place, 1 - smaller))] = Node(rows[1 - smaller], parent.before - before)
        return self._nodes[path]

    def sound(self, first: Floats, second: Floats, places: Ints | slice = slice(None)) -> Flags:
        """Whether questions with these totals on their two sides are large enough, allowed, and borne out."""
        real, expected = contrast(first, second, REAL), contrast(first, second, EXPECTED)
        weight = first[WEIGHT] + second[WEIGHT]
        chance = first[WEIGHT] * second[WEIGHT] * (first[SPREAD] + second[SPREAD]) + 1e-9 * weight
        bar = np.where(real < 0, *self._real_bar[:, places])
        large = np.minimum(first[LOANS], second[LOANS]) >= self.least
        return large & (real * expected > 0) & (real**2 / bar >= chance) & (expected**2 >= self._expected_bar * chance)

    def promising(self, path: Path) -> Ints:
        """The best few sound questions at a node, by two measures: one favours clean sides, the other even ones."""
        if path not in self._promising:
            node = self[path]
            places = np.flatnonzero(self.sound(node.before, node.after))
            first, second = node.before[:, places], node.after[:, places]
            gain = contrast(first, second, EXPECTED)
            measures = [abs(gain), abs(gain) / np.sqrt(first[WEIGHT] * second[WEIGHT])]
            if len(first) > LEAN:  # and by a third, which favours narrowing the gap between the groups
                measures.append((gain - self._per_lean * contrast(first, second, LEAN)) * np.sign(gain))
            found = {place for measure in measures for place in self.best(places, measure)}
            self._promising[path] = np.array(sorted(found), np.intp)
        return self._promising[path]

    def best(self, places: Ints, gains: Floats, most: int = _COLUMNS_TRIED) -> list[int]:
        """The best place in each of the best few columns. Among equals it is the middle one, away from both sides."""
        gains, columns, found = gains.astype(np.float32), self.rows.column[places], []
        for _ in range(most):
            if not len(gains) or gains[top := gains.argmax()] == -np.inf:
                break
            own = columns == columns[top]
            equals = places[own & (gains == gains[top])]
            found.append(int(equals[len(equals) // 2]))
            gains[own] = -np.inf
        return found


def _trust(sample: Sample, guide: Guide) -> float:
    """The share of the real outcome in a row's expected level.

    The guide knows no interactions. Real outcomes do, and count for more the more they are and the less noisy.
    """
    weights, levels = sample.target.weights, sample.target.levels
    variance = weights @ (levels - np.average(levels, weights=weights)) ** 2 + 1e-9
    explained = 1 - weights @ (levels - guide.levels) ** 2 / variance
    by_size = sample.size / (sample.size + _HALF_TRUST_ROWS)
    return float(np.clip(max(by_size, explained**2), _LEAST_TRUST, _MOST_TRUST))


def contrast(first: Floats, second: Floats, total: int) -> Floats:
    """The first side's mean of a total less the second's, times both weights."""
    return first[total] * second[WEIGHT] - second[total] * first[WEIGHT]
