"""An interaction: two columns that tell more together than either does alone.

No single cut on either need be borne out, so a tree that grows a cut at a time would never get there. Each column is
halved, and every pair of halves is set against what the teacher, which knows no interactions, leaves unexplained.
"""

import math

import numpy as np

from scorecard.learn.nodes import LOANS, REAL, SPREAD, WEIGHT, Nodes, contrast
from scorecard.learn.orderings import DIRECTIONS

_EVIDENCE = 15.0  # chi-square, on top of what the best of so many pairs shows by chance


def with_interaction(nodes: Nodes) -> Nodes:
    """The nodes, told of the strongest interaction if its second cut is sound on both sides of its first."""
    if cuts := _interaction(nodes):
        first, second = cuts
        sides = [nodes[((first, side),)] for side in (0, 1)]
        if all(nodes.sound(side.before[:, second], side.after[:, second], second) for side in sides):
            nodes.believe([((first, one), (second, other)) for one in (0, 1) for other in (0, 1)])
    return nodes


def _interaction(nodes: Nodes) -> tuple[int, int] | None:
    """The places of the two cuts. Columns whose direction is laid down take no part."""
    rows, root = nodes.rows, nodes[()]
    free = [
        at
        for at, bins in enumerate(rows.sample.columns)
        if bins.controls.may_enter("tree") and not (bins.protection or bins.controls.risk in DIRECTIONS)
    ]
    if len(free) < 2:
        return None
    shares = root.before[WEIGHT] / nodes.root[WEIGHT]
    spans = [rows.sample.codes.spans[column] for column in free]
    middles = np.array([span.start + abs(shares[span] - 0.5).argmin() for span in spans])
    halves = (nodes.places[:, free] <= middles) - shares[middles].astype(np.float32)
    sizes = shares[middles] * (1 - shares[middles]) + 1e-6
    unexplained = (nodes.stats[:, REAL] - nodes.stats[:, WEIGHT] * nodes.teacher.levels).astype(np.float32)
    together = np.triu((halves.T * unexplained) @ halves, 1) ** 2 / np.outer(sizes, sizes) / nodes.root[SPREAD]
    alone = (contrast(root.before, root.after, REAL)[middles] / nodes.root[WEIGHT]) ** 2 / sizes / nodes.root[SPREAD]
    together *= together > np.maximum.outer(alone, alone)
    if together.max() < _EVIDENCE + 4 * math.log(len(free)):
        return None
    first, second = (int(middles[at]) for at in np.unravel_index(together.argmax(), together.shape))
    second = _across(nodes, first, second)
    return _across(nodes, second, first), second


def _across(nodes: Nodes, fixed: int, place: int) -> int:
    """On the column of `place`, the cut whose effect differs most between the two sides of the cut at `fixed`."""
    one, other = nodes[((fixed, 0),)], nodes[((fixed, 1),)]
    quarters = np.array([one.before, one.after, other.before, other.after])
    weights = np.maximum(quarters[:, WEIGHT], 1e-9)
    gains = ([1, -1, -1, 1] @ (quarters[:, REAL] / weights)) ** 2 / (1 / weights).sum(axis=0)
    open_ = (nodes.rows.column == nodes.rows.column[place]) & (quarters[:, LOANS].min(axis=0) >= nodes.least)
    return int((gains * open_).argmax()) if (gains * open_).any() else place
