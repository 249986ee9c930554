"""Which rows of a sheet are loans to learn from. Each row that is left out is counted once, under its first cause."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from scorecard.intake.periods import open_periods
from scorecard.io.dates import Days
from scorecard.values.numbers import Numbers
from scorecard.words.findings import Finding

Mask = NDArray[np.bool_]
FEWEST_ROWS = 10


@dataclass
class Selection:
    kept: Mask
    left_out: dict[Finding, int] = field(default_factory=dict)
    notices: list[Finding] = field(default_factory=list)
    duplicates: int = 0

    def leave_out(self, rows: Mask, cause: Finding) -> int:
        if count := int((rows & self.kept).sum()):
            self.left_out[cause] = count
            self.kept = self.kept & ~rows
        return count

    def leave_out_open(self, levels: NDArray[np.intp], labels: list[str], dates: Days | None, weights: Numbers) -> None:
        """Loans with no outcome yet and, if there are dates, the periods in which they are the majority."""
        is_open = (levels < 0) & self.kept
        if count := self.leave_out(is_open, Finding("rows.open")):
            self.notices.append(Finding("left_out.labelled" if labels else "left_out.open", count=count, labels=labels))
        if dates is None:
            if count > len(levels) / 10:
                self.notices.append(Finding("left_out.many_open"))
            return
        if undated := self.leave_out(np.isnat(dates), Finding("rows.undated")):
            self.notices.append(Finding("left_out.undated", count=undated))
        if count:
            dated = np.where(self.kept | is_open, dates, np.datetime64("NaT", "D"))
            self._leave_out_periods(levels, *open_periods(dated, is_open, weights))

    def _leave_out_periods(self, levels: NDArray[np.intp], rows: Mask, periods: list[str]) -> None:
        rest = levels[self.kept & ~rows]
        if periods and (len(rest) < max(FEWEST_ROWS, self.kept.sum() / 10) or rest.min() == rest.max()):
            self.notices.append(Finding("left_out.all_open"))
        elif count := self.leave_out(rows, Finding("rows.open_period")):
            span = Finding(
                "periods.many" if periods[4:] else "periods", count=len(periods), names=periods, last=periods[-1]
            )
            self.notices.append(Finding("left_out.open_period", count=count, span=span))
