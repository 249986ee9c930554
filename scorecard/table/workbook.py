"""A workbook to cells, each as the spreadsheet stores it: a number, a date or text."""

import io
import re
import warnings
from collections.abc import Collection
from contextlib import closing
from statistics import median
from typing import Any

import pandas as pd
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetVisibleEnum

from scorecard.errors import InputError, listed
from scorecard.table.header import HEAD, count_named, find_header
from scorecard.table.limits import check_width
from scorecard.values.names import has_column, key
from scorecard.values.percents import FRACTION
from scorecard.values.text import spell

Cells = list[list[Any]]
_LITERAL = re.compile(r'"[^"]*"|\\.')  # in a number format; a quoted % does not scale the value


def read_workbook(
    content: bytes, name: str, expected: Collection[str], sheet: str | None, percents: Collection[str]
) -> tuple[pd.DataFrame, list[str]]:
    """The cells under the header, and notes on what was skipped."""
    try:
        opened = _open(content, name, sheet)
    except CalamineError as error:
        fix = "Save it again with no password or, if it is a zip archive, unpack it"
        raise InputError(f"{name} cannot be read as a workbook: {error}. {fix}.") from error
    title = _choose(opened, name, expected)
    rows = _cells(opened[title])
    check_width(len(rows[0]), name)
    at, names = find_header(_head(opened[title]), expected)
    if columns := [position for position, header in enumerate(names) if has_column(percents, header)]:
        _as_displayed(rows, columns, content, name, opened[title])
    notes = [f"The sheet {title!r} was read."] * (len(opened) > 1)
    notes += [f"Rows above the header were skipped: {at}."] * bool(at)
    body = [row for row in rows[at + 1 :] if row.count(None) < len(row)]
    if empty := len(rows) - at - 1 - len(body):
        notes.append(f"Empty rows were skipped: {empty:,}.")
    cells = [[cell.value if isinstance(cell, CellError) else cell for cell in row] for row in body]
    return pd.DataFrame(cells, columns=names, dtype=object), notes


def _open(content: bytes, name: str, sheet: str | None) -> dict[str, CalamineSheet]:
    """The named sheet, or else every visible one, if it holds anything."""
    with CalamineWorkbook.from_filelike(io.BytesIO(content)) as workbook:
        if sheet is None:
            titles = [each.name for each in workbook.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
        elif not (titles := [title for title in workbook.sheet_names if key(title) == key(sheet)]):
            raise InputError(f"{name} has no sheet {sheet!r}. Its sheets are {listed(workbook.sheet_names)}.")
        opened = {title: workbook.get_sheet_by_name(title, load_merged_cells=False) for title in titles}
    return {title: each for title, each in opened.items() if each.height}


def _cells(sheet: CalamineSheet, rows: int | None = None) -> Cells:
    return sheet.to_python(nrows=rows, preserve_errors=True, empty_as_none=True)


def _choose(sheets: dict[str, CalamineSheet], name: str, expected: Collection[str]) -> str:
    """The one sheet whose header names most of the expected columns."""
    if not sheets:
        raise InputError(f"{name} is empty.")
    named = {title: max(count_named(_head(each), expected)) for title, each in sheets.items()}
    best = [title for title in sheets if named[title] == max(named.values())]
    if len(best) > 1:
        raise InputError(f"{name} has the sheets {listed(best)}. Choose one with --sheet.")
    return best[0]


def _as_displayed(rows: Cells, columns: list[int], content: bytes, name: str, sheet: CalamineSheet) -> None:
    """Turn the cells of these columns that are displayed as percentages into the number that is displayed."""
    stored = [(row, at) for row, cells in enumerate(rows) for at in columns if type(cells[at]) in (int, float)]
    if not stored:
        return
    from openpyxl import load_workbook  # calamine does not tell how a cell is displayed

    top, left = sheet.start or (0, 0)
    try:
        with warnings.catch_warnings(action="ignore"), closing(load_workbook(io.BytesIO(content), True)) as styled:
            shown = styled[sheet.name].iter_rows(top + 1, top + len(rows), left + 1, left + len(rows[0]))
            formats = [{at: cells[at].number_format or "" for at in columns} for cells in shown]
    except Exception as error:  # another kind of workbook fails in any number of ways
        if median(abs(rows[row][at]) for row, at in stored) > FRACTION:
            return
        raise InputError(f"Cannot tell which cells of {name} are percentages. Save it as .xlsx or CSV.") from error
    for row, at in stored:
        if "%" in _LITERAL.sub("", formats[row][at]):
            rows[row][at] = float(f"{rows[row][at] * 100:.15g}")


def _head(sheet: CalamineSheet) -> list[list[str]]:
    return [["" if cell is None else spell(cell) for cell in row] for row in _cells(sheet, HEAD)]
