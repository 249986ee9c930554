"""A tree's reasons: the conditions of a rule that hurt, most harmful first.

An answer's harm is how far it lowers the mean merit of those who were asked the question. It counts only if another
answer leads to a safer rule. So a rule that took the safer answer throughout has no reason.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scorecard.model.condition import Condition, Range
from scorecard.model.policy import MOST_REASONS, Reason
from scorecard.model.tree import Leaf, Split, Tree
from scorecard.policy.wording import Side, only, reason_text
from scorecard.settings.settings import Settings

NOISE = 1e-9


@dataclass(frozen=True)
class _Answer:
    when: Condition
    harm: float
    best_elsewhere: float  # the highest merit of a rule behind the question's other answers


def tree_reasons(
    tree: Tree, weights: NDArray[np.float64], ages: Sequence[str], settings: Settings
) -> list[tuple[Reason, ...]]:
    """Each rule's reasons, given the weight of training rows on each."""
    rules = tree.rules
    merits, weights = tree.merit(np.arange(1, len(rules) + 1)), weights + NOISE
    paths = _paths(tree.root, iter(range(len(rules))), merits, weights)
    sides = [(a.when.column, _side(a.when)) for path in paths.values() for a in path if a.harm > 0]

    def too_old(condition: Condition) -> bool:
        """Being older cannot hurt there, whatever the mix of applicants behind the question suggests."""
        return condition.column in ages and _side(condition) == "high"

    def worded(condition: Condition, side: Side) -> Reason:
        own = [side for column, side in sides if column == condition.column]
        return Reason(reason_text(condition, tree.input(condition.column), side, own, settings), condition.column)

    def reasons(position: int) -> tuple[Reason, ...]:
        allowed = [condition for condition in rules[position].conditions if not too_old(condition)]
        path = [answer for answer in paths[position] if not too_old(answer.when)]
        return tuple(worded(*fault) for fault in _harmful(allowed, path, merits[position])[:MOST_REASONS])

    return [reasons(position) for position in range(len(rules))]


def _paths(
    node: Split | Leaf, positions: Iterator[int], merits: NDArray[np.float64], weights: NDArray[np.float64]
) -> dict[int, list[_Answer]]:
    """For each rule under a node, the answers that lead to it from there."""
    if isinstance(node, Leaf):
        return {next(positions): []}
    below = [_paths(branch.then, positions, merits, weights) for branch in node.branches]
    asked = [rule for own in below for rule in own]
    paths: dict[int, list[_Answer]] = {}
    for branch, own in zip(node.branches, below, strict=True):
        before, after = (np.average(merits[rules], weights=weights[rules]) for rules in (asked, list(own)))
        answer = _Answer(branch.when, float(before - after), max(merits[rule] for rule in asked if rule not in own))
        paths |= {rule: [answer, *rest] for rule, rest in own.items()}
    return paths


def _harmful(conditions: list[Condition], path: list[_Answer], merit: float) -> list[tuple[Condition, Side]]:
    harms: dict[str, float] = defaultdict(float)
    sides: dict[str, set[Side]] = defaultdict(set)
    for answer in path:
        if answer.harm > 0 and answer.best_elsewhere > merit + NOISE:
            harms[answer.when.column] += answer.harm
            sides[answer.when.column].add(_side(answer.when))
    ranked = sorted((c for c in conditions if c.column in harms), key=lambda c: -round(harms[c.column], 9))
    return [(c, only(sides[c.column] - {None})) for c in ranked]


def _side(condition: Condition) -> Side:
    range = condition.range or Range()
    return None if (range.low is None) == (range.high is None) else "low" if range.low is None else "high"
