"""Where the card is too kind or too harsh, over a grid of its two strongest inputs, for each group.

An *upgrade* is a predicted grade better than the true one, or a bad loan that the score approves. A *downgrade* is a
worse predicted grade, or a good loan that the score declines. Small cells are withheld, so no applicant shows.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.model.cells import Grid
from scorecard.model.condition import Condition, Range
from scorecard.model.model import APPROVE, DECLINE, CardModel, Model
from scorecard.table.book import Book
from scorecard.table.groups import groups
from scorecard.words.conditions import answer

FEWEST = 5
MOST_GROUPS = 4


@dataclass(frozen=True)
class Axis:
    label: str
    bins: tuple[str, ...]


@dataclass(frozen=True)
class Tally:
    rows: int
    upgrades: int
    downgrades: int


@dataclass(frozen=True)
class Panel:
    group: str
    total: Tally
    cells: tuple[tuple[Tally | None, ...], ...]  # down, then across; None where there are too few loans


@dataclass(frozen=True)
class Moves:
    down: Axis
    across: Axis
    panels: tuple[Panel, ...]


def moves(card: CardModel, tree: Model, books: Sequence[Book]) -> Moves | None:
    """None if the card and the tree do not read two inputs between them."""
    parts = sorted(card.card.characteristics, key=lambda part: -_swing(part.lines))
    read = tree.grids() | card.grids()
    inputs = list(dict.fromkeys([part.column for part in parts] + [input.name for input in tree.scorer.inputs]))
    if len(inputs) < 2:
        return None
    frame = pd.concat([book.frame[inputs] for book in books], ignore_index=True)
    (down, rows), (across, columns) = (_axis(read[name], frame[name]) for name in inputs[:2])
    direction = _direction(card, frame, np.concatenate([book.levels for book in books]))
    panels = []
    for name, members in _members(pd.concat([book.protected.iloc[:, :1] for book in books], ignore_index=True)).items():
        counts = np.zeros((len(down.bins), len(across.bins), 3), int)
        np.add.at(counts, (rows[members], columns[members], direction[members]), 1)
        cells = tuple(tuple(_tally(cell) if cell.sum() >= FEWEST else None for cell in line) for line in counts)
        panels.append(Panel(name, _tally(counts.sum(axis=(0, 1))), cells))
    return Moves(down, across, tuple(panels))


def _swing(lines: Sequence) -> float:
    """The variance of a characteristic's points over the training rows."""
    return float(np.cov([line.points for line in lines], aweights=[sum(line.counts) + 1e-9 for line in lines], ddof=0))


def _tally(counts: NDArray) -> Tally:
    return Tally(int(counts.sum()), int(counts[1]), int(counts[-1]))


def _direction(card: CardModel, frame: pd.DataFrame, levels: NDArray[np.intp]) -> NDArray[np.intp]:
    """1 for an upgrade, -1 for a downgrade, otherwise 0."""
    scores = card.card.results(frame)
    if card.outcome.graded:
        return np.sign(card.card.shares(scores).argmax(axis=1) - levels)
    decisions, _ = card.judge(scores)
    return np.select([(decisions == APPROVE) & (levels == 0), (decisions == DECLINE) & (levels == 1)], [1, -1])


def _members(protected: pd.DataFrame) -> dict[str, NDArray[np.bool_]]:
    found = {
        f"{column}: {name}": np.asarray(group == name)
        for column, group in groups(protected).items()
        for name, count in group.value_counts().nlargest(MOST_GROUPS).sort_index().items()
        if count >= FEWEST
    }
    return found or {"All applicants": np.ones(len(protected), bool)}


def _axis(grid: Grid, values: pd.Series) -> tuple[Axis, NDArray[np.intp]]:
    """A few of the model's own cuts or the commonest categories, and last a bin for the rest if any row needs it."""
    input, cuts = grid.input, grid.cuts
    most = 3 if len(values) < 500 else 4
    if input.kind == "category":
        counts = values.value_counts()
        names = [str(name) for name in counts[counts >= FEWEST].index[:most]]
        bins, rest = pd.Index(names).get_indexer(pd.Index(values.astype("str"))), "other"
    else:
        plain = (np.isfinite(values) & ~values.isin([special.code for special in input.specials])).to_numpy()
        cuts = [cuts[place] for place in np.unique(np.arange(1, most) * len(cuts) // most)] if cuts else []
        names = [answer(Condition(input.name, Range(*ends)), input) for ends in pairwise([None, *cuts, None])]
        bins, rest = np.where(plain, np.searchsorted(cuts, values.to_numpy(), side="right"), -1), "no amount"
    return Axis(input.label, (*names, *[rest] * bool((bins < 0).any()))), np.where(bins < 0, len(names), bins)
