"""The counts that monitoring works from, taken by the evaluator in memory or by the model's SQL in a warehouse.

Both ways give tables of a few keys and `rows`. `date`, `label` and `group` hold raw values, which are few once they
have been counted, and are read afterwards by the same code.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd
from sqlglot import exp
from sqlglot.expressions import Expression

from scorecard.export.engines import call, case, cast, engine
from scorecard.export.sql import meets, raw, select
from scorecard.model.baseline import Baseline
from scorecard.model.model import Model
from scorecard.monitor.bins import bin_of
from scorecard.monitor.roles import Roles
from scorecard.table.dates import to_dates
from scorecard.values.categories import to_categories
from scorecard.warehouse.sources import Source

Tally = Callable[[Sequence[str]], pd.DataFrame]


@dataclass(frozen=True)
class Counts:
    results: pd.DataFrame  # month, result, approved, flagged, label
    groups: dict[str, pd.DataFrame]  # month, approved, group
    bins: dict[str, pd.DataFrame]  # month, bin
    unseen: dict[str, pd.DataFrame]  # value


def count_frame(model: Model, baseline: Baseline, frame: pd.DataFrame, roles: Roles, date_format: str | None) -> Counts:
    decided = model.decide(frame)
    keys = {
        "month": to_dates(frame[roles.date], date_format).astype("datetime64[M]") if roles.date else None,
        "result": decided.results,
        "approved": decided.approved,
        "flagged": decided.flagged,
        "label": to_categories(frame[roles.target]) if roles.target else None,
    }
    keys |= {f"group_{place}": to_categories(frame[name]) for place, name in enumerate(roles.protected)}
    for place, spread in enumerate(baseline.spreads):
        keys[f"bin_{place}"] = bins = bin_of(decided.applicants, spread.bins)
        if model.input(spread.column).kind == "category":
            keys[f"value_{place}"] = to_categories(frame[spread.column].where(bins == len(spread.bins) - 1))
    table = pd.DataFrame(keys, copy=False)

    def tally(names: Sequence[str]) -> pd.DataFrame:
        return table.groupby(list(names), dropna=False, observed=True).size().reset_index(name="rows")

    return _gather(tally, model, baseline, roles)


def count_source(model: Model, baseline: Baseline, source: Source, roles: Roles, date_format: str | None) -> Counts:
    applicants, nothing = source.applicants(model, roles.columns), cast(exp.null(), "TEXT")
    kept = {"month": _month(source, roles.date) if roles.date else nothing}
    kept |= {"label": raw(roles.target) if roles.target else nothing}
    kept |= {f"group_{place}": raw(name) for place, name in enumerate(roles.protected)}
    for place, spread in enumerate(baseline.spreads):
        *known, unknown = (meets(condition, model, source.dialect) for condition in spread.bins)
        kept[f"bin_{place}"] = case(zip(known, range(len(known)), strict=True), len(known))
        kept[f"value_{place}"] = case([(unknown, cast(raw(spread.column), "TEXT"))])
    answers = {
        "result": exp.column(model.result_name),
        "approved": case([(exp.column("decision").eq("approve"), 1)], 0),
        "flagged": case([(exp.column("flags").is_(exp.null()), 0)], 1),
    }

    def tally(names: Sequence[str]) -> pd.DataFrame:
        if answers.keys() & set(names):
            own = [name for name in names if name in kept]
            scored = select(model, source.dialect, applicants, [kept[name] for name in own], with_id=False)
            keys = answers | {name: exp.column(f"kept_{place}") for place, name in enumerate(own, 1)}
            rows = scored.subquery("scored_rows")
        else:
            keys, rows = kept, applicants.unnest().subquery(raw("").table)
        keyed = exp.select(*(keys[name].as_(name, quoted=True) for name in names)).from_(rows).subquery("keyed")
        columns = [exp.column(name, quoted=True) for name in names]
        found = source.fetch(exp.select(*columns, "COUNT(*) AS n").from_(keyed).group_by(*columns))
        if "month" in names:
            found["month"] = _read_months(found["month"], date_format) if roles.date else None
        return found.rename(columns={"n": "rows"}).astype(
            {name: bool for name in ("approved", "flagged") if name in names}
        )

    return _gather(tally, model, baseline, roles)


def _gather(tally: Tally, model: Model, baseline: Baseline, roles: Roles) -> Counts:
    def by(place: int, key: str, *others: str) -> pd.DataFrame:
        return tally([*others, f"{key}_{place}"]).rename(columns={f"{key}_{place}": key})

    spreads = dict(enumerate(baseline.spreads))
    bins = {spread.column: by(place, "bin", "month") for place, spread in spreads.items()}
    unseen = {
        spread.column: by(place, "value")
        for place, spread in spreads.items()
        if model.input(spread.column).kind == "category" and (bins[spread.column]["bin"] == len(spread.bins) - 1).any()
    }
    groups = {name: by(place, "group", "month", "approved") for place, name in enumerate(roles.protected)}
    return Counts(tally(["month", "result", "approved", "flagged", "label"]), groups, bins, unseen)


def _month(source: Source, name: str) -> Expression:
    """Something coarse enough to count by: months since year 0 for a date type, and text without its time of day."""
    column = source.column(name)
    first = source.fetch(exp.select(column).from_(source.relation).where(column.is_(exp.null()).not_()).limit(1))
    if len(first) and isinstance(first.iloc[0, 0], date):
        year, month = (exp.Extract(this=exp.var(part), expression=raw(name)) for part in ("YEAR", "MONTH"))
        return cast(year * 12 + month - 1, "INT")
    text = cast(raw(name), "TEXT")
    return case([(text.like(engine(source.dialect).text("____-__-__%")), call("SUBSTR", text, 1, 10))], text)


def _read_months(found: pd.Series, date_format: str | None) -> np.ndarray:
    if pd.api.types.is_numeric_dtype(found):
        return (found.to_numpy(float, na_value=np.nan) - 1970 * 12).astype("datetime64[M]")
    return to_dates(found, date_format).astype("datetime64[M]")
