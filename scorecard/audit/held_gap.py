"""New points for a fairer alternative. A plain estimate would open the gap that its search had narrowed."""

import numpy as np

from scorecard.audit.findings import FEWEST_TO_CLEAR
from scorecard.intake.book import Book
from scorecard.learn.likeness import likenesses
from scorecard.learn.points import Pointing, layout_of
from scorecard.learn.refit import recount
from scorecard.learn.weights import weigh
from scorecard.model.card import Card
from scorecard.policy.inference import augmented
from scorecard.settings.settings import Settings

_STIFFNESS = 200.0  # for each loan, how much a change in a gap costs


def with_gap_held(card: Card, book: Book, protected: str, settings: Settings) -> Card:
    """New points, under which each group stands as far from the largest as before, against the spread of the scores."""
    pointing = Pointing(book, weigh(book), likenesses(book, card.inputs), settings)
    weights, scores = book.weights / book.weights.sum(), card.results(book.frame)
    centred = scores - weights @ scores
    members = np.array(list(book.members(protected, FEWEST_TO_CLEAR).values())) * weights
    sizes = members.sum(axis=1)
    contrasts = members[1:] / sizes[1:, None] - members[0] / sizes[0]
    excess = contrasts - np.outer(contrasts @ centred, weights * centred / (weights @ centred**2 + 1e-12))
    prices = _STIFFNESS * pointing.target.weights.sum() * sizes[1:] * sizes[0] / (sizes[1:] + sizes[0])
    return pointing.card(layout_of(card), excess * np.sqrt(prices)[:, None], card.scale)


def inferred_with_gap_held(card: Card, book: Book, protected: str, settings: Settings) -> Card:
    """The same with the rejects' outcomes inferred, if the settings ask for that."""
    if book.rejected is None or settings.reject_inference != "fuzzy":
        return card
    fuzzy = with_gap_held(card, augmented(card, book, settings.reject_odds), protected, settings)
    return recount(fuzzy, book.booked, settings)


def can_hold(book: Book, protected: str) -> bool:
    return protected in book.audited and len(book.booked.members(protected, FEWEST_TO_CLEAR)) > 1
