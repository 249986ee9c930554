"""Where the card upgrades and downgrades loans, over a grid of its two strongest inputs, for each group."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.intake.book import Book
from scorecard.model.card import Line
from scorecard.model.condition import Condition, Range
from scorecard.model.inputs import Input
from scorecard.model.model import CardModel, Model
from scorecard.policy.predicted import predicted_levels
from scorecard.stats.bins import to_bins
from scorecard.stats.estimates import Mask, Rate, rate
from scorecard.stats.membership import members
from scorecard.stats.small_cells import shown_outcomes
from scorecard.words.conditions import answer
from scorecard.words.findings import Finding

MOST_GROUPS = 4


@dataclass(frozen=True)
class Axis:
    label: str
    bins: tuple[str | Finding, ...]


@dataclass(frozen=True)
class Moved:
    """A count that would single out a few loans is None."""

    rows: int
    upgrades: int | None
    downgrades: int | None


@dataclass(frozen=True)
class Panel:
    group: str | Finding
    total: Moved | None
    cells: tuple[tuple[Moved | None, ...], ...]  # down, then across; None where there are too few loans


@dataclass(frozen=True)
class Moves:
    down: Axis
    across: Axis
    panels: tuple[Panel, ...]


def moves(card: CardModel, tree: Model, books: Sequence[Book], fewest: int) -> Moves | None:
    """None if the card and the tree do not read two inputs between them."""
    parts = sorted(card.card.characteristics, key=lambda part: -_swing(part.lines))
    read = tree.grids() | card.grids()
    inputs = list(dict.fromkeys([part.column for part in parts] + [input.name for input in tree.scorer.inputs]))
    if len(inputs) < 2:
        return None
    frame = pd.concat([book.frame[inputs[:2]] for book in books], ignore_index=True)
    (down, rows), (across, columns) = (_axis(read[name].input, read[name].cuts, frame[name]) for name in inputs[:2])
    errors = np.concatenate([predicted_levels(card, card.decide(book.frame)) - book.levels for book in books])

    def count(hit: Mask, among: Mask) -> int | None:
        shown: Rate | None = shown_outcomes(rate(hit, among, np.ones(len(hit))), fewest)
        return shown.count if shown else None

    def moved(among: Mask) -> Moved | None:
        return (
            Moved(int(among.sum()), count(errors > 0, among), count(errors < 0, among))
            if among.sum() >= fewest
            else None
        )

    def panel(name: str | Finding, in_group: Mask) -> Panel:
        lines = (in_group & (rows == row) for row in range(len(down.bins)))
        cells = (tuple(moved(line & (columns == column)) for column in range(len(across.bins))) for line in lines)
        return Panel(name, moved(in_group), tuple(cells))

    protected = pd.concat([book.protected.iloc[:, :1] for book in books], ignore_index=True)
    panels = [
        panel(f"{column}: {name}", in_group > 0)
        for column, grouped in protected.items()
        for name, in_group in sorted(list(members(pd.Categorical(grouped), fewest).items())[:MOST_GROUPS])
    ]
    return Moves(down, across, tuple(panels or [panel(Finding("groups.all"), np.ones(len(frame), bool))]))


def _swing(lines: Sequence[Line]) -> float:
    """The variance of a characteristic's points over the training rows."""
    return float(np.cov([line.points for line in lines], aweights=[sum(line.counts) + 1e-9 for line in lines], ddof=0))


def _axis(input: Input, cuts: list[float], values: pd.Series) -> tuple[Axis, NDArray[np.intp]]:
    """A few of the model's own cuts or its commonest categories, and last a bin for the rest if any row needs it."""
    most, bins = 3 if len(values) < 500 else 4, to_bins(values, [special.code for special in input.specials])
    if input.kind == "category":
        names = [str(name) for name in values.value_counts().index if name in input.levels][:most]
        codes = pd.Index(names).get_indexer(pd.Index(bins.values))[bins.codes]
    else:
        cuts = [cuts[place] for place in np.unique(np.arange(1, most) * len(cuts) // most)] if cuts else []
        names = [answer(Condition(input.name, Range(*ends)), input) for ends in pairwise([None, *cuts, None])]
        codes = np.where(bins.codes < bins.ranges, np.searchsorted(cuts, values.to_numpy(), side="right"), -1)
    rest = [Finding("bin.other" if input.kind == "category" else "bin.no_amount")] * bool((codes < 0).any())
    return Axis(input.label, (*names, *rest)), np.where(codes < 0, len(names), codes)
