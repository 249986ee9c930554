"""Which rows of a sheet are loans to learn from. Each row that is left out is counted once, under its first cause."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.errors import listed
from scorecard.settings.settings import Settings
from scorecard.table.duplicates import Repeats, find_repeats
from scorecard.table.kinds import Typed
from scorecard.table.periods import open_periods

Mask = NDArray[np.bool_]
FEWEST_ROWS = 10


@dataclass
class Selection:
    kept: Mask
    left_out: dict[str, int] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    duplicates: int = 0
    twins: NDArray[np.float64] | None = None  # a number shared by kept rows that are copies; NaN for the others

    def leave_out(self, rows: Mask, cause: str) -> int:
        if count := int((rows & self.kept).sum()):
            self.left_out[cause] = count
            self.kept = self.kept & ~rows
        return count

    def leave_out_open(self, levels: NDArray[np.intp], labels: list[str], dates: NDArray[np.datetime64] | None) -> None:
        """Loans with no outcome yet and, if there are dates, the periods in which they are the majority."""
        is_open = (levels < 0) & self.kept
        if count := self.leave_out(is_open, "no outcome yet"):
            which = f" (labelled {listed(labels, 6)})" if labels else ""
            self.notices.append(f"{_rows(count)} left out for having no outcome yet{which}.")
        if dates is None:
            if count > len(levels) / 10:
                self.notices.append(
                    "Bad loans tend to end early, so with this many still open the bad rate may be too high. "
                    "With --date, periods in which most loans are open are left out."
                )
            return
        if undated := self.leave_out(np.isnat(dates), "no date"):
            self.notices.append(f"{_rows(undated)} left out for having no date.")
        if count:
            self._leave_out_periods(levels, np.where(self.kept | is_open, dates, np.datetime64("NaT")), is_open)

    def _leave_out_periods(self, levels: NDArray[np.intp], dates: NDArray[np.datetime64], is_open: Mask) -> None:
        rows, periods = open_periods(dates, is_open)
        rest = levels[self.kept & ~rows]
        if periods and (len(rest) < max(FEWEST_ROWS, self.kept.sum() / 10) or rest.min() == rest.max()):
            self.notices.append(
                "Most loans are still open in nearly every period, so none was left out. "
                "Bad loans tend to end early, and the bad rate may be too high."
            )
        elif count := self.leave_out(rows, "from a period in which most loans are still open"):
            span = ", ".join(periods) if len(periods) <= 4 else f"{len(periods)} periods, {periods[0]} to {periods[-1]}"
            self.notices.append(
                f"{_rows(count)} left out although closed, because most loans of the same period are still open "
                f"({span}) and early defaults would inflate the bad rate."
            )

    def leave_out_duplicates(
        self, columns: Mapping[str, Typed], inputs: Mapping[str, Iterable[float]], settings: Settings
    ) -> None:
        repeats = find_repeats(columns, inputs, has_id=settings.id is not None)
        self.duplicates, rows = int((repeats.rows & self.kept).sum()), int(self.kept.sum())
        chosen = {"auto": repeats.copies, "drop": repeats.rows, "keep": np.zeros_like(repeats.rows)}
        if count := self.leave_out(chosen[settings.duplicates], "an exact duplicate of an earlier row"):
            why = "as asked" if settings.duplicates == "drop" else "being far more than chance would give"
            self.notices.append(
                f"{count:,} of {rows:,} rows repeat an earlier row exactly. They were dropped before splitting, {why}."
            )
        if settings.duplicates == "keep":
            self._pair_up(repeats, "exactly", "as asked")

    def pair_up_renumbered(self, columns: Mapping[str, Typed], inputs: Mapping[str, Iterable[float]]) -> None:
        """Copies under fresh ids may be different loans, so they stay. `columns` are all but the ids."""
        rows = slice(None) if self.kept.all() else self.kept
        repeats = find_repeats({name: column[rows] for name, column in columns.items()}, inputs, has_id=False)
        self._pair_up(repeats, "in all but its id", "as they may be different loans", rows)

    def _pair_up(self, repeats: Repeats, how: str, why: str, rows: slice | Mask = slice(None)) -> None:
        if count := int((repeats.copies & self.kept[rows]).sum()):
            self.twins = np.full(len(self.kept), np.nan)
            copied = np.isin(repeats.patterns, repeats.patterns[repeats.copies])
            self.twins[rows] = np.where(copied, pd.factorize(repeats.patterns)[0], np.nan)
            self.notices.append(
                f"{count:,} of {self.kept.sum():,} rows repeat an earlier row {how}, far more than chance would give. "
                f"They were kept, {why}, and count more than once."
            )


def _rows(count: int) -> str:
    return "1 row was" if count == 1 else f"{count:,} rows were"
