"""Which questions a tree asks: those that give it the best expected AUC, within its budget and depth.

Trees are grown a cut at a time, keeping the best few of each size; then each cut of the best is chosen anew with the
rest held still. Cuts that follow one another on one column print as one question with several answers, and count once
toward the depth. Rules are always ranked by their real outcomes, as the printed tree will rank them.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from msgspec.structs import replace

from scorecard.learn.arrays import Floats, Ints
from scorecard.learn.nodes import EXPECTED, LEAN, LOANS, REAL, WEIGHT, Nodes, Path
from scorecard.model.inputs import Outcome
from scorecard.model.tree import Branch, Leaf, Split, Tree

Sketch = dict[Path, Floats]
"""A tree as the totals of its leaves."""

_WIDTH = 6  # trees kept of each size
_RULE_PRICE, _RULE_LOANS = (
    0.0001,
    0.3,
)  # a further rule must gain this much AUC, and about this much of one loan's worth
_MARGIN = 0.4  # about half a standard error of the AUC


@dataclass(frozen=True)
class GapLimit:
    """On the lean of the rules' rates toward a group, in standard deviations of those rates."""

    widest: float
    price: float  # the share of its worth that a tree loses for each unit beyond


class TreeSearch:
    def __init__(self, nodes: Nodes, outcome: Outcome, max_depth: int, limit: GapLimit | None = None) -> None:
        self.nodes, self.outcome, self.max_depth, self.limit = nodes, outcome, max_depth, limit
        self.root = root = nodes.root
        self._pairs = 2 * root[EXPECTED] * (root[WEIGHT] - root[EXPECTED] / (len(outcome.names) - 1)) + 1e-12
        self._beams: dict[tuple, list[list[Sketch]]] = {}  # by start and width, then by number of cuts, best first

    def sketch(self, budget: int) -> Sketch:
        """The best tree found with at most this many rules."""
        budget = min(budget, 2**self.max_depth)
        greedy, wide = (self._grown({(): self.root}, width, budget) for width in (1, _WIDTH))
        # A wider search also fits more of the chance in these rows, so it has to win by a margin.
        margin = _MARGIN * max(0.5 - float(self._value(totals(greedy))), 0) / self.root[LOANS] ** 0.5
        if budget >= 4 and self.nodes.interaction:
            wide = max(wide, self._grown(self.nodes.interaction, 1, budget), key=self._standing)
        return wide if self._standing(wide) > self._standing(greedy, margin) else greedy

    def _grown(self, start: Sketch, width: int, budget: int) -> Sketch:
        beams, sizes = self._beams.setdefault((*start, width), [[start]]), budget - len(start) + 1
        while len(beams) < sizes and (wider := self._widened(beams[-1], width)):
            beams.append(wider)
        return self._refined(max((self._completed(beam[0], budget) for beam in beams[:sizes]), key=self._standing))

    def tree(self, sketch: Sketch) -> Tree:
        """The sketch as a tree whose leaves are yet to be filled. Unknown values take each first branch for now."""
        rows = self.nodes.rows

        def answers(path: Path, column: int) -> list[Path]:
            """The nodes that this one's cuts on a column lead to, in the order of the column's row."""
            if path in sketch or rows.column[place := _place(sketch, path)] != column:
                return [path]
            return [answer for side in (0, 1) for answer in answers((*path, (place, side)), column)]

        def node(path: Path) -> Split | Leaf:
            if path in sketch:
                return bare_leaf(self.outcome)
            column = rows.column[_place(sketch, path)]
            thens = answers(path, column)
            first, *others = rows.runs(column, np.unique([place for then in thens for place, _ in then[len(path) :]]))
            whens = [replace(first, unknown=True), *others]
            return Split(tuple(Branch(when, node(then)) for when, then in zip(whens, thens, strict=True)))

        return Tree(tuple(rows.sample.columns[c].input for c in sorted(self._columns(sketch))), self.outcome, node(()))

    def _value(self, leaves: Floats) -> Floats:
        """The expected AUC less a half, marked down for too wide a gap. A tree's leaves lie along the last axis."""
        rates = (leaves[REAL] + self.root[REAL] / self.root[WEIGHT]) / (leaves[WEIGHT] + 1)
        ranked = rates.astype(np.float32)  # so that equal rates tie, whatever the rounding errors
        ahead = np.sign(ranked[..., :, None] - ranked[..., None, :])
        value = np.einsum("...i,...ij,...j->...", leaves[EXPECTED], ahead, leaves[WEIGHT]) / self._pairs
        if self.limit is not None:
            rates -= self.root[REAL] / self.root[WEIGHT]
            spread = np.sqrt((rates**2 * leaves[WEIGHT]).sum(axis=-1) / self.root[WEIGHT] + 1e-12)
            excess = abs((rates * leaves[LEAN]).sum(axis=-1)) / spread - self.limit.widest
            value *= np.exp(-self.limit.price * np.maximum(excess, 0))
        return value.round(9)

    def _standing(self, sketch: Sketch, start: float = 0.0) -> tuple[int, float]:
        price = _RULE_PRICE + _RULE_LOANS / self.root[LOANS]
        return -len(self._missing(sketch)), start + float(self._value(totals(sketch))) - price * len(sketch)

    def _widened(self, beam: list[Sketch], width: int) -> list[Sketch]:
        """The best few trees that have one rule more."""
        options = [
            (sketch, path, places)
            for sketch in beam
            for path in sketch
            if len(places := self.nodes.promising(path, any_column=self._depth(path) < self.max_depth))
        ]
        return self._best_splits(options, width)

    def _best_splits(self, options: list[tuple[Sketch, Path, Ints]], most: int) -> list[Sketch]:
        """Among trees of one size, each with a leaf and some places at which to part it."""
        moves = [(sketch, path, place) for sketch, path, places in options for place in places.tolist()]
        if not moves:
            return []
        leaves = np.empty((len(self.root), len(moves), len(moves[0][0]) + 1))
        start, table = 0, {id(sketch): totals(sketch)[:, None] for sketch, _, _ in options}
        for sketch, path, places in options:
            parted, first = leaves[:, start : start + len(places)], self.nodes[path].before[:, places]
            parted[..., :-1], parted[..., -1] = table[id(sketch)], sketch[path][:, None] - first
            parted[..., list(sketch).index(path)] = first
            start += len(places)
        # Equal values are one tree, reached by asking the same questions in another order.
        _, distinct = np.unique(-self._value(leaves), return_index=True)
        return [self._split(*moves[move]) for move in distinct[:most]]

    def _split(self, sketch: Sketch, path: Path, place: int) -> Sketch:
        first = self.nodes[path].before[:, place]
        rest = {other: leaf for other, leaf in sketch.items() if other != path}
        return rest | {(*path, (place, 0)): first, (*path, (place, 1)): sketch[path] - first}

    def _depth(self, path: Path) -> int:
        return len(list(groupby(self.nodes.rows.column[place] for place, _ in path)))

    def _columns(self, sketch: Sketch) -> set[int]:
        return {int(self.nodes.rows.column[place]) for path in sketch for place, _ in path}

    def _missing(self, sketch: Sketch) -> list[int]:
        """The columns that the modeller always wants and the tree does not ask about."""
        wanted = [
            column
            for column, bins in enumerate(self.nodes.rows.sample.columns)
            if bins.controls.use in ("always", "tree")
        ]
        return sorted(set(wanted) - self._columns(sketch)) if wanted else []

    def _completed(self, sketch: Sketch, budget: int) -> Sketch:
        """With the best question on each missing column, whether or not the outcomes bear it out."""
        for column in self._missing(sketch):
            options = []
            for path in (path for path in sketch if self._depth(path) < self.max_depth and len(sketch) < budget):
                node = self.nodes[path]
                large = np.minimum(node.before[LOANS], node.after[LOANS]) >= self.nodes.least
                options.append((sketch, path, np.flatnonzero(large & (self.nodes.rows.column == column))))
            (sketch,) = self._best_splits(options, 1) or [sketch]
        return sketch

    def _refined(self, sketch: Sketch) -> Sketch:
        """From the root down, put the best cut in each one's place."""
        paths: list[Path] = [()]
        for path in paths:
            if path not in sketch:
                sketch = next(self._replacements(sketch, path), sketch)
                paths += [(*path, (_place(sketch, path), side)) for side in (0, 1)]
        return sketch

    def _replacements(self, sketch: Sketch, path: Path) -> Iterator[Sketch]:
        """Better trees that differ in the cut at this node alone, best first."""
        nodes, depth = self.nodes, len(path)
        below = [leaf for leaf in sketch if leaf[:depth] == path]
        rest = {leaf: held for leaf, held in sketch.items() if leaf not in below}
        inner = np.stack([self._if_asked(path, leaf) for leaf in below], axis=-1)
        on_first = np.array([leaf[depth][1] == 0 for leaf in below])
        first, second = inner[..., on_first].sum(axis=-1), inner[..., ~on_first].sum(axis=-1)
        places = np.flatnonzero(nodes.sound(first, second) & (inner[LOANS].min(axis=-1) >= nodes.least))
        outer = np.array(list(rest.values())).reshape(len(rest), len(self.root)).T[:, None].repeat(len(places), axis=1)
        values = self._value(np.concatenate([inner[:, places], outer], axis=-1))
        better = values > self._value(totals(sketch)) + 1e-8
        for place in nodes.best(places[better], values[better]):
            moved = [(*path, (place, leaf[depth][1]), *leaf[depth + 1 :]) for leaf in below]
            other = rest | dict(zip(moved, inner[:, place].T, strict=True))
            if (
                max(map(self._depth, moved)) <= self.max_depth
                and len(self._missing(other)) <= len(self._missing(sketch))
                and self._sound_below(other, moved, depth + 1)
            ):
                yield other

    def _if_asked(self, path: Path, leaf: Path) -> Floats:
        """For each place, the totals that the leaf would hold if the cut at `path` stood there."""
        (_, side), *later = leaf[len(path) :]
        node = self.nodes[(*path, *later)]
        return node.after if side else node.before

    def _sound_below(self, sketch: Sketch, leaves: list[Path], depth: int) -> bool:
        """Whether the cuts on the way to these leaves, from this depth on, are still sound."""
        held: dict[Path, Floats] = {}
        for leaf in leaves:
            for end in range(depth + 1, len(leaf) + 1):
                held[leaf[:end]] = held.get(leaf[:end], 0) + sketch[leaf]
        firsts = [(path, path[-1][0]) for path in held if path[-1][1] == 0]
        return all(self.nodes.sound(held[path], held[(*path[:-1], (place, 1))], place) for path, place in firsts)


def bare_leaf(outcome: Outcome) -> Leaf:
    """A leaf that is yet to be filled."""
    return Leaf((0,) * len(outcome.names), (1.0,) + (0.0,) * (len(outcome.names) - 1))


def totals(sketch: Sketch) -> Floats:
    """Totals by leaves."""
    return np.array(list(sketch.values())).T


def _place(sketch: Sketch, path: Path) -> int:
    return next(leaf[len(path)][0] for leaf in sketch if leaf[: len(path)] == path)
