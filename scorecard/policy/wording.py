"""A reason in an applicant's words. It is true of everyone who meets its condition."""

from collections.abc import Collection
from typing import Literal

from msgspec.structs import replace

from scorecard.model.condition import Condition, Range
from scorecard.model.inputs import Input
from scorecard.model.policy import Decision
from scorecard.settings.settings import Settings
from scorecard.words.conditions import answer
from scorecard.words.language import either, translations
from scorecard.words.values import value

Side = Literal["low", "high", "present"] | None
"""What a range is worse than: higher values ("low"), lower ones ("high"), or only having no value ("present")."""


def only(sides: set[Side]) -> Side:
    return next(iter(sides)) if len(sides) == 1 else None


def reason_text(condition: Condition, input: Input, side: Side, sides: Collection[Side], settings: Settings) -> str:
    """`sides` holds every side from which the model counts this column against anyone."""
    language = settings.language
    _ = translations(language).gettext
    others = [_("not provided")] * condition.blank + _situations(condition.codes, input, language)
    if own := _lenders_wording(condition, side, sides, settings):
        words = {"reason": own.rstrip(". "), "label": input.label, "other": _(", or ").join(others)}
        return _("%(reason)s, or %(label)s is %(other)s") % words if others else own
    given = answer(replace(condition, codes=(), blank=False), input, language)
    if condition.range == Range() or side == "present":
        recorded = _("on record, rather than %s") % _left_out(condition, input, language)
        verdict = recorded if condition.range == Range() else f"{recorded}: {given}"
        return input.label + " " + _(", or ").join([*others, verdict])
    if condition.range and side:
        verdict = (_("too low: %s") if side == "low" else _("too high: %s")) % given
        return input.label + " " + _(", or ").join([*others, verdict])
    if parts := [given] * bool(condition.range or condition.levels) + others:
        return _("%(label)s is %(answer)s") % {"label": input.label, "answer": _(", or ").join(parts)}
    return unknown_reason(language).format(label=input.label)


def _situations(codes: Collection[float], input: Input, language: str) -> list[str]:
    """An applicant knows what a special code means, not its number."""
    _ = translations(language).gettext
    named = (special for special in input.specials if special.code in codes)
    return [_("“%s”") % s.meaning if s.meaning else value(s.code, input, language) for s in named]


def _left_out(condition: Condition, input: Input, language: str) -> str:
    """The blank and the special codes that training saw and this condition leaves out."""
    _ = translations(language).gettext
    codes = [special.code for special in input.specials if special.seen and special.code not in condition.codes]
    parts = _situations(codes, input, language) + [_("blank")] * (input.blank_seen and not condition.blank)
    return either(parts or [_("blank")], language)


def _lenders_wording(condition: Condition, side: Side, sides: Collection[Side], settings: Settings) -> str | None:
    """One sentence cannot be true at both ends of a column, nor of a blank or a special code."""
    one_ended = side in ("low", "high") and not ("low" in sides and "high" in sides)
    return (settings.column(condition.column).reason or "").strip() if condition.levels or one_ended else None


def unknown_reason(language: str) -> str:
    _ = translations(language).gettext
    return _("{label} is missing or could not be assessed")


def review_reason(language: str) -> str:
    """For a rule that misses the cut-off although none of its conditions counts against the applicant."""
    _ = translations(language).gettext
    return _("The application needs an individual review, as no rule that could approve it is safe enough")


def decision_word(decision: Decision, language: str) -> str:
    _ = translations(language).gettext
    return {"approve": _("approve"), "refer": _("refer"), "decline": _("decline")}[decision]
