"""Moving the parts of formulas. One part moves every formula that reads it, and its own line if it is an input.

A part is tried at every number of three significant digits in its valid range, and on both sides of its own cuts.
"""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.explanation.values import Value, middle, nearest, spread
from scorecard.model.cells import Grid
from scorecard.model.condition import Range
from scorecard.model.derive import asked, route, work_out
from scorecard.model.inputs import Input
from scorecard.values.days import FIRST_DAY, LAST_DAY, iso_date
from scorecard.values.numbers import Numbers

Profile = dict[str, Value]
Cells = dict[str, NDArray[np.intp]]


def as_number(value: Value) -> float:
    """A part's value as a formula reads it. Text is a date, or else unreadable."""
    if not isinstance(value, str):
        return np.nan if value is None else value
    try:
        return float(np.datetime64(value[:10], "D").astype(int))
    except ValueError:
        return np.inf


def as_value(number: float, part: Input) -> Value:
    return iso_date(number) if part.kind == "date" else float(number)


class Parts:
    def __init__(self, grids: Mapping[str, Grid]) -> None:
        self.grids = grids
        self.formulas = {name: grid.input.formula for name, grid in grids.items() if grid.input.formula}
        read = {part.name for formula in self.formulas.values() for part in formula.parts}
        self.parts = {part.name: part for part in asked(grid.input for grid in grids.values()) if part.name in read}

    def usual(self) -> Profile:
        """A middling value for each part that is no input by itself."""
        free = (part for part in self.parts.values() if part.name not in self.grids)
        return {part.name: as_value(middle(part), part) for part in free}

    def typical(self, random: np.random.Generator, rows: int) -> dict[str, list[Value]]:
        """Random typical values for those parts."""
        free = (part for part in self.parts.values() if part.name not in self.grids)
        return {p.name: [as_value(number, p) for number in random.choice(p.typical or (0.0,), rows)] for p in free}

    def numbers(self, profile: Mapping[str, Value]) -> dict[str, Numbers]:
        return {name: np.array([as_number(profile[name])]) for name in self.parts}

    def moved(self, profile: Mapping[str, Value], part: str, numbers: Numbers) -> dict[str, Numbers]:
        """The value of each input that the part touches, for each of these numbers."""
        columns = self.numbers(profile) | {part: numbers}
        readers = {name: each for name, each in self.formulas.items() if part in (p.name for p in each.parts)}
        itself = {part: numbers} if part in self.grids else {}
        return itself | {name: work_out(formula, columns) for name, formula in readers.items()}

    def cells(self, values: Mapping[str, Numbers]) -> Cells:
        return {name: self.grids[name].locate(pd.Series(numbers)) for name, numbers in values.items()}

    @cached_property
    def tries(self) -> dict[str, Numbers]:
        return {name: _tries(part, self.grids.get(name)) for name, part in self.parts.items()}

    def consistent(self, profile: Mapping[str, Value]) -> Profile:
        """Raw columns only: each formula that the profile gives a value is brought near it by moving one part."""
        raw = self.usual() | {name: value for name, value in profile.items() if name not in self.formulas}
        settled = set(self.grids) - set(self.formulas)
        for name in (name for name in self.formulas if name in profile):
            raw |= self._towards(raw, name, as_number(profile[name]), settled)
            settled.add(name)
        return raw

    def _towards(self, raw: Profile, name: str, target: float, settled: set[str]) -> Profile:
        """The move that puts a formula in the target's cell and, if it can, leaves the settled inputs in theirs."""
        parts = sorted(self.formulas[name].parts, key=lambda part: part.name in self.grids)
        if not np.isfinite(target):
            part = next((part for part in parts if part.blank_seen), parts[0])
            return {part.name: None if np.isnan(target) else "unreadable"}
        wanted = self.cells({name: np.array([target])})[name]
        best: tuple[float, Profile] = (np.inf, {})
        for part in parts:
            numbers = np.append(as_number(raw[part.name]), self.tries[part.name])
            values = self.moved(raw, part.name, numbers)
            cells = self.cells(values)
            upset = sum((cells[other] != cells[other][0] for other in settled & set(cells)), np.zeros(len(numbers)))
            upset = np.where(cells[name] == wanted, upset, np.inf)
            at = np.lexsort((np.abs(values[name] - target), upset))[0]
            if upset[at] < best[0]:
                best = upset[at], {part.name: as_value(numbers[at], part)}
        return best[1]


def _tries(part: Input, grid: Grid | None) -> Numbers:
    if part.kind == "date":
        return np.arange(FIRST_DAY, LAST_DAY, 10.0)
    top = max(map(abs, part.valid)) if part.valid else 100 * max([spread(part), *map(abs, part.typical)])
    powers = range(int(np.floor(np.log10(min(spread(part), top or 1)))) - 4, int(np.log10(top or 1)))
    digits = np.arange(1000.0)
    sizes = np.concatenate([digits * 10.0**power if power >= 0 else digits / 10.0**-power for power in powers])
    spans = [cell.value for cell in (grid.cells if grid else ()) if isinstance(cell.value, Range)]
    edges = [nearest(span, end, part) for span in spans for end in (span.low, span.high) if end is not None]
    numbers = np.unique(np.concatenate([sizes, -sizes, edges])) + 0.0
    whole = numbers % 1 == 0 if part.whole or part.is_count else True
    return numbers[(route(part, numbers) == 0) & whole]
