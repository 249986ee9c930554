"""The counts and probabilities of a tree's rules, from the real outcomes of the rows that meet them."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from scorecard.learn.weights import believed, repeats
from scorecard.model.tree import PLACES, Branch, Leaf, Split, Tree
from scorecard.settings.settings import Settings
from scorecard.table.book import Book


def fill_leaves(tree: Tree, book: Book, settings: Settings) -> Tree:
    shape = (len(tree.rules), len(book.outcome.names))
    at = (tree.results(book.frame) - 1) * shape[1] + book.levels
    counts = np.bincount(at, minlength=shape[0] * shape[1]).reshape(shape)
    totals = np.bincount(at, believed(book.weights, book.levels, repeats(book.weights)), counts.size).reshape(shape)
    totals += totals.sum(axis=0) / totals.sum()
    or_worse = (totals.cumsum(axis=1) / totals.sum(axis=1, keepdims=True)).round(PLACES)
    shares = np.diff(or_worse, prepend=0).round(PLACES)
    leaves = (Leaf(tuple(c), tuple(s)) for c, s in zip(counts.tolist(), shares.tolist(), strict=True))
    return replace(tree, root=_with_leaves(tree.root, leaves))


def _with_leaves(node: Split | Leaf, leaves: Iterator[Leaf]) -> Split | Leaf:
    if isinstance(node, Leaf):
        return next(leaves)
    return Split(tuple(Branch(branch.when, _with_leaves(branch.then, leaves)) for branch in node.branches))
