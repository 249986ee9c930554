"""Frames to files in which text stays text and numbers stay numbers, also when a spreadsheet opens them."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from scorecard.errors import InputError
from scorecard.values.text import as_arrow

SUFFIXES = (".csv", ".parquet", ".xlsx")
_BATCH = 100_000
_SHEET_ROWS = 1_048_576


def to_csv(frame: pd.DataFrame) -> bytes:
    """UTF-8. Text that a spreadsheet would take for a formula gets an apostrophe in front."""
    return b"".join(csv_parts(frame))


def csv_parts(frame: pd.DataFrame) -> Iterator[bytes]:
    yield (",".join(_fields(pd.Series(frame.columns.map(str))).to_pylist()) + "\n").encode()
    for start in range(0, len(frame), _BATCH):
        fields = [_fields(cells) for _, cells in frame.iloc[start : start + _BATCH].items()]
        if len(fields) == 1:  # an empty line would be no row
            fields = [pc.replace_substring_regex(fields[0], "^$", '""')]
        lines = pc.binary_join_element_wise(*fields, pa.scalar(",", pa.large_string()))
        whole = pa.LargeListArray.from_arrays([0, len(lines)], lines)
        yield pc.binary_join(whole, pa.scalar("\n", pa.large_string()))[0].as_buffer().to_pybytes() + b"\n"


def _fields(cells: pd.Series) -> pa.Array:
    if cells.dtype == object or cells.dtype == "category":
        cells = cells.astype(object).map(str, na_action="ignore").astype("str")
    encoded = as_arrow(cells).combine_chunks().dictionary_encode()
    text = encoded.dictionary.cast(pa.large_string())
    if cells.dtype.kind not in "biufM":
        formula = pc.and_not(
            pc.match_substring_regex(text, r"^(\s*[-=+@]|[\t\r])"), pc.match_substring_regex(text, r"^-\d+(\.\d+)?$")
        )
        text = _wrap(text, formula, "'", "")
        text = _wrap(pc.replace_substring(text, '"', '""'), pc.match_substring_regex(text, r'[,;"\t\r\n]'), '"', '"')
    return text.take(encoded.indices).fill_null("")


def _wrap(text: pa.Array, where: pa.Array, before: str, after: str) -> pa.Array:
    first, last, between = (pa.scalar(part, text.type) for part in (before, after, ""))
    return pc.if_else(where, pc.binary_join_element_wise(first, text, last, between), text)


def check_suffix(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"Cannot tell the format of {path}. End its name with {', '.join(SUFFIXES)}.")


def write_table(frame: pd.DataFrame, path: Path) -> None:
    """In the format that the name ends with. `path` is a scratch path from `files.replacing`."""
    if path.suffix.lower() == ".parquet":
        if frame.columns.has_duplicates:
            raise InputError(f"Parquet cannot hold two columns called {frame.columns[0]!r}. Write .csv or .xlsx.")
        frame.to_parquet(path, index=False)
    elif path.suffix.lower() == ".xlsx":
        _write_workbook(frame, path)
    else:
        with path.open("wb") as file:
            file.writelines(csv_parts(frame))


def _write_workbook(frame: pd.DataFrame, path: Path) -> None:
    from xlsxwriter import Workbook

    if len(frame) >= _SHEET_ROWS:
        raise InputError(f"A workbook holds at most {_SHEET_ROWS - 1:,} rows. Write .csv or .parquet.")
    with path.open("wb") as file, Workbook(file, {"constant_memory": True}) as workbook:
        workbook.set_properties({"created": datetime(2000, 1, 1)})  # the same rows give the same bytes
        sheet, bold = workbook.add_worksheet("Scored"), workbook.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        for column, (name, cells) in enumerate(frame.items()):
            longest = max(len(str(cell)) for cell in [name, *cells.head(200)])
            sheet.set_column(column, column, min(longest + 2, 60))
            sheet.write_string(0, column, str(name), bold)
        for row, values in enumerate(frame.itertuples(index=False, name=None), 1):
            for column, value in enumerate(values):
                if pd.isna(value):
                    continue
                # A spreadsheet keeps 15 digits of a number, which a long id would not survive.
                if isinstance(value, float) or (isinstance(value, int | np.integer) and abs(value) < 10**15):
                    sheet.write_number(row, column, value)
                else:
                    sheet.write_string(row, column, str(value))
