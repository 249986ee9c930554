"""New applicants, read by a model's saved column types and never by a new guess.

A file is read once, a part at a time, and its typed columns wait on disk. What depends on the whole file, such as the
decimal mark or a changed unit, is settled before the first batch is given out. So the size of a part changes nothing.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from scorecard.errors import InputError, listed
from scorecard.files import PathName
from scorecard.io.dates_as_given import read_days
from scorecard.io.margins import blank_rows
from scorecard.io.parts import Spool, ahead, head, in_batches, joined, numbered
from scorecard.io.read import OpenTable, open_table
from scorecard.io.sheet import LOOK
from scorecard.model.derive import asked
from scorecard.model.model import Model
from scorecard.model.units import Tally, UnitFinding, refuse, unit_finding
from scorecard.settings.settings import Settings
from scorecard.values.days import iso_date
from scorecard.values.names import find_column, has_column, loose_key
from scorecard.values.numbers import Clues, Mark, read_numbers
from scorecard.values.percents import Scales, percent_signs
from scorecard.values.text import is_typed, to_text
from scorecard.words.findings import Finding

BATCH_ROWS = 50_000
_DEFAULTS = Settings()
# Until the file's end, a number column may have two more beside it. No header holds a line break.
_BY_COMMA, _SIGNED = "{}\nby comma", "{}\nwith a percent sign"


@dataclass(frozen=True)
class ApplicantBatches:
    """Typed frames, indexed by their rows' positions. There is at least one, and they can be gone through again.

    Number inputs are float64. Other columns are trimmed text with blanks missing, or keep the type the source gave.
    """

    _parts: Callable[[], Iterator[pd.DataFrame]]
    rows: int
    columns: tuple[str, ...]
    notes: tuple[Finding, ...]  # on how the file was read
    findings: tuple[UnitFinding, ...] = ()

    def __iter__(self) -> Iterator[pd.DataFrame]:
        return in_batches(self._parts(), BATCH_ROWS)

    def whole(self) -> pd.DataFrame:
        return joined(self._parts()).copy()

    def checked(self, check_units: bool = True) -> "ApplicantBatches":
        """Refuse a file in which an input has changed its unit or gone blank."""
        refuse(self.findings if check_units else ())
        return self


def applicant_batches(
    source: PathName | pd.DataFrame,
    models: Sequence[Model],
    settings: Settings = _DEFAULTS,
    extra: Iterable[str] = (),
    optional: Iterable[str] = (),
) -> ApplicantBatches:
    """What the models ask for and the `extra` columns, with the ids and `optional` columns that are there."""
    inputs = [input for model in models for input in asked(model.inputs)]
    ids = [model.id_column for model in models if model.id_column]
    required, wanted = [*(input.name for input in inputs), *extra], [*ids, *optional]
    kinds = defaultdict(set)
    for input in inputs:
        kinds[loose_key(input.name)].add(input.kind)
    clues = {name: Clues() for name in required + wanted if kinds[loose_key(name)] == {"number"}}
    with open_table(source, settings, required + wanted, [each.name for each in inputs if each.unit == "%"]) as table:
        spool, headers, blanks = Spool(), dict[str, str](), _Blanks()
        for number, part in enumerate(ahead(table.parts())):
            if number == 0:
                headers = _headers(table.name, list(part.columns), required, wanted)
            typed = _typed(part, headers, clues, ids, settings.decimal)
            spool.add(blanks.sift(part, typed, any(name in headers for name in ids)) if table.separator else typed)
        marks = _marks(table, clues)
    rows = spool.rows - blanks.padding_at_end(spool.rows)
    notes = (*table.notices, *table.notes, *blanks.notes(spool.rows))
    findings = _findings(_settled(spool, marks, rows), rows, models, clues)
    dates = {
        input.name: _dates(input.name, _settled(spool, marks, rows), settings.date_format or _date_format(model))
        for model in models
        for input in asked(model.inputs)
        if input.kind == "date"
    }
    parts = partial(_columns, spool, marks, rows, list(headers), dates)
    return ApplicantBatches(parts, rows, tuple(headers), notes, findings)


def read_applicants(
    source: PathName | pd.DataFrame, models: Sequence[Model], settings: Settings = _DEFAULTS, check_units: bool = True
) -> pd.DataFrame:
    """Every applicant in one frame, indexed from 0."""
    return applicant_batches(source, models, settings).checked(check_units).whole()


def _headers(name: str, headers: list[str], required: list[str], wanted: list[str]) -> dict[str, str]:
    """The file's spelling of each name."""
    absent = list(dict.fromkeys(each for each in required if not has_column(headers, each)))
    if len(absent) > 1:
        raise InputError(f"{name} lacks the columns {listed(absent)}. Its columns are {listed(headers, 40)}.")
    present = [each for each in wanted if has_column(headers, each)]
    return {each: str(find_column(headers, each)) for each in required + present}


