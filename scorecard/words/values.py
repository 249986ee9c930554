"""One value of an input, as it is printed: a number with its unit, a category or a special code."""

import math
import re
from collections.abc import Sequence

from scorecard.model.inputs import Input, Special
from scorecard.model.policy import Grade, Term
from scorecard.words.language import exact, translations

YEARS = (1800, 2200)
SIGNIFICANT = 4  # digits shown of a number that has more than two decimals
LEADING_SIGNS = ("$", "£", "€", "¥")  # English writes these before the number
SINGULAR = {
    **{unit + "s": unit for unit in ("year", "month", "week", "day", "hour")},
    **{"Jahre": "Jahr", "Monate": "Monat", "Wochen": "Woche", "Tage": "Tag", "Stunden": "Stunde"},
}
# A category that holds a list's own punctuation, runs to three words, or could pass for the words around it.
MISLEADING = re.compile(
    r"""[,;"“”„†]|\b(or|and|oder|und)\b|\s.+\s|^[<>=]|^(any|jede)\s"""
    r"|^(blank|unknown|missing|others?|leer|unbekannt|andere|sonstiges?)$",
    re.IGNORECASE,
)


def digits(number: float, input: Input, language: str = "en") -> str:
    """A number without its unit. Years have no thousands separator."""
    years = input.whole and all(YEARS[0] <= value <= YEARS[1] for value in input.typical or (0,))
    return exact(number, language, grouped=not years)


def amount(number: float, input: Input, language: str = "en") -> str:
    """A number with its unit, such as "$20,000", "35%" or "1 year"."""
    text, unit = digits(number, input, language), input.unit
    if language == "en" and unit in LEADING_SIGNS:
        return f"-{unit}{text[1:]}" if number < 0 else unit + text
    if not unit or (language == "en" and unit == "%"):
        return text + unit
    space = "\N{NO-BREAK SPACE}" if len(unit) == 1 else " "  # a lone sign never starts a line
    return f"{text}{space}{SINGULAR.get(unit, unit) if number == 1 else unit}"


def category(level: str, language: str = "en") -> str:
    """A category, in quotation marks where it could be misread in a list."""
    _ = translations(language).gettext
    return _("“%s”") % level if MISLEADING.search(level) else level


def listed_category(level: str, input: Input, language: str = "en") -> str:
    """A category for an officer, who may meet either the code or its meaning: "A11 (overdrawn)"."""
    words = input.meaning_of(level)
    return f"{level} ({words})" if words else category(level, language)


def code(number: float, input: Input, language: str = "en") -> str:
    """A special code with its meaning, such as "-7 (no record)"."""
    words = next(special.meaning for special in input.specials if special.code == number)
    return exact(number, language, grouped=False) + (f" ({words})" if words else "")


def meaning(special: Special, language: str = "en") -> str:
    """What a special code stands for or, if the lender has not said, a gap to fill in."""
    _ = translations(language).gettext
    return special.meaning or _("[meaning of code %s]") % exact(special.code, language, grouped=False)


def value(cell: float | str | None, input: Input, language: str = "en", cuts: Sequence[float] = ()) -> str:
    """What an applicant gave. None and NaN are blank, and infinity could not be read.

    A long fraction is rounded, but never onto or across one of the `cuts`.
    """
    _ = translations(language).gettext
    if isinstance(cell, str):
        return input.meaning_of(cell) or cell
    if cell is None or math.isnan(cell):
        return _("blank")
    if math.isinf(cell):
        return _("cannot be worked out") if input.formula else _("not a number")
    if any(special.code == cell for special in input.specials):
        return _("code %s") % code(cell, input, language)
    return amount(_shortened(cell, input, cuts), input, language)


def offer(terms: Sequence[Term], grade: Grade, language: str = "en") -> dict[str, str]:
    """A grade's terms by their labels, such as {"Interest rate": "6.9%"}. Empty if it has none."""

    def printed(term: Term, given: float | str) -> str:
        return given if isinstance(given, str) else amount(given, Input(term.name, "number", "", term.unit), language)

    return {term.label: printed(term, grade.terms[term.name]) for term in terms if grade.terms}


def _shortened(number: float, input: Input, cuts: Sequence[float]) -> float:
    if input.formula or round(number, 2) == number:
        return number
    marks = [*cuts, *(special.code for special in input.specials), *[round(number)] * input.is_count]
    fewest = max(SIGNIFICANT - 1 - math.floor(math.log10(abs(number))), 0)
    shorter = (round(number, places) for places in range(fewest, fewest + 12))
    return next(
        (short for short in shorter if all((short - m) * (number - m) > 0 or short == number for m in marks)), number
    )
