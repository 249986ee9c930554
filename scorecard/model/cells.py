"""Every value a column can take, sorted into the few cells that a set of conditions can tell apart.

This is the only place where a value meets a threshold. A number input's value takes the first state that fits:

    state       the value                                             known?
    blank       is missing                                            if training held blanks
    unreadable  is not a finite number                                no
    special     equals a special code, wherever the valid range lies  if training held that code
    amount      is any other number, and `numbers_seen` is false      no
    outside     is under valid[0] or over valid[1]                    no
    fraction    is not whole, and `is_count` is true                  no
    range       is any other number                                   yes

A card or tree sends every unknown value down its `unknown` route, so its ranges hold known numbers only. A knock-out
reads a number *as given*: `age < 18` declines a 17-year-old whom training never saw. The cells of the last four states
therefore each hold a Range, and no threshold falls inside one.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.errors import InputError
from scorecard.model.condition import Condition, Range
from scorecard.model.derive import column_of
from scorecard.model.inputs import Input
from scorecard.values.categories import match
from scorecard.values.numbers import to_numbers
from scorecard.values.text import distinct, spell

State = Literal["range", "level", "special", "blank", "unseen", "unreadable", "amount", "outside", "fraction"]
FLAGS = {
    "level": "unseen",
    "special": "special code",
    "amount": "unexpected amount",
    "outside": "out of range",
    "fraction": "not whole",
}


@dataclass(frozen=True)
class Cell:
    state: State
    value: Range | str | float | None = None
    known: bool = True
    derived: bool = False  # the cell of a formula whose parts or divisor are unknown

    @property
    def flag(self) -> str:
        """The word that `flags` gives for an unknown cell."""
        return "cannot be worked out" if self.derived else FLAGS.get(self.state, self.state)

    def named_by(self, condition: Condition, as_given: bool = False) -> bool:
        if isinstance(self.value, Range):
            inside = condition.range is not None and condition.range.meets(self.value)
            return inside and (self.known or as_given)
        if self.state == "blank":
            return condition.blank
        return self.value in (condition.codes if self.state == "special" else condition.levels)

    def __str__(self) -> str:
        if isinstance(self.value, Range):
            return f"values from {self.value.start:.15g} to under {self.value.stop:.15g}"
        return f"{self.state} values" if self.value is None else repr(self.value)


class Grid:
    """The cells of one input: its ranges or levels, its special codes, its fractions, blank, and whatever is left.

    `cuts` are the conditions' thresholds. `edges`, which part the ranges, add the two ends of the valid range.
    """

    def __init__(self, input: Input, conditions: Iterable[Condition]) -> None:
        tests = [condition for condition in conditions if condition.column == input.name]
        self.input = input
        self.cuts = sorted({end for c in tests if c.range for end in (c.range.low, c.range.high) if end is not None})
        valid = input.span
        self.edges = sorted({*self.cuts, *(end for end in (valid.low, valid.high) if end is not None)})
        if input.kind == "number":
            cells = [_range_cell(Range(low, high), valid, input) for low, high in pairwise([None, *self.edges, None])]
            cells += [Cell("special", special.code, special.seen) for special in input.specials]
            cells += [Cell("fraction", c.value, False) for c in cells if c.state == "range" and input.is_count]
        else:
            # A knock-out may name a category that never reached the lender's book.
            extra = sorted({level for condition in tests for level in condition.levels} - set(input.levels))
            cells = [Cell("level", level) for level in input.levels] + [Cell("level", v, False) for v in extra]
        rest = Cell("unreadable" if input.kind == "number" else "unseen", known=False, derived=bool(input.formula))
        self.cells = (*cells, Cell("blank", known=input.blank_seen), rest)
        self.known = np.array([cell.known for cell in self.cells])
        self._matches: dict[tuple[Condition, bool], NDArray[np.bool_]] = {}

    def matches(self, condition: Condition, *, as_given: bool = False) -> NDArray[np.bool_]:
        """For each cell, whether it meets the condition. A knock-out's conditions are read `as_given`."""
        if (condition, as_given) not in self._matches:
            levels = set(condition.levels)
            named = [c.value in levels if c.state == "level" else c.named_by(condition, as_given) for c in self.cells]
            self._matches[condition, as_given] = np.array(named) | (condition.unknown & ~self.known)
        return self._matches[condition, as_given].copy()

    def owners(self, conditions: Sequence[Condition]) -> NDArray[np.intp]:
        """For each cell, the position of the one condition that holds it. A gap or an overlap is refused."""
        table = np.array([self.matches(condition) for condition in conditions]).reshape(-1, len(self.cells))
        for cell, holders in zip(self.cells, table.sum(axis=0), strict=True):
            if holders != 1:
                fault = "an overlap at" if holders else "a gap at"
                raise InputError(f"The conditions on {self.input.name!r} leave {fault} {cell}.")
        return table.argmax(axis=0)

    def locate(self, values: pd.Series) -> NDArray[np.intp]:
        """The cell of each raw value."""
        blank, rest = len(self.cells) - 2, len(self.cells) - 1
        if self.input.kind == "category":
            codes, categories = distinct(values)
            texts = [*map(spell, categories.tolist()), ""]
            positions = match(texts, [str(cell.value) for cell in self.cells[:blank]])
            positions = np.where(positions < 0, rest, positions)
            return np.where([not text for text in texts], blank, positions)[codes]
        numbers = to_numbers(values)
        cells = np.zeros(len(numbers), np.min_scalar_type(rest))
        for edge in self.edges:
            cells += numbers >= edge
        if self.input.is_count:
            fractions = {cell.value: at for at, cell in enumerate(self.cells) if cell.state == "fraction"}
            twins = np.array([fractions.get(cell.value, at) for at, cell in enumerate(self.cells)])
            broken = numbers != np.floor(numbers)
            cells[broken] = twins[cells[broken]]
        for index, special in enumerate(self.input.specials, len(self.edges) + 1):
            cells[numbers == special.code] = index
        cells[np.isnan(numbers)] = blank
        cells[np.isinf(numbers)] = rest
        return cells.astype(np.intp)


