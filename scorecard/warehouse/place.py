"""Whether a book is read by this package or worked on where it lies."""

from os import PathLike

import pandas as pd


def lies_elsewhere(data: object) -> bool:
    """True of all but a path and a pandas DataFrame. `sources.opened` takes it from there, or refuses it."""
    return not isinstance(data, str | PathLike | pd.DataFrame)
