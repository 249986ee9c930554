"""The column that tells which rows are one borrower's, where the settings name none that repeats.

A branch or a town repeats too. A borrower has few rows, or rows that agree on much else, such as age and income.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.intake.kinds import Typed
from scorecard.intake.unfit import is_named_id
from scorecard.intake.whole_numbers import PRINTABLE, are_round, are_whole
from scorecard.values.numbers import Numbers
from scorecard.words.vocabulary import topics_of_name

_FEWEST_BORROWERS = 20
_FEW_ROWS = 20  # the most that a borrower has on average, unless their rows agree on much else
_PLACEHOLDER = 0.1  # a value that holds over this share of the rows, such as "unknown", is nobody's id
_PAIRS = 5_000
_NOT_A_PERSON = frozenset({"code", "place", "postcode", "date", "amount"})


def find_borrowers(columns: Mapping[str, Typed]) -> tuple[str, Numbers] | None:
    """The column, and a number for each row's borrower that is NaN where none is known. The widest grouping wins."""
    candidates = {}
    for name, column in columns.items():
        if (ids := _repeating_ids(name, column)) is None:
            continue
        others = [values for other, values in columns.items() if other != name]
        few_rows = np.isfinite(ids).sum() <= _FEW_ROWS * len(pd.unique(ids))
        if (is_named_id(name) and few_rows) or _share_that_agree(ids, others) >= (1 / 3 if is_named_id(name) else 0.5):
            candidates[name] = ids
    return min(candidates.items(), key=lambda each: (not is_named_id(each[0]), len(pd.unique(each[1]))), default=None)


def _repeating_ids(name: str, column: Typed) -> Numbers | None:
    named = is_named_id(name)
    if topics_of_name(name) & _NOT_A_PERSON:
        return None
    if isinstance(column, pd.Categorical):
        if not named and len(column.categories) <= PRINTABLE:
            return None
    elif not named and not _are_long_numbers(column[:_PAIRS]):
        return None
    codes = pd.factorize(column)[0]
    rows = np.bincount(codes + 1)[1:]
    personal = rows <= _PLACEHOLDER * len(codes)
    if personal.sum() < _FEWEST_BORROWERS or rows[personal].max() < 2 or rows[personal].sum() < len(codes) / 2:
        return None
    if not named and (rows[personal] - 1).sum() < len(codes) / 10:
        return None
    return np.where(np.append(personal, False)[codes], codes, np.nan)


def _are_long_numbers(numbers: Numbers) -> bool:
    numbers = numbers[np.isfinite(numbers)]
    return len(numbers) > 0 and numbers.min() >= 1e6 and are_whole(numbers) and not are_round(numbers)


def _share_that_agree(ids: Numbers, others: list[Typed]) -> float:
    """The share of the other columns on which two rows with one id agree far more often than any two rows do."""
    order = np.argsort(ids, kind="stable")
    at = np.flatnonzero(ids[order][1:] == ids[order][:-1])
    at = at[:: len(at) // _PAIRS + 1]
    first, second, stranger = order[at], order[at + 1], np.random.default_rng(0).permutation(order[at])
    rates = np.array([(_agree(other, first, second), _agree(other, first, stranger)) for other in others])
    telling = [(within - chance) / (1 - chance) >= 0.8 for within, chance in rates if chance < 0.9]
    return float(np.mean(telling)) if sum(telling) >= 2 else 0.0


def _agree(column: Typed, first: NDArray[np.intp], second: NDArray[np.intp]) -> float:
    values = column.codes if isinstance(column, pd.Categorical) else column
    one, other = values[first], values[second]
    return float(((one == other) | (np.isnan(one) & np.isnan(other))).mean())
