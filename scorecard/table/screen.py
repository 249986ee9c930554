"""Which columns may be inputs, judged on training rows.

`--allow` overrides any cause. `use = "always"` overrides screening, but not the guard.
"""

import re
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from scorecard.errors import InputError, listed
from scorecard.settings.settings import Settings
from scorecard.table.book import Book
from scorecard.table.guard import guard, in_years
from scorecard.table.intake import no_input
from scorecard.table.leaks import find_leaks
from scorecard.table.limits import MOST_LEVELS
from scorecard.table.prohibited import is_age, words
from scorecard.values.names import has_column

PRINTABLE = 60
"""The most categories that a card or rule can list."""

_LOOK = 50_000
_ID_NAME = re.compile(
    r"^id\b|\b(id|uuid|guid|key|ssn|iban|\w*nummer)$|^(unnamed|index|row)$"
    r"|\b(loan|account|acct|customer|client|application|contract|member|row|phone|kunden) ?(id|no|nr|num|number|ref)$"
)
_PLACE_NAME = re.compile(r"\b(zip|(zip|post|postal|area|county) ?code|plz|postleitzahl|census tract)\b")


@dataclass(frozen=True)
class Screening:
    excluded: dict[str, str] = field(default_factory=dict)  # column -> cause
    guarded: dict[str, str] = field(default_factory=dict)  # the part of `excluded` that the guard took out
    allowed: dict[str, str] = field(default_factory=dict)  # column -> the cause that the lender overrode
    suspects: dict[str, str] = field(default_factory=dict)  # inputs that may give the outcome away -> why
    notices: tuple[str, ...] = ()


def screen(train: Book, settings: Settings) -> tuple[Book, Screening]:
    """The book with the inputs that pass. Guarded columns leave its frame too, so that no knock-out can read them."""
    allowed = {name for name in train.inputs if has_column(settings.allow, name)}
    wanted = allowed | {name for name in train.inputs if settings.column(name).use == "always"}
    for name in sorted(wanted):
        _check_levels(train.frame[name])
    prohibited = guard(train, settings)
    barred = [name for name in prohibited if name not in allowed]
    unfit = {name: cause for name in train.inputs if (cause := unfit_cause(train.frame[name]))}
    leaks, suspects = find_leaks(train.without([*barred, *unfit]))
    found = unfit | leaks | prohibited
    causes = {name: found[name] for name in train.inputs if name in found}
    excluded = {name: cause for name, cause in causes.items() if name in barred or name not in wanted}
    book = train.without(excluded)
    if not book.inputs:
        raise no_input(excluded)
    screening = Screening(
        excluded,
        {name: cause for name, cause in excluded.items() if name in barred},
        {name: cause for name, cause in causes.items() if name not in excluded},
        {name: why for name, why in suspects.items() if name not in wanted},
    )
    ages = [name for name in book.inputs if is_age(name) and in_years(book.frame[name], settings)]
    book = replace(book, frame=book.frame.drop(columns=barred), ages=tuple(ages) * (settings.jurisdiction == "us"))
    return book, replace(screening, notices=_notices(screening, leaks, wanted))


def _check_levels(cells: pd.Series) -> None:
    if isinstance(cells.dtype, pd.CategoricalDtype) and (count := cells.nunique()) > MOST_LEVELS:
        raise InputError(
            f"{cells.name!r} has {count:,} categories, over the limit of {MOST_LEVELS:,} for an input. Group them."
        )


def unfit_cause(cells: pd.Series) -> str | None:
    """Why a column could not be printed as a characteristic, whatever it says of the outcome."""
    if cells.isna().all():
        return "blank in every row"
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return _unfit_text(cells)
    numbers = cells.to_numpy()
    if (numbers == numbers[0]).all():
        return "a constant: the same value in every row"
    return _unfit_numbers(str(cells.name), numbers[np.isfinite(numbers)][:_LOOK])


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
    if not len(numbers) or (numbers != np.floor(numbers)).any():
        return None
    count = len(pd.unique(numbers))
    many = count > PRINTABLE or count >= max(8, 0.9 * len(numbers))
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


def _notices(screening: Screening, leaks: dict[str, str], wanted: set[str]) -> tuple[str, ...]:
    notices = []
    if left_out := [name for name in leaks if name in screening.excluded]:
        notices.append(f"Left out for giving the outcome away: {listed(left_out, 6)}.")
    if screening.suspects:
        named = "; ".join(f"{name} ({why})" for name, why in list(screening.suspects.items())[:5])
        more = f"; and {len(screening.suspects) - 5} more" if len(screening.suspects) > 5 else ""
        notices.append(
            f"The result may be too good to trust. Check that each of these was known before the decision: {named}"
            f"{more}. Leave one out with --ignore, or vouch for it with --allow."
        )
    notices += [
        f"{name} is an input at the lender's word, despite this: {why}." for name, why in screening.allowed.items()
    ]
    if refused := [name for name in screening.guarded if name in wanted]:
        notices.append(f'use = "always" does not pass the guard, so {listed(refused)} stayed out. Only --allow does.')
    return tuple(notices)
