"""The loans that a build learns from: all of them, or a weighted sample of a large Parquet file or a warehouse."""

from dataclasses import replace
from typing import Any

import pandas as pd

from scorecard.intake.formulas import with_formula_columns
from scorecard.io.read import open_table, read
from scorecard.io.sheet import Sheet
from scorecard.settings.settings import Settings
from scorecard.warehouse.place import lies_elsewhere
from scorecard.warehouse.strata import sample_parts
from scorecard.words.findings import Finding


def read_loans(data: Any, settings: Settings) -> tuple[Sheet, Settings]:
    """The sheet has a column for each formula. The settings that come back name the sample's weights."""
    sheet, settings = _read(data, settings)
    return with_formula_columns(sheet, settings), settings


def _read(data: Any, settings: Settings) -> tuple[Sheet, Settings]:
    if lies_elsewhere(data):
        from scorecard.warehouse.sample import draw_sample
        from scorecard.warehouse.sources import opened

        with opened(data) as source:
            frame, weighted, total = draw_sample(source, settings)
        return _noted(replace(read(frame, weighted), name=source.name), frame, total), weighted
    with open_table(data, settings, hashed=True) as table:
        if table.rows is None or table.rows <= settings.sample_rows:
            return table.whole(), settings
        frame, weighted = sample_parts(table.parts, settings)
        return _noted(replace(table, raw=lambda: iter([frame])).whole(), frame, table.rows), weighted


def _noted(sheet: Sheet, sample: pd.DataFrame, total: int) -> Sheet:
    notice = Finding("read.sample", rows=len(sample), total=total)
    return replace(sheet, notices=(notice,) * (len(sample) < total) + sheet.notices)
