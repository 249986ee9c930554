"""What becomes of repeated rows and repeat borrowers: they are dropped, or kept on one side of every split."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.intake.borrowers import find_borrowers
from scorecard.intake.duplicates import Repeats, find_repeats
from scorecard.intake.kinds import Typed
from scorecard.intake.record import Role
from scorecard.intake.rows import Selection
from scorecard.intake.unfit import is_id
from scorecard.settings.settings import Settings
from scorecard.words.findings import Finding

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
        twins = _twins(selection, exact, "copies.kept")
    if named and (borrowers := _borrowers(np.asarray(columns[named[0]][kept], np.float64))) is not None:
        return borrowers, None
    if detected := find_borrowers({name: columns[name][kept] for name in unnamed}):
        return _found_borrowers(selection, *detected), detected[0]
    if ids and twins is None:
        rest = {name: column[kept] for name, column in columns.items() if name not in ids}
        renumbered = find_repeats(rest, codes, has_id=False)
        twins = _twins(selection, renumbered, "copies.renumbered")
    return twins, None


def _found_borrowers(selection: Selection, column: str, ids: NDArray[np.float64]) -> Borrowers:
    count = len(np.unique(ids[np.isfinite(ids)])) + np.isnan(ids).sum()
    selection.notices.append(Finding("borrowers.found", column=column, rows=len(ids), borrowers=count))
    return _borrowers(ids)


def _drop(selection: Selection, repeats: Repeats, choice: str) -> None:
    selection.duplicates, rows = int((repeats.rows & selection.kept).sum()), int(selection.kept.sum())
    chosen = {"auto": repeats.copies, "drop": repeats.rows, "keep": np.zeros_like(repeats.rows)}
    if count := selection.leave_out(chosen[choice], Finding("rows.duplicate")):
        selection.notices.append(
            Finding("copies.asked" if choice == "drop" else "copies.dropped", copies=count, rows=rows)
        )


def _twins(selection: Selection, repeats: Repeats, code: str) -> Borrowers:
    """Each row that is kept with its copies, as one borrower."""
    if not repeats.copies.any():
        return None
    selection.notices.append(Finding(code, copies=int(repeats.copies.sum()), rows=len(repeats.copies)))
    copied = np.isin(repeats.patterns, repeats.patterns[repeats.copies])
    return _borrowers(np.where(copied, pd.factorize(repeats.patterns)[0], np.nan))


def _borrowers(ids: NDArray[np.float64]) -> Borrowers:
    """None if every row is a borrower of its own, as a row with no id is."""
    borrowers, distinct = pd.factorize(np.where(np.isnan(ids), -1.0 - np.arange(len(ids)), ids))
    return borrowers if len(distinct) < len(borrowers) else None
