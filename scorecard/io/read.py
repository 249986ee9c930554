"""A file or frame to a sheet, or to its parts one after another."""

import hashlib
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from scorecard.errors import InputError
from scorecard.files import PathName
from scorecard.io.limits import LONGEST_CELL, check_width, long_cell
from scorecard.io.margins import blank_rows, without_margins
from scorecard.io.parts import Notes, Parts, joined
from scorecard.io.sheet import Sheet
from scorecard.io.typed import parquet_parts, parquet_rows, read_statistical
from scorecard.io.unpack import as_utf8, scratch_files, unpacked
from scorecard.settings.settings import Settings
from scorecard.values.names import has_column
from scorecard.values.text import as_arrow, is_text, is_typed, spell, to_text
from scorecard.words.findings import Finding


@dataclass(frozen=True)
class OpenTable:
    """A table that can be gone through a part at a time. Its `notes` are complete once that has been done."""

    name: str
    raw: Parts
    settings: Settings
    sha256: str = ""
    notes: Notes = field(default_factory=Notes)
    notices: tuple[Finding, ...] = ()
    separator: str | None = None
    is_workbook: bool = False
    rows: int | None = None  # if the file states them, as Parquet does

    def parts(self) -> Iterator[pd.DataFrame]:
        """The rows that are loans, under tidy names."""
        for part in self._body():
            _check_size(part, self.name)
            yield _named(part.infer_objects() if self.is_workbook else part)

    def whole(self) -> Sheet:
        raw = joined(self.raw())
        frame = joined(replace(self, raw=lambda: iter([raw]))._body())
        _check_size(frame, self.name)
        frame = _named(frame.infer_objects() if self.is_workbook else frame, drop_empty=True)
        if not frame.shape[1]:
            raise InputError(f"{self.name} is empty.")
        return self.sheet(frame)

    def sheet(self, frame: pd.DataFrame) -> Sheet:
        """Some of the rows, with what is known about the file."""
        from_spreadsheet = self.is_workbook or self.separator in (";", "\t")
        about = self.settings.decimal, self.separator, from_spreadsheet, self.notices
        return Sheet(frame, self.sha256, self.name, tuple(self.notes), *about)

    def _body(self) -> Iterator[pd.DataFrame]:
        laid_out = self.is_workbook or self.separator is not None
        return (without_margins(self.raw, self.notes) if laid_out else self.raw)()


def read(source: PathName | pd.DataFrame, settings: Settings, expected: Collection[str] = ()) -> Sheet:
    """The header is the row that names the `expected` columns and those in the settings."""
    with open_table(source, settings, expected, hashed=True) as table:
        return table.whole()


@contextmanager
def open_table(
    source: PathName | pd.DataFrame,
    settings: Settings,
    expected: Collection[str] = (),
    percents: Collection[str] = (),
    *,
    hashed: bool = False,
) -> Iterator[OpenTable]:
    """`percents` are columns whose unit is %. Only a build records the data's hash."""
    percents = [*percents, *(name for name, column in settings.columns.items() if column.unit == "%")]
    roles = (settings.target, settings.id, settings.date, settings.weight, *settings.protected)
    expected = [*expected, *filter(None, roles), *settings.ignore, *settings.allow, *settings.columns]
    if isinstance(source, pd.DataFrame):
        frame = _from_frame(source, expected)
        yield OpenTable("DataFrame", lambda: iter([frame]), settings, _hash(frame) if hashed else "")
        return
    if not isinstance(source, str | PathLike):
        raise InputError(f"The data must be a path or a pandas DataFrame, not {type(source).__name__}.")
    name, notes = Path(source).name, Notes()
    with ExitStack() as stack:
        scratch = scratch_files(stack)
        path, kind, sha256 = unpacked(Path(source), scratch, hashed)
        if kind == "text":
            from scorecard.io.delimited import open_delimited

            path, notices = as_utf8(path, name, settings.encoding, scratch)
            text = open_delimited(path, name, expected, notes)
            yield OpenTable(name, text.parts, settings, sha256, notes, notices, text.separator)
        elif kind == "parquet":
            yield OpenTable(name, lambda: parquet_parts(path, name), settings, sha256, rows=parquet_rows(path, name))
        elif kind == "workbook":
            from scorecard.io.workbook import read_workbook

            frame, sheet_notes = read_workbook(path.read_bytes(), name, expected, settings.sheet, percents)
            yield OpenTable(
                name, lambda: iter([frame]), settings, sha256, Notes(dict.fromkeys(sheet_notes)), is_workbook=True
            )
        else:
            frame = read_statistical(path, name, kind, settings.encoding)
            yield OpenTable(name, lambda: iter([frame]), settings, sha256)


def _from_frame(source: pd.DataFrame, expected: Collection[str]) -> pd.DataFrame:
    check_width(source.shape[1], "The DataFrame")
    levels = [name for name in source.index.names if name and has_column(expected, str(name))]
    if levels := [name for name in levels if not has_column(source.columns, str(name))]:
        source = source.reset_index(levels)
    frame = source.reset_index(drop=True)
    for position in np.flatnonzero(frame.dtypes == pd.ArrowDtype(pa.string_view())).tolist():  # pandas cannot use it
        frame.isetitem(position, as_arrow(frame.iloc[:, position]).cast(pa.large_string()).to_pandas().array)
    return _named(frame, drop_empty=True)


def _hash(frame: pd.DataFrame) -> str:
    digest = hashlib.sha256(repr(list(frame.columns)).encode())
    for _, cells in frame.items():
        plain = cells if is_typed(cells) and cells.dtype != np.longdouble else to_text(cells).to_pandas()
        digest.update(pd.util.hash_pandas_object(plain, index=False).to_numpy().tobytes())
    return digest.hexdigest()


def _named(frame: pd.DataFrame, drop_empty: bool = False) -> pd.DataFrame:
    """A column with no name is called by its position, or may be dropped if it has no values either."""
    names = [" ".join(spell(str(name)).splitlines()) for name in frame.columns]
    unnamed = [at for at, name in enumerate(names) if drop_empty and not name]
    empty = {at for at in unnamed if len(blank_rows(frame.iloc[:, [at]])) == len(frame)}
    kept = [at for at in range(len(names)) if at not in empty]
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
                raise long_cell(f"Row {frame.index[row] + 1} of {column!r}")
