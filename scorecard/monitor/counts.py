"""The counts that monitoring works from, taken by the evaluator in memory or by the model's SQL in a warehouse.

Both ways give tables of a few keys, with the `rows`, their `weight` and its sum of `squares`. Labels and groups are
counted by their raw values, which are then few, and are read afterwards by the same code.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
from sqlglot import exp
from sqlglot.expressions import Expr

from scorecard.export.engines import call, case, cast, engine, number
from scorecard.export.program import Program
from scorecard.export.sql import SOURCE, raw, select
from scorecard.export.sql import bin_of as bin_in_sql
from scorecard.io.dates import Days, to_dates
from scorecard.model.baseline import Baseline
from scorecard.model.model import Model
from scorecard.monitor.bins import bin_of
from scorecard.monitor.roles import HEAVIEST, Roles
from scorecard.stats.membership import PLACES
from scorecard.stats.tally import merged, tally
from scorecard.values.categories import to_categories
from scorecard.warehouse.sources import Source

Tally = Callable[[Sequence[str], int], pd.DataFrame]
"""Counts by these keys. No count under the number given is needed."""


@dataclass(frozen=True)
class Counts:
    results: pd.DataFrame  # month, result, approved, flagged, label
    groups: dict[str, pd.DataFrame]  # month, approved, group
    bins: dict[str, pd.DataFrame]  # month, bin
    unseen: dict[str, pd.DataFrame]  # value

    def plus(self, other: "Counts") -> "Counts":
        def both(ours: dict[str, pd.DataFrame], theirs: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
            return {name: merged(part[name] for part in (ours, theirs) if name in part) for name in ours | theirs}

        tables = both(self.groups, other.groups), both(self.bins, other.bins), both(self.unseen, other.unseen)
        return Counts(merged([self.results, other.results]), *tables)


def count_batches(
    model: Model, baseline: Baseline, batches: Iterable[pd.DataFrame], roles: Roles, date_format: str | None
) -> Counts:
    # Dates from all through the file show whether the day or the month comes first, where one batch alone may not.
    spread = [frame[roles.date].iloc[:: len(frame) // 50 + 1] for frame in batches] if roles.date else []

    def count(frame: pd.DataFrame) -> Counts:
        days = to_dates(pd.concat([frame[roles.date], *spread]), date_format)[: len(frame)] if roles.date else None
        return _count_frame(model, baseline, frame, roles, None if days is None else days.astype("datetime64[M]"))

    return _with_groups(reduce(Counts.plus, map(count, batches)), roles)


def _count_frame(model: Model, baseline: Baseline, frame: pd.DataFrame, roles: Roles, months: Days | None) -> Counts:
    decided = model.decide(frame)
    keys: dict[str, Any] = {
        "month": months,
        "result": decided.results,
        "approved": decided.approved,
        "flagged": decided.flagged,
        "label": to_categories(frame[roles.target]) if roles.target else None,
    }
    for place, values in enumerate(roles.group_keys(frame).values()):
        keys |= {f"{key}_{place}": cells for key, cells in values.items()}
    for place, spread in enumerate(baseline.spreads):
        keys[f"bin_{place}"] = bins = bin_of(decided.applicants, spread.bins)
        if model.input(spread.column).kind == "category":
            keys[f"value_{place}"] = to_categories(frame[spread.column].where(bins == len(spread.bins) - 1))
    weights = roles.weights(frame)
    return _gather(lambda names, _: tally({name: keys[name] for name in names}, weights), model, baseline, roles)


def count_source(model: Model, baseline: Baseline, source: Source, roles: Roles, date_format: str | None) -> Counts:
    applicants, kept = source.applicants(model, roles.columns), _keys(model, baseline, source, roles)
    plain = applicants.this.subquery(SOURCE)
    answers = {
        "result": exp.column(model.result_name),
        "approved": case([(exp.column("decision").eq("approve"), 1)], 0),
        "flagged": case([(exp.column("flags").is_(exp.null()), 0)], 1),
    }
    if roles.weight:
        faulty = case([(exp.and_(kept["w"] >= 0, kept["w"] < number(HEAVIEST)), exp.null())], 1)
        roles.check_weights(source.fetch(exp.select(call("COUNT", faulty)).from_(plain)).to_numpy(int).item())

    def in_sql(names: Sequence[str], fewest: int) -> pd.DataFrame:
        keys, rows, wanted = kept, plain, [*names, "w"]
        if answers.keys() & set(names):
            unscored = [name for name in wanted if name in kept]
            scored = select(model, source.dialect, applicants, [kept[name] for name in unscored], with_id=False)
            keys = answers | {name: exp.column(f"kept_{place}") for place, name in enumerate(unscored, 1)}
            rows = scored.subquery("scored_rows")
        keyed = exp.select(*(keys[name].as_(name, quoted=True) for name in wanted)).from_(rows).subquery("keyed")
        columns = [exp.column(name, quoted=True) for name in names]
        query = exp.select(*columns, "COUNT(*) AS n", "SUM(w) AS weight", "SUM(w * w) AS squares").from_(keyed)
        counted = source.fetch(query.where("w > 0").group_by(*columns).having(f"COUNT(*) >= {fewest}"))
        if "month" in names:
            counted["month"] = _read_months(counted["month"].rename(roles.date), date_format) if roles.date else None
        kinds = {"approved": bool, "flagged": bool, "weight": float, "squares": float}
        return counted.rename(columns={"n": "rows"}).astype({name: kinds[name] for name in counted if name in kinds})

    return _with_groups(_gather(in_sql, model, baseline, roles), roles)


def _with_groups(counts: Counts, roles: Roles) -> Counts:
    return replace(counts, groups={name: roles.read_groups(name, table) for name, table in counts.groups.items()})


def _keys(model: Model, baseline: Baseline, source: Source, roles: Roles) -> dict[str, Expr]:
    """What can be told of a row without scoring it. `w` is its weight."""
    nothing = cast(exp.null(), "TEXT")
    keys = {
        "month": _month(source, roles.date) if roles.date else nothing,
        "label": raw(roles.target) if roles.target else nothing,
        "w": engine(source.dialect).read_number(raw(roles.weight)) if roles.weight else number(1),
    }
    for place, (name, columns) in enumerate(roles.group_columns.items()):
        for key, column in columns.items():
            keys[f"{key}_{place}"] = _rounded(column, source) if roles.holds_probabilities(name) else raw(column)
    program = Program(model)
    for place, spread in enumerate(baseline.spreads):
        keys[f"bin_{place}"] = position = bin_in_sql(spread.bins, program, source.dialect)
        keys[f"value_{place}"] = case([(position.eq(len(spread.bins) - 1), cast(raw(spread.column), "TEXT"))])
    return keys


def _rounded(column: str, source: Source) -> Expr:
    sql = engine(source.dialect)
    return sql.whole(exp.paren(sql.read_number(raw(column))) * 10**PLACES + 0.5) / number(10**PLACES)


def _gather(count: Tally, model: Model, baseline: Baseline, roles: Roles) -> Counts:
    def by(place: int, keys: Iterable[str], *others: str, fewest: int = 1) -> pd.DataFrame:
        numbered = {f"{key}_{place}": key for key in keys}
        return count([*others, *numbered], fewest).rename(columns=numbered)

    spreads = dict(enumerate(baseline.spreads))
    bins = {spread.column: by(place, ["bin"], "month") for place, spread in spreads.items()}
    unseen = {
        spread.column: by(place, ["value"], fewest=roles.audit.smallest_cell)
        for place, spread in spreads.items()
        if model.input(spread.column).kind == "category" and (bins[spread.column]["bin"] == len(spread.bins) - 1).any()
    }
    grouping = enumerate(roles.group_columns.items())
    groups = {name: by(place, keys, "month", "approved") for place, (name, keys) in grouping}
    return Counts(count(["month", "result", "approved", "flagged", "label"], 1), groups, bins, unseen)


def _month(source: Source, name: str) -> Expr:
    """Something coarse enough to count by: months since year 0 for a date type, and text without its time of day."""
    column = source.column(name)
    first = source.fetch(exp.select(column).from_(source.relation).where(column.is_(exp.null()).not_()).limit(1))
    if len(first) and isinstance(first.iloc[0, 0], date):
        year, month = (exp.Extract(this=exp.var(part), expression=raw(name)) for part in ("YEAR", "MONTH"))
        return cast(year * 12 + month - 1, "INT")
    text = cast(raw(name), "TEXT")
    return case([(text.like(engine(source.dialect).text("____-__-__%")), call("SUBSTR", text, 1, 10))], text)


def _read_months(months: pd.Series, date_format: str | None) -> np.ndarray:
    if pd.api.types.is_numeric_dtype(months):
        return (months.to_numpy(float, na_value=np.nan) - 1970 * 12).astype("datetime64[M]")
    return to_dates(months, date_format).astype("datetime64[M]")
