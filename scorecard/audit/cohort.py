"""The people whom an audit describes, their groups, and their columns in bins."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.audit.estimates import Floats, Mask
from scorecard.errors import InputError, listed
from scorecard.model.inputs import Outcome
from scorecard.settings.settings import Settings
from scorecard.table.book import Book
from scorecard.table.groups import groups
from scorecard.values.categories import to_categories
from scorecard.values.names import key
from scorecard.values.numbers import to_numbers

MOST_GROUPS = 12
"""Only this many groups of a column are compared, the largest."""

FEWEST_AMONG_MANY = 10

FEWEST = 30
"""The rows that a group needs to be tested for proxies, or to be chosen as the reference."""

BINS = 10
BACKGROUND = 1000


@dataclass(frozen=True)
class Bins:
    """A column in few parts: tenths of its numbers from low to high, then categories, special codes and blank."""

    codes: NDArray[np.intp]
    ranges: int  # this many codes, from 0, stand for ranges of numbers
    names: tuple[str, ...]  # of the codes after those; blank is the last

    @property
    def size(self) -> int:
        return self.ranges + len(self.names)

    @property
    def blank(self) -> Mask:
        return self.codes == self.size - 1


@dataclass(frozen=True)
class Cohort:
    frame: pd.DataFrame
    weights: Floats  # all above zero
    levels: NDArray[np.intp]  # from 0 for the worst outcome; -1 for none
    outcome: Outcome
    groups: dict[str, pd.Categorical]  # by protected column
    specials: Mapping[str, tuple[float, ...]]  # the special codes of every number column; others are categories
    inputs: tuple[str, ...] = ()  # in a build, the columns that a model might have used

    @classmethod
    def of(cls, book: Book, settings: Settings) -> "Cohort":
        numbers = {str(name): tuple(settings.specials(str(name))) for name in book.frame.select_dtypes("number")}
        whole = cls(book.frame, book.weights, book.levels, book.outcome, groups(book.protected), numbers, book.inputs)
        return whole if book.weights.all() else whole.take(np.flatnonzero(book.weights))

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def known(self) -> Mask:
        return self.levels >= 0

    @property
    def bad(self) -> Mask:
        return self.known & (self.levels < self.outcome.bad_levels)

    def take(self, rows: NDArray[np.intp]) -> "Cohort":
        found = {name: members.take(rows) for name, members in self.groups.items()}
        frame = self.frame.take(rows).reset_index(drop=True)
        return replace(self, frame=frame, weights=self.weights[rows], levels=self.levels[rows], groups=found)

    def sampled(self, group_rows: int, seed: int) -> "Cohort":
        """About `group_rows` of each larger group and all of each smaller one, weighted back to the whole."""
        if len(self) <= group_rows:
            return self
        chance = np.full(len(self), group_rows / len(self))
        for protected in self.groups:
            for rows in self.members(protected).values():
                chance[rows] = np.maximum(chance[rows], min(1, group_rows / rows.sum()))
        kept = np.flatnonzero(np.random.default_rng(seed).random(len(self)) < chance)
        return replace(self, weights=self.weights / chance).take(kept)

    def draw(self, count: int, seed: int, among: Mask | None = None) -> NDArray[np.intp]:
        """Rows in proportion to their weights, in random order. With equal weights none comes twice before all came."""
        rows = np.random.default_rng(seed).permutation(len(self) if among is None else np.flatnonzero(among))
        ends = self.weights[rows].cumsum()
        return rows[np.searchsorted(ends, (np.arange(count) + 0.5) / count * ends[-1])]

    def background(self, seed: int) -> pd.DataFrame:
        """The applicants against whom SHAP values are measured."""
        return self.frame.take(self.draw(min(BACKGROUND, len(self)), seed))

    def members(self, protected: str, fewest: int = 1) -> dict[str, Mask]:
        """The rows of each group that has `fewest` or more, the largest first."""
        found = self.groups[protected]
        sizes = np.bincount(found.codes[found.codes >= 0], minlength=len(found.categories))
        if np.count_nonzero(sizes) > MOST_GROUPS:  # the rare values of such a column could name people
            fewest = max(fewest, FEWEST_AMONG_MANY)
        largest = np.argsort(-sizes, kind="stable")[:MOST_GROUPS]
        return {str(found.categories[code]): found.codes == code for code in largest if sizes[code] >= fewest}

    def bins(self, column: str) -> Bins:
        if column not in self._bins:
            self._bins[column] = _bins(self.frame[column], self.specials.get(column))
        return self._bins[column]

    @cached_property
    def _bins(self) -> dict[str, Bins]:
        return {}


def _bins(cells: pd.Series, specials: tuple[float, ...] | None) -> Bins:
    if specials is None:
        found = to_categories(cells)
        codes = np.where(found.codes < 0, len(found.categories), found.codes.astype(np.intp))
        return Bins(codes, 0, (*found.categories, "blank"))
    numbers = to_numbers(cells)
    amounts = np.isfinite(numbers) & ~np.isin(numbers, specials)
    _, ranks, counts = np.unique(numbers[amounts], return_inverse=True, return_counts=True)
    tenths = (BINS * (counts.cumsum() - counts / 2) / max(amounts.sum(), 1)).astype(np.intp)
    parts = np.arange(len(counts)) if len(counts) <= BINS + 2 else np.unique(tenths, return_inverse=True)[1]
    ranges = int(parts.max(initial=-1)) + 1
    codes = np.full(len(numbers), ranges + len(specials) + 1)
    codes[amounts] = parts[ranks]
    for code, special in enumerate(specials, ranges):
        codes[numbers == special] = code
    codes[np.isinf(numbers)] = ranges + len(specials)
    return Bins(codes, ranges, (*(f"code {special:g}" for special in specials), "unreadable", "blank"))


def set_reference(protected: str, names: Mapping[str, object], settings: Settings) -> str | None:
    """The reference group that the settings name for a column, if it is among `names`."""
    given = {key(column): key(group) for column, group in settings.audit.reference.items()}.get(key(protected))
    return next((name for name in names if key(name) == given), None)


def check_references(cohort: Cohort, settings: Settings) -> None:
    """Refuse a reference group that the data does not hold, before any work is done."""
    columns = {key(protected): protected for protected in cohort.groups}
    for column, group in settings.audit.reference.items():
        if key(column) not in columns:
            raise InputError(f"A reference group is set for {column!r}, which is not a protected column.")
        names = cohort.members(columns[key(column)])
        if set_reference(column, names, settings) is None:
            raise InputError(f"{column!r} has no group {group!r} to be the reference. Its groups are {listed(names)}.")
