"""Which rows of a sheet are loans to learn from. Each row that is left out is counted once, under its first cause."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from scorecard.errors import listed
from scorecard.table.dates import Days
from scorecard.table.periods import open_periods
from scorecard.values.numbers import Numbers

Mask = NDArray[np.bool_]
FEWEST_ROWS = 10


@dataclass
class Selection:
    kept: Mask
    left_out: dict[str, int] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    duplicates: int = 0

    def leave_out(self, rows: Mask, cause: str) -> int:
        if count := int((rows & self.kept).sum()):
            self.left_out[cause] = count
            self.kept = self.kept & ~rows
        return count

    def leave_out_open(self, levels: NDArray[np.intp], labels: list[str], dates: Days | None, weights: Numbers) -> None:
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
            dated = np.where(self.kept | is_open, dates, np.datetime64("NaT", "D"))
            self._leave_out_periods(levels, *open_periods(dated, is_open, weights))

    def _leave_out_periods(self, levels: NDArray[np.intp], rows: Mask, periods: list[str]) -> None:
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


def _rows(count: int) -> str:
    return "1 row was" if count == 1 else f"{count:,} rows were"
