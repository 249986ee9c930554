"""What a model records about a column: its label, and which values training saw."""

import numpy as np
import pandas as pd

from scorecard.learn.arrays import Flags, Floats
from scorecard.learn.cuts import roundest
from scorecard.model.inputs import Input, Special
from scorecard.settings.settings import Settings
from scorecard.table.book import Book
from scorecard.values.categories import match

_TYPICAL_ROWS = 5_000


def describe(book: Book, name: str, settings: Settings) -> Input:
    """The record of one column of the book's frame."""
    own, cells = settings.column(name), book.frame[name]
    label = own.label or _label(name, book.frame.columns)
    changeable = name not in book.ages if own.changeable is None else own.changeable
    if isinstance(cells.array, pd.Categorical):
        held = np.bincount(cells.array.codes.astype(np.intp) + 1, minlength=len(cells.array.categories) + 1) > 0
        levels = cells.array.categories[held[1:]].tolist()
        first = [levels[place] for place in match(own.order, levels) if place >= 0] if own.order else []
        levels = list(dict.fromkeys(first + levels))
        return Input(
            name, "category", label, own.unit, levels=tuple(levels), blank_seen=bool(held[0]), changeable=changeable
        )
    numbers = cells.to_numpy(np.float64)
    codes = settings.specials(name)
    amounts = numbers if (plain := is_amount(numbers, list(codes))).all() else numbers[plain]
    return Input(
        name,
        "number",
        label,
        own.unit or "%" * (name in book.percents),
        whole=bool((amounts == np.rint(amounts)).all()) and all(float(cut).is_integer() for cut in own.cuts),
        specials=tuple(Special(code, meaning, bool((numbers == code).any())) for code, meaning in codes.items()),
        blank_seen=len(amounts) < len(numbers) and bool(np.isnan(numbers).any()),
        typical=_typical(amounts),
        changeable=changeable,
    )


def is_amount(numbers: Floats, codes: list[float]) -> Flags:
    """Which values are neither blank, unreadable nor a special code."""
    plain = np.isfinite(numbers)
    for code in codes:
        plain &= numbers != code
    return plain


def _label(name: str, columns: pd.Index) -> str:
    """The name with spaces for underscores and a capital first, unless another column would then read the same."""
    spaced = name.replace("_", " ")
    rivals = (other for other in columns.tolist() if len(other) == len(name) and other != name)
    if spaced != spaced.strip() or any(other.replace("_", " ").lower() == spaced.lower() for other in rivals):
        return name
    return spaced[:1].upper() + spaced[1:]


def _typical(amounts: Floats) -> tuple[float, ...]:
    """The roundest number near the lowest tenth of the values, the middle and the highest tenth."""
    if not len(amounts):
        return ()
    ranked = np.sort(amounts[:: len(amounts) // _TYPICAL_ROWS + 1])
    last = len(ranked) - 1
    low, high = np.floor(np.array([0.05, 0.45, 0.85]) * last), np.ceil(np.array([0.15, 0.55, 0.95]) * last)
    return tuple(np.sort(roundest(ranked[low.astype(int)], ranked[high.astype(int)])).tolist())
