"""Columns that cannot be a characteristic, whatever they say of the outcome: ids, constants and free text."""

import re

import numpy as np
import pandas as pd

from scorecard.table.prohibited import words

PRINTABLE = 60
"""The most categories that a card or rule can list."""

_LOOK = 50_000
_ID_NAME = re.compile(
    r"^id\b|\b(id|uuid|guid|key|ssn|iban|\w*nummer)$|^(unnamed|index|row)$"
    r"|\b(loan|account|acct|customer|client|application|contract|member|row|phone|kunden) ?(id|no|nr|num|number|ref)$"
)
_AMOUNT_NAME = re.compile(
    r"\b(score|income|salary|amount|amt|balance|limit|price|payments?|population|count|days|months|years|term"
    r"|\w*betrag|\w*einkommen)$"
)
_PLACE_NAME = re.compile(r"\b(zip|(zip|post|postal|area|county) ?code|plz|postleitzahl|census tract)\b")


def is_named_amount(name: str) -> bool:
    """Whether a name ends in what it measures, as `zip_median_income` and `id_check_score` do."""
    return bool(_AMOUNT_NAME.search(words(name)))


def unfit_cause(cells: pd.Series) -> str | None:
    if cells.isna().all():
        return "blank in every row"
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return _unfit_text(cells)
    numbers = cells.to_numpy()
    if (numbers == numbers[0]).all():
        return "a constant: the same value in every row"
    return _unfit_numbers(str(cells.name), numbers[np.isfinite(numbers)][:_LOOK])


def is_id(cells: pd.Series) -> bool:
    return (unfit_cause(cells.head(_LOOK)) or "").startswith("an id")


def _unfit_text(cells: pd.Series) -> str | None:
    count, filled = cells.nunique(), int(cells.count())
    if count == 1 and filled == len(cells):
        return "a constant: the same value in every row"
    if count <= PRINTABLE and (count < 8 or count <= filled / 2):
        return None
    if np.mean([len(text.split()) for text in cells.dropna().head(200)]) >= 4:
        return "free text"
    if count >= 0.9 * filled:
        return "an id or a name: nearly every row has its own value"
    return f"too many categories to print ({count:,})"


def _unfit_numbers(name: str, numbers: np.ndarray) -> str | None:
    if not len(numbers) or (numbers != np.floor(numbers)).any() or np.abs(numbers).max() > 1e30:
        return None
    count = len(pd.unique(numbers))
    many = (count > PRINTABLE or count >= max(8, 0.9 * len(numbers))) and not is_named_amount(name)
    if many and _ID_NAME.search(words(name)):
        return "an id, by its name and its many different values"
    if many and _PLACE_NAME.search(words(name)):
        return f"a code for places, with no order and too many to print ({count:,})"
    # Amounts drawn from so narrow a range would coincide now and then, and serial numbers never do.
    span = float(numbers.max()) - float(numbers.min()) + 1
    expected = len(numbers) + span * np.expm1(-len(numbers) / span)
    if expected >= 10 and len(numbers) - count <= expected / 10:
        return "an id: a serial number that does not repeat"
    return None
