"""Regulation B, 1002.6(b)(2): at 62 and over, an applicant fares no worse than at any younger age."""

from collections.abc import Iterator, Sequence
from itertools import permutations

from scorecard.learn.bins import ELDERLY
from scorecard.model.card import Card
from scorecard.model.cells import grids
from scorecard.model.condition import Condition
from scorecard.model.tree import Rule, Tree


def reaches_elderly(condition: Condition) -> bool:
    return condition.range is not None and condition.range.stop > ELDERLY


def reaches_younger(condition: Condition) -> bool:
    return condition.range is not None and condition.range.start < ELDERLY


def slighted_lines(card: Card, ages: Sequence[str]) -> Iterator[tuple[Condition, Condition]]:
    """Each line that holds an elderly age, with a younger one that earns more points."""
    for part in card.characteristics:
        for older, younger in permutations(part.lines if part.column in ages else (), 2):
            if reaches_elderly(older.when) and reaches_younger(younger.when) and older.points < younger.points:
                yield older.when, younger.when


def age_twins(tree: Tree, ages: Sequence[str]) -> Iterator[tuple[Rule, Rule]]:
    """Each pair of rules that one applicant can meet, the first at 62 or over and the second when younger."""
    found = grids(tree.inputs, tree.conditions())
    for age in (name for name in ages if name in found):
        for older, younger in permutations(tree.rules, 2):
            first, second = ({c.column: c for c in rule.conditions} for rule in (older, younger))
            if (
                age in first.keys() & second.keys()
                and reaches_elderly(first[age])
                and reaches_younger(second[age])
                and all(found[n].matches(first[n] & second[n]).any() for n in first.keys() & second.keys() - {age})
            ):
                yield older, younger