def _range_cell(span: Range, valid: Range, input: Input) -> Cell:
    if not input.numbers_seen:
        return Cell("amount", span, False)
    return Cell("range", span) if span.meets(valid) else Cell("outside", span, False)


def grids(inputs: Iterable[Input], conditions: Iterable[Condition]) -> dict[str, Grid]:
    """A grid for each input, after checking that the conditions and the inputs belong together."""
    return dict(_grids(tuple(inputs), tuple(conditions)))


@lru_cache(16)
def _grids(inputs: tuple[Input, ...], conditions: tuple[Condition, ...]) -> dict[str, Grid]:
    by_name: dict[str, Grid] = {}
    for input in inputs:
        if input.name in by_name:
            raise InputError(f"The input {input.name!r} is listed twice.")
        if input.kind == "date":
            raise InputError(f"{input.name!r} holds dates, which only a formula can read.")
        by_name[input.name] = Grid(input, conditions)
    for condition in conditions:
        if condition.column not in by_name:
            raise InputError(f"A condition tests {condition.column!r}, which is not among the inputs.")
        input = by_name[condition.column].input
        if condition.levels if input.kind == "number" else (condition.range or condition.codes):
            raise InputError(f"A condition on {input.name!r} does not suit a {input.kind} column.")
        if not set(condition.codes) <= {special.code for special in input.specials}:
            raise InputError(f"A condition on {input.name!r} names a special code that is not declared.")
    return by_name


class Applicants:
    """Rows whose values have been placed in cells, ready for any condition that the grids were made for."""

    def __init__(self, frame: pd.DataFrame, grids: dict[str, Grid]) -> None:
        self.rows = len(frame)
        self.grids = grids
        self.cells = {name: grid.locate(column_of(grid.input, frame)) for name, grid in grids.items()}

    def meet(self, conditions: Iterable[Condition], *, as_given: bool = False) -> NDArray[np.bool_]:
        """Which rows meet all the conditions."""
        met = np.ones(self.rows, bool)
        for condition in conditions:
            met &= self.grids[condition.column].matches(condition, as_given=as_given)[self.cells[condition.column]]
        return met
