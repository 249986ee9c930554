"""Cells under one header, before their types are known. Messages count rows from 1, the first under the header."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from scorecard.errors import InputError
from scorecard.values.numbers import Clues, Mark, Numbers, Reading, read_numbers, shown_mark
from scorecard.values.percents import Scales, percent_signs
from scorecard.values.text import is_typed, to_text
from scorecard.words.findings import Finding

LOOK = 2_000  # the rows in which other columns are asked for their decimal mark


@dataclass(frozen=True)
class Sheet:
    frame: pd.DataFrame  # indexed from 0; a text file's cells are all text
    sha256: str
    name: str
    notes: tuple[Finding, ...] = ()  # on how the file was read
    decimal: Mark | None = None  # as the user gave it
    separator: str | None = None  # of a text file
    from_spreadsheet: bool = False  # a workbook, or text as one saves it in any country: with semicolons or tabs
    notices: tuple[Finding, ...] = ()  # what every command tells its user, such as an encoding other than UTF-8

    def numbers(self, column: str) -> Numbers:
        return self.settle(column, read_numbers(self.frame[column], self.decimal))

    def in_percent(self, column: str) -> bool:
        """Whether a column's numbers are written with a percent sign, and not just a stray few."""
        if is_typed(cells := self.frame[column]):
            return False
        text = to_text(cells.iloc[:: len(cells) // (10 * LOOK) + 1])
        return bool(np.sum(np.asarray(pc.match_substring(text, "%"))) > np.sum(np.asarray(pc.not_equal(text, ""))) / 10)

    def settle(self, column: str, reading: Reading) -> Numbers:
        cells = self.frame[column]
        numbers = reading.under(self.mark(Clues().add(cells, reading)))
        if reading.percents:
            scales = Scales(column)
            scales.add(numbers, percent_signs(cells, numbers))
            scales.check()
        return numbers

    def mark(self, clues: Clues) -> Mark:
        """A column's doubtful cells follow the user's word, else its other cells, else the file's."""
        if self.decimal or not clues.needs_more:
            return self.decimal or "."
        if mark := self._shown_mark(clues):
            return mark
        raise InputError(clues.doubt)

    def _shown_mark(self, clues: Clues) -> Mark | None:
        in_file = shown_mark(*self._shown)
        if clues.commas:
            in_column = shown_mark(clues.points, clues.commas)
            return in_column if in_file in (None, in_column) else None
        if any(self._shown):
            return in_file
        # With nothing to go by, only data that is laid out as programs write it is taken to have a decimal point.
        return "." if self.separator == "," or not (self.from_spreadsheet or clues.comma_in_doubt) else None

    @cached_property
    def _shown(self) -> tuple[int, int]:
        """How many values of the number columns can only have a decimal point, and how many a comma."""
        readings = [read_numbers(cells) for _, cells in self.frame.head(LOOK).items()]
        numeric = [each for each in readings if np.isinf(each.by_point).mean() < 0.5]
        if self.from_spreadsheet and self.separator is None:  # a workbook's percentages were spelt by its reader
            numeric = [each for each in numeric if not each.percents]
        return sum(each.points for each in numeric), sum(each.commas for each in numeric)
