"""The raw columns that a model asks for, and the values of its formulas.

A formula takes the first of these that fits:

    a part is unreadable, out of range, or a blank or special code that training never held    unknown (infinity)
    a part is a blank or a special code                                                        blank (NaN)
    a divisor is zero, or negative                                       blank if training held that, or else unknown
    otherwise                                                                                  the rounded result
"""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from scorecard.model.arithmetic import LEAST_DIVISOR, divisors, evaluate, rounded
from scorecard.model.inputs import Formula, Input
from scorecard.values.days import to_days
from scorecard.values.names import find_column, has_column
from scorecard.values.numbers import Numbers, to_numbers


def asked(inputs: Iterable[Input]) -> tuple[Input, ...]:
    """What an applicant supplies: the inputs in order, with each formula replaced by its parts, and none twice."""
    inputs = tuple(inputs)
    plain = {input.name: input for input in inputs if not input.formula}
    return tuple({part.name: plain.get(part.name, part) for input in inputs for part in input.sources}.values())


def with_formulas(frame: pd.DataFrame, inputs: Iterable[Input]) -> pd.DataFrame:
    """The frame with a column for each formula, worked out afresh. It must hold their parts."""
    return frame.assign(**{input.name: derive(input.formula, frame) for input in inputs if input.formula})


def column_of(input: Input, frame: pd.DataFrame) -> pd.Series:
    """An input's values. A formula is worked out from its parts, unless the frame has its result instead of them."""
    if input.formula:
        has_parts = all(has_column(frame.columns, part.name) for part in input.sources)
        if has_parts or input.name not in frame:
            return pd.Series(derive(input.formula, frame), frame.index, name=input.name)
    return frame[find_column(frame.columns, input.name)]


def derive(formula: Formula, frame: pd.DataFrame) -> Numbers:
    return work_out(formula, {part.name: read_part(part, frame) for part in formula.parts})


def read_part(part: Input, frame: pd.DataFrame) -> Numbers:
    return (to_days if part.kind == "date" else to_numbers)(frame[find_column(frame.columns, part.name)])


def work_out(formula: Formula, columns: Mapping[str, Numbers]) -> Numbers:
    """The formula's values, from its parts as numbers."""
    result = rounded(evaluate(formula.term, columns), formula.decimals)
    result = np.where(np.isfinite(result), result, np.inf)
    for divisor in reversed(divisors(formula.term)):  # so that the first to be worked out has the last word
        sizes = evaluate(divisor, columns)
        result = np.where(sizes < LEAST_DIVISOR, _instead(formula.zero_seen), result)
        result = np.where(sizes <= -LEAST_DIVISOR, _instead(formula.negative_seen), result)
    routes = [route(part, columns[part.name]) for part in formula.parts]
    for is_route, value in ((np.isnan, np.nan), (np.isinf, np.inf)):
        for each in routes:
            result = np.where(is_route(each), value, result)
    return result


def route(part: Input, numbers: Numbers) -> Numbers:
    """What each value of a part makes of a formula: blank (NaN), unknown (infinity), or 0 if it is an amount."""
    usable = np.isfinite(numbers) & (numbers >= part.span.start) & (numbers < part.span.stop) & part.numbers_seen
    routes = np.where(np.isnan(numbers), _instead(part.blank_seen), np.where(usable, 0.0, np.inf))
    for special in part.specials:
        routes = np.where(numbers == special.code, _instead(special.seen), routes)
    return routes


def _instead(seen: bool) -> float:
    return np.nan if seen else np.inf
