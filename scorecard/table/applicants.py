"""New applicants, read by a model's saved column types and never by a new guess."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.errors import InputError, listed
from scorecard.files import PathName
from scorecard.model.inputs import Input
from scorecard.model.model import Model
from scorecard.model.units import UnitFinding
from scorecard.settings.settings import Settings
from scorecard.table.margins import blank_rows
from scorecard.table.read import read
from scorecard.table.sheet import Sheet
from scorecard.values.names import find_column, has_column, loose_key
from scorecard.values.percents import check_model_scale
from scorecard.values.text import is_typed, to_text

_DEFAULTS = Settings()


@dataclass(frozen=True)
class ApplicantBatches:
    """Typed frames, indexed by their rows' positions in the file. They can be gone through more than once."""

    _frame: pd.DataFrame
    rows: int
    columns: tuple[str, ...]
    notes: tuple[str, ...]
    findings: tuple[UnitFinding, ...] = ()

    def __iter__(self) -> Iterator[pd.DataFrame]:
        return (self._frame.iloc[start : start + 100_000] for start in range(0, max(self.rows, 1), 100_000))

    def whole(self) -> pd.DataFrame:
        return self._frame

    def checked(self) -> "ApplicantBatches":
        if self.findings:
            raise InputError(" ".join(finding.message for finding in self.findings))
        return self


def applicant_batches(
    source: PathName | pd.DataFrame,
    models: Sequence[Model],
    settings: Settings = _DEFAULTS,
    extra: Iterable[str] = (),
    optional: Iterable[str] = (),
) -> ApplicantBatches:
    frame = read_applicants(source, models, settings, extra, optional)
    return ApplicantBatches(frame, len(frame), tuple(frame.columns), frame.attrs["notes"])


def read_applicants(
    source: PathName | pd.DataFrame,
    models: Sequence[Model],
    settings: Settings = _DEFAULTS,
    extra: Iterable[str] = (),
    optional: Iterable[str] = (),
) -> pd.DataFrame:
    """One row for each applicant, indexed from 0, with notes on how the file was read in `attrs["notes"]`.

    Number inputs are float64. Other columns are trimmed text with blanks missing, or keep the type the source gave.
    """
    inputs = [input for model in models for input in model.inputs]
    ids = [model.id_column for model in models if model.id_column]
    required, wanted = [*(input.name for input in inputs), *extra], [*ids, *optional]
    percents = [input.name for input in inputs if input.unit == "%"]
    as_text = [*(input.name for input in inputs if input.kind == "category"), *extra, *wanted]
    amounts = [input.name for input in inputs if not has_column(as_text, input.name)]
    sheet = read(source, settings, required + wanted, percents, amounts=amounts, hashed=False)
    headers = list(sheet.frame.columns)
    absent = list(dict.fromkeys(name for name in required if not has_column(headers, name)))
    if len(absent) > 1:
        raise InputError(f"{sheet.name} lacks the columns {listed(absent)}. Its columns are {listed(headers, 40)}.")
    names = list(dict.fromkeys(required + [name for name in wanted if has_column(headers, name)]))

    def column(name: str) -> pd.Series:
        same = [input for input in inputs if loose_key(input.name) == loose_key(name)]
        return _column(sheet, str(find_column(headers, name)), same, is_id=name in ids)

    with ThreadPoolExecutor(2) as pool:  # Arrow converts text without holding the interpreter's lock
        columns = dict(zip(names, pool.map(column, names), strict=True))
    frame, notes = pd.DataFrame(columns, index=sheet.frame.index, copy=False), list(sheet.notes)
    if sheet.separator is not None and len(blank := blank_rows(sheet.frame)):
        padding = _padding(blank, len(frame), has_id=any(name in frame for name in ids))
        frame = frame.drop(padding).reset_index(drop=True)
        notes += [f"Rows of separators only were skipped: {len(padding):,}."] * bool(len(padding))
        if kept := len(blank) - len(padding):
            notes.append(f"Rows with every value blank were taken as applicants: {kept:,}.")
    frame.attrs["notes"] = tuple(notes)
    return frame


def _column(sheet: Sheet, header: str, inputs: list[Input], is_id: bool) -> pd.Series:
    cells = sheet.frame[header]
    if inputs and all(input.kind == "number" for input in inputs):
        numbers = sheet.numbers(header)
        for input in inputs:
            check_model_scale(cells, numbers, input.unit, input.typical)
        return pd.Series(numbers, copy=not numbers.flags.writeable)
    if is_typed(cells) and not (is_id and cells.dtype.kind == "f"):
        return cells
    text = to_text(cells).to_pandas()
    return text.mask(text == "")


def _padding(blank: NDArray[np.intp], rows: int, has_id: bool) -> NDArray[np.intp]:
    """The rows of bare separators that are no applicants.

    A spreadsheet pads a table with them. But where applicants have no id, results are matched by position, so there
    only a run of them at the very end is padding.
    """
    if has_id:
        return blank
    last = blank[blank == np.arange(rows - len(blank), rows)]
    return last if 1 < len(last) < rows else blank[:0]
