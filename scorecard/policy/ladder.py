"""Applicants sorted into the steps between which a cut-off can fall, safest first.

A card's steps are its scores. A tree's are its rules, with rules of equal merit on one step. A knocked-out or
flagged applicant counts among all applicants and is approved on no step.

Where some applicants have no outcome, the good and bad shares of a step are the model's estimates and not counts.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scorecard.intake.book import Book
from scorecard.model.card import Card
from scorecard.model.scorer import Scorer
from scorecard.model.tree import Tree


@dataclass(frozen=True)
class Ladder:
    scorer: Scorer
    results: NDArray[np.int64]  # a score, or one rule's number, for each step
    steps: NDArray[np.intp]  # each row's step
    open_weights: NDArray[np.float64]  # each row's weight, or 0 if no cut-off can approve it
    goods: NDArray[np.float64]  # the share of all applicants who are on each step, open to approval, and good
    bads: NDArray[np.float64]

    @property
    def approvals(self) -> NDArray[np.float64]:
        """The approval rate if a step and those before it are approved."""
        return np.cumsum(self.goods + self.bads)

    @property
    def bad_rates(self) -> NDArray[np.float64]:
        """The bad rate of those approvals, or NaN where there are none."""
        return np.cumsum(self.bads) / np.where(self.approvals > 0, self.approvals, np.nan)

    @property
    def probabilities(self) -> NDArray[np.float64]:
        return self.scorer.probability_bad(self.results)

    def total(self, weights: NDArray) -> NDArray[np.float64]:
        """The sum of the rows' `weights` on each step."""
        return np.bincount(self.steps, weights, len(self.results)).astype(np.float64)


def make_ladder(scorer: Card | Tree, results: NDArray[np.int64], barred: NDArray[np.bool_], book: Book) -> Ladder:
    if isinstance(scorer, Tree):
        by_rule = rule_steps(scorer)
        rungs, steps = np.unique(by_rule, return_index=True)[1] + 1, by_rule[results - 1]
    else:
        below_top = results.max() - results
        held = np.bincount(below_top) > 0
        rungs, steps = results.max() - np.flatnonzero(held), (np.cumsum(held) - 1)[below_top]
    weights = np.where(barred, 0.0, book.weights)
    if not book.known.all():
        everyone, risks = np.bincount(steps, weights, len(rungs)) / book.weights.sum(), scorer.probability_bad(rungs)
        return Ladder(scorer, rungs, steps, weights, everyone * (1 - risks), everyone * risks)
    shares = np.bincount(2 * steps + book.bad, weights, 2 * len(rungs)) / book.weights.sum()
    return Ladder(scorer, rungs, steps, weights, shares[::2], shares[1::2])


def rule_steps(tree: Tree) -> NDArray[np.intp]:
    """The step of each rule. Ordered grades go by the expected grade: the worst one can be too rare to rank by."""
    numbers = np.arange(1, len(tree.rules) + 1)
    return np.unique(-tree.merit(numbers).round(9), return_inverse=True)[1]


def possible_scores(card: Card) -> NDArray[np.int64]:
    """Every whole number from the card's highest score down to its lowest."""
    highest, lowest = (
        card.base + sum(end(line.points for line in part.lines) for part in card.characteristics) for end in (max, min)
    )
    return np.arange(highest, lowest - 1, -1)
