"""Periods in which most loans are still open. Their bad loans have ended early, so they would inflate the bad rate."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

LOANS_A_PERIOD = 50
"""Periods are months, quarters or years: the shortest in which the typical loan has this much company."""


def open_periods(dates: NDArray[np.datetime64], is_open: NDArray[np.bool_]) -> tuple[NDArray[np.bool_], list[str]]:
    """The rows that fall in such a period, and the names of those periods that hold a closed loan."""
    days = pd.Series(dates)
    for length in ("M", "Q", "Y"):
        by_period = pd.Series(is_open).groupby(periods := days.dt.to_period(length))
        if by_period.transform("size").median() >= LOANS_A_PERIOD:
            break
    shares = by_period.mean()
    mostly_open = shares.index[shares > 0.5]
    return periods.isin(mostly_open).to_numpy(), [str(period) for period in mostly_open if shares[period] < 1]
