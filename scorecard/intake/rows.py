"""Which rows of a sheet are loans to learn from. Each row that is left out is counted once, under its first cause.

Where a file holds rejected applicants, they stay without an outcome. So do its open loans, or the applicants would
seem to hold too many rejects.
"""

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
    set_aside: dict[Finding, Mask] = field(default_factory=dict)  # cause -> rows that are kept without an outcome

    @property
    def booked(self) -> Mask:
        return np.logical_and.reduce([self.kept, *(~rows for rows in self.set_aside.values())])

    @property
    def unlearnt(self) -> dict[Finding, int]:
        """The rows that are not booked loans, by cause."""
        aside = {cause: int((rows & self.kept).sum()) for cause, rows in self.set_aside.items()}
        return {cause: count for cause, count in (aside | self.left_out).items() if count}

    def leave_out(self, rows: Mask, cause: Finding) -> int:
        if count := int((rows & self.kept).sum()):
            self.left_out[cause] = count
            self.kept = self.kept & ~rows
        return count

    def _withhold(self, rows: Mask, cause: Finding) -> int:
        """Keep loans from being learnt from. Beside rejected applicants, they still count as applicants."""
        if not self.set_aside:
            return self.leave_out(rows, cause)
        self.set_aside[cause] = rows & self.booked
        return int(self.set_aside[cause].sum())

    def leave_out_open(self, levels: NDArray[np.intp], labels: list[str], dates: Days | None, weights: Numbers) -> None:
        """Loans with no outcome yet and, if there are dates, the periods in which they are the majority."""
        is_open = (levels < 0) & self.booked
        if count := self._withhold(is_open, Finding("rows.open")):
            self.notices.append(Finding("left_out.labelled" if labels else "left_out.open", count=count, labels=labels))
        if dates is None:
            if count > len(levels) / 10:
                self.notices.append(Finding("left_out.many_open"))
            return
        if undated := self._withhold(np.isnat(dates), Finding("rows.undated")):
            self.notices.append(Finding("left_out.undated", count=undated))
        if count:
            dated = np.where(self.booked | is_open, dates, np.datetime64("NaT", "D"))
            self._leave_out_periods(levels, *open_periods(dated, is_open, weights))

    def _leave_out_periods(self, levels: NDArray[np.intp], rows: Mask, periods: list[str]) -> None:
        rest = levels[self.booked & ~rows]
        if periods and (len(rest) < max(FEWEST_ROWS, self.booked.sum() / 10) or rest.min() == rest.max()):
            self.notices.append(Finding("left_out.all_open"))
        elif count := self._withhold(rows, Finding("rows.open_period")):
            span = Finding(
                "periods.many" if periods[4:] else "periods", count=len(periods), names=periods, last=periods[-1]
            )
            self.notices.append(Finding("left_out.open_period", count=count, span=span))
