"""A formula in plain words: its working, and what to do where the arithmetic cannot be done."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from scorecard.model.arithmetic import Term, divisors, written
from scorecard.model.condition import Condition
from scorecard.model.inputs import Formula
from scorecard.words.conditions import answer, only_unknown_values
from scorecard.words.language import exact, translations

_SIGNS = {"*": "×", "/": "÷", "-": "−"}


class Route(NamedTuple):
    """If `subject` is `answer`, the formula's result is `result`."""

    subject: str
    answer: str
    result: str


def working(formula: Formula, language: str, values: Mapping[str, str] | None = None) -> str:
    """The arithmetic on the labels of the parts, or on the printed `values` of one applicant."""
    return _written(formula.term, values or _labels(formula), language)


def routes(formula: Formula, language: str) -> Iterator[Route]:
    """The exceptions of model/derive.py. The first that fits applies."""
    _ = translations(language).gettext
    results = {True: _("blank"), False: _("cannot be worked out")}
    for part in formula.parts:
        yield Route(part.label, only_unknown_values(replace(part, is_count=False), language), results[False])
    for part in formula.parts:
        absent = Condition(part.name, codes=tuple(s.code for s in part.specials if s.seen), blank=part.blank_seen)
        if absent.names_values:
            yield Route(part.label, answer(absent, part, language), results[True])
    for divisor in divisors(formula.term):
        subject = _written(divisor, _labels(formula), language)
        if formula.zero_seen == formula.negative_seen:
            yield Route(subject, _("%s or less") % 0, results[formula.zero_seen])
        else:
            yield Route(subject, "0", results[formula.zero_seen])
            yield Route(subject, _("under %s") % 0, results[formula.negative_seen])


def _labels(formula: Formula) -> dict[str, str]:
    return {part.name: part.label for part in formula.parts}


def _written(term: Term, names: Mapping[str, str], language: str) -> str:
    _ = translations(language).gettext
    days = _("(days from {start} to {end})").format(start="{0}", end="{1}")
    return written(term, names.__getitem__, lambda number: exact(number, language), _SIGNS, days)
