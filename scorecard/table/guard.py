"""The guard: columns that are a prohibited basis, or that all but state a protected column."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.errors import listed
from scorecard.settings.settings import Settings
from scorecard.table.bins import BLANK, Bins, level_rows, to_bins
from scorecard.table.book import Book
from scorecard.table.groups import OLDEST, groups
from scorecard.table.limits import MOST_LEVELS
from scorecard.table.prohibited import basis_of_levels, basis_of_name, basis_of_values, is_age, is_birth

SIZEABLE = 0.05
"""Values state a protected column when they cover this share of the rows, or half of one group."""

_LOOK = 50_000
_FEWEST = 30  # in a value with under this many rows, a run of one group shows little about the next applicant
_CHANCE = 1e-5


def guard(book: Book, settings: Settings) -> dict[str, str]:
    """The cause for each column of the frame that must not decide, be it an input or open to a knock-out."""
    rows = np.random.default_rng(0).permutation(len(book))[:_LOOK]
    protected = {name: group[rows] for name, group in groups(book.protected).items()}
    causes = {}
    for name in book.frame.columns:
        cells = book.frame[name]
        cause = prohibited_cause(name, cells, settings)
        if cause is None and protected:
            cause = _stated(to_bins(cells.iloc[rows]), protected, settings.audit.states_share)
        if cause is not None:
            causes[name] = cause
    return causes


def prohibited_cause(name: str, cells: pd.Series, settings: Settings) -> str | None:
    us = settings.jurisdiction == "us"
    if basis := basis_of_name(name, us):
        return f"a prohibited basis by its name: {basis}"
    if us and (is_birth(name) or (is_age(name) and not in_years(cells, settings))):
        return "an age that is not given in years, so the rule for applicants of 62 and over cannot be enforced on it"
    if not isinstance(cells.dtype, pd.CategoricalDtype) or len(cells.cat.categories) > MOST_LEVELS:
        return None
    rows = level_rows(cells)
    if found := basis_of_values(name, rows):
        return f"a prohibited basis by its values: {found[0]} ({listed(found[1], 4)})"
    if us and (found := basis_of_levels(rows)):
        return f"has a category that may not be scored: {found[0]} ({listed(found[1], 4)})"
    return None


def in_years(cells: pd.Series, settings: Settings) -> bool:
    """Whether an age is a number of years, and not bands, their codes, a flag or a count of days."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return False
    numbers = cells.to_numpy()
    ages = numbers[np.isfinite(numbers) & ~np.isin(numbers, list(settings.specials(str(cells.name))))]
    return bool(len(ages)) and bool(16 <= np.median(ages) <= OLDEST)


def _stated(bins: Bins, protected: dict[str, pd.Categorical], share: float) -> str | None:
    for name, group in protected.items():
        if not 1 < len(group.categories) <= MOST_LEVELS:
            continue
        table = bins.table(group.codes, len(group.categories))
        telling = _telling(table, share)
        rows = telling.sum(axis=1)
        if bins.is_measure and rows[BLANK + 1 :].sum() < table.sum() / 2:
            # The far tail of any measure that differs between groups is one group. That is for the review to judge.
            telling[BLANK + 1 :] = 0
        sizeable = telling[table.sum(axis=1) >= _FEWEST].sum() >= SIZEABLE * table.sum()
        if sizeable or (telling.sum(axis=0) > table.sum(axis=0) / 2).any():
            return (
                f"all but states {name}: {telling.sum() / table.sum():.0%} of applicants have a value "
                f"that is at least {share:.0%} one group"
            )
    return None


def _telling(table: NDArray[np.intp], share: float) -> NDArray[np.intp]:
    """The counts of those bins that are nearly all one group, beyond both chance and that group's own share."""
    rows, overall = table.sum(axis=1, keepdims=True), table.sum(axis=0) / max(table.sum(), 1)
    others = rows - table
    pure = (table >= share * rows) & (others <= max(1 - share, 0.02) * 5 * (1 - overall) * rows)
    return np.where(pure & (overall**rows < _CHANCE), table, 0)


def is_sex(cells: pd.Series) -> bool:
    """Whether a typed column is the applicant's sex, by its name or by its categories."""
    name = str(cells.name)
    by_values = basis_of_values(name, level_rows(cells)) if level_rows(cells) else None
    return 1 < cells.nunique() <= 6 and "sex" in (basis_of_name(name, us=False), by_values and by_values[0])
