"""Cells to float64. NaN is a blank; infinity is a value that could not be read."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray


def to_numbers(cells: pd.Series) -> NDArray[np.float64]:
    if pd.api.types.is_numeric_dtype(cells):
        return cells.to_numpy(dtype=np.float64, na_value=np.nan)
    text = cells.astype("str").str.strip()
    numbers = pd.to_numeric(text, errors="coerce").to_numpy(dtype=np.float64, na_value=np.nan)
    return np.where(np.isnan(numbers) & (text.fillna("") != "").to_numpy(), np.inf, numbers)
