"""Files whose columns carry their own types: Parquet, SAS, Stata and SPSS."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from scorecard.errors import InputError
from scorecard.io.limits import check_width
from scorecard.io.parts import PART_BYTES, numbered

_CELL_BYTES = 8


@contextmanager
def _parquet(path: Path, name: str) -> Iterator[Any]:
    from pyarrow.parquet import ParquetFile

    try:
        with ParquetFile(path, buffer_size=1 << 16, pre_buffer=False) as file:
            check_width(len(file.schema_arrow), name)
            yield file
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{name} is a damaged Parquet file: {error}") from error


def parquet_rows(path: Path, name: str) -> int:
    with _parquet(path, name) as file:
        return file.metadata.num_rows


@numbered
def parquet_parts(path: Path, name: str) -> Iterator[pd.DataFrame]:
    with _parquet(path, name) as file:
        rows = PART_BYTES // _CELL_BYTES // max(len(file.schema_arrow), 1) + 1
        for batch in file.iter_batches(rows) if file.metadata.num_rows else [file.schema_arrow.empty_table()]:
            batch = batch.drop_columns([each for each in batch.column_names if each.startswith("__index_level_")])
            yield batch.to_pandas(ignore_metadata=True, types_mapper=_exact)


def _exact(kind: pa.DataType) -> pd.ArrowDtype | None:
    """Otherwise a gap would change the type of its part of a column, and a long id would lose its last digits."""
    return pd.ArrowDtype(kind) if pa.types.is_integer(kind) or pa.types.is_boolean(kind) else None


def read_statistical(path: Path, name: str, program: str, encoding: str | None) -> pd.DataFrame:
    """A value that has a label is read as that label, which is what the program shows."""
    import pyreadstat

    labelled = {"apply_value_formats": True, "formats_as_category": False}
    readers: dict[str, tuple[Any, dict[str, bool]]] = {
        "SAS": (pyreadstat.read_sas7bdat, {}),
        "Stata": (pyreadstat.read_dta, labelled),
        "SPSS": (pyreadstat.read_sav, labelled),
    }
    reader, options = readers[program]
    try:
        frame, _ = reader(str(path), encoding=encoding, dates_as_pandas_datetime=True, **options)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
        raise InputError(
            f"{name} cannot be read as a {program} file: {error}. Save it again, or give its --encoding."
        ) from error
    check_width(frame.shape[1], name)
    return frame
