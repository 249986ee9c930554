"""Conditions in plain words. The route for unknown values is stated apart, by whoever prints the model."""

from scorecard.model.condition import Condition, Range
from scorecard.model.inputs import Input
from scorecard.words.language import exact, translations


def answer(condition: Condition, input: Input, language: str = "en") -> str:
    """The values that meet a condition, such as "20,000 to under 35,000, or blank"."""
    _ = translations(language).gettext
    meanings = {special.code: special.meaning for special in input.specials}
    parts = [_range(condition.range, language)] if condition.range else []
    parts += condition.levels
    parts += [f"{exact(code, language)} ({meanings[code] or _('special code')})" for code in condition.codes]
    parts += [_("blank")] * condition.blank
    return _(", or ").join(parts)


def statement(condition: Condition, input: Input, language: str = "en") -> str:
    """A condition as a clause, such as "Income is under 20,000"."""
    _ = translations(language).gettext
    return _("%(label)s is %(answer)s") % {"label": input.label, "answer": answer(condition, input, language)}


def _range(range: Range, language: str) -> str:
    _ = translations(language).gettext
    if range.low is None:
        return _("any number") if range.high is None else _("under %s") % exact(range.high, language)
    if range.high is None:
        return _("%s or more") % exact(range.low, language)
    return _("%(low)s to under %(high)s") % {"low": exact(range.low, language), "high": exact(range.high, language)}
