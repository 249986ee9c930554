"""Fitting cards and trees to a book. Budgets are ceilings: what the outcomes do not support is left out."""

from collections.abc import Sequence

from scorecard.intake.book import Book
from scorecard.learn.learner import Learner
from scorecard.model.card import Card
from scorecard.model.tree import Tree
from scorecard.settings.settings import Settings
from scorecard.threads import one_thread


@one_thread()
def fit_card(book: Book, settings: Settings) -> Card:
    return Learner(book, settings).card(settings.max_lines)


@one_thread()
def fit_tree(book: Book, settings: Settings) -> Tree:
    return Learner(book, settings).tree(settings.max_rules)


@one_thread()
def fit_both(book: Book, settings: Settings) -> tuple[Card, Tree]:
    learner = Learner(book, settings)
    return learner.card(settings.max_lines), learner.tree(settings.max_rules)


@one_thread()
def fit_sizes(
    book: Book, settings: Settings, lines: Sequence[int], rules: Sequence[int]
) -> tuple[list[Card], list[Tree]]:
    """A card for each budget of lines and a tree for each budget of rules, each as it would be if fitted alone.

    Lines that the modeller has asked for stay on a card whose budget here is too small for them.
    """
    learner = Learner(book, settings)
    return [learner.card(budget) for budget in lines], [learner.tree(budget) for budget in rules]
