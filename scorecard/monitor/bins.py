"""The bins in which scores and inputs are counted."""

from collections import defaultdict

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.model.cells import Applicants, Cell, Grid
from scorecard.model.condition import Condition, Range
from scorecard.model.model import Model, TreeModel
from scorecard.stats.bins import even_cuts

BANDS = 10


def input_bins(model: Model, grid: Grid) -> tuple[Condition, ...]:
    """Each range, special code and blank alone, categories that the model treats alike together, and unknowns last."""
    name = grid.input.name
    treatment = np.array([grid.matches(condition) for condition in model.conditions() if condition.column == name])
    alike: dict[bytes, list[str]] = defaultdict(list)
    alone = []
    for cell, column in zip(grid.cells, treatment.T, strict=True):
        if cell.known and cell.state == "level":
            alike[column.tobytes()].append(str(cell.value))
        elif cell.known:
            alone.append(_condition(name, cell))
    return (
        *(Condition(name, levels=tuple(levels)) for levels in alike.values()),
        *alone,
        Condition(name, unknown=True),
    )


def _condition(name: str, cell: Cell) -> Condition:
    if isinstance(cell.value, Range):
        return Condition(name, cell.value)
    return Condition(name, blank=True) if cell.value is None else Condition(name, codes=(float(cell.value),))


def bin_of(applicants: Applicants, bins: tuple[Condition, ...]) -> NDArray[np.intp]:
    return applicants.grids[bins[0].column].owners(bins)[applicants.cells[bins[0].column]]


def result_cuts(model: Model, results: NDArray[np.int64]) -> tuple[int, ...]:
    """A band for each rule, or about ten bands of scores with equal numbers of applicants."""
    if isinstance(model, TreeModel):
        return tuple(range(2, len(model.rulings) + 1))
    return tuple(even_cuts(results, BANDS).tolist())


def band_of(results: NDArray[np.int64] | pd.Series, cuts: tuple[int, ...]) -> NDArray[np.intp]:
    return np.searchsorted(cuts, np.asarray(results), side="right")
