"""Periods in which most loans are still open. Their bad loans have ended early, so they would inflate the bad rate."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

LOANS_A_PERIOD = 50
"""Periods are months, quarters or years: the shortest in which the typical loan has this much company."""


def open_periods(
    dates: NDArray[np.datetime64], is_open: NDArray[np.bool_], weights: NDArray[np.float64]
) -> tuple[NDArray[np.bool_], list[str]]:
    """The rows that fall in such a period, and the names of those periods that hold a closed loan."""
    days, loans = pd.Series(dates), pd.DataFrame({"open": weights * is_open, "all": weights})
    for length in ("M", "Q", "Y"):
        by_period = loans.groupby(periods := days.dt.to_period(length))
        if by_period["all"].transform("size").median() >= LOANS_A_PERIOD:
            break
    shares = by_period["open"].sum() / by_period["all"].sum()
    mostly_open = shares.index[shares > 0.5]
    return periods.isin(mostly_open).to_numpy(), [str(period) for period in mostly_open if shares[period] < 1]
