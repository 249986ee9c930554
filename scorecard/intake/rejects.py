"""Columns that are filled in only once a loan is made. A new applicant has no value there, so they cannot decide."""

import numpy as np
import pandas as pd

from scorecard.intake.book import Book
from scorecard.intake.intake import no_input
from scorecard.settings.settings import Settings
from scorecard.values.names import has_column
from scorecard.words.findings import Finding

_STRAY = 0.02  # rejects with a value, as a share of those expected to have one; some were approved and then refused
_TELLING = 5  # so many rejects must be expected to have a value before its absence shows anything
_RARELY_ZERO = 0.05


def booked_only(book: Book, settings: Settings) -> dict[str, Finding]:
    """The inputs that rejected applicants lack, unless the lender allows them, each with its cause."""
    lacking = (name for name in book.inputs if not has_column(settings.allow, name) and rejects_lack(book, name))
    excluded = dict.fromkeys(lacking, Finding("excluded.booked_only"))
    if len(excluded) == len(book.inputs):
        raise no_input(excluded)
    return excluded


def rejects_lack(book: Book, name: str) -> bool:
    """A special code counts as a blank, and so does a zero where booked loans rarely have one."""
    if book.rejected is None:
        return False
    cells = book.frame[name]
    filled = cells.notna().to_numpy()
    if not isinstance(cells.dtype, pd.CategoricalDtype):
        zero = (cells == 0).to_numpy()
        filled = (
            filled & ~np.isin(cells, book.specials.get(name, ())) & ~(zero & (zero[book.known].mean() < _RARELY_ZERO))
        )
    expected = filled[book.known].mean() * book.rejected.sum()
    return bool(expected >= _TELLING and filled[book.rejected].sum() <= _STRAY * expected)
