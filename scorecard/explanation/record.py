"""What `explain` returns, and how it reads as text."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from scorecard.explanation.values import Value
from scorecard.model.model import CardModel, Model
from scorecard.model.policy import Decision
from scorecard.words.language import percent, translations
from scorecard.words.reasons import decision_word, draft_note


@dataclass(frozen=True)
class Entry:
    """The applicant's line of one characteristic, or one condition of the applicant's rule."""

    column: str
    label: str
    value: str
    meets: str
    points: int | None


@dataclass(frozen=True)
class InputChange:
    column: str
    value: Value  # what to put in the column
    label: str
    before: str
    after: str


@dataclass(frozen=True)
class Counterfactual:
    """Steps that together earn a better decision, as rescoring confirmed."""

    decision: Decision
    result: int  # the new score or rule
    steps: tuple[InputChange, ...]


@dataclass(frozen=True)
class Explanation:
    id: str | None
    decision: Decision
    score: int | None
    rule: int | None
    probability_bad: float
    grade: str
    entries: tuple[Entry, ...]
    reasons: tuple[str, ...]
    reason_values: tuple[str | None, ...]  # the applicant's value behind each reason that rests on one input
    flags: str | None
    # The smallest for any better decision, then for approval if that one only refers.
    changes: tuple[Counterfactual, ...]
    workings: tuple[str, ...]  # each formula, worked through
    terms: dict[str, str]  # by label; for a referral, those that apply if a person approves it
    model: Model = field(repr=False)

    def __str__(self) -> str:
        sections = (_summary(self), self.workings, _working(self), _reasons(self), _advice(self))
        text = "\n\n".join("\n".join(lines) for lines in map(list, sections) if lines)
        # A control character in the data must not act on the terminal.
        return "".join(character if character >= " " or character == "\n" else "?" for character in text)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))


def _summary(explanation: Explanation) -> Iterator[str]:
    model = explanation.model
    _ = translations(model.language).gettext
    yield _("Decision: %s") % decision_word(explanation.decision, model.language)
    result = _result(explanation.score if explanation.rule is None else explanation.rule, model)
    if isinstance(model, CardModel):
        cutoffs = model.cutoffs
        limits = [_("approve from %s") % cutoffs.approve_from]
        limits += [_("refer from %s") % cutoffs.refer_from] * (cutoffs.refer_from < cutoffs.approve_from)
        result += f" ({', '.join(limits)})"
    risk = percent(explanation.probability_bad, 2, model.language)
    words = {"result": result[0].upper() + result[1:], "grade": explanation.grade, "risk": risk}
    yield _("%(result)s, grade %(grade)s, chance of a bad outcome %(risk)s") % words
    if terms := "; ".join(map(" ".join, explanation.terms.items())):
        yield (_("Terms: %s") if explanation.decision == "approve" else _("Terms, if it is approved: %s")) % terms
    if explanation.flags:
        yield _("Check these values: %s") % explanation.flags
    if model.draft:
        yield draft_note(model, model.language)


def _result(result: int | None, model: Model) -> str:
    _ = translations(model.language).gettext
    return (_("score %s") if isinstance(model, CardModel) else _("rule %s")) % result


def _working(explanation: Explanation) -> Iterator[str]:
    model = explanation.model
    _ = translations(model.language).gettext
    rows = [(e.label, e.value, e.meets, "" if e.points is None else str(e.points)) for e in explanation.entries]
    if isinstance(model, CardModel):
        rows = [
            (_("Starting points"), "", "", str(model.card.base)),
            *rows,
            (_("Total"), "", "", str(explanation.score)),
        ]
    widths = [min(max(map(len, column)), 48) for column in zip(*rows, strict=True)]
    for *texts, points in rows:
        yield "  ".join(["", *map(str.ljust, texts, widths), points.rjust(widths[-1])]).rstrip()


def _reasons(explanation: Explanation) -> Iterator[str]:
    _ = translations(explanation.model.language).gettext
    if explanation.reasons:
        yield _("Reasons:")
    yield from (f"  {place}. {reason}" for place, reason in enumerate(explanation.reasons, 1))


def _advice(explanation: Explanation) -> Iterator[str]:
    model = explanation.model
    _ = translations(model.language).gettext
    for change in explanation.changes:
        words = {"decision": decision_word(change.decision, model.language), "result": _result(change.result, model)}
        yield _("Smallest change that gives “%(decision)s” (%(result)s):") % words
        for step in change.steps:
            yield "  " + _("%(label)s: %(after)s instead of %(before)s") % vars(step)
    if explanation.decision != "approve" and not (explanation.changes or explanation.flags):
        yield _("No change that we could advise would give a better decision.")
