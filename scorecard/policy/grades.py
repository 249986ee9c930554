"""Grades, best first.

For a good or bad outcome the odds halve from one risk grade to the next, and a thin grade joins its neighbour. For
ordered grades, a result's grade is the one to which it gives the highest probability. No grade depends on the cut-off.
"""

from string import ascii_uppercase

import numpy as np
from numpy.typing import NDArray

from scorecard.intake.book import Book
from scorecard.model.card import Card, Scale
from scorecard.model.policy import Grade
from scorecard.model.tree import Tree
from scorecard.policy.cutoffs import scale_of
from scorecard.policy.ladder import Ladder, possible_scores
from scorecard.settings.settings import Settings
from scorecard.stats.estimates import effective_rows, wilson

FEWEST_ROWS = 30
SMALLEST_SHARE = 0.05
DOUBLINGS = np.arange(20, -30, -1)  # where risk grades may start, in doublings of the odds from the base score


def card_grades(card: Card, ladder: Ladder, book: Book, settings: Settings) -> tuple[Grade, ...]:
    scores = possible_scores(card)
    names, positions = _assign(card, scores, ladder, card.scale)
    floors = [int(scores[positions == position].min()) for position in range(len(names) - 1)]
    return _described(names, [*floors, None], positions[scores[0] - ladder.results], ladder, book, settings)


def tree_grades(tree: Tree, ladder: Ladder, book: Book, settings: Settings) -> tuple[tuple[Grade, ...], list[str]]:
    """The grades, and the name of each rule's grade."""
    names, positions = _assign(tree, np.arange(1, len(tree.rules) + 1), ladder, scale_of(settings))
    grades = _described(names, [None] * len(names), positions[ladder.results - 1], ladder, book, settings)
    return grades, [names[position] for position in positions]


def _assign(
    scorer: Card | Tree, results: NDArray[np.int64], ladder: Ladder, scale: Scale
) -> tuple[list[str], NDArray[np.intp]]:
    """The names of the grades that these results earn, and each result's position among them."""
    if scorer.outcome.graded:
        levels, positions = np.unique(-scorer.shares(results).argmax(axis=1), return_inverse=True)
        return [scorer.outcome.names[-level] for level in levels], positions
    limits = scale.probability_bad(np.ceil(scale.score + scale.points_to_double * DOUBLINGS).astype(np.int64)) + 1e-12
    rows = np.bincount(np.searchsorted(limits, ladder.probabilities)[ladder.steps], minlength=len(limits) + 1)
    enough, held, kept = max(FEWEST_ROWS, SMALLEST_SHARE * rows.sum()), 0, []
    for band, limit in enumerate(limits):
        held += rows[band]
        if held >= enough and rows[band + 1 :].sum() >= enough:
            kept.append(limit)
            held = 0
    return list(ascii_uppercase[: len(kept) + 1]), np.searchsorted(kept, scorer.probability_bad(results))


def _described(
    names: list[str],
    floors: list[int | None],
    by_step: NDArray[np.intp],
    ladder: Ladder,
    book: Book,
    settings: Settings,
) -> tuple[Grade, ...]:
    """The probability is the model's mean. The interval is of the observed bad rate, stretched to hold that mean."""
    by_row, bad, step_weights = by_step[ladder.steps], book.bad, ladder.total(book.weights)
    grades, rows_per_weight = [], effective_rows(book.weights) / book.weights.sum()
    for position, (name, floor) in enumerate(zip(names, floors, strict=True)):
        rows, own = np.flatnonzero(by_row == position), step_weights * (by_step == position)
        weights, bads = book.weights[rows], bad[rows]
        if own.sum() > 0:
            probability = float(np.average(ladder.probabilities, weights=own))
            # A grade that happens to hold only light rows is no better measured than its share of the book.
            size = min(effective_rows(weights), rows_per_weight * weights.sum())
            low, high = wilson(size * weights[bads].sum() / weights.sum(), size)
        else:
            probability, low, high = _unreached(ladder, floor, by_step == position), 0.0, 1.0
        interval = round(min(low, probability), 6), round(max(high, probability), 6)
        rate = _break_even_rate(probability, settings)
        grades.append(Grade(name, len(rows), int(bads.sum()), round(probability, 6), interval, floor, rate))
    return tuple(grades)


def _unreached(ladder: Ladder, floor: int | None, steps: NDArray[np.bool_]) -> float:
    """The probability of a grade that no training row has: that of its lowest score, or the mean of its rules."""
    if isinstance(ladder.scorer, Card):
        lowest = possible_scores(ladder.scorer)[-1] if floor is None else floor
        return float(ladder.scorer.probability_bad(np.array([lowest]))[0])
    return float(ladder.probabilities[steps].mean()) if steps.any() else 0.0


def _break_even_rate(probability: float, settings: Settings) -> float | None:
    """The interest over a loan's life, as a share of the amount lent, at which good loans pay for bad ones.

    A loss of 1 or more is no share of the amount lent, so a bad loan is then taken to lose all of it.
    """
    if settings.costs is None or probability > 0.9999:
        return None
    return round(min(settings.costs[0], 1) * probability / (1 - probability), 6)
