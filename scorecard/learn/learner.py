"""One book's way from rows to printed models. Each stage is worked out when first needed, and only once."""

from functools import cached_property

from scorecard.intake.book import Book
from scorecard.learn.arrays import Floats
from scorecard.learn.card_search import CardSearch, Layout
from scorecard.learn.interaction import with_interaction
from scorecard.learn.leaves import finished
from scorecard.learn.likeness import Likeness, likenesses
from scorecard.learn.nodes import Nodes
from scorecard.learn.points import Pointing, layout_of
from scorecard.learn.sample import draw
from scorecard.learn.teacher import fit_teacher
from scorecard.learn.tidy import tidied
from scorecard.learn.tree_search import TreeSearch, bare_leaf
from scorecard.learn.weights import weigh
from scorecard.model.card import Card
from scorecard.model.tree import Tree
from scorecard.settings.settings import Settings


class Learner:
    def __init__(self, book: Book, settings: Settings) -> None:
        self.book, self.settings = book, settings
        self.weighing = weigh(book)
        self.sample = draw(book, self.weighing, settings)
        self.teacher = fit_teacher(self.sample)

    @cached_property
    def alike(self) -> list[Likeness]:
        return likenesses(self.book, (bins.input for bins in self.sample.columns))

    @cached_property
    def card_search(self) -> CardSearch:
        return CardSearch(self.sample, self.teacher, self.alike, self.settings)

    @cached_property
    def pointing(self) -> Pointing:
        return Pointing(self.book, self.weighing, self.alike, self.settings)

    @cached_property
    def tree_search(self) -> TreeSearch:
        return TreeSearch(self.nodes(), self.book.outcome, self.settings.max_depth)

    def nodes(self, lean: Floats | None = None) -> Nodes:
        return with_interaction(Nodes(self.sample, self.teacher, self.settings, lean))

    def card(self, budget: int) -> Card:
        return self.pointed(self.card_search.layout(budget) if self.sample.columns else {})

    def tree(self, budget: int) -> Tree:
        if not self.sample.columns:
            return self.filled(Tree((), self.book.outcome, bare_leaf(self.book.outcome)))
        return self.filled(self.tree_search.tree(self.tree_search.sketch(budget)))

    def pointed(self, layout: Layout, gaps: Floats | None = None) -> Card:
        """Merging lines changes their bad rates, so a card is given points again until no more lines merge."""
        card = tidied(self.pointing.card(layout, gaps), self.settings)
        if card.n_lines < sum(map(len, layout.values())):
            return self.pointed(layout_of(card), gaps)
        return card

    def filled(self, tree: Tree) -> Tree:
        return finished(tree, self.book, self.settings)
