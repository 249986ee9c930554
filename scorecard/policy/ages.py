"""Regulation B, 1002.6(b)(2): at 62 and over, an applicant fares no worse than at any younger age."""

from collections.abc import Iterator, Sequence
from itertools import permutations

from scorecard.learn.orderings import reaches_elderly, reaches_younger, twins
from scorecard.model.card import Card
from scorecard.model.condition import Condition
from scorecard.model.tree import Rule, Tree


def slighted_lines(card: Card, ages: Sequence[str]) -> Iterator[tuple[Condition, Condition]]:
    """Each line that holds an elderly age, with a younger one that earns more points."""
    for part in card.characteristics:
        for older, younger in permutations(part.lines if part.column in ages else (), 2):
            if reaches_elderly(older.when) and reaches_younger(younger.when) and older.points < younger.points:
                yield older.when, younger.when


def age_twins(tree: Tree, ages: Sequence[str]) -> Iterator[tuple[Rule, Rule]]:
    """Each pair of rules that one applicant can meet, the first at 62 or over and the second when younger."""
    for age in ages:
        for older, younger, then, before in twins(tree, age):
            if reaches_elderly(then) and reaches_younger(before):
                yield older, younger
