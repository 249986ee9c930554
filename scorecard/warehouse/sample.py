"""The stratified sample, drawn by the database or cluster that holds the book."""

from itertools import pairwise

import numpy as np
import pandas as pd
from sqlglot import exp
from sqlglot.expressions import Expr

from scorecard.export.engines import call, case, cast, engine
from scorecard.settings.settings import Settings
from scorecard.stats.sampling import even_rates
from scorecard.warehouse.sources import Source
from scorecard.warehouse.strata import MOST_STRATA, no_outcome, weighted

_STRATUM, _DRAW = "scorecard_stratum", "scorecard_draw"
_PRIME = 2**31 - 1  # a product of two numbers under it fits in 64 bits
_ROUNDS = 3


def draw_sample(source: Source, settings: Settings) -> tuple[pd.DataFrame, Settings, int]:
    """About `sample_rows` rows, the settings that name their weights, and the number of rows in the source."""
    keys = [cast(source.column(name), "TEXT") for name in (settings.target, *settings.protected[:1])]
    strata = _strata(source, keys)
    if len(strata) > MOST_STRATA:
        strata = _strata(source, keys := keys[:1])
    if len(strata) > MOST_STRATA:
        raise no_outcome(settings)
    sizes = strata.iloc[:, -1].to_numpy(np.int64)
    everything = exp.select("*").from_(source.relation)
    if sizes.sum() <= settings.sample_rows:
        return source.fetch(everything), settings, int(sizes.sum())

    tests = [_is(keys, row[:-1], source) for row in strata.itertuples(index=False)]
    marked = everything.select(case(zip(tests, range(len(tests)), strict=True)).as_(_STRATUM))
    marked, draws = _with_draws(marked, source, settings.seed)
    limits = [
        (exp.column(_STRATUM).eq(place), int(np.ceil(rate * _PRIME)))
        for place, rate in enumerate(even_rates(sizes, settings.sample_rows))
    ]
    frame = source.fetch(exp.select("*").from_(marked.subquery("marked")).where(exp.column(draws[-1]) < case(limits)))
    stratum = frame[_STRATUM].to_numpy(np.intp)
    weights = sizes[stratum] / np.bincount(stratum)[stratum]
    return *weighted(frame.drop(columns=[_STRATUM, *draws]), weights, settings), int(sizes.sum())


def _strata(source: Source, keys: list[Expr]) -> pd.DataFrame:
    named = [key.as_(f"key_{place}") for place, key in enumerate(keys)]
    query = exp.select(*named, "COUNT(*) AS n").from_(source.relation).group_by(*keys)
    return source.fetch(query.limit(MOST_STRATA + 1))


def _is(keys: list[Expr], values: tuple, source: Source) -> Expr:
    text = engine(source.dialect).text
    return exp.and_(*(k.is_(exp.null()) if pd.isna(v) else k.eq(text(v)) for k, v in zip(keys, values, strict=True)))


def _with_draws(rows: exp.Select, source: Source, seed: int) -> tuple[exp.Select, list[str]]:
    """The rows with working columns, and their names. The last is a random whole number under `_PRIME`.

    Numbering the rows would gather a Spark job on one machine. The other engines have no seeded generator in common,
    so the row's number is scrambled. Without the squares, the draws would fall in step with periodic data.
    """
    if source.dialect == "spark":
        return rows.select((call("RAND", seed) * _PRIME).as_(_DRAW)), [_DRAW]
    names = [f"{_DRAW}_{round}" for round in range(_ROUNDS + 1)]
    rows = rows.select(f"ROW_NUMBER() OVER () % {_PRIME} AS {names[0]}")
    keys = np.random.default_rng(seed).integers(1, _PRIME, (_ROUNDS, 2)).tolist()
    for (old, new), (factor, shift) in zip(pairwise(names), keys, strict=True):
        scrambled = f"({old} * {old} % {_PRIME} + {old} * {factor} + {shift}) % {_PRIME} AS {new}"
        rows = exp.select("*", scrambled).from_(rows.subquery(f"before_{new}"))
    return rows, names
