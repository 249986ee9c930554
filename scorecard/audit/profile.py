"""How the groups differ before any model is fitted, since that is where proxies come from."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from scorecard.audit.explanation import bin_name
from scorecard.audit.proxies import Examiner
from scorecard.intake.book import Book
from scorecard.stats.estimates import Floats, Mask, Members, Rate, rate
from scorecard.stats.membership import size, worth
from scorecard.stats.small_cells import shown_outcomes
from scorecard.values.numbers import to_numbers
from scorecard.words.findings import Finding


@dataclass(frozen=True)
class ColumnProfile:
    column: str
    label: str
    reveals: float | None  # the highest AUC over the groups tested
    level: str | Finding | None  # for categories, the one whose share differs most between the groups
    by_group: dict[str, float | None]  # the share at that level, or the mean amount
    blank: dict[str, float | None]


@dataclass(frozen=True)
class Profile:
    rows: dict[str, int]
    bad: dict[str, Rate | None]
    outcomes: dict[str, tuple[Rate | None, ...]]  # the share at each level, worst first
    columns: tuple[ColumnProfile, ...]  # the most revealing first


def profile(whole: Book, examiner: Examiner, protected: str, labels: Mapping[str, str], fewest: int) -> Profile:
    """Outcomes are those of the `whole` book, and columns those of the examiner's sample of it."""
    members = whole.members(protected, fewest)
    sampled = {name: rows for name, rows in examiner.book.members(protected).items() if name in members}
    columns = [_column(name, label, examiner, protected, sampled, fewest) for name, label in labels.items()]

    def share(hit: Mask, rows: Members) -> Rate | None:
        return shown_outcomes(rate(hit, rows * whole.known, whole.weights), fewest)

    levels = range(len(whole.outcome.names))
    return Profile(
        {name: size(rows) for name, rows in members.items()},
        {name: share(whole.bad, rows) for name, rows in members.items()},
        {name: tuple(share(whole.levels == level, rows) for level in levels) for name, rows in members.items()},
        tuple(sorted(columns, key=lambda column: -(column.reveals or 0))),
    )


def _column(
    name: str, label: str, examiner: Examiner, protected: str, members: dict[str, Members], fewest: int
) -> ColumnProfile:
    book, level = examiner.book, None
    bins, weights = book.bins(name), book.weights

    def by_group(values: Floats | Mask, among: Mask | bool = True) -> dict[str, float | None]:
        return {group: _mean(values, rows * among, weights, fewest) for group, rows in members.items()}

    if bins.ranges or not members:
        figures = by_group(to_numbers(book.frame[name]), bins.codes < bins.ranges)
    else:
        shares = [np.bincount(bins.codes, weights * r, bins.size) / (weights @ r) for r in members.values()]
        spread = np.where(np.bincount(bins.codes, minlength=bins.size) >= fewest, np.ptp(shares, axis=0), -1)
        level = bin_name(bins.values[spread.argmax() - bins.ranges]) if spread.max() >= 0 else None
        figures = by_group(bins.codes == spread.argmax(), level is not None)
    return ColumnProfile(name, label, examiner.reveals(name, protected), level, figures, by_group(bins.blank))


def _mean(values: Floats | Mask, rows: Members, weights: Floats, fewest: int) -> float | None:
    counted = rows != 0
    if worth(rows) < fewest or weights @ rows <= 0:
        return None
    mean = np.average(values[counted], weights=(weights * rows)[counted])
    return float(np.clip(mean, values[counted].min(), values[counted].max()))
