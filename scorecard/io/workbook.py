"""A workbook to cells: numbers, dates and text. A cell that is displayed as 38.4% is that text, as in a CSV file."""

import io
import re
import warnings
from collections.abc import Collection
from contextlib import closing
from statistics import median
from typing import Any
from zipfile import ZipFile

import pandas as pd
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetVisibleEnum

from scorecard.errors import InputError, listed
from scorecard.io.header import HEAD, check_header, count_named, find_header
from scorecard.io.limits import check_width
from scorecard.values.names import has_column, key
from scorecard.values.percents import FRACTION
from scorecard.values.text import spell
from scorecard.words.findings import Finding

Cells = list[list[Any]]
_LITERAL = re.compile(r'"[^"]*"|\\.')  # in a number format; a quoted % does not scale the value


def read_workbook(
    content: bytes, name: str, expected: Collection[str], sheet: str | None, percents: Collection[str]
) -> tuple[pd.DataFrame, list[Finding]]:
    """The cells under the header, and notes on what was skipped. `percents` are columns whose unit is %."""
    try:
        opened = _open(content, name, sheet)
    except CalamineError as error:
        fix = "Save it again as .xlsx, with no password"
        raise InputError(f"{name} cannot be read as a workbook: {error}. {fix}.") from error
    title = _choose(opened, name, expected)
    rows = _cells(opened[title])
    check_width(len(rows[0]), name)
    at, names = find_header(head := _head(opened[title]), expected)
    check_header(head, at, expected, name)
    if (shown := _percent_cells(content, opened[title], name)) is None:
        _check_not_fractions(rows, [place for place, header in enumerate(names) if has_column(percents, header)], name)
    top, left = opened[title].start or (0, 0)
    for row, column in shown or ():
        cells = rows[row - top] if 0 <= row - top < len(rows) else []
        if 0 <= column - left < len(cells) and type(cells[column - left]) in (int, float):
            cells[column - left] = _as_percent(cells[column - left])
    notes = [Finding("read.sheet", title=title)] * (len(opened) > 1)
    notes += [Finding("read.above", rows=at)] * bool(at)
    body = [row for row in rows[at + 1 :] if row.count(None) < len(row)]
    if empty := len(rows) - at - 1 - len(body):
        notes.append(Finding("read.empty", rows=empty))
    values = [[cell.value if isinstance(cell, CellError) else cell for cell in row] for row in body]
    return pd.DataFrame(values, columns=names, dtype=object), notes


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


def _as_percent(fraction: float) -> str:
    """With exactly three decimals, the point could be taken to group thousands."""
    return re.sub(r"(\.\d{3})$", r"\g<1>0", f"{fraction * 100:.15g}") + "%"


def _is_percent(number_format: str | None) -> bool:
    return "%" in _LITERAL.sub("", number_format or "")


def _percent_cells(content: bytes, sheet: CalamineSheet, name: str) -> list[tuple[int, int]] | None:
    """The row and column of each cell that is displayed as a percentage, which calamine does not tell."""
    try:
        if not content.startswith(b"PK"):
            return _percents_in_xls(content, sheet.name)
        with ZipFile(io.BytesIO(content)) as archive, warnings.catch_warnings(action="ignore"):
            return _percents_in_xlsx(content, archive, sheet.name) if "xl/styles.xml" in archive.namelist() else None
    except Exception as error:  # a workbook from another program fails in any number of ways
        raise InputError(f"Cannot tell which cells of {name} are percentages. Save it as .xlsx or CSV.") from error


def _percents_in_xlsx(content: bytes, archive: ZipFile, title: str) -> list[tuple[int, int]]:
    from openpyxl import load_workbook
    from openpyxl.styles.numbers import BUILTIN_FORMATS
    from openpyxl.xml.functions import fromstring

    styles = fromstring(archive.read("xl/styles.xml"))
    custom = {int(each.get("numFmtId")): each.get("formatCode") for each in styles.iterfind("{*}numFmts/*")}
    formats = BUILTIN_FORMATS | custom
    if not any(_is_percent(formats.get(int(style.get("numFmtId", 0)))) for style in styles.iterfind("{*}cellXfs/*")):
        return []  # which spares reading every cell again
    with closing(load_workbook(io.BytesIO(content), read_only=True)) as workbook:
        workbook[title].reset_dimensions()
        cells = (cell for row in workbook[title].iter_rows() for cell in row if cell.value is not None)
        return [(cell.row - 1, cell.column - 1) for cell in cells if _is_percent(cell.number_format)]


def _percents_in_xls(content: bytes, title: str) -> list[tuple[int, int]]:
    import xlrd

    with xlrd.open_workbook(file_contents=content, formatting_info=True, on_demand=True, logfile=io.StringIO()) as book:
        formats = {code for code, each in book.format_map.items() if _is_percent(each.format_str)}
        styles = {at for at, style in enumerate(book.xf_list) if style.format_key in formats}
        if not styles:
            return []
        sheet = book.sheet_by_name(title)
        cells = ((row, column) for row in range(sheet.nrows) for column in range(sheet.row_len(row)))
        return [cell for cell in cells if sheet.cell_xf_index(*cell) in styles]


def _check_not_fractions(rows: Cells, columns: list[int], name: str) -> None:
    """For the kinds of workbook whose cell formats cannot be read."""
    stored = [abs(cells[at]) for cells in rows for at in columns if type(cells[at]) in (int, float)]
    if stored and median(stored) <= FRACTION:
        raise InputError(f"Cannot tell which cells of {name} are percentages. Save it as .xlsx or CSV.")


def _head(sheet: CalamineSheet) -> list[list[str]]:
    return [["" if cell is None else spell(cell) for cell in row] for row in _cells(sheet, HEAD)]
