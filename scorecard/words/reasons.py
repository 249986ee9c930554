"""A reason in an applicant's words.

A condition's reason speaks of its range or categories. A blank or a special code that shares the condition has a
stand-in, so that nobody is told of a value that they did not give.
"""

from collections.abc import Collection, Iterable
from typing import Literal

from msgspec.structs import replace

from scorecard.model.condition import Condition, Range
from scorecard.model.inputs import Input
from scorecard.model.model import Model
from scorecard.model.policy import Decision, StandIn
from scorecard.settings.settings import Settings
from scorecard.words.conditions import answer
from scorecard.words.language import either, translations
from scorecard.words.values import value

Side = Literal["low", "high", "present"] | None
"""What a range is worse than: higher values ("low"), lower ones ("high"), or only having no value ("present")."""


def only(sides: set[Side]) -> Side:
    return next(iter(sides)) if len(sides) == 1 else None


def side_of(condition: Condition, better: Collection[Condition]) -> Side:
    """`better` holds the other lines or answers of the column that are rated above this one."""
    if (own := condition.range) is None or not better:
        return None
    return only({"low" if c.range.start > own.start else "high" for c in better if c.range} or {"present"})


def reason_text(condition: Condition, input: Input, side: Side, sides: Collection[Side], settings: Settings) -> str:
    """`sides` holds every side from which the model counts this column against anyone."""
    language = settings.language
    _ = translations(language).gettext
    if own := _lenders_wording(condition, side, sides, settings):
        return own
    if not condition.names_values:
        return unknown_reason(language).format(label=input.label)
    words = {"label": input.label, "answer": answer(replace(condition, codes=(), blank=False), input, language)}
    words["other"] = _left_out(condition, input, language)
    if condition.range == Range():
        return _("%(label)s has a value, which is rated below %(other)s") % words
    if side == "present":
        return _("%(label)s is %(answer)s, which is rated below %(other)s") % words
    if condition.range and side:
        return (_("%(label)s too low: %(answer)s") if side == "low" else _("%(label)s too high: %(answer)s")) % words
    if not (condition.range or condition.levels):
        situations = [_("not provided")] * condition.blank + _situations(condition.codes, input, language)
        words["answer"] = _(", or ").join(situations)
    return _("%(label)s is %(answer)s") % words


def stand_ins(inputs: Iterable[Input], settings: Settings) -> tuple[StandIn, ...]:
    """One for each blank and each special code that training saw."""
    return tuple(
        StandIn(when, reason_text(when, input, None, (), settings))
        for input in inputs
        for when in (
            *[Condition(input.name, blank=True)] * input.blank_seen,
            *(Condition(input.name, codes=(special.code,)) for special in input.specials if special.seen),
        )
    )


def _situations(codes: Collection[float], input: Input, language: str) -> list[str]:
    """An applicant knows what a special code means, not its number."""
    _ = translations(language).gettext
    named = (special for special in input.specials if special.code in codes)
    return [_("“%s”") % s.meaning if s.meaning else value(s.code, input, language) for s in named]


def _left_out(condition: Condition, input: Input, language: str) -> str:
    """The blank and the special codes that training saw and this condition leaves out."""
    _ = translations(language).gettext
    codes = [special.code for special in input.specials if special.seen and special.code not in condition.codes]
    parts = _situations(codes, input, language) + [_("a blank")] * (input.blank_seen and not condition.blank)
    return either(parts or [_("a blank")], language)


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
    return _("No single answer counts against the application, but together they fall short of automatic approval")


def draft_note(model: Model, language: str = "en") -> str:
    """Why a model is a draft, as one sentence. It is empty for any other model."""
    _ = translations(language).gettext
    notes: dict[tuple[str, ...], str] = {
        (): "",
        ("cutoff",): _("This model is a draft: the lender has yet to choose its cut-off."),
        ("inputs",): _("This model is a draft: the lender has yet to confirm its inputs."),
        ("cutoff", "inputs"): _(
            "This model is a draft: the lender has yet to choose its cut-off and confirm its inputs."
        ),
    }
    return notes[model.draft]


def decision_word(decision: Decision, language: str) -> str:
    _ = translations(language).gettext
    return {"approve": _("approve"), "refer": _("refer"), "decline": _("decline")}[decision]
