"""The rows under a header that are no loans: units, ruled lines, the header again, totals and remarks.

The table comes in parts, and where they are cut makes no difference. To test a total, its column is read again.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from scorecard.errors import InputError
from scorecard.io.header import HEAD, has_number
from scorecard.io.parts import Notes, Parts, head, numbered
from scorecard.values.names import loose_key
from scorecard.values.numbers import read_numbers
from scorecard.values.text import as_arrow, is_text, is_typed, other_bytes, spell, to_text
from scorecard.words.findings import Finding

_LOOK = 100_000  # the rows in which a first subtotal is looked for
_SUM = r"(?:(?:grand|sub)[ -]?)?totals?|sum|(?:gesamt|zwischen)?summe|(?:ins)?gesamt(?:ergebnis)?"
_TOTAL = re.compile(rf"(?:{_SUM}|average|mean|mittelwert|durchschnitt)(?: \(.*\))?:?", re.I)
_SUBTOTAL = rf"(?i)^(?:{_SUM})(?:$|[ :])| (?:total|ergebnis)$"
_IN_NO_TOTAL = bytes(set(range(256)) - set(b"tTmMbB"))  # each of those words holds one of these letters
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


def without_margins(parts: Parts, notes: Notes) -> Parts:
    """The table without the rows that are no loans. A pass through it leaves a note for each kind that was left out."""
    under_header = partial(_without_headers, parts, cache(lambda: _is_subheading(head(parts, 20))), notes)
    has_subtotals = cache(partial(_has_subtotals, under_header))
    body = partial(_without_subtotals, under_header, has_subtotals, notes)
    return partial(_without_footer, body, notes)


@numbered
def _without_headers(parts: Parts, has_subheading: Callable[[], bool], notes: Notes) -> Iterator[pd.DataFrame]:
    skipped = 0
    if first := int(has_subheading()):
        notes.add(Finding("read.subheading"))
    for part in parts():
        if first:
            part, first = part.iloc[1:], 0
        skipped += len(repeats := _repeated_headers(part))
        yield part.drop(part.index[repeats]) if repeats else part
    if skipped:
        notes.add(Finding("read.headers", rows=skipped))


@numbered
def _without_subtotals(parts: Parts, has_subtotals: Callable[[], bool], notes: Notes) -> Iterator[pd.DataFrame]:
    skipped = 0
    for part in parts():
        labelled = _called_totals(part)
        if labelled and has_subtotals():
            skipped += len(totals := [at for at in labelled if _only_numbers(_row(part, at))])
            part = part.drop(part.index[totals])
        yield part
    if skipped:
        notes.add(Finding("read.totals", rows=skipped))


def _without_footer(parts: Parts, notes: Notes) -> Iterator[pd.DataFrame]:
    rest = parts()
    held = next(rest)
    for part in rest:
        if len(part) < HEAD:  # the last part must hold every row that may be a footer
            held, part = held.iloc[:-HEAD], pd.concat([held.iloc[-HEAD:], part])
        if len(held):
            yield held
        held = part
    yield held.iloc[: len(held) - _footer(parts, held.iloc[-HEAD:], notes)]


def _footer(parts: Parts, tail: pd.DataFrame, notes: Notes) -> int:
    """How many of the last rows are remarks and totals, or the empty rows above them."""
    end = len(tail)
    for last in range(len(tail) - 1, 0, -1):
        if any(row := _row(tail, last)):
            remark = len(row) > 2 and is_remark(row)
            if not (remark or _is_total(parts, row, tail.index[last])):
                break
            notes.add(Finding("read.last_remark" if remark else "read.last_total"))
            end = last
    while end < len(tail) and end and not any(_row(tail, end - 1)):
        end -= 1
    return len(tail) - end


def _row(frame: pd.DataFrame, position: int) -> list[str]:
    return ["" if pd.isna(cell) else spell(cell) for cell in frame.iloc[position].tolist()]


def _is_subheading(frame: pd.DataFrame) -> bool:
    """A row of units, or a second name for every column, with words where the rows below have numbers."""
    if len(frame) < 2:
        return False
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
    header, repeats, rows = list(map(loose_key, names)), [], np.arange(len(frame))
    spellings = pa.array([spelt for name in names for spelt in (name, name.lower(), name.upper(), name.title())])
    for at in range(len(names) - 1, 0, -1):
        cells = frame.iloc[:, at] if len(rows) == len(frame) else frame.iloc[rows, at]
        if not len(rows := rows[np.asarray(pc.is_in(to_text(cells), spellings), bool)]):
            break
    for position in rows.tolist():
        row = [loose_key(cell.removeprefix("\ufeff")) for cell in _row(frame, position)]
        if row[1:] == header[1:]:
            repeats.append(position)
        elif sorted(row) == sorted(header):
            number = frame.index[position] + 1
            raise InputError(f"Row {number} repeats the header in another order. Give every row the same order.")
    return repeats


def _has_subtotals(parts: Parts) -> bool:
    """Whether one of the first two rows that are called totals does sum its rows."""
    labelled: dict[int, list[str]] = {}
    rows = 0
    for part in parts():
        labelled |= {rows + at: _row(part, at) for at in _called_totals(part)[:2] if rows + at < _LOOK}
        if (rows := rows + len(part)) > _LOOK:
            break
    if list(labelled) in ([], [rows - 1]):
        return False

    def sums(row: list[str], start: int, stop: int | None) -> bool:
        are_sums = [_is_sum(_cells(parts, at, start, stop), cell) for at, cell in enumerate(row) if at and cell]
        return any(are_sums) and sum(are_sums) >= len(are_sums) / 2

    # Each block ends with its total. A total in the first row is that of all the rows under it.
    blocks: list[tuple[list[str], int, int | None]] = [
        (labelled[stop], start + 1, stop) for start, stop in pairwise([-1, *list(labelled)[:2]])
    ]
    blocks += [(labelled[0], 1, None)] if list(labelled) == [0] else []
    return any(_only_numbers(row) and sums(row, start, stop) for row, start, stop in blocks)


def _only_numbers(row: Sequence[str]) -> bool:
    return all(has_number([cell]) for cell in row[1:] if cell)


def _cells(parts: Parts, column: int, start: int, stop: int | None) -> Iterator[pd.Series]:
    rows = 0
    for part in parts():
        yield part.iloc[max(start - rows, 0) : None if stop is None else stop - rows, column]
        rows += len(part)
        if stop is not None and rows >= stop:
            return


def _called_totals(frame: pd.DataFrame) -> list[int]:
    if is_text(cells := frame.iloc[:, 0]) and not other_bytes(as_arrow(cells), but=_IN_NO_TOTAL):
        return []
    return np.flatnonzero(pc.match_substring_regex(to_text(cells), _SUBTOTAL)).tolist()


def _is_total(parts: Parts, row: list[str], position: int) -> bool:
    """A row that is labelled as a total, or that holds nothing but the sums of the rows above."""
    filled = [column for column, cell in enumerate(row) if cell]
    words = [column for column in filled if not has_number([row[column]])]
    sums = (_is_sum(_cells(parts, column, 0, position), row[column]) for column in filled if column not in words)
    if not words:
        return len(filled) < len(row) and position >= (3 if len(filled) > 1 else 20) and all(sums)
    if len(words) > 1 or not _TOTAL.fullmatch(row[words[0]]):
        return False
    a_category = (
        pc.any(pc.equal(to_text(cells), row[words[0]])).as_py() for cells in _cells(parts, words[0], 0, position)
    )
    return (len(filled) < len(row) and not any(a_category)) or any(sums)


def _is_sum(column: Iterable[pd.Series], cell: str) -> bool:
    """Under either decimal mark."""
    sums, counts = np.zeros(2), np.zeros(2)
    for reading in map(read_numbers, column):
        both = np.nan_to_num([reading.by_point, reading.by_comma], posinf=0, neginf=0)
        sums, counts = sums + both.sum(axis=1), counts + np.count_nonzero(both, axis=1)
    total = read_numbers(pd.Series([cell], dtype="str"))
    close = np.isclose(sums, [total.by_point[0], total.by_comma[0]], rtol=1e-4, atol=0)
    return bool((close & (counts > 1) & (sums != 0)).any())
