"""A workbook to cells, each as the spreadsheet stores it: a number, a date or text."""

import io
from collections.abc import Collection
from typing import Any

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from scorecard.errors import InputError, listed
from scorecard.table.layout import HEAD, count_named, find_header
from scorecard.table.limits import check_width
from scorecard.values.names import key
from scorecard.values.text import spell

Cells = list[list[Any]]


def read_workbook(
    content: bytes, name: str, expected: Collection[str], sheet: str | None
) -> tuple[pd.DataFrame, list[str]]:
    """The cells under the header, and notes on what was skipped."""
    try:
        sheets = _open(content, name, sheet)
    except CalamineError as error:
        raise InputError(f"{name} cannot be read as a workbook: {error}. Save it again, with no password.") from error
    title = _choose(sheets, name, expected)
    rows = sheets[title]
    check_width(len(rows[0]), name)
    at, names = find_header(_head(rows), expected)
    notes = [f"The sheet {title!r} was read."] * (len(sheets) > 1)
    notes += [f"Rows above the header were skipped: {at}."] * bool(at)
    body = [row for row in rows[at + 1 :] if row.count(None) < len(row)]
    if empty := len(rows) - at - 1 - len(body):
        notes.append(f"Empty rows were skipped: {empty:,}.")
    cells = [[cell.value if isinstance(cell, CellError) else cell for cell in row] for row in body]
    return pd.DataFrame(cells, columns=names, dtype=object), notes


def _open(content: bytes, name: str, sheet: str | None) -> dict[str, Cells]:
    """The named sheet, or else every visible one, if it holds anything."""
    with CalamineWorkbook.from_filelike(io.BytesIO(content)) as workbook:
        if sheet is None:
            titles = [each.name for each in workbook.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
        elif not (titles := [title for title in workbook.sheet_names if key(title) == key(sheet)]):
            raise InputError(f"{name} has no sheet {sheet!r}. Its sheets are {listed(workbook.sheet_names)}.")
        opened = {title: workbook.get_sheet_by_name(title, load_merged_cells=False) for title in titles}
        sheets = {title: each.to_python(preserve_errors=True, empty_as_none=True) for title, each in opened.items()}
    return {title: rows for title, rows in sheets.items() if rows}


def _choose(sheets: dict[str, Cells], name: str, expected: Collection[str]) -> str:
    """The one sheet whose header names most of the expected columns."""
    if not sheets:
        raise InputError(f"{name} is empty.")
    named = {title: max(count_named(_head(rows), expected)) for title, rows in sheets.items()}
    best = [title for title in sheets if named[title] == max(named.values())]
    if len(best) > 1:
        raise InputError(f"{name} has the sheets {listed(best)}. Choose one with --sheet.")
    return best[0]


def _head(rows: Cells) -> list[list[str]]:
    return [["" if cell is None else spell(cell) for cell in row] for row in rows[:HEAD]]
