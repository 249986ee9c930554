"""Percentages. `83.7%` is read as 83.7, so it must never meet a column in which the same thing is written 0.837."""

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from scorecard.errors import InputError
from scorecard.values.text import is_typed, to_text

FRACTION = 2
"""A column whose high values are no larger than this may hold fractions."""

_BATCH = 10  # fewer small values than this may well be small percentages


def check_one_scale(cells: pd.Series, numbers: NDArray[np.float64]) -> None:
    """Refuse a column in which some cells are percentages and the others fractions."""
    signed = _signed(cells, numbers)
    high = _high(numbers[~signed])
    if signed.any() and 0 < high <= FRACTION and np.median(numbers[signed]) > 5 * high:
        _refuse_signs(cells, numbers, signed)


def check_model_scale(cells: pd.Series, numbers: NDArray[np.float64], unit: str, typical: tuple[float, ...]) -> None:
    """Refuse percentages for an input that was learnt as fractions, and the reverse."""
    high = max(typical, default=0)
    if not unit and 0 < high <= FRACTION:
        _refuse_signs(cells, numbers, _signed(cells, numbers))
    elif unit == "%" and high > FRACTION:
        amounts = numbers[np.isfinite(numbers) & (numbers > 0)]
        if len(amounts) >= _BATCH and _high(amounts) < high / 20 and not _signed(cells, numbers).any():
            raise InputError(
                f"{cells.name!r} holds fractions such as {amounts[0]:.15g}, but the model has it in percent, where "
                f"{high:g} is usual. Multiply it by 100 or, if the values are that small, write them with a % sign."
            )


def _high(numbers: NDArray[np.float64]) -> float:
    sizes = np.abs(numbers[np.isfinite(numbers)])
    return float(np.quantile(sizes, 0.9)) if len(sizes) else 0.0


def _signed(cells: pd.Series, numbers: NDArray[np.float64]) -> NDArray[np.bool_]:
    if is_typed(cells):
        return np.zeros(len(cells), bool)
    return np.asarray(pc.match_substring(to_text(cells), "%"), bool) & np.isfinite(numbers)


def _refuse_signs(cells: pd.Series, numbers: NDArray[np.float64], signed: NDArray[np.bool_]) -> None:
    for row in np.flatnonzero(signed & (numbers != 0))[:1]:
        raise InputError(
            f"Row {row + 1} of {cells.name!r} holds {str(cells.iloc[row])!r}, which reads as {numbers[row]:.15g}, but "
            "this column is otherwise a fraction, like 0.25. Write it as a fraction throughout."
        )
