"""Cards and trees whose mean scores lie closer together across groups.

Groups are numbered from 0 for the reference; -1 is in no group. A strength of s aims at 1 / (1 + s) of the plain
model's gap, measured against the spread of the scores, so that merely shrinking all points gains nothing.
"""

from collections.abc import Sequence

import numpy as np

from scorecard.learn.arrays import Floats, Ints, add_up
from scorecard.learn.learner import Learner
from scorecard.learn.tree_search import GapLimit, TreeSearch
from scorecard.model.card import Card
from scorecard.model.tree import Tree

_STIFFNESS = 1000.0  # how much more a gap costs than the likelihood resists closing it
_TREE_PRICE = 0.8  # at most, the share of its worth that a tree gives up to close the whole gap


def fairer_cards(learner: Learner, groups: Ints, strengths: Sequence[float]) -> list[Card]:
    book, sample, plain = learner.book, learner.sample, learner.card(learner.settings.max_lines)
    if not plain.characteristics:
        return [plain] * len(strengths)
    scores = plain.results(book.frame).astype(np.float64)
    resistance = np.mean(learner.teacher.fit.above * (1 - learner.teacher.fit.above)) * len(learner.teacher.fit.offsets)

    def gaps(fitted: Floats, rows: Ints | slice, kept: float) -> Floats:
        """For each group, row weights under which scores sum to their gap less its kept share, priced by its size."""
        weights = _in_population(learner, fitted, rows)
        contrasts, sizes = _contrasts(groups[rows], weights)
        centred = scores[rows] - np.average(scores[rows], weights=weights)
        gradient = weights * centred / (weights @ centred**2 + 1e-12)
        excess = contrasts - kept * np.outer(contrasts @ centred, gradient)
        return excess * np.sqrt(_STIFFNESS * resistance * sizes[:, None])

    def card(kept: float) -> Card:
        by_bin = [sample.codes.totals(gap) for gap in gaps(sample.target.weights, sample.rows, kept)]
        layout = learner.card_search.layout(learner.settings.max_lines, np.reshape(by_bin, (-1, sample.codes.bins)))
        return learner.pointed(layout, gaps(learner.pointing.target.weights, slice(None), kept))

    return [card(1 / (1 + strength)) if strength else plain for strength in strengths]


def fairer_trees(learner: Learner, groups: Ints, strengths: Sequence[float]) -> list[Tree]:
    """A tree has one limit, on the groups' gaps summed, each counting the more the larger its group and its gap."""
    book, sample, settings = learner.book, learner.sample, learner.settings
    plain = learner.tree(settings.max_rules)
    rules, fitted = plain.results(book.frame)[sample.rows], sample.target.weights
    merits = (add_up(rules, fitted * sample.target.levels) / (add_up(rules, fitted) + 1e-12))[rules]  # as searched
    contrasts, sizes = _contrasts(groups[sample.rows], _in_population(learner, fitted, sample.rows))
    pushes = sizes * (contrasts @ merits)
    if len(plain.rules) == 1 or not pushes.any():
        return [plain] * len(strengths)
    lean = pushes @ contrasts / abs(pushes).sum()
    gap = lean @ merits / np.sqrt(np.cov(merits, aweights=fitted, ddof=0) + 1e-12)
    nodes = learner.nodes(lean)

    def tree(kept: float) -> Tree:
        search = TreeSearch(
            nodes, book.outcome, settings.max_depth, GapLimit(gap * kept, _TREE_PRICE * (1 - kept) / gap)
        )
        return learner.filled(search.tree(search.sketch(settings.max_rules)))

    return [tree(1 / (1 + strength)) if strength else plain for strength in strengths]


def _in_population(learner: Learner, fitted: Floats, rows: Ints | slice) -> Floats:
    """The weights of a fit with the outcomes back in their true proportions, in which gaps are to be measured."""
    weights = fitted * learner.weighing.between[learner.book.levels[rows]]
    return weights * fitted.sum() / weights.sum()


def _contrasts(groups: Ints, weights: Floats) -> tuple[Floats, Floats]:
    """For each compared group, row weights that give its mean less the reference's, and the size of that comparison."""
    members = np.array([(groups == group) * weights for group in range(max(groups.max(), 0) + 1)])
    sizes = members.sum(axis=1)
    compared = np.flatnonzero(sizes[1:] * sizes[0] > 0) + 1
    shares = members / np.maximum(sizes, 1e-12)[:, None]
    return shares[compared] - shares[0], sizes[compared] * sizes[0] / (sizes[compared] + sizes[0])
