"""Where the table is on a sheet that was laid out for people: under titles and above totals."""

import re
from collections.abc import Collection, Iterable, Sequence

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from scorecard.values.names import loose_key
from scorecard.values.numbers import read_numbers
from scorecard.values.text import spell, to_text

HEAD = 50
"""The header is among this many first rows."""

Rows = Sequence[Sequence[str]]
_NUMBER = re.compile(r"[-+($€£]*\d[\d.,' ]*[%)€]?")
_NUMBERED = re.compile(r"([a-z]|var|col|column|field|spalte)[ _]?\d+", re.I)
_TOTAL = re.compile(r"((grand|sub)[ -]?)?totals?:?|sum:?|(gesamt|zwischen)?summe:?|(ins)?gesamt(ergebnis)?:?", re.I)
_REMARK = re.compile(r"^(```|# |\* |end of )|: |\d rows\b|(\S+ ){5}", re.I)
_UNIT = re.compile(
    r"[(\[].*[)\]]|(in )?(k|t|000 ?)?([$€£%]|eur|usd|gbp|chf|years?|months?|days?|jahre|monate|tage|count|anzahl)", re.I
)


def find_header(rows: Rows, expected: Collection[str]) -> tuple[int, list[str]]:
    """The header's position among the first rows, and its names: the row that names most of the expected columns."""
    named = count_named(rows, expected)
    at = int(np.argmax(named)) if any(named) else _likely_header(rows)
    if at + 2 < len(rows) and _continues_header(*rows[at : at + 3]):
        at += 1
    names = [name.strip() for name in rows[at]]
    if at and len(rows[at - 1]) == len(names) and _filled(rows[at - 1]) > 1:
        # Under two header rows a column goes by its lower name, unless it has none or the user gave the upper one.
        unmet = set(map(loose_key, expected)) - set(map(loose_key, names))
        for position, above in enumerate(rows[at - 1]):
            asked = loose_key(above) in unmet
            if asked or not names[position]:
                names[position] = above.strip()
    return at, names


def count_named(rows: Iterable[Sequence[str]], expected: Collection[str]) -> list[int]:
    wanted = {loose_key(name) for name in expected}
    return [len(wanted.intersection(map(loose_key, row))) for row in rows]


def _likely_header(rows: Rows) -> int:
    widest = max(map(_filled, rows))
    at = next(index for index, row in enumerate(rows) if _filled(row) > widest / 2 or not widest)
    second = at + 2 < len(rows) and not _has_number(rows[at + 1]) and _has_number(rows[at + 2])
    return at + (second and _filled(rows[at + 1]) > _filled(rows[at]))


def _continues_header(upper: Sequence[str], lower: Sequence[str], data: Sequence[str]) -> bool:
    """Whether the lower row names the columns that the upper row only groups, or only numbers as X1, X2."""
    gaps = [below for above, below in zip(upper, lower, strict=False) if not above.strip()]
    grouped = bool(gaps) and all(gaps) and _filled(lower) < len(lower)
    numbered = sum(bool(_NUMBERED.fullmatch(name.strip())) for name in upper) > len(upper) / 2
    filled = [cell for cell in lower if cell]
    names = len(set(filled)) == len(filled) >= len(lower) / 2 and not set(filled) & set(data) and not _has_number(lower)
    return names and _has_number(data) and (grouped or (numbered and len(filled) == len(lower) > 3))


def _filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _has_number(row: Sequence[str]) -> bool:
    return any(_NUMBER.fullmatch(cell.strip()) for cell in row)


def is_remark(row: Sequence[str]) -> bool:
    """Whether a row is a sentence about the table, such as "Source: core system"."""
    return _filled(row[1:]) == 0 and bool(_REMARK.search(row[0]))


def blank_rows(frame: pd.DataFrame) -> NDArray[np.intp]:
    rows = np.arange(len(frame))
    for _, cells in frame.items():
        if not len(rows):
            break
        cells = cells if len(rows) == len(frame) else cells.iloc[rows]
        blank = cells.isna() if cells.dtype.kind in "biufM" else pc.equal(to_text(cells), "")
        rows = rows[np.asarray(blank)]
    return rows


