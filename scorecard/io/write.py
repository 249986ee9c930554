"""Frames to files in which text stays text and numbers stay numbers, also when a spreadsheet opens them."""

import csv
import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import lru_cache
from io import BytesIO
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from traceback import clear_frames
from typing import BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from scorecard.errors import InputError
from scorecard.files import check_own
from scorecard.values.text import as_arrow, is_text, other_bytes

SUFFIXES = (".csv", ".parquet", ".xlsx")
_FORMULA, _NEGATIVE = r"^(\s*[-=+@]|[\t\r])", r"^-\d+(\.\d+)?$"
_QUOTED = r'[,;"\t\r\n]'  # some spreadsheets split at a semicolon or tab, which could start a formula in mid-cell
_HARMLESS = bytes(set(range(256)) - set(b'-=+@,;"\t\r\n'))
_SHEET, _SHEET_ROWS = "Scored", 1_048_576
_SCORED = re.compile(
    r"probability_bad,grade,decision,(reason_\d,){4}flags,(offer_\w+,)*((reason_\d_code,){4}(\w+_points,)*)?"
)


def to_csv(frame: pd.DataFrame, guard: str = "'") -> bytes:
    """UTF-8. Text that a spreadsheet would take for a formula gets the `guard` in front."""
    return b"".join(csv_parts([frame], guard))


def csv_parts(parts: Iterable[pd.DataFrame], guard: str = "'") -> Iterator[bytes | memoryview]:
    """One table from frames with the same columns."""
    for number, part in enumerate(parts):
        if number == 0:
            yield (",".join(_fields(pd.Series(part.columns.map(str)), guard).to_pylist()) + "\n").encode()
        if len(part):
            fields = [_fields(cells, guard) for _, cells in part.items()]
            if len(fields) == 1:  # an empty line would be no row
                fields = [pc.replace_substring_regex(fields[0], "^$", '""')]
            comma, end, nothing = (pa.scalar(text, pa.large_string()) for text in (",", "\n", ""))
            fields[-1] = pc.binary_join_element_wise(fields[-1], end, nothing)
            lines = pc.binary_join_element_wise(*fields, comma)
            # Arrow stores the lines end to end, which is the file.
            yield memoryview(lines.buffers()[2])[: pc.sum(pc.binary_length(lines)).as_py()]


def _fields(cells: pd.Series, guard: str) -> pa.Array:
    if cells.dtype == "category":
        return _category_fields(tuple(cells.cat.categories.tolist()), guard).take(
            cells.cat.codes.to_numpy(np.int32) + 1
        )
    if cells.dtype == object:
        cells = cells.map(str, na_action="ignore").astype("str")
    values = as_arrow(cells).combine_chunks()
    if pa.types.is_integer(values.type):
        return values.cast(pa.large_string()).fill_null("")
    if is_text(cells) and not other_bytes(pa.chunked_array([values]), but=_HARMLESS):
        return values.cast(pa.large_string()).fill_null("")
    encoded = values.dictionary_encode()
    text = encoded.dictionary.cast(pa.large_string())
    if cells.dtype.kind not in "bfM" and pc.any(pc.match_substring_regex(text, f"{_FORMULA}|{_QUOTED}")).as_py():
        formula = pc.and_not(pc.match_substring_regex(text, _FORMULA), pc.match_substring_regex(text, _NEGATIVE))
        text = _wrap(text, formula, guard, "")
        text = _wrap(pc.replace_substring(text, '"', '""'), pc.match_substring_regex(text, _QUOTED), '"', '"')
    elif values.type == text.type:
        return values.fill_null("")
    return text.take(encoded.indices).fill_null("")


@lru_cache(32)
def _category_fields(categories: tuple[object, ...], guard: str) -> pa.Array:
    return _fields(pd.Series([None, *categories], dtype=object), guard)


def _wrap(text: pa.Array, where: pa.Array, before: str, after: str) -> pa.Array:
    first, last, between = (pa.scalar(part, text.type) for part in (before, after, ""))
    return pc.if_else(where, pc.binary_join_element_wise(first, text, last, between), text)


