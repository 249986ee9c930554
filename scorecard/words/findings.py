"""What a stage found, as a code and its figures. This is the one place where findings become sentences.

The wording is in `templates/locale/<language>/*.po`, where each code is a message id. A `count` among the
details chooses the plural form. Beside Python's own formats, a field may ask for `and` or `or` (a short list of names),
`quoted`, `commas`, `semicolons` or `spaced` (other lists), or `group` (a protected column and one of its groups).
"""

from collections.abc import Callable, Iterable
from functools import partial
from string import Formatter
from typing import Any

from scorecard.errors import listed
from scorecard.words.language import joined, translations


class Finding:
    """Programs read `code` and `details`. Pages, JSON and the terminal show it as its sentence."""

    def __init__(self, code: str, **details: Any) -> None:
        self.code, self.details = code, details

    def sentence(self, language: str = "en") -> str:
        catalogue = translations(language)
        text = catalogue.ngettext(self.code, self.code, self.details.get("count", 1))
        text = catalogue.gettext(self.code) if text == self.code else text
        if text == self.code:
            raise LookupError(f"No catalogue has a wording for {self.code!r}")
        return _Fields(language).format(text, **self.details)

    def __str__(self) -> str:
        return self.sentence()

    def __repr__(self) -> str:
        return f"Finding({self.code!r}, {self.details})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Finding) and repr(self) == repr(other)

    def __hash__(self) -> int:
        return hash(repr(self))


def paragraph(findings: Iterable[Finding | None]) -> Finding:
    """Several sentences in a row."""
    return Finding("paragraph", sentences=tuple(filter(None, findings)))


_LISTS: dict[str, Callable[[list[str]], str]] = {
    "and": joined,
    "or": partial(joined, word="or"),
    "quoted": partial(listed, most=6),
    "commas": ", ".join,
    "semicolons": "; ".join,
    "spaced": " ".join,
}


class _Fields(Formatter):
    def __init__(self, language: str) -> None:
        self.language = language

    def format_field(self, value: Any, spec: str) -> str:
        if spec in _LISTS:
            return _LISTS[spec]([self.format_field(part, "") for part in value])
        if spec == "group":
            return group_name(*value)
        if isinstance(value, Finding):
            return value.sentence(self.language)
        return format(value, spec) if isinstance(value, str) else format(value, spec).replace("-", "−")


def group_name(protected: str, group: str) -> str:
    """A group as a sentence names it: “female”, but SEX “2” where the value alone says nothing."""
    return f"“{group}”" if len(group) > 3 and not any(map(str.isdigit, group)) else f"{protected} “{group}”"
