"""Filling a worksheet row by row. Only a `Formula` is ever a formula, so users' text stays text."""

from collections.abc import Collection
from dataclasses import dataclass
from textwrap import wrap
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.utility import quote_sheetname, xl_rowcol_to_cell

from scorecard.errors import InputError

LONGEST_FORMULA, TALLEST_ROW = 8192, 409  # Excel's limits
INK, MUTED, FAINT, BLUE = "#1C2430", "#5A6574", "#D9DEE5", "#1F4E8C"
RULED = {"bottom": 1, "bottom_color": FAINT, "text_wrap": True}
STYLES: dict[str, dict[str, Any]] = {
    "title": {"font_size": 18, "bold": True},
    "note": {"font_color": MUTED},
    "warning": {"font_color": "#A32A2A"},
    "head": {"bold": True, "font_color": "white", "bg_color": BLUE, "text_wrap": True},
    "row": RULED,
    "bold": {"bold": True},
    "large": {"font_size": 16, "bold": True},
    "left": {"align": "left"},
    "right": {"align": "right"},
    "spaced": {"indent": 1},
    "percent": {"num_format": "0.00%"},
    "answer": {"locked": False, "bg_color": "#FFF9E5", "border": 1, "border_color": FAINT, "align": "left"},
    "text": {"num_format": "@"},
    "date": {"num_format": "yyyy-mm-dd"},
    "per_cent": {"num_format": 'General"%"'},  # so that 30% typed as 0.3 shows as what it is
}


@dataclass(frozen=True)
class Formula:
    text: str


Entry = str | float | Formula | None


def quoted(text: str) -> str:
    """Our own words as a constant in a formula. Users' text goes in a cell instead, where it may be longer."""
    return '"' + text.replace('"', '""') + '"'


class Worksheet:
    def __init__(self, book: Workbook, name: str, widths: list[int]) -> None:
        self.book, self.name, self.widths, self.row = book, name, widths, 0
        self.page = book.add_worksheet(name)
        for column, width in enumerate(widths):
            self.page.set_column(column, column, width)
        self.page.hide_gridlines(2)
        self.page.set_landscape()
        self.page.fit_to_pages(1, 0)
        # With no password: it only keeps a stray key from changing the policy.
        self.page.protect(options={"format_columns": True, "format_rows": True})

    def add(self, *entries: Entry | tuple[Entry, str], style: str = "") -> None:
        """One row. An entry may bring styles of its own, on top of the row's."""
        height = 0.0
        for column, entry in enumerate(entries):
            value, extra = entry if isinstance(entry, tuple) else (entry, "")
            look: dict[str, Any] = {"font_color": INK, "valign": "vcenter", "font_size": 11}
            for name in f"{style} {extra}".split():
                look |= STYLES[name]
            self._write(column, value, self.book.add_format(look))
            # Not every program fits a row to its text on opening.
            texts = value.split("\n") if isinstance(value, str) and "text_wrap" in look else [""]
            lines = sum(len(wrap(text, self.widths[column])) or 1 for text in texts)
            height = max(height, 1.35 * look["font_size"] * lines + 4)
        self.page.set_row(self.row, min(height, TALLEST_ROW) or None)
        self.row += 1

    def cell(self, column: int, row: int | None = None) -> str:
        """A reference from any sheet to a cell of the row that comes next, or of another."""
        return f"{quote_sheetname(self.name)}!{xl_rowcol_to_cell(self.row if row is None else row, column, True, True)}"

    def span(self, column: int, rows: Collection[int]) -> str:
        """A reference to a column, from the first of the rows to the last."""
        return f"{self.cell(column, min(rows))}:{xl_rowcol_to_cell(max(rows), column, True, True)}"

    def call(self, name: str, column: int) -> str:
        """Name a cell of the row that comes next."""
        self.book.define_name(name, f"={self.cell(column)}")
        return name

    def _write(self, column: int, value: Entry, format: Format) -> None:
        if isinstance(value, Formula):
            if len(value.text) > LONGEST_FORMULA:
                raise InputError("A rule has too many conditions for a spreadsheet formula. Export to sql instead.")
            # With no stored result, every program works the formula out on opening.
            self.page.write_formula(self.row, column, f"={value.text}", format, "")
        elif isinstance(value, str):
            self.page.write_string(self.row, column, value, format)
        elif value is None:
            self.page.write_blank(self.row, column, None, format)
        else:
            self.page.write_number(self.row, column, value, format)
