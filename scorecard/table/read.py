"""A file or frame to a sheet. A file's format is known by its first bytes, whatever its name."""

import gzip
import hashlib
import zlib
from collections.abc import Collection
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from scorecard.errors import InputError
from scorecard.files import PathName
from scorecard.settings.settings import Settings
from scorecard.table.limits import LONGEST_CELL, check_width, long_cell
from scorecard.table.margins import blank_rows, without_margins
from scorecard.table.sheet import Sheet
from scorecard.values.names import has_column
from scorecard.values.text import as_arrow, is_text, is_typed, spell, to_text

_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read(
    source: PathName | pd.DataFrame,
    settings: Settings,
    expected: Collection[str] = (),
    percents: Collection[str] = (),
    *,
    amounts: Collection[str] = (),
    hashed: bool = True,
) -> Sheet:
    """The header is the row that names the `expected` columns and those in the settings.

    In the columns `percents`, and those whose unit is %, a workbook's cell that is displayed as 83.7% is 83.7.
    `amounts` are columns known to hold numbers, which can then be read sooner.
    Only a build records the data's hash, so other readers turn `hashed` off.
    """
    percents = [*percents, *(name for name, own in settings.columns.items() if own.unit == "%")]
    roles = (settings.target, settings.id, settings.date, settings.weight, *settings.protected)
    expected = [*expected, *filter(None, roles), *settings.ignore, *settings.allow, *settings.columns]
    if isinstance(source, pd.DataFrame):
        return _from_frame(source, settings, expected, hashed)
    if not isinstance(source, str | PathLike):
        raise InputError(f"The data must be a path or a pandas DataFrame, not {type(source).__name__}.")
    name, content, separator = Path(source).name, _load(Path(source)), None
    sha256 = hashlib.sha256(content).hexdigest() if hashed else ""
    if content.startswith(b"\x1f\x8b"):
        content = _unzip(content, name)
    if content.startswith(b"PAR1"):
        frame, notes = _parquet(content, name), list[str]()
    else:
        if content.startswith(_WORKBOOK):
            from scorecard.table.workbook import read_workbook

            frame, notes = read_workbook(content, name, expected, settings.sheet, percents)
        else:
            from scorecard.table.delimited import read_delimited

            amounts = () if settings.decimal == "," else amounts
            frame, separator, notes = read_delimited(content, name, expected, settings.encoding, amounts)
        frame, margins = without_margins(frame)
        frame, notes = _named(frame).infer_objects(), notes + margins
    _check_size(frame, name)
    from_spreadsheet = content.startswith(_WORKBOOK) or separator in (";", "\t")
    return Sheet(frame, sha256, name, tuple(notes), settings.decimal, separator, from_spreadsheet)


def _load(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def _unzip(content: bytes, name: str) -> bytes:
    try:
        return gzip.decompress(content)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{name} is a damaged gzip file: {error}.") from error


def _parquet(content: bytes, name: str) -> pd.DataFrame:
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(content))
        check_width(len(file.schema_arrow), name)
        table = file.read()
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{name} is a damaged Parquet file: {error}") from error
    table = table.drop_columns([column for column in table.column_names if column.startswith("__index_level_")])
    # As floats, whole numbers with a gap among them would lose the last digits of a long id.
    exact = lambda kind: pd.ArrowDtype(kind) if pa.types.is_integer(kind) else None  # noqa: E731
    return _named(table.to_pandas(ignore_metadata=True, types_mapper=exact))


def _from_frame(source: pd.DataFrame, settings: Settings, expected: Collection[str], hashed: bool) -> Sheet:
    check_width(source.shape[1], "The DataFrame")
    levels = [name for name in source.index.names if name and has_column(expected, str(name))]
    if levels := [name for name in levels if not has_column(source.columns, str(name))]:
        source = source.reset_index(levels)
    frame = _named(source.reset_index(drop=True))
    for position in np.flatnonzero(frame.dtypes == pd.ArrowDtype(pa.string_view())).tolist():  # pandas cannot use it
        frame.isetitem(position, as_arrow(frame.iloc[:, position]).cast(pa.large_string()).to_pandas().array)
    _check_size(frame, "The DataFrame")
    return Sheet(frame, _hash(frame) if hashed else "", "DataFrame", decimal=settings.decimal)


def _hash(frame: pd.DataFrame) -> str:
    digest = hashlib.sha256(repr(list(frame.columns)).encode())
    for _, cells in frame.items():
        plain = cells if is_typed(cells) and cells.dtype != np.longdouble else to_text(cells).to_pandas()
        digest.update(pd.util.hash_pandas_object(plain, index=False).to_numpy().tobytes())
    return digest.hexdigest()


def _named(frame: pd.DataFrame) -> pd.DataFrame:
    """A column with no name is called by its position, or dropped if it has no values either."""
    names = [" ".join(spell(str(name)).splitlines()) for name in frame.columns]
    kept = [at for at, name in enumerate(names) if name or len(blank_rows(frame.iloc[:, [at]])) < len(frame)]
    frame = frame if len(kept) == len(names) else frame.iloc[:, kept]
    return frame.set_axis([names[at] or f"column {at + 1}" for at in kept], axis=1)


def _check_size(frame: pd.DataFrame, name: str) -> None:
    if not frame.shape[1]:
        raise InputError(f"{name} is empty.")
    for column, cells in frame.items():
        if len(str(column)) > LONGEST_CELL:
            raise long_cell(f"The header of {name}")
        if is_text(cells) and (pc.max(pc.binary_length(text := as_arrow(cells))).as_py() or 0) > LONGEST_CELL:
            row = pc.index(pc.greater(pc.utf8_length(text), LONGEST_CELL), True).as_py()
            if row >= 0:
                raise long_cell(f"Row {row + 1} of {column!r}")
