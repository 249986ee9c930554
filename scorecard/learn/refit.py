"""New figures for a card or tree whose inputs and conditions stay as they are."""

import dataclasses
from typing import TypeVar, cast

from msgspec.structs import replace

from scorecard.intake.book import Book
from scorecard.learn.arrays import Flags, count_levels
from scorecard.learn.leaves import fill_leaves, finished
from scorecard.learn.likeness import likenesses
from scorecard.learn.points import Pointing, layout_of
from scorecard.learn.weights import weigh
from scorecard.model.card import Card
from scorecard.model.tree import Tree
from scorecard.settings.settings import Settings
from scorecard.threads import one_thread

Fitted = TypeVar("Fitted", bound=Card | Tree)


@one_thread()
def reestimate(scorer: Fitted, book: Book, settings: Settings, inferred: Flags | None = None) -> Fitted:
    """New points or rates, and new counts. A card keeps its scale, unless `score_range` sets it anew.

    Rows whose outcomes are only `inferred` have no say in whether points make sense beside their bad rates.
    """
    if isinstance(scorer, Tree):
        return cast(Fitted, finished(scorer, book, settings))
    weighing = weigh(book)
    if inferred is not None:
        weighing = dataclasses.replace(weighing, repeats=weighing.repeats * ~inferred)
    pointing = Pointing(book, weighing, likenesses(book, scorer.inputs), settings)
    return cast(Fitted, pointing.card(layout_of(scorer), scale=scorer.scale))


def recount(scorer: Fitted, book: Book, settings: Settings) -> Fitted:
    """New counts and, for a tree, rates. A card keeps its points."""
    if isinstance(scorer, Tree):
        return cast(Fitted, fill_leaves(scorer, book, settings))
    applicants, parts = scorer.locate(book.frame), []
    for part in scorer.characteristics:
        counts = count_levels(part.locate(applicants), book.levels, (len(part.lines), len(book.outcome.names)))
        lines = (
            replace(line, counts=tuple(by_level)) for line, by_level in zip(part.lines, counts.tolist(), strict=True)
        )
        parts.append(replace(part, lines=tuple(lines)))
    return replace(scorer, characteristics=tuple(parts))
