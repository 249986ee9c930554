"""Whether a file's inputs still mean what they meant in training.

A change of unit multiplies the low, middle and high values by one factor. A change in who applies does not: it moves
some more than others, and leaves no wide gap between the old values and the new.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from scorecard.errors import InputError
from scorecard.model.baseline import Baseline
from scorecard.model.derive import asked
from scorecard.model.inputs import Input
from scorecard.values.names import find_column
from scorecard.values.numbers import Numbers, to_numbers
from scorecard.values.percents import FRACTION, Signed, percent_signs
from scorecard.values.text import is_typed, to_text

_SAMPLE = 20_000  # evenly spaced rows give the file's low, middle and high values
_FEWEST = 10  # fewer values may be unusual by chance
_FEWEST_BLANK = 20
_CHANCE = 1e-6  # of so many blanks in a row, at training's rate
_MONTHS, _HUNDREDS = 8, 40  # the least factors taken for 12 and for 100, since applicants drift as well
_CLOSE, _ALIKE = 1.6, 2.5  # how far a value may be from training's once such a factor is taken out


@dataclass(frozen=True)
class UnitFinding:
    """An input that has plainly changed its unit, or has gone blank for every applicant."""

    code: Literal["unit_changed", "wholly_blank"]
    column: str
    usual: float | None  # in training: a usual value, or the most that the share of blanks was, if it is known
    found: float  # the same figure in the file
    message: str


@dataclass
class Tally:
    """What the check keeps of a column of `rows` rows, which it is shown a batch at a time."""

    rows: int
    seen: int = 0
    filled: bool = False
    percent: float | None = None  # the first number other than 0 that had a percent sign
    sample: list[Numbers] = field(default_factory=list)

    def add_numbers(self, numbers: Numbers, signed: Signed) -> None:
        step = self.rows // _SAMPLE + 1
        self.sample.append(numbers[-self.seen % step :: step].copy())
        self.seen += len(numbers)
        self.filled = self.filled or not np.isnan(numbers).all()
        if self.percent is None and len(percents := np.flatnonzero(signed & (numbers != 0) if signed.any() else [])):
            self.percent = float(numbers[percents[0]])

    def add_cells(self, cells: pd.Series) -> None:
        if not self.filled:
            self.filled = bool(np.asarray(cells.notna() if is_typed(cells) else pc.not_equal(to_text(cells), "")).any())


def unit_finding(input: Input, baseline: Baseline | None, tally: Tally) -> UnitFinding | None:
    if not tally.filled:
        return _gone_blank(input, baseline, tally.rows)
    if input.kind != "number" or not input.typical or not tally.sample:
        return None
    high = max(input.typical)
    if tally.percent is not None and input.unit == "%":
        return None
    if tally.percent is not None and not input.unit and 0 < high <= FRACTION:
        message = (
            f"{input.name!r} holds percentages such as {tally.percent:g}%, but in training it was a fraction such as "
            f"{high:g}. Write it as a fraction throughout."
        )
        return UnitFinding("unit_changed", input.name, high, tally.percent, message)
    numbers = np.concatenate(tally.sample)
    return _rescaled(input, numbers[np.isfinite(numbers) & ~np.isin(numbers, [each.code for each in input.specials])])


def frame_findings(frame: pd.DataFrame, inputs: Iterable[Input], baseline: Baseline | None) -> list[UnitFinding]:
    findings = []
    for input in asked(inputs):
        cells, tally = frame[find_column(frame.columns, input.name)], Tally(len(frame))
        if input.kind == "number":
            numbers = to_numbers(cells)
            tally.add_numbers(numbers, percent_signs(cells, numbers))
        else:
            tally.add_cells(cells)
        findings.append(unit_finding(input, baseline, tally))
    return list(filter(None, findings))


def refuse(findings: Sequence[UnitFinding]) -> None:
    if findings:
        way_out = "If the data is right as it is, give --no-unit-check (in Python, check_units=False)."
        raise InputError("\n".join([*(finding.message for finding in findings), way_out]))


def _gone_blank(input: Input, baseline: Baseline | None, rows: int) -> UnitFinding | None:
    share = _blank_share(input, baseline)
    if rows < _FEWEST_BLANK or (0.9 if share is None else share) ** rows > _CHANCE:
        return None
    then = "only some were" if share is None else f"at most {np.ceil(share * 100):.0f}% were" if share else "none was"
    message = f"{input.name!r} is blank for all {rows:,} applicants, but in training {then} blank. Fill it in."
    return UnitFinding("wholly_blank", input.name, share, 1.0, message)


def _blank_share(input: Input, baseline: Baseline | None) -> float | None:
    """The share of training rows in the bin that holds the blanks."""
    if not input.blank_seen:
        return 0.0
    spreads = [spread for spread in baseline.spreads if spread.column == input.name] if baseline else []
    shares = (share for spread in spreads for bin, share in zip(spread.bins, spread.shares, strict=True) if bin.blank)
    return next(shares, None)


def _rescaled(input: Input, amounts: Numbers) -> UnitFinding | None:
    if len(amounts) < _FEWEST:
        return None
    then, now = np.quantile(input.typical, [0, 0.5, 1]), np.quantile(amounts, [0.1, 0.5, 0.9], method="nearest")
    # A few small whole numbers are a count among good applicants, and not what is left of larger values.
    is_count = np.abs(now).max() < min(10, np.abs(then).max()) and bool((amounts == np.rint(amounts)).all())
    if is_count and (then[0] == 0 or now[0] == now[2]):
        return None
    if not _is_multiple(np.sort(np.abs(then)), np.sort(np.abs(now)), amounts):
        return None
    at = 1 if then[1] and now[1] else int(np.abs(then).argmax())
    usual, in_file = float(then[at]), float(now[at])
    small, large = sorted((abs(usual), abs(in_file)))
    times = f", about {_rounded(large / small, 2)} times {'more' if large == abs(in_file) else 'less'}" if small else ""
    fractions = input.unit == "%" and abs(in_file) < abs(usual)
    fix = "If these are fractions, multiply them by 100." if fractions else "Convert it to the unit used in training."
    message = (
        f"{input.name!r} seems to have changed its unit. A {'middle' if at == 1 else 'high'} value was "
        f"{_rounded(usual, 3)} in training and is {_rounded(in_file, 3)} here{times}. {fix}"
    )
    return UnitFinding("unit_changed", input.name, usual, in_file, message)


def _is_multiple(then: Numbers, now: Numbers, amounts: Numbers) -> bool:
    """Whether the rising low, middle and high sizes of one column are plainly those of the other, multiplied."""
    small, large = sorted((then, now), key=lambda sizes: sizes[2])
    if not small[2]:
        return False
    if not (small[1] and large[1]):  # half or more are zeros, so the high value is all there is to go by
        steady = len(amounts) >= 10 * _FEWEST and int(np.count_nonzero(amounts)) >= 0.15 * len(amounts)
        return small[0] == large[0] and steady and large[2] / small[2] >= _HUNDREDS
    with np.errstate(over="ignore"):
        factor, gap = np.prod(np.sqrt(large[1:]) / np.sqrt(small[1:])), large[0] / small[2]
    if factor >= _HUNDREDS:
        floor = large[1] / 4  # values near zero say little about so large a factor
        return gap >= 5 or _are_within(np.maximum(small * factor, floor), np.maximum(large, floor), _ALIKE)
    ratio = _CLOSE if gap >= 2 else _CLOSE**0.5  # a narrow gap proves less, so the match must be closer
    return bool(factor >= _MONTHS and gap >= 1.5) and _are_within(small * factor, large, ratio)


def _are_within(first: Numbers, second: Numbers, ratio: float) -> bool:
    return bool((np.maximum(first, second) <= ratio * np.minimum(first, second)).all())


def _rounded(number: float, digits: int) -> str:
    return f"{float(f'{number:.{digits}g}'):,.12g}"
