"""What becomes of repeated rows and repeat borrowers: they are dropped, or kept on one side of every split."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.settings.settings import Settings
from scorecard.table.borrowers import find_borrowers
from scorecard.table.duplicates import Repeats, find_repeats
from scorecard.table.kinds import Typed
from scorecard.table.record import Role
from scorecard.table.rows import Selection
from scorecard.table.unfit import is_id

Borrowers = NDArray[np.intp] | None


def settle_copies(
    selection: Selection,
    columns: Mapping[str, Typed],
    roles: Mapping[str, Role],
    inputs: Collection[str],
    settings: Settings,
) -> tuple[Borrowers, str | None]:
    """Drop duplicates, and say which kept rows belong on one side of a split: a borrower's, or else a row's copies.

    With them comes the column that tells borrowers apart, if it was found in the file and not named.
    """
    unnamed = [name for name, role in roles.items() if role in ("candidate", "ignored")]
    named = [name for name, role in roles.items() if role == "id"]
    ids = named + [name for name in unnamed if is_id(pd.Series(columns[name], name=name, copy=False))]
    codes = {name: settings.specials(name) for name in inputs if name not in ids}
    repeats = find_repeats(columns, codes, has_id=bool(named))
    _drop(selection, repeats, settings.duplicates)
    kept = slice(None) if selection.kept.all() else selection.kept
    twins = None
    if settings.duplicates == "keep":
        exact = Repeats(repeats.rows[kept], repeats.copies[kept], repeats.patterns[kept])
        twins = _twins(selection, exact, "exactly", "as asked")
    if named and (borrowers := _borrowers(np.asarray(columns[named[0]][kept], np.float64))) is not None:
        return borrowers, None
    if found := find_borrowers({name: columns[name][kept] for name in unnamed}):
        return _found_borrowers(selection, *found), found[0]
    if ids and twins is None:
        rest = {name: column[kept] for name, column in columns.items() if name not in ids}
        renumbered = find_repeats(rest, codes, has_id=False)
        twins = _twins(selection, renumbered, "in all but its id", "as they may be different loans")
    return twins, None


def _found_borrowers(selection: Selection, column: str, ids: NDArray[np.float64]) -> Borrowers:
    count = len(np.unique(ids[np.isfinite(ids)])) + np.isnan(ids).sum()
    selection.notices.append(
        f"{column} was taken as the borrower's id: the {len(ids):,} rows belong to {count:,} borrowers. Each "
        "borrower's rows stay on one side of every split. If another column names the borrower, give it with --id."
    )
    return _borrowers(ids)


def _drop(selection: Selection, repeats: Repeats, choice: str) -> None:
    selection.duplicates, rows = int((repeats.rows & selection.kept).sum()), int(selection.kept.sum())
    chosen = {"auto": repeats.copies, "drop": repeats.rows, "keep": np.zeros_like(repeats.rows)}
    if count := selection.leave_out(chosen[choice], "an exact duplicate of an earlier row"):
        why = "as asked" if choice == "drop" else "being far more than chance would give"
        selection.notices.append(
            f"{count:,} of {rows:,} rows repeat an earlier row exactly. They were dropped before splitting, {why}."
        )


def _twins(selection: Selection, repeats: Repeats, how: str, why: str) -> Borrowers:
    """Each row that is kept with its copies, as one borrower."""
    if not repeats.copies.any():
        return None
    selection.notices.append(
        f"{repeats.copies.sum():,} of {len(repeats.copies):,} rows repeat an earlier row {how}, far more than chance "
        f"would give. They were kept, {why}, and count more than once."
    )
    copied = np.isin(repeats.patterns, repeats.patterns[repeats.copies])
    return _borrowers(np.where(copied, pd.factorize(repeats.patterns)[0], np.nan))


def _borrowers(ids: NDArray[np.float64]) -> Borrowers:
    """None if every row is a borrower of its own, as a row with no id is."""
    borrowers, found = pd.factorize(np.where(np.isnan(ids), -1.0 - np.arange(len(ids)), ids))
    return borrowers if len(found) < len(borrowers) else None
