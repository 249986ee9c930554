"""The counts and probabilities of a tree's rules, from the real outcomes of the rows that meet them."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from scorecard.intake.book import Book
from scorecard.learn.arrays import Floats, count_levels
from scorecard.learn.logit import newton_step
from scorecard.learn.orderings import DIRECTIONS, Protection, as_limits, controls_of, no_worse, twins
from scorecard.learn.weights import Weighing, weigh
from scorecard.model.cells import Applicants
from scorecard.model.tree import PLACES, Branch, Leaf, Split, Tree
from scorecard.settings.settings import Settings


def finished(tree: Tree, book: Book, settings: Settings) -> Tree:
    """The tree with its leaves filled, and with unknown values taking the riskier branch of each question."""
    applicants, weighing = tree.locate(book.frame), weigh(book)
    tree = _filled(tree, applicants, weighing, book, settings)
    tree = replace(tree, root=_routed(tree.root)[0])
    all_known = all(grid.known[applicants.cells[name]].all() for name, grid in applicants.grids.items())
    return tree if all_known else _filled(tree, applicants, weighing, book, settings)


def fill_leaves(tree: Tree, book: Book, settings: Settings) -> Tree:
    """The tree with new counts and rates, and the same routes."""
    return _filled(tree, tree.locate(book.frame), weigh(book), book, settings)


def _filled(tree: Tree, applicants: Applicants, weighing: Weighing, book: Book, settings: Settings) -> Tree:
    shape = (len(tree.rules), len(book.outcome.names))
    rules = tree.evaluate(applicants) - 1
    counts, totals = (count_levels(rules, book.levels, shape, by) for by in (None, weighing.believed(book.levels)))
    totals += totals.sum(axis=0) / totals.sum()  # one loan more, at the book's own rates, so that no rule is certain
    totals *= weighing.between
    weights = totals.sum(axis=1)
    or_worse = _in_order(totals.cumsum(axis=1)[:, :-1] / weights[:, None], weights, tree, book, settings)
    or_worse = np.clip(np.maximum.accumulate(or_worse.round(10), axis=1).round(PLACES), 10**-PLACES, 1 - 10**-PLACES)
    shares = np.diff(or_worse, prepend=0, append=1).round(PLACES)
    leaves = (
        Leaf(tuple(by_level), tuple(rates)) for by_level, rates in zip(counts.tolist(), shares.tolist(), strict=True)
    )
    return replace(tree, root=_with_leaves(tree.root, leaves))


def _in_order(or_worse: Floats, weights: Floats, tree: Tree, book: Book, settings: Settings) -> Floats:
    """Rules whose rates break a direction of risk, or slight a protected value, share one rate."""
    pairs = [
        (twin.number - 1, rule.number - 1)
        for input in tree.inputs
        if (controls := controls_of(input, settings)).risk in DIRECTIONS or Protection.of(book, input.name)
        for rule, twin, first, second in twins(tree, input.name)
        if no_worse(first, second, controls, Protection.of(book, input.name))
    ]
    if (limits := as_limits(pairs, len(weights))) is None:
        return or_worse
    shares, start = weights / weights.sum(), np.zeros(len(weights))
    return np.transpose([newton_step(np.diag(shares), shares * rates, start, limits) for rates in or_worse.T])


def _with_leaves(node: Split | Leaf, leaves: Iterator[Leaf]) -> Split | Leaf:
    if isinstance(node, Leaf):
        return next(leaves)
    return Split(tuple(Branch(branch.when, _with_leaves(branch.then, leaves)) for branch in node.branches))


def _routed(node: Split | Leaf) -> tuple[Split | Leaf, Floats]:
    """Also the node's rows at each outcome level, by its rules' probabilities."""
    if isinstance(node, Leaf):
        return node, np.array(node.shares) * (sum(node.counts) + 1e-9)
    thens, totals = zip(*(_routed(branch.then) for branch in node.branches), strict=True)
    riskiest = np.argmin([np.average(np.arange(len(by_level)), weights=by_level) for by_level in totals])
    branches = [
        Branch(replace(branch.when, unknown=bool(side == riskiest)), then)
        for side, (branch, then) in enumerate(zip(node.branches, thens, strict=True))
    ]
    return Split(tuple(branches)), np.sum(totals, axis=0)
