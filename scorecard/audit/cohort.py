"""The people whom an audit describes, their groups, and their columns in bins."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.errors import InputError, listed
from scorecard.model.inputs import Outcome
from scorecard.settings.settings import Settings
from scorecard.stats.approvals import members, named_reference
from scorecard.stats.auc import Auc, auc
from scorecard.stats.bins import Bins, to_bins
from scorecard.stats.estimates import Floats, Mask
from scorecard.table.book import Book
from scorecard.table.groups import groups
from scorecard.values.names import key

BACKGROUND = 1000


@dataclass(frozen=True)
class Cohort:
    frame: pd.DataFrame
    weights: Floats  # all above zero
    levels: NDArray[np.intp]  # from 0 for the worst outcome; -1 for none
    outcome: Outcome
    groups: dict[str, pd.Categorical]  # by protected column
    specials: Mapping[str, tuple[float, ...]]  # the special codes of every number column; others are categories
    inputs: tuple[str, ...] = ()  # in a build, the columns that a model might have used
    borrowers: NDArray[np.intp] | None = None

    @classmethod
    def of(cls, book: Book, settings: Settings) -> "Cohort":
        numbers = {str(name): tuple(settings.specials(str(name))) for name in book.frame.select_dtypes("number")}
        whole = cls(
            book.frame,
            book.weights,
            book.levels,
            book.outcome,
            groups(book.protected),
            numbers,
            book.inputs,
            book.borrowers,
        )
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
        borrowers = None if self.borrowers is None else self.borrowers[rows]
        return replace(
            self, frame=frame, weights=self.weights[rows], levels=self.levels[rows], groups=found, borrowers=borrowers
        )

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

    def auc(self, merit: Floats, rows: Mask, fewest: int = 1) -> Auc | None:
        borrowers = None if self.borrowers is None else self.borrowers[rows]
        return auc(self.levels[rows], merit[rows], self.weights[rows], borrowers, fewest)

    def background(self, seed: int) -> pd.DataFrame:
        """The applicants against whom SHAP values are measured."""
        return self.frame.take(self.draw(min(BACKGROUND, len(self)), seed))

    def members(self, protected: str, fewest: int = 1) -> dict[str, Mask]:
        """The rows of each group that has `fewest` or more, the largest first."""
        return members(self.groups[protected], fewest)

    def bins(self, column: str) -> Bins:
        if column not in self._bins:
            self._bins[column] = to_bins(self.frame[column], self.specials.get(column, ()))
        return self._bins[column]

    @cached_property
    def _bins(self) -> dict[str, Bins]:
        return {}


def set_reference(protected: str, names: Mapping[str, object], settings: Settings) -> str | None:
    """The reference group that the settings name for a column, if it is among `names`."""
    given = key(named_reference(settings.audit.reference, protected) or "")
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
