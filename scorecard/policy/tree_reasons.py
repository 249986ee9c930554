"""A tree's reasons: the conditions of a rule that hurt, most harmful first.

An answer's harm is how far it lowers the mean merit of those who were asked the question. It counts only if another
answer leads to a safer rule. A middle answer that is above that mean counts only for a rule with no other reason. So
a rule that took the safest answer throughout has none.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scorecard.model.condition import Condition
from scorecard.model.policy import MOST_REASONS, Reason
from scorecard.model.tree import Leaf, Split, Tree
from scorecard.settings.settings import Settings
from scorecard.words.reasons import Side, only, reason_text, side_of

NOISE = 1e-9


@dataclass(frozen=True)
class _Answer:
    when: Condition
    harm: float
    bettered: bool  # those who give some other answer are safer
    side: Side
    best_elsewhere: float  # the highest merit of a rule behind the question's other answers


def tree_reasons(
    tree: Tree, weights: NDArray[np.float64], ages: Sequence[str], settings: Settings
) -> list[tuple[Reason, ...]]:
    """Each rule's reasons, given the weight of training rows on each."""
    rules = tree.rules
    merits, weights = tree.merit(np.arange(1, len(rules) + 1)), weights + NOISE
    paths = _paths(tree.root, iter(range(len(rules))), merits, weights)
    sides = [(a.when.column, a.side) for path in paths.values() for a in path if a.bettered]

    def too_old(condition: Condition, side: Side) -> bool:
        """Being older cannot hurt there, whatever the mix of applicants behind the question suggests."""
        return condition.column in ages and side == "high"

    def worded(condition: Condition, side: Side) -> Reason:
        column_sides = [side for column, side in sides if column == condition.column]
        return Reason(
            reason_text(condition, tree.input(condition.column), side, column_sides, settings), condition.column
        )

    def reasons(position: int) -> tuple[Reason, ...]:
        path = [
            answer
            for answer in paths[position]
            if answer.best_elsewhere > merits[position] + NOISE and not too_old(answer.when, answer.side)
        ]
        against = [answer for answer in path if answer.harm > 0] or [answer for answer in path if answer.bettered]
        return tuple(worded(*fault) for fault in _by_harm(rules[position].conditions, against)[:MOST_REASONS])

    return [reasons(position) for position in range(len(rules))]


def _paths(
    node: Split | Leaf, positions: Iterator[int], merits: NDArray[np.float64], weights: NDArray[np.float64]
) -> dict[int, list[_Answer]]:
    """For each rule under a node, the answers that lead to it from there."""
    if isinstance(node, Leaf):
        return {next(positions): []}
    below = [_paths(branch.then, positions, merits, weights) for branch in node.branches]
    asked = [rule for behind in below for rule in behind]
    before, *means = (np.average(merits[list(behind)], weights=weights[list(behind)]) for behind in (asked, *below))
    paths: dict[int, list[_Answer]] = {}
    for branch, behind, mean in zip(node.branches, below, means, strict=True):
        better = [other.when for other, theirs in zip(node.branches, means, strict=True) if theirs > mean + NOISE]
        elsewhere = max(merits[rule] for rule in asked if rule not in behind)
        answer = _Answer(branch.when, float(before - mean), bool(better), side_of(branch.when, better), elsewhere)
        paths |= {rule: [answer, *rest] for rule, rest in behind.items()}
    return paths


def _by_harm(conditions: Sequence[Condition], answers: list[_Answer]) -> list[tuple[Condition, Side]]:
    """A rule's conditions merge the answers on one column."""
    harms: dict[str, float] = defaultdict(float)
    sides: dict[str, set[Side]] = defaultdict(set)
    for answer in answers:
        harms[answer.when.column] += answer.harm
        sides[answer.when.column].add(answer.side)
    ranked = sorted((c for c in conditions if c.column in harms), key=lambda c: -round(harms[c.column], 9))
    return [(c, only(sides[c.column] - {None, "present"} or sides[c.column])) for c in ranked]
