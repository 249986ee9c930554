"""Cells to float64. NaN is a blank; infinity is a value that could not be read.

Each cell is read twice, once with a decimal point and once with a decimal comma. Most make sense only one way, or the
same both ways, and need no context. Those like `1.234` and `1,234` are *doubtful*: the decimal mark settles them.
"""

from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from scorecard.errors import InputError
from scorecard.values.text import as_arrow, contents, distinct, is_text, other_bytes, spell, to_text

Mark = Literal[".", ","]
Numbers = NDArray[np.float64]

_BLANKS = pa.array(["", "na", "n/a", "n.a.", "nan", "<na>", "null", "\\n", "?", "."])
_CURRENCY = r"(?:(?:us|[acr])?\p{Sc}|eur|euro|usd|gbp|chf|cad|aud)"
_BARE = b"0123456789-"
_LOOK = 1000  # the cells that are looked at first, to see whether a column may be plain

# Each is (characters that call for it, pattern, replacement), applied in order to bring a cell down to a bare number.
_REWRITES = (
    (None, "[−–]", "-"),
    (None, "’", "'"),
    # Money is not counted in thousandths, so these marks group digits.
    (None, rf"^([-( ]*{_CURRENCY}[-( ]*[1-9]\d{{0,2}}),(\d{{3}}\)?)$", r"\1\2"),
    (None, r"^([-( ]*(?:€|eur|r\$)[-( ]*[1-9]\d{0,2})\.(\d{3}\)?)$", r"\1\2"),
    (None, r"^(-?[1-9]\d{0,2})\.(\d{3} ?(?:€|eur|euro))$", r"\1\2"),
    (None, rf"^([-+(]?) ?{_CURRENCY} ?([-+(]?[\d.,])", r"\1\2"),
    (None, rf"([\d)-]) ?(?:{_CURRENCY}|%)(\)?)$", r"\1\2"),
    (b"(", r"^\( ?([\d.,][^()]*?) ?\)$", r"-\1"),
    (b"-", r"(\d[.,])-$", r"\10"),  # 1.200,- is a round sum
    (b"-", r"^([\d., ']*\d)-$", r"-\1"),
    (b"+", r"(\d) ?\+$", r"\1"),  # 3+ is read as 3
)


@dataclass(frozen=True)
class Reading:
    """A column under both decimal marks. The two arrays differ in doubtful cells only."""

    by_point: Numbers
    by_comma: Numbers
    points: int = 0  # cells that can only have a decimal point
    commas: int = 0
    percents: bool = False  # whether any value has a percent sign

    @property
    def doubtful(self) -> NDArray[np.intp]:
        if self.by_point is self.by_comma:
            return np.empty(0, np.intp)
        return np.flatnonzero((self.by_point != self.by_comma) & np.isfinite(self.by_point))

    def under(self, mark: Mark) -> Numbers:
        return self.by_point if mark == "." else self.by_comma


@dataclass
class Clues:
    """What a column's cells show of how its numbers are written, gathered a batch at a time."""

    seen: int = 0
    points: int = 0
    commas: int = 0
    doubt: str | None = None  # the refusal for the first doubtful cell
    comma_in_doubt: bool = False
    percents: bool = False

    @property
    def needs_more(self) -> bool:
        """Whether there are doubtful cells, and the column's own do not plainly have a decimal point."""
        return bool(self.doubt and (self.commas or not self.points))

    def add(self, cells: pd.Series, reading: Reading) -> "Clues":
        if len(doubtful := reading.doubtful):
            row = doubtful[0]
            self.comma_in_doubt |= pc.any(pc.match_substring(to_text(cells.iloc[doubtful]), ",")).as_py()
            self.doubt = self.doubt or (
                f"Row {self.seen + row + 1} of {cells.name!r} holds {str(cells.iloc[row])!r}, which may be "
                f"{reading.by_point[row]:.15g} or {reading.by_comma[row]:.15g}. Give the decimal mark with --decimal . "
                "or --decimal , (in Python, the keyword decimal of scorecard.build and scorecard.read)."
            )
        self.seen += len(cells)
        self.percents |= reading.percents
        self.points += reading.points
        self.commas += reading.commas
        return self


def shown_mark(points: int, commas: int) -> Mark | None:
    """The decimal mark that the clear cells show, if they agree but for a stray few."""
    return "." if points > 4 * commas else "," if commas > 4 * points else None


def to_numbers(cells: pd.Series, decimal: Mark | None = None) -> Numbers:
    """With no `decimal`, doubtful cells have a decimal point, and a column that shows otherwise is refused.

    So no cell's value depends on the cells around it.
    """
    reading = read_numbers(cells, decimal)
    shows_commas = decimal is None and reading.commas and shown_mark(reading.points, reading.commas) != "."
    if shows_commas and (doubt := Clues().add(cells, reading).doubt):
        raise InputError(doubt)
    return reading.under(decimal or ".")


