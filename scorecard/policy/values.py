"""Round values inside a range, as a person would write them. None is ever a special code."""

import math
from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from scorecard.model.condition import Range
from scorecard.model.inputs import Input
from scorecard.model.model import Model

Value = float | str | None


def middle(input: Input) -> float:
    return input.typical[len(input.typical) // 2] if input.typical else 0.0


def spread(input: Input) -> float:
    """The size of an ordinary difference between two applicants."""
    return (input.typical[-1] - input.typical[0] if input.typical else 0) or abs(middle(input)) or 1.0


def example(range: Range, input: Input) -> float:
    """A typical value if the range holds one, or else a round one."""
    for value in (middle(input), *input.typical):
        if _holds(range, value, input):
            return value
    if range.low is not None and range.high is not None:
        centre = range.low / 2 + range.high / 2
        rounded = (round(centre, places) for places in _places(centre, input))
        return next((value for value in rounded if _holds(range, value, input)), nearest(range, centre, input))
    return nearest(range, middle(input), input)


def nearest(range: Range, start: float, input: Input) -> float:
    """The value in the range that is nearest to `start`, to three significant digits or a whole number."""
    edge = min(max(start, range.start), math.nextafter(range.stop, -math.inf))
    near = (
        round(round(edge, places) + step * 10.0**-places, places) + 0.0
        for places in _places(edge, input, digits=3)
        for step in (0, 1, -1, 2, -2, 3, -3)
    )
    exact = [edge] if len(f"{edge!r}") < 15 else []
    return next((value for value in (*exact, *near) if _holds(range, value, input)), edge)


def _places(value: float, input: Input, digits: int = 2) -> Iterator[int]:
    """Decimal places to try, fewest first."""
    size = abs(value) if abs(value) > 1e-300 else spread(input)
    first = digits - 1 - math.floor(math.log10(size) + 1e-9)
    first = min(first, 0) if input.whole else first
    return iter(range(first, first + 12))


def _holds(range: Range, value: float, input: Input) -> bool:
    return range.start <= value < range.stop and all(special.code != value for special in input.specials)


def as_frame(columns: Mapping[str, Sequence[Value]], model: Model, rows: int) -> pd.DataFrame:
    dtypes = {input.name: "float64" if input.kind == "number" else "str" for input in model.inputs}
    series = {name: pd.Series(values, dtype=dtypes[name]) for name, values in columns.items()}
    return pd.DataFrame(series, index=pd.RangeIndex(rows))
