"""Dates as numbers of days since 1970, with NaN for a blank and infinity for what is no date.

Only a column of a date type and text such as 2024-01-31 are read, because every engine reads those alike. A time of
day is dropped. The readers of files first turn other spellings into this one.
"""

import numpy as np
import pandas as pd

from scorecard.values.numbers import Numbers
from scorecard.values.text import distinct, to_text

FIRST_DAY, LAST_DAY = -25202, 47481  # 1901 to 2099: outside lie placeholders, such as 1900-01-01 and 9999-12-31
ISO_DATE = (
    "^((190[1-9]|19[1-9][0-9]|20[0-9][0-9])-"
    "((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)"
    "|(190[48]|19[2468][048]|20[02468][048]|(19|20)[13579][26])-02-29)([ T].*)?$"
)
"""Exactly the days of those years, since some engines stop at a day that the calendar lacks and others carry it on."""


def to_days(cells: pd.Series) -> Numbers:
    codes, values = distinct(cells)
    texts = to_text(pd.Series(values)).to_pandas()
    days = np.where(texts == "", np.nan, np.inf)
    readable = texts.str.match(ISO_DATE).to_numpy(bool)
    days[readable] = np.array(texts[readable].str[:10].tolist(), "datetime64[D]").astype(np.float64)
    return np.append(days, np.nan)[codes]


def iso_date(day: float) -> str:
    return str(np.datetime64(int(day), "D"))
