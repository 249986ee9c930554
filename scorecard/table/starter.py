"""A commented settings file for a sheet. It sets only what the user gave; all else is a suggestion in a comment."""

import json
import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from jinja2 import Environment, StrictUndefined

from scorecard.resources import bundled
from scorecard.settings.settings import Settings
from scorecard.table.bins import level_rows
from scorecard.table.guard import prohibited_cause
from scorecard.table.kinds import Kind, as_categories, type_column
from scorecard.table.outcome import find_outcome
from scorecard.table.roles import check_headers, found_columns
from scorecard.table.sheet import Sheet
from scorecard.table.unfit import unfit_cause

_MOST_LISTED = 20
_ROLE_CAUSES = {"protected": "a prohibited basis .*: sex\\b", "id": "an id", "date": "a date"}
_NINES = re.compile(r"9{2,}[6-9]?|9[6-8]|8{3,}")


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    blank: float  # share of rows
    cause: str | None  # why a build would leave it out, as far as that shows without the outcome
    levels: tuple[str, ...] = ()  # the commonest first; none if there are too many to list
    quartiles: tuple[float, ...] = ()
    codes: tuple[float, ...] = ()  # values that look like special codes


def starter_settings(sheet: Sheet, settings: Settings) -> str:
    headers = list(sheet.frame.columns)
    check_headers(headers)
    target = next(iter(found_columns(headers, [settings.target or None], "--target")), None)
    protected = found_columns(headers, settings.protected, "--protected")
    labels = as_categories(sheet.frame[target]) if target else None
    if labels is not None and (settings.bad or settings.order):
        find_outcome(pd.Series(labels, name=target), settings)
    columns = [_describe(sheet, name, settings) for name in headers if name != target and name not in protected]
    environment = Environment(
        undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True
    )
    environment.filters["toml"] = _toml
    return environment.from_string((bundled("templates") / "settings.toml").read_text("utf-8")).render(
        name=sheet.name,
        rows=len(sheet.frame),
        settings=settings,
        target=target,
        protected=protected,
        labels=[] if labels is None else list(level_rows(pd.Series(labels)))[:_MOST_LISTED],
        columns=columns,
        likely={role: _first(columns, cause) for role, cause in _ROLE_CAUSES.items()},
    )


def _first(columns: list[Column], cause: str) -> str:
    return next((column.name for column in columns if re.match(cause, column.cause or "")), "COLUMN")


def _describe(sheet: Sheet, name: str, settings: Settings) -> Column:
    kind, values = type_column(sheet, name, settings.column(name))
    cells = pd.Series(values, name=name)
    blank = float(cells.isna().mean()) if len(cells) else 1.0
    cause = "a date" if kind == "date" else prohibited_cause(name, cells, settings) or unfit_cause(cells)
    if cause is not None:
        return Column(name, kind, blank, cause)
    if kind == "category":
        levels = tuple(level_rows(cells))
        return Column(name, kind, blank, None, levels if len(levels) <= _MOST_LISTED else ())
    numbers = cells[np.isfinite(cells)]
    codes = _likely_codes(numbers)
    quartiles = numbers[~numbers.isin(codes)].quantile([0.25, 0.5, 0.75], interpolation="higher").dropna()
    cuts = {float(f"{cut:.2g}") for cut in quartiles} - {numbers.min()}
    return Column(name, kind, blank, None, (), tuple(sorted(cuts)), codes)


def _likely_codes(numbers: pd.Series) -> tuple[float, ...]:
    """A few recurring negative numbers among amounts, or a run of nines far above all the rest."""
    counts = numbers.value_counts()
    recurring = [value for value in counts.index[counts >= 3] if value.is_integer()]
    negative = [value for value in recurring if value < 0] if (counts.index < 0).sum() <= 3 else []
    nines = [value for value in recurring if _NINES.fullmatch(f"{value:.0f}")]
    rest = numbers[~numbers.isin(nines)].max()
    return tuple(sorted(negative + [value for value in nines if value > 1.5 * rest]))


def _toml(value: object) -> str:
    """JSON's strings, numbers and lists are TOML's too, and they stay on one line, so they are safe in a comment."""
    if isinstance(value, tuple | list):
        return f"[{', '.join(map(_toml, value))}]"
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
