"""New figures for a card or tree whose inputs and conditions stay as they are."""

from typing import TypeVar

import numpy as np
from msgspec.structs import replace

from scorecard.learn.learner import Learner
from scorecard.learn.leaves import fill_leaves, finished
from scorecard.learn.threads import one_thread
from scorecard.model.card import Card
from scorecard.model.tree import Tree
from scorecard.settings.settings import Settings
from scorecard.table.book import Book

Fitted = TypeVar("Fitted", Card, Tree)


@one_thread()
def reestimate(scorer: Fitted, book: Book, settings: Settings) -> Fitted:
    """New points or rates, and new counts."""
    if isinstance(scorer, Tree):
        return finished(scorer, book, settings)
    layout = {scorer.input(part.column): [line.when for line in part.lines] for part in scorer.characteristics}
    others = set(book.inputs) - {input.name for input in layout}
    return Learner(book.without(others), settings).pointing.card(layout)


def recount(scorer: Fitted, book: Book, settings: Settings) -> Fitted:
    """New counts and, for a tree, rates. A card keeps its points."""
    if isinstance(scorer, Tree):
        return fill_leaves(scorer, book, settings)
    applicants, n_levels = scorer.locate(book.frame), len(book.outcome.names)
    parts = []
    for part in scorer.characteristics:
        counts = np.bincount(part.locate(applicants) * n_levels + book.levels, minlength=len(part.lines) * n_levels)
        rows = zip(part.lines, counts.reshape(-1, n_levels).tolist(), strict=True)
        parts.append(replace(part, lines=tuple(replace(line, counts=tuple(row)) for line, row in rows)))
    return replace(scorer, characteristics=tuple(parts))
