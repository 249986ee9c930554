"""The rows under a header that are no loans: units, ruled lines, the header again, totals and remarks."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from scorecard.errors import InputError
from scorecard.table.header import HEAD, has_number
from scorecard.values.names import loose_key
from scorecard.values.numbers import read_numbers
from scorecard.values.text import is_typed, spell, to_text

_LOOK = 100_000  # the rows in which a first subtotal is looked for
_SUM = r"(?:(?:grand|sub)[ -]?)?totals?|sum|(?:gesamt|zwischen)?summe|(?:ins)?gesamt(?:ergebnis)?"
_TOTAL = re.compile(rf"(?:{_SUM}|average|mean|mittelwert|durchschnitt)(?: \(.*\))?:?", re.I)
_SUBTOTAL = rf"(?i)^(?:{_SUM})(?:$|[ :])| (?:total|ergebnis)$"
_RULED = re.compile(r"[-=+ ]*(---|===)[-=+ ]*")
_REMARK = re.compile(r"^(```|# |\* |end of )|: |\d rows\b|(\S+ ){5}", re.I)
_UNIT = re.compile(
    r"[(\[].*[)\]]|(in )?(k|t|000 ?)?([$€£%]|eur|usd|gbp|chf|years?|months?|days?|jahre|monate|tage|count|anzahl)", re.I
)


def is_remark(row: Sequence[str]) -> bool:
    """Whether a row is a sentence about the table, such as "Source: core system", or a ruled line."""
    return not "".join(row[1:]).strip() and bool(_REMARK.search(row[0]) or _RULED.fullmatch(row[0]))


def blank_rows(frame: pd.DataFrame) -> NDArray[np.intp]:
    rows = np.arange(len(frame))
    for _, cells in frame.items():
        if not len(rows):
            break
        cells = cells if len(rows) == len(frame) else cells.iloc[rows]
        blank = cells.isna() if is_typed(cells) else pc.equal(to_text(cells), "")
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
    if subtotals := _subtotals(frame):
        frame = frame.drop(frame.index[subtotals])
        notes.append(f"Rows of totals were skipped: {len(subtotals):,}.")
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
    if not filled or has_number(first):
        return False
    if _RULED.fullmatch("".join(first)) and max(map(len, first)) > 2 and len(filled) == len(first):
        return True
    below = [_row(frame, position) for position in range(1, min(len(frame), 20))]
    numeric = [has_number(column) for column in zip(*below, strict=True)]
    if all(_UNIT.fullmatch(cell) or cell == "-" for cell in filled):
        dashes_only = set(filled) == {"-"}
        return [bool(cell) for cell in first] == numeric and not all(numeric) if dashes_only else any(numeric)
    recurs = any(cell == other for row in below for cell, other in zip(first, row, strict=True))
    names = all(cell[:1].isalpha() for cell in first) and len(set(first)) == len(first)
    blanks = np.isnan(read_numbers(pd.Series(first, dtype="str")).by_point).any()
    return names and sum(numeric) >= 4 and not recurs and not blanks


def _repeated_headers(frame: pd.DataFrame) -> list[int]:
    """Files that were joined end to end have one. If its order differs, so does that of the values under it."""
    names = [str(name) for name in frame.columns]
    if len(names) < 2:
        return []
    spellings = pa.array([spelt for name in names for spelt in (name, name.lower(), name.upper(), name.title())])
    header, repeats = list(map(loose_key, names)), []
    for position in np.flatnonzero(pc.is_in(to_text(frame.iloc[:, -1]), spellings))[:1000].tolist():
        row = [loose_key(cell.removeprefix("\ufeff")) for cell in _row(frame, position)]
        if row[1:] == header[1:]:
            repeats.append(position)
        elif sorted(row) == sorted(header):
            raise InputError(f"Row {position + 1} repeats the header in another order. Give every row the same order.")
    return repeats


def _subtotals(frame: pd.DataFrame) -> list[int]:
    """Rows within the table whose only word calls them totals, if one of the first two does sum its rows."""
    labelled = _called_totals(frame.head(_LOOK))
    if labelled in ([], [len(frame) - 1]):
        return []

    def only_numbers(position: int) -> bool:
        return all(has_number([cell]) for cell in _row(frame, position)[1:] if cell)

    def sums(block: pd.DataFrame) -> bool:
        found = [_is_sum(block.iloc[:, at]) for at, cell in enumerate(_row(block, -1)) if at and cell]
        return any(found) and sum(found) >= len(found) / 2

    # Each block ends with its total. A total in the first row is that of all the rows under it.
    blocks = [frame.iloc[start + 1 : stop + 1] for start, stop in pairwise([-1, *labelled[:2]]) if only_numbers(stop)]
    blocks += [frame.iloc[::-1]] * (labelled == [0] and only_numbers(0))
    return list(filter(only_numbers, _called_totals(frame))) if any(map(sums, blocks)) else []


def _called_totals(frame: pd.DataFrame) -> list[int]:
    return np.flatnonzero(pc.match_substring_regex(to_text(frame.iloc[:, 0]), _SUBTOTAL)).tolist()


def _is_total(frame: pd.DataFrame, position: int) -> bool:
    """A row that is labelled as a total, or that holds nothing but the sums of the rows above."""
    row = _row(frame, position)
    filled = [column for column, cell in enumerate(row) if cell]
    words = [column for column in filled if not has_number([row[column]])]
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
