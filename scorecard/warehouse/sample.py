"""A stratified, weighted training sample from a book too large to read.

Each pair of outcome label and protected group gets an equal part of the sample, or all its rows if it has fewer,
so rare outcomes are kept whole. A row's weight is the number of rows that it stands for.
"""

import numpy as np
import pandas as pd
from msgspec.structs import replace
from numpy.typing import NDArray
from sqlglot import exp
from sqlglot.expressions import Expression

from scorecard.errors import InputError
from scorecard.export.engines import call, case, cast, engine
from scorecard.settings.settings import Settings
from scorecard.values.names import find_column
from scorecard.values.numbers import to_numbers
from scorecard.warehouse.sources import Source

MOST_STRATA = 200
WEIGHT = "scorecard_weight"
_STRATUM, _DRAW = "scorecard_stratum", "scorecard_draw"
_PRIME, _STEP = 2**31 - 1, 1_327_217_885  # their ratio is the golden one, which spreads consecutive rows evenly


def draw_sample(source: Source, settings: Settings) -> tuple[pd.DataFrame, Settings, int]:
    """About `sample_rows` rows, the settings that name their weights, and the number of rows in the source."""
    keys = [cast(source.column(name), "TEXT") for name in (settings.target, *settings.protected[:1])]
    strata = _strata(source, keys)
    if len(strata) > MOST_STRATA:
        strata = _strata(source, keys := keys[:1])
    if len(strata) > MOST_STRATA:
        raise InputError(f"The target {settings.target!r} has over {MOST_STRATA} labels, so it is no outcome.")
    sizes = strata.iloc[:, -1].to_numpy(np.int64)
    everything = exp.select("*").from_(source.relation)
    if sizes.sum() <= settings.sample_rows:
        return source.fetch(everything), settings, int(sizes.sum())

    tests = [_is(keys, row[:-1], source) for row in strata.itertuples(index=False)]
    marked = everything.select(
        case(zip(tests, range(len(tests)), strict=True)).as_(_STRATUM), _draw(source, settings.seed)
    )
    limits = [
        (exp.column(_STRATUM).eq(place), int(np.ceil(rate * _PRIME)))
        for place, rate in enumerate(_rates(sizes, settings))
    ]
    frame = source.fetch(exp.select("*").from_(marked.subquery("marked")).where(exp.column(_DRAW) < case(limits)))
    stratum = frame[_STRATUM].to_numpy(np.intp)
    weights = sizes[stratum] / np.bincount(stratum)[stratum]
    name = WEIGHT if settings.weight is None else str(find_column(frame.columns, settings.weight))
    frame[name] = weights if settings.weight is None else weights * to_numbers(frame[name])
    return frame.drop(columns=[_STRATUM, _DRAW]), replace(settings, weight=name), int(sizes.sum())


def _strata(source: Source, keys: list[Expression]) -> pd.DataFrame:
    named = [key.as_(f"key_{place}") for place, key in enumerate(keys)]
    query = exp.select(*named, "COUNT(*) AS n").from_(source.relation).group_by(*keys)
    return source.fetch(query.limit(MOST_STRATA + 1))


def _is(keys: list[Expression], values: tuple, source: Source) -> Expression:
    text = engine(source.dialect).text
    return exp.and_(*(k.is_(exp.null()) if pd.isna(v) else k.eq(text(v)) for k, v in zip(keys, values, strict=True)))


def _rates(sizes: NDArray[np.int64], settings: Settings) -> NDArray[np.float64]:
    """The share to draw from each stratum. What small strata leave over goes to the others."""
    rising = np.sort(sizes)
    quota = ((settings.sample_rows - rising.cumsum() + rising) / np.arange(len(sizes), 0, -1)).max()
    return np.minimum(quota / sizes, 1)


def _draw(source: Source, seed: int) -> Expression:
    """A whole number under `_PRIME` for each row. Numbering the rows would gather a Spark job on one machine."""
    if source.dialect == "spark":
        return (call("RAND", seed) * _PRIME).as_(_DRAW)
    return exp.maybe_parse(f"(ROW_NUMBER() OVER () + {seed}) * {_STEP} % {_PRIME} AS {_DRAW}")
