"""Cells under one header, before their types are known. Messages count rows from 1, the first under the header."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from scorecard.errors import InputError
from scorecard.values.numbers import Mark, Numbers, Reading, read_numbers, refuse_doubtful, shown_mark
from scorecard.values.text import to_text

_LOOK = 2_000  # the rows in which other columns are asked for their decimal mark


@dataclass(frozen=True)
class Sheet:
    frame: pd.DataFrame  # indexed from 0; a text file's cells are all text
    sha256: str
    name: str
    notes: tuple[str, ...] = ()  # sentences on how the file was read
    decimal: Mark | None = None  # as the user gave it
    separator: str | None = None  # of a text file
    from_spreadsheet: bool = False  # a workbook, or text as one saves it in any country: with semicolons or tabs

    def numbers(self, column: str, usual: float | None = None) -> Numbers:
        """A column as numbers. `usual` is a high value of it that the model saw in training."""
        return self.settle(column, read_numbers(self.frame[column], self.decimal), usual)

    def settle(self, column: str, reading: Reading, usual: float | None = None) -> Numbers:
        """Doubtful cells follow the user's word, else the column's other cells, else the file's."""
        cells, mark = self.frame[column], self.decimal
        if mark is None and len(reading.doubtful):
            mark = self._mark(reading, cells.iloc[reading.doubtful])
            if mark is None:
                refuse_doubtful(cells, reading)
        numbers = reading.under(mark or ".")
        if reading.percents:
            _check_percents(cells, numbers, usual)
        return numbers

    def _mark(self, reading: Reading, doubtful: pd.Series) -> Mark | None:
        in_file = shown_mark(*self._shown)
        if reading.points or reading.commas:
            in_column = shown_mark(reading.points, reading.commas)
            return in_column if in_file in (None, in_column) else None
        if any(self._shown):
            return in_file
        # With nothing to go by, only data that is laid out as programs write it is taken to have a decimal point.
        has_comma = pc.any(pc.match_substring(to_text(doubtful), ",")).as_py()
        return "." if self.separator == "," or not (self.from_spreadsheet or has_comma) else None

    @cached_property
    def _shown(self) -> tuple[int, int]:
        """How many values of the number columns can only have a decimal point, and how many a comma."""
        readings = [read_numbers(cells) for _, cells in self.frame.head(_LOOK).items()]
        numeric = [each for each in readings if np.isinf(each.by_point).mean() < 0.5]
        return sum(each.points for each in numeric), sum(each.commas for each in numeric)


def _check_percents(cells: pd.Series, numbers: Numbers, usual: float | None) -> None:
    """83.7% is read as 83.7, which is wrong where the same thing is otherwise written 0.837."""
    signed, finite = np.asarray(pc.match_substring(to_text(cells), "%")), np.isfinite(numbers)
    marked, bare = numbers[signed & finite], np.abs(numbers[~signed & finite])
    if usual is None and len(bare):
        usual = float(np.quantile(bare, 0.9))
    if usual is not None and 0 < usual <= 2 and len(marked) and np.median(marked) > 5 * usual:
        row = int(np.argmax(signed & finite))
        raise InputError(
            f"Row {row + 1} of {cells.name!r} holds {str(cells.iloc[row])!r}, which reads as {numbers[row]:.15g}, but "
            "this column is otherwise a fraction, like 0.25. Write it as a fraction throughout."
        )
