"""Cards and trees whose mean scores lie closer together across groups.

Groups are numbered from 0 for the reference; -1 is in no group. A strength of s aims at 1 / (1 + s) of the plain
model's gap, measured against the spread of the scores, so that merely shrinking all points gains nothing.
"""

from collections.abc import Sequence

import numpy as np

from scorecard.learn.arrays import Floats, Ints
from scorecard.learn.learner import Learner
from scorecard.learn.nodes import EXPECTED, LEAN, REAL, WEIGHT, Nodes
from scorecard.learn.tree_search import Sketch, TreeSearch, totals
from scorecard.model.card import Card
from scorecard.model.tree import Tree

_STIFFNESS = 1000.0  # how much more a gap costs than the likelihood resists closing it
_NEAR_ENOUGH = 0.75  # of the narrowing aimed at; trees come in coarse steps, and the next may cost much more
_PRESSURES = (0.05, 0.15, 0.3, 0.5, 1.0, 2.0)  # AUC that a tree gives up for each unit of AUC between the groups


def fairer_cards(learner: Learner, groups: Ints, strengths: Sequence[float]) -> list[Card]:
    book, sample, plain = learner.book, learner.sample, learner.card(learner.settings.max_lines)
    if not plain.characteristics:
        return [plain] * len(strengths)
    scores = plain.results(book.frame).astype(np.float64)
    resistance = np.mean(learner.guide.fit.above * (1 - learner.guide.fit.above)) * len(learner.guide.fit.offsets)

    def gaps(weights: Floats, rows: Ints | slice, kept: float) -> Floats:
        """For each group, row weights under which scores sum to their gap less its kept share, priced by its size."""
        contrasts, sizes = _contrasts(groups[rows], weights)
        centred = scores[rows] - np.average(scores[rows], weights=weights)
        slope = weights * centred / (weights @ centred**2 + 1e-12)
        return (contrasts - kept * np.outer(contrasts @ centred, slope)) * np.sqrt(_STIFFNESS * resistance * sizes)[
            :, None
        ]

    def card(kept: float) -> Card:
        by_bin = [sample.codes.totals(gap) for gap in gaps(sample.target.weights, sample.rows, kept)]
        layout = learner.card_search.layout(learner.settings.max_lines, np.reshape(by_bin, (-1, sample.codes.bins)))
        return learner.pointed(layout, gaps(learner.pointing.target.weights, slice(None), kept))

    return [card(1 / (1 + strength)) if strength else plain for strength in strengths]


def fairer_trees(learner: Learner, groups: Ints, strengths: Sequence[float]) -> list[Tree]:
    """Trees are searched for under a range of pressures; each strength takes the best one that meets its aim."""
    book, sample, settings = learner.book, learner.sample, learner.settings
    plain = learner.tree(settings.max_rules)
    contrasts, sizes = _contrasts(groups[sample.rows], sample.target.weights)
    if len(plain.rules) == 1 or not len(sizes) or not any(strengths):
        return [plain] * len(strengths)
    # Each group is pushed against the way the plain tree leans, the harder the larger it is and the wider its gap.
    pushes = sizes * (contrasts @ plain.merit(plain.results(book.frame))[sample.rows])
    lean = pushes @ contrasts / (abs(pushes).sum() + 1e-12)
    above = sample.target.above
    lean *= above.sum() * (1 - above.mean() / sample.target.weights.sum())  # to the units of the expected levels
    nodes = Nodes(sample, learner.guide, settings, lean)
    found: list[tuple[float, float, Sketch]] = []
    for pressure in (0, *_PRESSURES):
        search = TreeSearch(nodes, book.outcome, settings.max_depth, pressure)
        if len(sketch := search.sketch(settings.max_rules)) > 1 or not pressure:
            leaves = totals(sketch)
            found.append((_standard_gap(leaves), float(search.concordance(leaves, leaves[EXPECTED])), sketch))
            if found[-1][0] <= found[0][0] / (1 + max(strengths)):
                break

    def best(strength: float) -> int:
        aim = found[0][0] * (1 - _NEAR_ENOUGH * strength / (1 + strength))
        return min(range(len(found)), key=lambda place: (max(abs(found[place][0]), aim), -found[place][1]))

    chosen = [best(strength) for strength in strengths]
    trees = {place: learner.filled(search.tree(found[place][2])) if place else plain for place in set(chosen)}
    return [trees[place] if strength else plain for place, strength in zip(chosen, strengths, strict=True)]


def _standard_gap(leaves: Floats) -> float:
    """A tree's lean toward the groups it favoured, over the spread of its rates."""
    rates = leaves[REAL] / leaves[WEIGHT]
    return float(leaves[LEAN] @ rates / np.sqrt(np.cov(rates, aweights=leaves[WEIGHT], ddof=0) + 1e-12))


def _contrasts(groups: Ints, weights: Floats) -> tuple[Floats, Floats]:
    """For each compared group, row weights that give its mean less the reference's, and the size of that comparison."""
    members = np.array([(groups == group) * weights for group in range(max(groups.max(), 0) + 1)])
    sizes = members.sum(axis=1)
    compared = np.flatnonzero(sizes[1:] * sizes[0] > 0) + 1
    shares = members / np.maximum(sizes, 1e-12)[:, None]
    return shares[compared] - shares[0], sizes[compared] * sizes[0] / (sizes[compared] + sizes[0])
