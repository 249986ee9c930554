"""A sheet to a loan book."""

import numpy as np
import pandas as pd

from scorecard.settings.settings import Settings
from scorecard.table.book import Book
from scorecard.table.dates import to_dates
from scorecard.table.outcome import find_outcome, label_counts, to_levels
from scorecard.table.read import Sheet
from scorecard.table.record import ColumnRecord, Intake
from scorecard.values.categories import to_categories
from scorecard.values.names import find_column
from scorecard.values.numbers import to_numbers

__all__ = ["Intake", "take_in"]


def take_in(sheet: Sheet, settings: Settings) -> tuple[Book, Intake]:
    raw = sheet.frame
    given = {
        "ignored": settings.ignore,
        "protected": settings.protected,
        "id": [settings.id],
        "date": [settings.date],
        "weight": [settings.weight],
        "target": [settings.target],
    }
    roles = {find_column(raw.columns, name): role for role, names in given.items() for name in names if name}
    named = {role: name for name, role in roles.items()}
    outcome = find_outcome(raw[named["target"]], settings)
    levels = to_levels(raw[named["target"]], outcome)
    frame = pd.DataFrame(
        {n: v if np.isinf(v := to_numbers(c)).mean() < 0.05 else to_categories(c) for n, c in raw.items()}
    )
    protected = [name for name, role in roles.items() if role == "protected"]
    book = Book(
        frame.drop(columns=[named["target"], *protected]),
        tuple(name for name in frame if name not in roles),
        outcome,
        levels,
        to_numbers(raw[named["weight"]]) if "weight" in named else np.ones(len(raw)),
        frame[protected],
        dates=to_dates(raw[named["date"]]) if "date" in named else None,
    ).take(np.flatnonzero(levels >= 0))
    columns = tuple(
        ColumnRecord(
            n, roles.get(n, "candidate"), "number" if c.dtype == float else "category", c.nunique(), int(c.isna().sum())
        )
        for n, c in frame.items()
    )
    excluded = {name: role for name, role in roles.items() if role != "target"}
    return book, Intake(
        sheet.name,
        sheet.sha256,
        len(raw),
        len(book),
        {"No outcome yet": len(raw) - len(book)},
        0,
        label_counts(raw[named["target"]]),
        columns,
        named.get("id"),
        excluded,
    )
