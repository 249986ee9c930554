"""Cells to days."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray


def to_dates(cells: pd.Series, date_format: str | None = None) -> NDArray[np.datetime64]:
    return pd.to_datetime(cells, format=date_format or "mixed").to_numpy().astype("datetime64[D]")
