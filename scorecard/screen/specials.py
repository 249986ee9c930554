"""Numbers that stand for "no record" or "does not apply", told from amounts by the values alone.

A code recurs, and lies apart from the column's other values. A cap does not lie apart, since values run up to it,
and zero and round amounts are never codes.
"""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from scorecard.values.numbers import Numbers

RECURS = 3
"""The fewest rows that a code holds, unless it stands beside another code."""

# Runs of nines (999, 9998, 999.99) or of another high digit, a thousand years in days, and the largest integers.
_USUAL = re.compile(r"99+\d?(\.9+)?|9{5,}\.\d+|9[6-8]|666+|77+|88+|1111+|365243|32767|65535|2147483647")
_STRAYS = 0.1  # other values may lie out where the codes do, up to this share of the codes' rows
_MOST = 6  # codes at one end of a column


def special_codes(numbers: Numbers, declared: Iterable[float] = ()) -> tuple[float, ...]:
    """The values that are codes, in rising order, apart from those already declared."""
    values, counts = np.unique(numbers[np.isfinite(numbers)], return_counts=True)
    rows = _without(pd.Series(counts, values), list(declared))
    high = _far_off(rows)
    mirrored = _without(rows, high).iloc[::-1]
    low = [-code for code in _far_off(mirrored.set_axis(-mirrored.index))]
    return tuple(sorted(high + low + _below_zero(_without(rows, high + low))))


def _without(rows: pd.Series, values: list[float]) -> pd.Series:
    return rows[~np.isin(rows.index, values)] if values else rows


def _far_off(rows: pd.Series) -> list[float]:
    """The codes above the other values. `rows` counts each value, in rising order."""
    usual = [value for value in rows.index[::-1][:50] if _USUAL.fullmatch(f"{value:.15g}")][:_MOST]
    tries = (usual[:count] for count in range(len(usual), 0, -1))
    apart = next((codes for codes in tries if _lie_apart(rows, codes)), [])
    return apart + _outlandish(_without(rows, apart))


def _lie_apart(rows: pd.Series, codes: list[float]) -> bool:
    is_code = np.isin(rows.index, codes)
    lowest, held, rest = min(codes), rows[is_code], rows[~is_code]
    if held.max() < RECURS or (held[lowest] < RECURS and lowest < 0.9 * held[held >= RECURS].index.min()):
        return False
    if rest.empty:
        return lowest >= 999
    if rest[rest.index % 100 == 99].sum() > rest.sum() / 2:  # prices such as 299, 499 and 999
        return False
    # 96 months or 88 per cent are ordinary values, so two digits other than 99 must lie further out.
    ordinary = lowest < 99
    if ordinary and _on_the_same_steps(rest, lowest):
        return False
    return bool(rest[rest.index > lowest / (3 if ordinary else 1.5)].sum() <= _STRAYS * held.sum())


def _on_the_same_steps(rest: pd.Series, value: float) -> bool:
    values = rest.index.to_numpy()
    return any((values % step == 0).all() and values.any() and value % step == 0 for step in (3, 4))


def _outlandish(rows: pd.Series) -> list[float]:
    """The highest value, whatever its digits, if it is common, not round, and many times the others' range away."""
    if len(rows) <= 20:
        return []
    second, highest = rows.index[-2:]
    common, is_round = rows.iloc[-1] >= max(10, rows.sum() / 100), float(f"{highest:.3g}") == highest
    return [highest] if common and not is_round and highest - second > 5 * (second - rows.index.min()) else []


def _below_zero(rows: pd.Series) -> list[float]:
    """A few small negative numbers, such as -1 or -7, -8 and -9, where nothing else is negative."""
    negative, rest = rows[rows.index < 0], rows[rows.index >= 0]
    held = negative[np.isin(negative.index, [*range(-9, 0), -77, -88, *range(-99, -95)])]
    if not 0 < len(held) <= _MOST or held.max() < RECURS or negative.sum() > (1 + _STRAYS) * held.sum():
        return []
    if len(rest) < 2 or (-1 in held.index and _runs_through_zero(held, rest)):
        return []
    return held.index.tolist()


def _runs_through_zero(negative: pd.Series, rest: pd.Series) -> bool:
    """Whether -1 is a step of a short scale, such as -2 to 8, or the thin end of a measure that may be negative."""
    if rest.index.max() < (20 if -2 in negative.index else 4):
        return True
    beside = rest.reindex([0, 1, 2], fill_value=0)
    return bool(max(negative[-1], beside[0]) <= 1.5 * beside[[1, 2]].max() and negative[-1] <= 2 * beside[0])
