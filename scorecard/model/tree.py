"""A tree of questions. Its leaves are the rules, numbered from 1 in reading order."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from scorecard.errors import InputError
from scorecard.model.cells import Applicants, grids
from scorecard.model.condition import Condition
from scorecard.model.data import Data
from scorecard.model.scorer import Scorer

PLACES = 4
"""A rule's probabilities are stored as printed: to a hundredth of a percent."""


class Leaf(Data, frozen=True, tag="rule"):
    counts: tuple[int, ...]  # training rows at each outcome level
    shares: tuple[Annotated[float, Meta(ge=0, le=1)], ...]  # the probability of each level, to PLACES, summing to 1


class Branch(Data, frozen=True):
    when: Condition
    then: "Split | Leaf"


class Split(Data, frozen=True, tag="question"):
    """Any value of the column, even one that an earlier question rules out, meets exactly one branch."""

    branches: Annotated[tuple[Branch, ...], Meta(min_length=2)]

    @property
    def column(self) -> str:
        return self.branches[0].when.column


@dataclass(frozen=True)
class Rule:
    """A leaf with the answers that lead to it, merged into one condition a column."""

    number: int
    conditions: tuple[Condition, ...]
    leaf: Leaf


def _walk(node: Split | Leaf, path: dict[str, Condition]) -> Iterator[tuple[Split | Leaf, dict[str, Condition]]]:
    yield node, path
    if isinstance(node, Split):
        for branch in node.branches:
            merged = path[node.column] & branch.when if node.column in path else branch.when
            yield from _walk(branch.then, path | {node.column: merged})


class Tree(Scorer, frozen=True):
    root: Split | Leaf

    def __post_init__(self) -> None:
        by_column = grids(self.inputs, self.conditions())
        for split in self.splits:
            if any(branch.when.column != split.column for branch in split.branches):
                raise InputError(f"A question on {split.column!r} has a branch that tests another column.")
            by_column[split.column].owners([branch.when for branch in split.branches])
        for rule in self.rules:
            if len(rule.leaf.shares) != len(self.outcome.names) or abs(sum(rule.leaf.shares) - 1) > 1e-9:
                raise InputError(f"Rule {rule.number} needs a probability for each outcome, and they must sum to 1.")
            for condition in rule.conditions:
                if not by_column[condition.column].matches(condition).any():
                    raise InputError(f"No value of {condition.column!r} can reach rule {rule.number}.")

    @property
    def splits(self) -> tuple[Split, ...]:
        return tuple(node for node, _ in _walk(self.root, {}) if isinstance(node, Split))

    @property
    def rules(self) -> tuple[Rule, ...]:
        leaves = [(node, path) for node, path in _walk(self.root, {}) if isinstance(node, Leaf)]
        return tuple(Rule(number, tuple(path.values()), leaf) for number, (leaf, path) in enumerate(leaves, 1))

    def conditions(self) -> Iterator[Condition]:
        return (branch.when for split in self.splits for branch in split.branches)

    def evaluate(self, applicants: Applicants) -> NDArray[np.int64]:
        numbers = np.zeros(applicants.rows, np.int64)
        for rule in self.rules:
            numbers += rule.number * applicants.meet(rule.conditions)
        return numbers

    def shares(self, results: NDArray[np.int64]) -> NDArray[np.float64]:
        return self._table()[results - 1]

    def probability_bad(self, results: NDArray[np.int64]) -> NDArray[np.float64]:
        return self._table()[:, : self.outcome.bad_levels].sum(axis=1).round(PLACES)[results - 1]

    def merit(self, results: NDArray[np.int64]) -> NDArray[np.float64]:
        """The probability of a good outcome; for grades, the expected grade from 0 (worst) to 1 (best)."""
        return (self._table() @ np.linspace(0, 1, len(self.outcome.names)))[results - 1]

    def _table(self) -> NDArray[np.float64]:
        return np.array([rule.leaf.shares for rule in self.rules])
