"""The rows of a book that an audit works on, where all of them would be too many."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from scorecard.intake.book import Book
from scorecard.stats.estimates import Mask
from scorecard.stats.membership import likeliest, worth


def sampled(book: Book, group_rows: int, seed: int) -> Book:
    """About `group_rows` of each larger group and all of each smaller one, weighted back to the whole."""
    if len(book) <= group_rows:
        return book
    chance = np.full(len(book), group_rows / len(book))
    for protected, groups in book.audited.items():
        members = book.members(protected)
        needed = np.array([*(min(1, group_rows / worth(rows)) for rows in members.values()), 0])
        chance = np.maximum(chance, needed[likeliest(groups, list(members))])
    kept = np.flatnonzero(np.random.default_rng(seed).random(len(book)) < chance)
    return replace(book, weights=book.weights / chance).take(kept)


def draw(book: Book, count: int, seed: int, among: Mask | None = None) -> NDArray[np.intp]:
    """Rows in proportion to their weights, in random order. With equal weights none comes twice before all came."""
    rows = np.random.default_rng(seed).permutation(len(book) if among is None else np.flatnonzero(among))
    ends = book.weights[rows].cumsum()
    return rows[np.searchsorted(ends, (np.arange(count) + 0.5) / count * ends[-1])]