def check_suffix(path: Path) -> None:
    """Refuse a name of no known format, and a file there that holds anything but scored rows."""
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"Cannot tell the format of {path}. End its name with {', '.join(SUFFIXES)}.")
    check_own(path, _is_scored, "score")


def _is_scored(path: Path) -> bool:
    """Only an id and the score or rule come before the fixed columns. With more, the file holds somebody's work."""
    try:
        names = _header(path)
    except Exception:  # each reader has its own errors for a file that is not of its format
        return False
    return any(_SCORED.fullmatch("".join(f"{name}," for name in names[first:])) for first in (1, 2))


def _header(path: Path) -> list[object]:
    if path.suffix.lower() == ".csv":
        with path.open(encoding="utf-8", newline="") as text:
            return list(next(csv.reader(text)))
    with path.open("rb") as file:
        if path.suffix.lower() == ".parquet":
            from pyarrow.parquet import read_schema

            return list(read_schema(file).names)
        from openpyxl import load_workbook

        book = load_workbook(file, read_only=True)
        return list(next(book[_SHEET].values)) if book.sheetnames == [_SHEET] else []


def write_table(parts: Iterable[pd.DataFrame], path: Path) -> None:
    """One or more frames as one table, in the format that the name ends with."""
    parts = iter(parts)
    first, suffix = next(parts), path.suffix.lower()
    with path.open("wb") as file:
        if suffix == ".csv":
            file.writelines(csv_parts(chain([first], parts)))
        elif suffix == ".parquet":
            _write_parquet(first, parts, file)
        else:
            file.write(_workbook(first, parts, path.parent))


def _write_parquet(first: pd.DataFrame, rest: Iterator[pd.DataFrame], file: BinaryIO) -> None:
    from pyarrow.parquet import ParquetWriter

    if first.columns.has_duplicates:
        raise InputError(f"Parquet cannot hold two columns called {first.columns[0]!r}. Write .csv or .xlsx.")
    schema = pa.Schema.from_pandas(first, preserve_index=False).remove_metadata()
    with ParquetWriter(file, schema) as writer:
        for part in chain([first], rest):
            writer.write_table(pa.Table.from_pandas(part, schema, preserve_index=False))


def _workbook(first: pd.DataFrame, rest: Iterator[pd.DataFrame], folder: Path) -> bytes:
    from xlsxwriter.exceptions import FileCreateError

    parts = [first]
    for part in rest:
        parts.append(part)
        if sum(map(len, parts)) >= _SHEET_ROWS:
            raise InputError(f"A workbook holds at most {_SHEET_ROWS - 1:,} rows. Write .csv or .parquet.")
    try:
        with TemporaryDirectory(dir=folder, ignore_cleanup_errors=True) as spill:
            _write_sheet(parts, content := BytesIO(), spill)
    except FileCreateError as error:
        clear_frames(error.args[0].__traceback__)  # or the half-made archive would complain as Python exits
        raise error.args[0] from None  # the system's own error, such as a full disk
    return content.getvalue()


def _write_sheet(parts: list[pd.DataFrame], file: BinaryIO, spill: str) -> None:
    from xlsxwriter import Workbook

    with Workbook(file, {"constant_memory": True, "tmpdir": spill}) as workbook:
        workbook.set_properties({"created": datetime(2000, 1, 1)})  # the same rows give the same bytes
        sheet, bold = workbook.add_worksheet(_SHEET), workbook.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        for column, (name, cells) in enumerate(parts[0].items()):
            longest = max(len(str(cell)) for cell in [name, *cells.head(200)])
            sheet.set_column(column, column, min(longest + 2, 60))
            sheet.write_string(0, column, str(name), bold)
        rows = chain.from_iterable(part.itertuples(index=False, name=None) for part in parts)
        for row, values in enumerate(rows, 1):
            for column, value in enumerate(values):
                if pd.isna(value):
                    continue
                # A spreadsheet keeps 15 digits of a number, which a long id would not survive.
                if isinstance(value, float) or (isinstance(value, int | np.integer) and abs(int(value)) < 10**15):
                    sheet.write_number(row, column, value)
                else:
                    sheet.write_string(row, column, str(value))
