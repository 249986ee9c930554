"""Where a card or tree could treat a protected value worse than the law allows: 62 and over, or a shielded code."""

from collections.abc import Iterator
from itertools import permutations

from scorecard.intake.book import Book
from scorecard.learn.orderings import Protection, twins
from scorecard.model.card import Card
from scorecard.model.condition import Condition
from scorecard.model.tree import Rule, Tree


def slighted_lines(card: Card, book: Book) -> Iterator[tuple[Condition, Condition]]:
    """Each line that holds a protected value, with one that earns more points and must not."""
    for part in card.characteristics:
        protection = Protection.of(book, part.column)
        for line, other in permutations(part.lines if protection else (), 2):
            if protection.favours(line.when, other.when) and line.points < other.points:
                yield line.when, other.when


def protected_twins(tree: Tree, book: Book) -> Iterator[tuple[str, Rule, Rule]]:
    """Each two rules that one applicant can meet: one with a protected value in a column, one with another."""
    for input in tree.inputs:
        if protection := Protection.of(book, input.name):
            for rule, twin, held, other in twins(tree, input.name):
                if protection.favours(held, other):
                    yield input.name, rule, twin
