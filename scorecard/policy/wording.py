"""A reason in an applicant's words. It is true of everyone who meets its condition."""

from typing import Literal

from msgspec.structs import replace

from scorecard.model.condition import Condition
from scorecard.model.inputs import Input
from scorecard.words.conditions import answer, statement
from scorecard.words.language import translations

Side = Literal["low", "high"] | None
"""Whether a range is worse than higher values or than lower ones. None if it is worse than both, or neither."""


def reason_text(condition: Condition, input: Input, side: Side, own: str | None, language: str) -> str:
    """`own` is the lender's wording. It speaks of a value, so it never stands for a blank or a special code."""
    _ = translations(language).gettext
    value = replace(condition, codes=(), blank=False)
    rest = replace(condition, range=None, levels=())
    label = {"label": input.label}
    if not (condition.range or condition.levels):
        if condition.codes:
            return statement(rest, input, language)
        return _("%(label)s was not provided") % label if condition.blank else unknown_reason(language).format(**label)
    words = label | {"answer": answer(value, input, language)}
    if own:
        text = own.rstrip(". ") if condition.codes or condition.blank else own
    elif condition.range and side == "low":
        text = _("%(label)s is too low (%(answer)s)") % words
    elif condition.range and side == "high":
        text = _("%(label)s is too high (%(answer)s)") % words
    else:
        text = statement(value, input, language)
    others = [answer(replace(rest, blank=False), input, language)] if condition.codes else []
    others += [_("not provided")] * condition.blank
    if not others:
        return text
    words = label | {"reason": text, "other": _(", or ").join(others)}
    return (_("%(reason)s, or %(label)s is %(other)s") if own else _("%(reason)s, or is %(other)s")) % words


def unknown_reason(language: str) -> str:
    _ = translations(language).gettext
    return _("{label} is missing or could not be assessed")


def review_reason(language: str) -> str:
    """For a rule that misses the cut-off although none of its conditions counts against the applicant."""
    _ = translations(language).gettext
    return _("The application needs an individual review, as no rule that could approve it is safe enough")
