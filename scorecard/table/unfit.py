"""Columns that cannot be a characteristic, whatever they say of the outcome: ids, constants and free text."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from scorecard.table.vocabulary import topics_of_name
from scorecard.table.whole_numbers import PRINTABLE, are_round, are_whole, is_named_amount, same_width
from scorecard.values.numbers import Numbers

Kind = Literal["blank", "constant", "free text", "too many", "text id", "named id", "serial number", "long number"]

_LOOK = 50_000
_IDS: tuple[Kind, ...] = ("text id", "named id", "serial number", "long number")
_SENTENCES: dict[Kind, str] = {
    "blank": "blank in every row",
    "constant": "a constant: the same value in every row",
    "free text": "free text",
    "too many": "too many categories to print ({:,})",
    "text id": "an id or a name: nearly every row has its own value",
    "named id": "an id, by its name and its many different values",
    "serial number": "an id: a serial number that does not repeat",
    "long number": "an id: a long number of fixed width that does not repeat",
}


@dataclass(frozen=True)
class Unfit:
    kind: Kind
    categories: int = 0

    @property
    def is_id(self) -> bool:
        return self.kind in _IDS

    def __str__(self) -> str:
        return _SENTENCES[self.kind].format(self.categories)


def unfit_cause(cells: pd.Series) -> Unfit | None:
    if cells.isna().all():
        return Unfit("blank")
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return _unfit_text(cells)
    numbers = cells.to_numpy()
    if (numbers == numbers[0]).all():
        return Unfit("constant")
    return _unfit_numbers(str(cells.name), numbers[np.isfinite(numbers)][:_LOOK])


def is_id(cells: pd.Series) -> bool:
    cause = unfit_cause(cells.head(_LOOK))
    return cause is not None and cause.is_id


def is_named_id(name: str) -> bool:
    """As `ID_CLIENT` is, and `days_id_published` is not."""
    topics = topics_of_name(name)
    return "id" in topics and "amount" not in topics


def _unfit_text(cells: pd.Series) -> Unfit | None:
    count, filled = cells.nunique(), int(cells.count())
    if count == 1 and filled == len(cells):
        return Unfit("constant")
    if count <= PRINTABLE and (count < 8 or count <= filled / 2):
        return None
    if np.mean([len(text.split()) for text in cells.dropna().head(200)]) >= 4:
        return Unfit("free text")
    return Unfit("text id") if count >= 0.9 * filled else Unfit("too many", count)


def _unfit_numbers(name: str, numbers: Numbers) -> Unfit | None:
    if not len(numbers) or not are_whole(numbers):
        return None
    count = len(pd.unique(numbers))
    if (count > PRINTABLE or count >= max(8, 0.9 * len(numbers))) and is_named_id(name):
        return Unfit("named id")
    # Amounts drawn from so narrow a range would coincide now and then, and serial numbers never do.
    span = float(numbers.max()) - float(numbers.min()) + 1
    expected = len(numbers) + span * np.expm1(-len(numbers) / span)
    if expected >= 10 and len(numbers) - count <= expected / 10:
        return Unfit("serial number")
    if count < max(200, 0.99 * len(numbers)) or is_named_amount(name) or "amount" in topics_of_name(name):
        return None
    if same_width(numbers, 8) and not are_round(numbers):
        return Unfit("long number")
    # A file sorted by an amount has wide steps at its ends, and one sorted by a reference number does not.
    steps = np.diff(numbers)
    evenly = steps[-len(steps) // 20 :].mean() < 2 * steps.mean()
    return Unfit("serial number") if (steps > 0).all() and evenly else None