def _typed(
    part: pd.DataFrame, headers: dict[str, str], clues: dict[str, Clues], ids: list[str], decimal: Mark | None
) -> pd.DataFrame:
    """Numbers are read under both decimal marks, and what they show of the mark is added to `clues`."""
    columns: dict[str, object] = {}
    for name, header in headers.items():
        cells = part[header]
        if name in clues:
            reading = read_numbers(cells, decimal)
            clues[name].add(cells, reading)
            columns[name] = reading.by_point
            if reading.by_comma is not reading.by_point:
                columns[_BY_COMMA.format(name)] = reading.by_comma
            if reading.percents:
                columns[_SIGNED.format(name)] = percent_signs(cells, reading.by_point)
        elif is_typed(cells) and not (name in ids and cells.dtype.kind == "f"):
            columns[name] = cells.array
        else:
            text = to_text(cells)
            blank = pc.equal(pc.binary_length(text), 0)
            columns[name] = pd.array(pc.if_else(blank, None, text) if pc.any(blank).as_py() else text, dtype="str")
    return pd.DataFrame(columns, index=pd.RangeIndex(len(part)), copy=False)


def _marks(table: OpenTable, clues: dict[str, Clues]) -> dict[str, Mark]:
    """The first rows are read again only if a column's own cells leave a doubt."""
    in_doubt = table.settings.decimal is None and any(each.needs_more for each in clues.values())
    sheet = table.sheet(head(table.parts, LOOK) if in_doubt else pd.DataFrame())
    return {name: sheet.mark(each) for name, each in clues.items()}


@numbered
def _settled(spool: Spool, marks: dict[str, Mark], rows: int) -> Iterator[pd.DataFrame]:
    for number, part in enumerate(spool):
        by_comma = [name for name in marks if marks[name] == "," and _BY_COMMA.format(name) in part]
        part = part.iloc[:rows] if by_comma or rows < len(part) else part
        for name in by_comma:
            part[name] = part[_BY_COMMA.format(name)]
        if len(part) or (number == 0 and not rows):
            yield part
        rows -= len(part)


def _columns(
    spool: Spool, marks: dict[str, Mark], rows: int, names: list[str], dates: dict[str, pd.Series]
) -> Iterator[pd.DataFrame]:
    for part in _settled(spool, marks, rows):
        part = part[names] if part.shape[1] > len(names) else part
        yield part.assign(**{name: cells[part.index].astype("str") for name, cells in dates.items()}) if dates else part


def _dates(name: str, parts: Iterable[pd.DataFrame], date_format: str | None) -> pd.Series:
    """A formula's dates spelt as 2024-01-31. Any row of the file may show whether the day or the month comes first."""
    texts = pa.chunked_array([chunk for part in parts for chunk in to_text(part[name]).chunks], pa.large_string())
    cells = texts.dictionary_encode().to_pandas().rename(name)
    days = read_days(cells, date_format)
    spelling = pd.Series(days).groupby(cells.cat.codes).first()
    written = [
        iso_date(day) if np.isfinite(day) else cells.cat.categories[code] or None for code, day in spelling.items()
    ]
    spelt = pd.Categorical(pd.array(written, dtype="str"))
    return pd.Series(spelt.take(cells.cat.codes.to_numpy()))


def _date_format(model: Model) -> str | None:
    return model.provenance.settings.get("date_format") if model.provenance else None


def _findings(
    parts: Iterable[pd.DataFrame], rows: int, models: Sequence[Model], clues: dict[str, Clues]
) -> tuple[UnitFinding, ...]:
    inputs = [(input, model.baseline) for model in models for input in asked(model.inputs)]
    tallies = {input.name: Tally(rows) for input, _ in inputs}
    scales = {name: Scales(name) for name in clues if clues[name].percents}
    for part in parts:
        for name, tally in tallies.items():
            if name in clues:
                values, signs = part[name].to_numpy(), _SIGNED.format(name)
                signed = part[signs].to_numpy() if signs in part else np.zeros(len(part), bool)
                tally.add_numbers(values, signed)
                if name in scales:
                    scales[name].add(values, signed)
            elif not tally.filled:
                tally.add_cells(part[name])
    for each in scales.values():
        each.check()
    findings = (unit_finding(input, baseline, tallies[input.name]) for input, baseline in inputs)
    return tuple({finding.column: finding for finding in findings if finding}.values())


@dataclass
class _Blanks:
    """The rows of bare separators, with which a spreadsheet pads a table.

    Where applicants have no id, results are matched by position, so only a run of them at the very end is padding.
    """

    skipped: int = 0
    kept: int = 0
    at_end: int = 0

    def sift(self, cells: pd.DataFrame, typed: pd.DataFrame, has_id: bool) -> pd.DataFrame:
        blank = blank_rows(cells)
        if has_id:
            self.skipped += len(blank)
            return typed.drop(blank) if len(blank) else typed
        run = int((blank == np.arange(len(cells) - len(blank), len(cells))).sum())
        self.at_end = run + self.at_end * (run == len(cells))
        self.kept += len(blank)
        return typed

    def padding_at_end(self, rows: int) -> int:
        return self.at_end if 1 < self.at_end < rows else 0

    def notes(self, rows: int) -> Iterator[Finding]:
        if skipped := self.skipped + self.padding_at_end(rows):
            yield Finding("read.separators", rows=skipped)
        if kept := self.kept - self.padding_at_end(rows):
            yield Finding("read.blank_rows", rows=kept)
