"""The text columns of scored rows, made without a Python loop over the rows."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.errors import InputError
from scorecard.model.cells import Applicants
from scorecard.values.names import find_column


def words(texts: list[str], positions: NDArray) -> pd.api.extensions.ExtensionArray:
    """The text at each position; a position past the end is missing."""
    return pd.array([*texts, None], dtype="str").take(np.minimum(positions.astype(np.intp), len(texts)))


def flags(applicants: Applicants, flagged: NDArray[np.bool_]) -> pd.api.extensions.ExtensionArray:
    """For example "income: unreadable; purpose: unseen", in the order of the inputs."""
    rows = np.flatnonzero(flagged)
    texts, found = [""], np.zeros(len(rows), np.intp)
    for name, grid in applicants.grids.items():
        cells = applicants.cells[name][rows]
        parts = ["", *(f"; {name}: {cell.flag}" for cell in grid.cells)]
        found, pairs = pd.factorize(found * len(parts) + np.where(grid.known[cells], 0, cells + 1))
        texts = [texts[pair // len(parts)] + parts[pair % len(parts)] for pair in pairs]
    positions = np.full(len(flagged), len(texts))
    positions[rows] = found
    return words([text.removeprefix("; ") for text in texts], positions)


def ids(frame: pd.DataFrame, name: str) -> Any:
    """New applicants often have no id yet, which is no reason to refuse them."""
    try:
        return frame[find_column(frame.columns, name)].array
    except InputError:
        return pd.array([None] * len(frame), dtype="str")
