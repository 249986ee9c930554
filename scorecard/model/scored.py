"""The id, the terms and the text columns of scored rows."""

from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.model.cells import Applicants
from scorecard.model.policy import Policy
from scorecard.values.names import find_column, has_column


def words(texts: list[str], positions: NDArray) -> pd.Categorical:
    """The text at each position; a position past the end is missing."""
    each = _categories(tuple(texts))
    return pd.Categorical.from_codes(each.codes.take(positions, mode="clip"), dtype=each.dtype, validate=False)


@lru_cache(32)
def _categories(texts: tuple[str, ...]) -> pd.Categorical:
    return pd.Categorical(pd.array([*texts, None], dtype="str"))


def spelt_out(column: Any) -> Any:
    return column.categories.array.take(column.codes, allow_fill=True) if isinstance(column, pd.Categorical) else column


def flags(applicants: Applicants, flagged: NDArray[np.bool_]) -> pd.Categorical:
    """For example "income: unreadable; purpose: unseen", in the order of the inputs."""
    rows = np.flatnonzero(flagged)
    texts, chosen = [""], np.zeros(len(rows), np.intp)
    for name, grid in applicants.grids.items():
        cells = applicants.cells[name][rows]
        parts = ["", *(f"; {name}: {cell.flag}" for cell in grid.cells)]
        chosen, pairs = pd.factorize(chosen * len(parts) + np.where(grid.known[cells], 0, cells + 1))
        texts = [texts[pair // len(parts)] + parts[pair % len(parts)] for pair in pairs]
    positions = np.full(len(flagged), len(texts))
    positions[rows] = chosen
    return words([text.removeprefix("; ") for text in texts], positions)


def offers(policy: Policy, grades: NDArray[np.intp], offered: NDArray[np.bool_]) -> dict[str, Any]:
    """A column for each term: numbers or categories, missing where nothing is offered."""
    priced = [position for position, grade in enumerate(policy.grades) if grade.terms]
    places = np.full(len(policy.grades), len(priced))
    places[priced] = range(len(priced))
    positions = np.where(offered, places[grades], len(priced))
    columns: dict[str, Any] = {}
    for term in policy.terms:
        values = [policy.grades[position].terms[term.name] for position in priced]
        is_text = isinstance(values[0], str)
        columns[term.column] = (
            words(list(map(str, values)), positions) if is_text else np.array([*values, np.nan])[positions]
        )
    return columns


def ids(frame: pd.DataFrame, name: str) -> Any:
    """New applicants often have no id yet, which is no reason to refuse them. The result is then None."""
    if has_column(frame.columns, name):
        return frame[find_column(frame.columns, name)].array
    levels = [level for level in frame.index.names if level is not None]
    if has_column(levels, name):
        return frame.index.get_level_values(str(find_column(levels, name))).array
    return None
