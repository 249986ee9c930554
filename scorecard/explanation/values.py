"""Round values inside a range, as a person would write them. None is ever a special code."""

import math
from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np
import pandas as pd

from scorecard.model.cells import Cell
from scorecard.model.condition import Range
from scorecard.model.derive import asked
from scorecard.model.inputs import Input
from scorecard.model.model import Model

Value = float | str | None
TINY = 1e-100  # an end as small as this stands for "just over 0" or "just under 0"


def middle(input: Input) -> float:
    return input.typical[len(input.typical) // 2] if input.typical else 0.0


def spread(input: Input) -> float:
    """The size of an ordinary difference between two applicants."""
    return (input.typical[-1] - input.typical[0] if input.typical else 0) or abs(middle(input)) or 1.0


def example(span: Range, input: Input) -> float:
    """A typical value if the range holds one, or else a round one."""
    for value in (middle(input), *input.typical):
        if _holds(span, value, input):
            return value
    end = nearest(span, middle(input), input)
    # The valid range is generous, so the middle of a range that reaches its end is no ordinary value.
    inner = input.span.start < span.start and span.stop < input.span.stop
    inside = span.start / 2 + span.stop / 2 if inner else end
    unit = 10.0 ** max(_magnitude(inside, input) - 1, 0 if _is_whole(input) else -300)
    rounded = (float(f"{(inside // unit + step) * unit:.12g}") for step in (0, 1))
    return next((value for value in rounded if _holds(span, value, input)), end)


def cell_example(cell: Cell, input: Input) -> Value:
    if cell.state == "fraction" and isinstance(cell.value, Range):
        return _fraction(cell.value, input)
    value = example(cell.value, input) if isinstance(cell.value, Range) else cell.value
    return value if value is None or isinstance(value, str) else float(value)


def nearest(span: Range, start: float, input: Input) -> float:
    """The value in the range that is nearest to `start`: a whole number, or else to a cent or three digits."""
    edge = min(max(start, span.start), math.nextafter(span.stop, -math.inf))
    first = 0 if _is_whole(input) else input.formula.decimals if input.formula else max(2, 2 - _magnitude(edge, input))
    near = (
        round(round(edge, places) + step * 10.0**-places, places) + 0.0
        for places in range(first, first + 12)
        for step in (0, 1, -1, 2, -2, 3, -3)
    )
    short = [edge] if float(f"{edge:.12g}") == edge and abs(edge) > TINY and not _is_whole(input) else []
    return next((value for value in chain(short, near) if _holds(span, value, input)), edge)


def _fraction(span: Range, input: Input) -> float:
    """A number that is not whole, unless the range holds no other."""
    near = example(span, input)
    values = (near + step for step in (0, 0.5, -0.5, 0.25, -0.25, 0.001, -0.001))
    return next((value for value in values if value % 1 and _holds(span, value, input)), near)


def _is_whole(input: Input) -> bool:
    return input.whole or input.is_count


def _magnitude(value: float, input: Input) -> int:
    return math.floor(math.log10(abs(value) if abs(value) > TINY else spread(input)) + 1e-9)


def _holds(span: Range, value: float, input: Input) -> bool:
    if input.formula and round(value, input.formula.decimals) != value:
        return False
    return span.start <= value < span.stop and all(special.code != value for special in input.specials)


def as_frame(columns: Mapping[str, Sequence[Value]], model: Model, rows: int) -> pd.DataFrame:
    dtypes = {
        input.name: "float64" if input.kind == "number" else "str" for input in (*model.inputs, *asked(model.inputs))
    }
    series = {name: pd.Series(np.array(values, object), dtype=dtypes[name]) for name, values in columns.items()}
    return pd.DataFrame(series, index=pd.RangeIndex(rows))
