"""Reasons that only the lender can finish wording."""

import re
from collections.abc import Iterable, Iterator

from scorecard.model.condition import Condition, Range
from scorecard.model.inputs import Input
from scorecard.model.model import CardModel, Model
from scorecard.model.reasons import MeritReason
from scorecard.settings.write import column_section
from scorecard.words.direction import expected_direction
from scorecard.words.findings import Finding
from scorecard.words.reasons import any_amount_reason, codes_left_out, counts_backwards

_CODED = re.compile(r"[A-Za-z]{0,2}[-_]?\d+(\.0)?")


def wording_gaps(models: Iterable[Model]) -> list[Finding]:
    """What to add to the settings before these models' reasons are sent to applicants."""
    codes: dict[str, set[float]] = {}
    unworded: dict[str, str] = {}
    unclear: dict[tuple[str, str], Finding] = {}
    for model in models:
        unclear = {(column, notice.code): notice for column, _, notice in unclear_reasons(model)} | unclear
        for column, code in _unexplained_codes(model):
            codes.setdefault(column, set()).add(code)
        unworded |= {when.column: reason for when, reason in _any_amount_reasons(model)}
    gaps = [
        Finding("wording.any_amount", column=column, section=column_section(column, {}), reason=reason)
        for column, reason in unworded.items()
    ]
    return [*([_codes_notice(codes)] if codes else []), *gaps, *unclear.values()]


def unclear_reasons(model: Model) -> Iterator[tuple[str, str, Finding]]:
    """Each reason that is true but would puzzle an applicant: its column, its text, and what the lender can do."""
    categories = {s.text: s.when.levels[0] for s in model.policy.stand_ins if s.when.levels}
    of_any_amount = {text for _, text in _any_amount_reasons(model)}
    for reason in model.merit_reasons():
        if reason.column is None or reason.text in of_any_amount:
            continue
        input = model.input(reason.column)
        place = {"column": input.name, "section": column_section(input.name, {}), "reason": reason.text}
        ranges = [when.range for when in _conditions(reason, model) if when.column == input.name and when.range]
        if reason.text in categories and _lacks_meaning(categories[reason.text], input):
            yield input.name, reason.text, Finding("wording.coded", level=categories[reason.text], **place)
        elif ranges and counts_backwards(input):
            yield input.name, reason.text, Finding("wording.backwards", **place)
        elif any(_is_best_end(span, input) for span in ranges):
            risk = "falls" if expected_direction(input) > 0 else "rises"
            yield input.name, reason.text, Finding("wording.against_sense", risk=risk, **place)


def _conditions(reason: MeritReason, model: Model) -> tuple[Condition, ...]:
    if reason.when or reason.rule is None or isinstance(model, CardModel):
        return reason.when
    return model.tree.rules[reason.rule - 1].conditions


def _lacks_meaning(level: str, input: Input) -> bool:
    return not (input.meaning_of(level) or input.unit) and all(map(_CODED.fullmatch, input.levels))


def _is_best_end(span: Range, input: Input) -> bool:
    """Whether a range holds the values that an applicant would expect to count most in their favour."""
    return expected_direction(input) * ((span.high is None) - (span.low is None)) > 0


def _codes_notice(codes: dict[str, set[float]]) -> Finding:
    spelt = {column: [f"{code:.15g}" for code in sorted(numbers)] for column, numbers in codes.items()}
    places = [Finding("wording.codes_of", column=column, codes=numbers) for column, numbers in spelt.items()]
    column = next(iter(spelt))
    return Finding("wording.codes", places=places, section=column_section(column, {}), first=spelt[column][0])


def _any_amount_reasons(model: Model) -> Iterator[tuple[Condition, str]]:
    """The conditions that give our own sentence for an amount that is rated below a special code or a blank."""
    given = {reason.text for reason in model.merit_reasons()}
    conditions = (
        model.card.conditions()
        if isinstance(model, CardModel)
        else (condition for rule in model.tree.rules for condition in rule.conditions)
    )
    for when in conditions:
        if when.range and (reason := any_amount_reason(when, model.input(when.column), model.language)) in given:
            yield when, reason


def _unexplained_codes(model: Model) -> Iterator[tuple[str, float]]:
    """The special codes that a reason can speak of, and that have no meaning."""
    given = {reason.text for reason in model.merit_reasons()}
    told = {(s.when.column, code) for s in model.policy.stand_ins if s.text in given for code in s.when.codes}
    for when, _ in _any_amount_reasons(model):
        told |= {(when.column, special.code) for special in codes_left_out(when, model.input(when.column))}
    for input in model.scorer.inputs:
        yield from ((input.name, s.code) for s in input.specials if not s.meaning and (input.name, s.code) in told)
