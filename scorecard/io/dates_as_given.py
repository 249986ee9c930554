"""The dates that a formula reads. A cell that is no date refers its applicant, and does not stop the file."""

import numpy as np
import pandas as pd

from scorecard.io.dates import are_dates, to_dates
from scorecard.values.days import FIRST_DAY, LAST_DAY, to_days
from scorecard.values.numbers import Numbers
from scorecard.values.text import distinct, to_text

_NO_DAY = r"^\d{4}-\d\d-\d\d|(31.12|12.31).9999"  # the first spelling is read as it stands, or not at all


def read_days(cells: pd.Series, date_format: str | None) -> Numbers:
    """As `to_days` gives them, from a whole column in any spelling that `to_dates` knows."""
    days = to_days(cells)
    codes, values = distinct(cells)
    texts = to_text(pd.Series(values)).to_pandas()
    spelt = (texts.str.contains(r"\d\d") & (texts.str.count(_NO_DAY) == 0)).to_numpy()
    if spelt.any() and (date_format or are_dates(texts[spelt])):
        rows = np.append(spelt, False)[codes]
        read = to_dates(cells.where(rows), date_format)[rows].astype(np.float64)
        days[rows] = np.where((read >= FIRST_DAY) & (read <= LAST_DAY), read, np.inf)
    return days
