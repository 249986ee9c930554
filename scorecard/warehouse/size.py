"""Whether a book is read into memory or worked on where it lies."""

from os import PathLike
from typing import Any

MOST_ROWS_IN_MEMORY = 1_500_000
"""A Parquet file with more rows goes through DuckDB."""


def lies_elsewhere(data: Any) -> bool:
    if not isinstance(data, str | PathLike):
        return hasattr(type(data), "sparkSession") or hasattr(type(data), "failing_clearly")
    if not str(data).lower().endswith((".parquet", ".pq")):
        return False
    from pyarrow import ArrowException, parquet

    try:
        return parquet.read_metadata(data).num_rows > MOST_ROWS_IN_MEMORY
    except (ArrowException, OSError):
        return False  # the ordinary reader says what is wrong with it