def read_numbers(cells: pd.Series, decimal: Mark | None = None) -> Reading:
    """Both readings of a column. Knowing the `decimal` only saves work. A duration is a number of days."""
    if cells.dtype.kind == "m":
        cells = pd.Series(pd.to_timedelta(cells.to_numpy()) / pd.Timedelta(days=1))
    if pd.api.types.is_numeric_dtype(cells.dtype) and cells.dtype.kind in "biuf":
        if cells.dtype.kind == "f" and cells.dtype.itemsize == 4:  # type: ignore[union-attr]
            # Widened bit for bit, a 32-bit 0.7 would fall under a cut at 0.7.
            cells = as_arrow(cells).cast(pa.string()).cast(pa.float64()).to_pandas()
        numbers = cells.to_numpy(dtype=np.float64, na_value=np.nan)
        return Reading(numbers, numbers)
    if is_text(cells) and (plain := _read_plain(as_arrow(cells), decimal)):
        return plain
    codes, values = distinct(cells)
    text = pd.Series(values)
    counts = np.bincount(codes[codes >= 0], minlength=len(values))
    each = _read_text(as_arrow(text), counts) if is_text(text) else _read_mixed(values.tolist(), counts)
    by_point = np.append(each.by_point, np.nan)[codes]
    by_comma = np.append(each.by_comma, np.nan)[codes] if len(each.doubtful) else by_point
    return replace(each, by_point=by_point, by_comma=by_comma)


def _read_mixed(values: list[object], counts: NDArray[np.intp]) -> Reading:
    """Values that are numbers already are in no doubt, and say nothing of how the text among them is written."""
    typed = np.array([isinstance(value, int | float | Decimal | np.integer | np.floating) for value in values], bool)
    texts = [spell(int(value) if isinstance(value, bool) else value) for value in values]
    text = as_arrow(pd.Series(texts, dtype="str"))
    each = _read_text(pc.if_else(typed, "", text), counts)
    numbers = _read_text(pc.if_else(typed, text, ""), counts).by_point
    by_point, by_comma = (np.where(typed, numbers, read) for read in (each.by_point, each.by_comma))
    return replace(each, by_point=by_point, by_comma=by_comma)


def _read_plain(text: pa.ChunkedArray, decimal: Mark | None) -> Reading | None:
    """The quick way, for a column of bare numbers as a program writes them."""
    if any(other_bytes(part, but=_BARE + b".eE+") for part in (text[:_LOOK], text)):  # a quick look first
        return None
    try:
        numbers = _cast(text, pc.binary_length(text).cast(pa.bool_()))
    except pa.ArrowInvalid:
        return None
    if np.isinf(numbers).any():
        return None
    if decimal == "." or not any(b"." in content for content in contents(text)):
        return Reading(numbers, numbers)
    text = text.fill_null("")
    point = pc.find_substring(text, ".").to_numpy()
    maybe = np.flatnonzero((point > 0) & (pc.binary_length(text).to_numpy() - point == 4) & (np.abs(numbers) >= 1))
    doubtful = maybe[np.asarray(pc.match_substring_regex(text.take(maybe), r"^[-+]?[1-9]\d{0,2}\.\d{3}$"), bool)]
    by_comma = numbers.copy() if len(doubtful) else numbers
    if len(doubtful):
        by_comma[doubtful] = np.rint(numbers[doubtful] * 1000)
    return Reading(numbers, by_comma, int((point >= 0).sum()) - len(doubtful))


def _read_text(text: pa.ChunkedArray, counts: NDArray[np.intp]) -> Reading:
    """`counts` are the numbers of cells that hold each text."""
    percents = ord("%") in other_bytes(text, but=_BARE)
    text = _tidy(text)
    point, comma = _parse(text, ".", ","), _parse(text, ",", ".")
    fits_point, fits_comma = ~np.isnan(point), ~np.isnan(comma)
    neither = np.where(pc.is_in(text, _BLANKS).to_numpy(), np.nan, np.inf)
    by_point = np.where(fits_point, point, np.where(fits_comma, comma, neither))
    by_point[np.isneginf(by_point)] = np.inf
    by_comma = np.where(fits_point & fits_comma & np.isfinite(by_point), comma, by_point)
    points, commas = int(counts[fits_point & ~fits_comma].sum()), int(counts[fits_comma & ~fits_point].sum())
    return Reading(by_point, by_comma, points, commas, percents)


def _tidy(text: pa.ChunkedArray) -> pa.ChunkedArray:
    """Strip what people write around a number: currency, a percent sign, an accountant's minus."""
    text = text.cast(pa.string()).fill_null("")
    present = other_bytes(text, but=b"0123456789.,")
    if max(present, default=0) > 127:
        # Normalising would turn the ² of 10² into a digit.
        text = pc.utf8_normalize(pc.replace_substring_regex(text, r"\p{No}", "#"), "NFKC")
    text = pc.utf8_lower(pc.utf8_trim_whitespace(text))
    for sign, pattern, replacement in _REWRITES:
        if present - set(b"-+ ") or (sign and sign[0] in present):
            text = pc.replace_substring_regex(text, pattern, replacement)
    return text


def _parse(text: pa.ChunkedArray, decimal: Mark, group: Mark) -> Numbers:
    """NaN where a cell is no number under these marks. Digits may be grouped in threes, or in lakhs."""
    grouped = "|".join(rf"[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+" for mark in (group, " ", "'"))
    lakhs = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if group == "," else ""
    digits = rf"(?:\d+(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:e[-+]?\d+)?|(?:{grouped}{lakhs})(?:[{decimal}]\d*)?"
    fits = pc.match_substring_regex(text, rf"^[-+]?(?:{digits})$")
    for old, new in ((group, ""), (" ", ""), ("'", ""), (",", ".")):
        text = pc.replace_substring(text, old, new)
    return _cast(text, fits)


def _cast(text: pa.ChunkedArray, where: pa.ChunkedArray) -> Numbers:
    if not pc.all(where).as_py():
        text = pc.if_else(where, text, None)
    return text.cast(pa.float64()).to_numpy()
