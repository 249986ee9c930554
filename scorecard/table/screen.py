"""Which columns may be inputs, judged on training rows.

`--allow` overrides any cause. `use = "always"` overrides screening, but not the guard.
"""

from dataclasses import dataclass, field, replace

import pandas as pd

from scorecard.errors import InputError, listed
from scorecard.settings.settings import Settings
from scorecard.table.book import Book
from scorecard.table.causes import shield_notice
from scorecard.table.guard import apply_guard
from scorecard.table.intake import no_input
from scorecard.table.leaks import find_leaks
from scorecard.table.limits import MOST_LEVELS
from scorecard.table.prices import find_prices
from scorecard.table.unfit import unfit_cause
from scorecard.values.names import has_column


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
    guarded = apply_guard(train, settings)
    prohibited = guarded.causes
    barred = [name for name in prohibited if name not in allowed]
    unfit = {name: cause for name in train.inputs if (cause := unfit_cause(train.frame[name]))}
    leaks, suspects = find_leaks(train.without([*barred, *unfit]))
    prices = find_prices(train.without([*barred, *unfit]))
    found = unfit | prices | leaks | prohibited
    causes = {name: str(found[name]) for name in train.inputs if name in found}
    excluded = {name: cause for name, cause in causes.items() if name in barred or name not in wanted}
    book = train.without(excluded)
    if not book.inputs:
        raise no_input(excluded)
    screening = Screening(
        excluded,
        {name: cause for name, cause in excluded.items() if name in barred},
        {name: cause for name, cause in causes.items() if name not in excluded},
        {name: why for name, why in suspects.items() if name not in wanted and name not in excluded},
    )
    ages = tuple(name for name in book.inputs if name in guarded.ages)
    shielded = {name: codes for name, codes in guarded.shielded.items() if name not in allowed}
    book = replace(book, frame=book.frame.drop(columns=barred), ages=ages, shielded=shielded)
    shields = [
        shield_notice(name, shielded[name], guarded.shield_causes[name]) for name in book.inputs if name in shielded
    ]
    return book, replace(screening, notices=(*_notices(screening, leaks, prices, wanted), *shields))


def _check_levels(cells: pd.Series) -> None:
    if isinstance(cells.dtype, pd.CategoricalDtype) and (count := cells.nunique()) > MOST_LEVELS:
        raise InputError(
            f"{cells.name!r} has {count:,} categories, over the limit of {MOST_LEVELS:,} for an input. Group them."
        )


def _notices(screening: Screening, leaks: dict[str, str], prices: dict[str, str], wanted: set[str]) -> tuple[str, ...]:
    notices = []
    if left_out := [name for name in leaks if name in screening.excluded]:
        notices.append(f"Left out for giving the outcome away: {listed(left_out, 6)}.")
    if left_out := [name for name in prices if name in screening.excluded and name not in leaks]:
        notices.append(
            f"Left out as set by the lending decision: {listed(left_out, 6)}. "
            "If one is known before the decision, let it in with --allow."
        )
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
