"""Translation and number formats, from the gettext catalogues in `templates/locale`."""

from collections.abc import Iterable, Sequence
from decimal import Decimal, localcontext
from functools import cache
from io import BytesIO

from babel.lists import format_list
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from babel.numbers import format_decimal, format_percent
from babel.support import Translations

from scorecard.resources import bundled

FLOAT_DIGITS = 400  # enough to write any float64 without an exponent


@cache
def translations(language: str) -> Translations:
    """All of a language's catalogues as one. English has those of the findings only."""
    merged = Translations()
    for path in sorted((bundled("templates") / "locale" / language).glob("*.po")):
        compiled = BytesIO()
        write_mo(compiled, read_po(BytesIO(path.read_bytes())))
        merged.merge(Translations(BytesIO(compiled.getvalue())))
    return merged


def exact(value: float, language: str, grouped: bool = True) -> str:
    """Every digit of a threshold, so that the printed number is the one compared."""
    digits = Decimal(repr(float(value) + 0.0))
    with localcontext(prec=FLOAT_DIGITS):
        return format_decimal(digits, locale=language, decimal_quantization=False, group_separator=grouped)


def rounded(value: float, places: int, language: str) -> str:
    if language == "en":  # the reports print thousands of figures, and Babel is slow
        return f"{round(value, places) + 0.0:,.{places}f}"
    with localcontext(prec=FLOAT_DIGITS):
        return format_decimal(round(value, places) + 0.0, ("#,##0." + "0" * places).rstrip("."), locale=language)


def percent(share: float, places: int, language: str) -> str:
    if language == "en":
        return f"{round(share, places + 2) + 0.0:,.{places}%}"
    pattern = ("#,##0." + "0" * places).rstrip(".") + "\N{NO-BREAK SPACE}%"
    return format_percent(round(share, places + 2) + 0.0, pattern, locale=language)


def either(choices: Sequence[str], language: str) -> str:
    """Choices as "car, repairs or travel"."""
    return format_list(choices, "or", _locale(language))


def all_of(parts: Sequence[str], language: str) -> str:
    """Parts as "1, 2 and 3"."""
    return format_list(parts, "standard", _locale(language))


def _locale(language: str) -> str:
    """British lists have no comma before the last part, which leaves ", or" free to part whole lists."""
    return "en_GB" if language == "en" else language


def joined(names: Iterable[str], word: str = "and", most: int = 4) -> str:
    """Names in an English sentence, as "a, b and c", or "a, b, c and 2 more"."""
    parts = list(names)
    if len(parts) > most:
        parts[most - 1 :] = [f"{len(parts) - most + 1} more"]
    return (either if word == "or" else all_of)(parts, "en")


def counted(count: int, noun: str) -> str:
    """In English, as "1 applicant" or "1,200 applicants"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"