def without_margins(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The table without the rows that are no loans, and a note for each kind that was left out."""
    notes = []
    if len(frame) > 1 and _is_subheading(frame):
        frame = frame.iloc[1:]
        notes.append("The row under the header holds units or further names, and was skipped.")
    if repeats := _repeated_headers(frame):
        frame = frame.drop(frame.index[repeats])
        notes.append(f"Rows that repeat the header were skipped: {len(repeats):,}.")
    end = len(frame)
    for last in range(len(frame) - 1, max(0, len(frame) - HEAD), -1):
        row = _row(frame, last)
        if any(row):
            kind = "remark" if len(row) > 2 and is_remark(row) else "totals row" if _is_total(frame, last) else None
            if kind is None:
                break
            notes.append(f"A {kind} below the table was skipped.")
            end = last
    while end < len(frame) and end and not any(_row(frame, end - 1)):
        end -= 1
    return frame.iloc[:end].reset_index(drop=True), list(dict.fromkeys(notes))


def _row(frame: pd.DataFrame, position: int) -> list[str]:
    return ["" if pd.isna(cell) else spell(cell) for cell in frame.iloc[position].tolist()]


def _is_subheading(frame: pd.DataFrame) -> bool:
    """A row of units, or a second name for every column, with words where the rows below have numbers."""
    first = _row(frame, 0)
    filled = [cell for cell in first if cell]
    if not filled or _has_number(first):
        return False
    below = [_row(frame, position) for position in range(1, min(len(frame), 20))]
    numeric = [_has_number(column) for column in zip(*below, strict=True)]
    if all(_UNIT.fullmatch(cell) or cell == "-" for cell in filled):
        dashes_only = set(filled) == {"-"}
        return [bool(cell) for cell in first] == numeric and not all(numeric) if dashes_only else any(numeric)
    recurs = any(cell == other for row in below for cell, other in zip(first, row, strict=True))
    names = all(cell[:1].isalpha() for cell in first) and len(set(first)) == len(first)
    blanks = np.isnan(read_numbers(pd.Series(first, dtype="str")).by_point).any()
    return names and sum(numeric) >= 4 and not recurs and not blanks


def _repeated_headers(frame: pd.DataFrame) -> list[int]:
    """Files that were joined end to end have one."""
    names = [str(name) for name in frame.columns]
    if len(names) < 2:
        return []
    rows = np.flatnonzero(pc.equal(to_text(frame.iloc[:, -1]), names[-1])).tolist()
    return [row for row in rows[:1000] if _row(frame, row)[1:] == names[1:]]


def _is_total(frame: pd.DataFrame, position: int) -> bool:
    """A row that is labelled as a total, or that holds nothing but the sums of the rows above."""
    row = _row(frame, position)
    filled = [column for column, cell in enumerate(row) if cell]
    words = [column for column in filled if not _NUMBER.fullmatch(row[column])]
    sums = (_is_sum(frame.iloc[: position + 1, column]) for column in filled if column not in words)
    if not words:
        return len(filled) < len(row) and position >= (3 if len(filled) > 1 else 20) and all(sums)
    if len(words) > 1 or not _TOTAL.fullmatch(row[words[0]]):
        return False
    a_category = pc.any(pc.equal(to_text(frame.iloc[:position, words[0]]), row[words[0]])).as_py()
    return (len(filled) < len(row) and not a_category) or any(sums)


def _is_sum(cells: pd.Series) -> bool:
    reading = read_numbers(cells)
    for numbers in (reading.by_point, reading.by_comma):
        above = numbers[:-1][np.isfinite(numbers[:-1])]
        if np.count_nonzero(above) > 1 and above.sum() and np.isclose(above.sum(), numbers[-1], rtol=1e-4, atol=0):
            return True
    return False
