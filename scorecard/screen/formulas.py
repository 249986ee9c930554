"""A formula is no way round the guard or the screening: it answers for each of its parts."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from scorecard.errors import InputError
from scorecard.intake.book import Book
from scorecard.intake.person import YOUNGEST, in_years, is_persons_age
from scorecard.intake.unfit import is_id
from scorecard.model.arithmetic import evaluate, operations
from scorecard.model.inputs import Formula
from scorecard.screen.leaks import is_named_afterwards
from scorecard.settings.settings import Settings
from scorecard.values.names import has_column
from scorecard.words.findings import Finding
from scorecard.words.vocabulary import topics_of_name

YEAR = 365.25


def age_parts(formula: Formula, book: Book, settings: Settings) -> list[str]:
    """The parts that tell a person's age. A date that always lies an adult's life before another is a birth date."""
    named = [part.name for part in formula.parts if is_persons_age(book.parts[part.name], settings)]
    for span in (each for each in operations(formula.term) if each.operator == "days"):
        for start, end in ((str(span.left), str(span.right)), (str(span.right), str(span.left))):
            years = (book.parts[end] - book.parts[start]).to_numpy() / YEAR
            years = years[np.isfinite(years)]
            if len(years) and np.quantile(years, 0.005) >= YOUNGEST and np.median(years) >= 25:
                named.append(start)
    return list(dict.fromkeys(named))


def is_age_in_years(name: str, book: Book, settings: Settings) -> bool:
    """Whether a formula only turns a date, year, or days or months since birth into years, so that 62 means 62."""
    formula = book.formulas[name]
    if len(told := age_parts(formula, book, settings)) != 1 or not in_years(book.frame[name], settings):
        return False
    rows = np.isfinite(book.frame[name].to_numpy())
    columns = {part.name: book.parts[part.name].to_numpy()[rows] for part in formula.parts}
    birth, others = columns[told[0]], [numbers for part, numbers in columns.items() if part != told[0]]
    if any(part.kind == "date" for part in formula.parts):
        ages = [(other - birth) / YEAR for other in others]
    else:
        ages = [np.abs(birth) / YEAR, np.abs(birth) / 12]
        ages += [other - birth for other in others if "birth" in topics_of_name(told[0])]
    # A year of 365 days will do. A longer one would keep some who are 62 under that age.
    exact = evaluate(formula.term, columns)
    return any(bool(((exact >= age * (1 - 1e-5)) & (exact <= age * 1.001)).all()) for age in ages)


def with_parts(book: Book) -> Book:
    """The book with the parts of its formulas among the inputs, so that they are screened though they be unlisted."""
    parts = [part.name for name in book.inputs if name in book.formulas for part in book.formulas[name].parts]
    return replace(book, inputs=tuple(dict.fromkeys([*book.inputs, *(part for part in parts if part in book.frame)])))


def check_parts(
    book: Book,
    prohibited: Mapping[str, Finding],
    leaks: Mapping[str, Finding],
    wanted: Collection[str],
    settings: Settings,
) -> None:
    """Refuse an input whose formula is prohibited by a part, or reads a leak or an id that nobody has let in."""
    for name, formula in ((name, book.formulas[name]) for name in book.inputs if name in book.formulas):
        if name in prohibited and prohibited[name].code.startswith("formula."):
            raise InputError(f"The formula of {name!r} cannot be used: {prohibited[name]}.")
        for part in formula.parts:
            cause = leaks.get(part.name)
            if part.kind == "date" and is_named_afterwards(part.name):
                cause = Finding("formula.later_date")
            elif part.kind == "number" and is_id(book.parts[part.name]):
                cause = Finding("formula.id")
            if cause and part.name not in wanted and not has_column(settings.allow, name):
                raise InputError(
                    f"The formula of {name!r} cannot read {part.name!r}: {cause}. If that is mistaken, give "
                    f"--allow {name}."
                )
