"""Fitting cards and trees to a book."""

from collections.abc import Sequence
from typing import Literal

from scorecard.learn.bins import Ints
from scorecard.learn.card_search import search_card
from scorecard.learn.guide import fit_guide
from scorecard.learn.leaves import fill_leaves
from scorecard.learn.points import make_card
from scorecard.learn.sample import draw
from scorecard.learn.tree_search import search_tree
from scorecard.model.card import Card
from scorecard.model.tree import Tree
from scorecard.settings.settings import Settings
from scorecard.table.book import Book


def fit_card(book: Book, settings: Settings) -> Card:
    return fit_sizes(book, settings, [settings.max_lines], [])[0][0]


def fit_tree(book: Book, settings: Settings) -> Tree:
    return fit_sizes(book, settings, [], [settings.max_rules])[1][0]


def fit_both(book: Book, settings: Settings) -> tuple[Card, Tree]:
    (card,), (tree,) = fit_sizes(book, settings, [settings.max_lines], [settings.max_rules])
    return card, tree


def fit_sizes(
    book: Book, settings: Settings, lines: Sequence[int], rules: Sequence[int]
) -> tuple[list[Card], list[Tree]]:
    """A card for each budget of lines and a tree for each budget of rules."""
    sample = draw(book, settings)
    guide = fit_guide(sample)
    cards = [make_card(search_card(sample, guide, settings, most), book, settings, guide.levels) for most in lines]
    return cards, [fill_leaves(search_tree(sample, guide, book, settings, most), book, settings) for most in rules]


def fit_fairer(
    book: Book, settings: Settings, groups: Ints, strengths: Sequence[float], kind: Literal["card", "tree"]
) -> list[Card] | list[Tree]:
    """One model for each strength. The penalty is not applied yet."""
    if kind == "card":
        return [fit_card(book, settings)] * len(strengths)
    return [fit_tree(book, settings)] * len(strengths)
