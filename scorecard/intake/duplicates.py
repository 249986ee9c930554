"""Telling copied rows from applicants who merely look alike.

Look-alikes have near misses: where many rows agree on every column by chance, many also agree on all columns but one.
So one column at a time is shuffled, and the repeats that are left are the work of chance. Copies do not survive that.
Unlike a sum over independent columns, this is not fooled by columns that go together, such as a thin file's zeros.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.intake.kinds import Typed

BEYOND_CHANCE = 3
"""Repeats are copies when there are over this many times as many as chance gives."""

_FINE = 0.1  # a column is worth shuffling if two rows agree on it less often than this
_MOST_SHUFFLED = 8
_LOOK = 5_000

Hashes = NDArray[np.uint64]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Repeats:
    rows: Mask  # the same in every column as an earlier row
    copies: Mask  # those of them that chance does not explain: all but the uninformative ones, or none
    patterns: Hashes  # equal for equal rows


def find_repeats(columns: Mapping[str, Typed], inputs: Mapping[str, Iterable[float]], has_id: bool) -> Repeats:
    """`inputs` gives the special codes of each column that could be an input."""
    values = list(columns.values())
    hashes = sum((_hashes(column, salt) for salt, column in enumerate(values)), np.zeros(len(values[0]), np.uint64))
    rows = pd.Series(hashes).duplicated().to_numpy()
    if not rows.any():
        return Repeats(rows, rows, hashes)
    telling = np.flatnonzero(~_uninformative(columns, inputs))
    copies = np.zeros(len(rows), bool)
    copies[telling] = rows[telling]
    # One or two repeats prove little, unless they share an id as well.
    beyond = copies.sum() > (0 if has_id else 2)
    beyond = beyond and copies.sum() > BEYOND_CHANCE * _by_chance(values, hashes, telling) + (0 if has_id else 2)
    return Repeats(rows, copies & beyond, hashes)


def _hashes(column: Typed, salt: int) -> Hashes:
    """A row's hash is the sum of its cells' hashes, so one column can be swapped out of it."""
    if isinstance(column, pd.Categorical):
        bits = column.codes.astype(np.uint64)
    else:
        bits = np.where(np.isnan(column), np.nan, column + 0.0).view(np.uint64)
    return pd.util.hash_array(bits + np.uint64((salt + 1) * 0x9E3779B97F4A7C15 % 2**64))


def _uninformative(columns: Mapping[str, Typed], inputs: Mapping[str, Iterable[float]]) -> Mask:
    """Rows of nothing but blanks and special codes, or of one number throughout, as an undeclared code would be."""
    rows = len(next(iter(columns.values())))
    empty, uniform = np.ones(rows, bool), np.full(rows, len(inputs) >= 3)
    first = None
    for name, codes in inputs.items():
        column = columns[name]
        if isinstance(column, pd.Categorical):
            blank = column.codes < 0
            empty, uniform = empty & blank, uniform & blank
        else:
            first = column if first is None else first
            blank = np.isnan(column)
            empty, uniform = empty & (blank | np.isin(column, list(codes))), uniform & (blank | (column == first))
    return empty | uniform


def _by_chance(values: list[Typed], hashes: Hashes, rows: NDArray[np.intp]) -> float:
    """The most repeats that are left after shuffling any one finely graded column."""
    random = np.random.default_rng(0)
    looked = rows[:: max(1, len(rows) // _LOOK)]
    agreement = [(pd.Series(_hashes(c[looked], 0)).value_counts(normalize=True) ** 2).sum() for c in values]
    finest = np.argsort(agreement, kind="stable").tolist()
    fine = [salt for salt in finest if agreement[salt] < _FINE] or finest[:1]
    left = []
    for salt in fine[:_MOST_SHUFFLED]:
        cells = _hashes(values[salt][rows], salt)
        shuffled = (hashes[rows] - cells + random.permutation(cells) for _ in range(5 if len(rows) < _LOOK else 1))
        left.append(np.mean([len(rows) - len(pd.unique(each)) for each in shuffled]))
    return float(max(left))
