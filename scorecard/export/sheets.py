"""Filling a worksheet row by row. Only a `Formula` is ever a formula, so users' text stays text."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.utility import quote_sheetname, xl_rowcol_to_cell

from scorecard.errors import InputError

LONGEST_FORMULA = 8192
INK, MUTED, FAINT, BLUE = "#1C2430", "#5A6574", "#D9DEE5", "#1F4E8C"
RULED = {"bottom": 1, "bottom_color": FAINT, "text_wrap": True}
STYLES: dict[str, dict[str, Any]] = {
    "": {},
    "title": {"font_size": 18, "bold": True, "valign": "bottom"},
    "note": {"font_color": MUTED},
    "warning": {"font_color": "#8F4B04", "bold": True},
    "head": {"bold": True, "font_color": "white", "bg_color": BLUE},
    "row": RULED,
    "bold": {"bold": True},
    "large": {"font_size": 16, "bold": True},
    "left": {"align": "left"},
    "right": {"align": "right"},
    "spaced": {"indent": 1},
    "percent": {"num_format": "0.00%"},
    "answer": {"locked": False, "bg_color": "#FFF9E5", "border": 1, "border_color": FAINT, "align": "left"},
    "text": {"num_format": "@"},
}


@dataclass(frozen=True)
class Formula:
    text: str


Entry = str | float | Formula | None


def quoted(text: str) -> str:
    """Our own words as a constant in a formula. Users' text goes in a cell instead, where it may be longer."""
    return '"' + text.replace('"', '""') + '"'


class Sheet:
    def __init__(self, book: Workbook, name: str, widths: list[int]) -> None:
        self.book, self.name, self.row = book, name, 0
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
        for column, entry in enumerate(entries):
            value, own = entry if isinstance(entry, tuple) else (entry, "")
            self._write(column, value, f"{style} {own}")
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

    def _write(self, column: int, value: Entry, styles: str) -> None:
        properties = {"font_color": INK, "valign": "vcenter"}
        for name in styles.split():
            properties |= STYLES[name]
        format = self.book.add_format(properties)
        if isinstance(value, Formula):
            if len(value.text) > LONGEST_FORMULA:
                raise InputError("An input has too many categories for a spreadsheet formula. Export to sql instead.")
            # With no stored result, every program works the formula out on opening.
            self.page.write_formula(self.row, column, f"={value.text}", format, "")
        elif isinstance(value, str):
            self.page.write_string(self.row, column, value, format)
        elif value is None:
            self.page.write_blank(self.row, column, None, format)
        else:
            self.page.write_number(self.row, column, value, format)
