"""Moving a model's level of risk to a book's bad rate, without changing anybody's rank."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from msgspec.structs import replace
from scipy.optimize import brentq
from scipy.special import expit, logit

from scorecard.intake.book import Book
from scorecard.learn.refit import recount
from scorecard.model.card import Card
from scorecard.model.tree import PLACES, Branch, Leaf, Split, Tree
from scorecard.settings.settings import Settings
from scorecard.stats.estimates import Floats

_WHOLE = 10**PLACES


def levelled(scorer: Card | Tree, book: Book, settings: Settings) -> Card | Tree:
    """Everybody's odds are multiplied by one factor. The counts become the book's."""
    results = scorer.results(book.frame)
    shift = _shift(scorer.probability_bad(results), book)
    if isinstance(scorer, Card):
        card, points = recount(scorer, book, settings), round(shift * scorer.scale.factor)
        if settings.score_range:  # the scores must stay in their range, so it is their meaning that moves
            return replace(card, scale=replace(card.scale, score=card.scale.score + points))
        return replace(card, base=card.base - points)
    shares = iter(_shifted(scorer, shift).tolist())
    return replace(scorer, root=_with_shares(recount(scorer, book, settings).root, shares))


def _shift(risks: Floats, book: Book) -> float:
    """What to add to the log odds of going bad for the mean risk to be the bad rate."""
    values, which = np.unique_inverse(risks)
    log_odds, weights = logit(values.clip(1e-12, 1 - 1e-12)), np.bincount(which, book.weights)
    bads = book.weights @ book.bad
    return float(brentq(lambda shift: weights @ expit(log_odds + shift) - bads, -60, 60))


def _shifted(tree: Tree, shift: float) -> Floats:
    """Each rule's probabilities. Where rounding would tie or swap two rules, the riskier is set just behind."""
    numbers = np.arange(1, len(tree.rules) + 1)
    merits, or_worse = tree.merit(numbers).round(9), tree.shares(numbers).cumsum(axis=1)[:, :-1]
    steps = np.rint(expit(logit(or_worse.clip(1e-9, 1 - 1e-9)) + shift) * _WHOLE).clip(1, _WHOLE - 1)
    for safer, riskier in pairwise(np.argsort(-merits, kind="stable")):
        if merits[riskier] == merits[safer]:
            steps[riskier] = steps[safer]
        elif steps[riskier].sum() <= steps[safer].sum():
            steps[riskier] = np.minimum(steps[safer] + 1, _WHOLE - 1)
    return (np.diff(steps, prepend=0, append=_WHOLE) / _WHOLE).round(PLACES)


def _with_shares(node: Split | Leaf, shares: Iterator[list[float]]) -> Split | Leaf:
    if isinstance(node, Leaf):
        return replace(node, shares=tuple(next(shares)))
    return Split(tuple(Branch(branch.when, _with_shares(branch.then, shares)) for branch in node.branches))
