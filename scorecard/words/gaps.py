"""Reasons that only the lender can finish wording."""

from collections.abc import Iterable, Iterator

from scorecard.model.condition import Condition
from scorecard.model.model import CardModel, Model
from scorecard.settings.write import column_section
from scorecard.words.findings import Finding
from scorecard.words.reasons import any_amount_reason, codes_left_out


def wording_gaps(models: Iterable[Model]) -> list[Finding]:
    """What to add to the settings before these models' reasons are sent to applicants."""
    codes: dict[str, set[float]] = {}
    unworded: dict[str, str] = {}
    for model in models:
        for column, code in _unexplained_codes(model):
            codes.setdefault(column, set()).add(code)
        unworded |= {when.column: reason for when, reason in _any_amount_reasons(model)}
    gaps = [
        Finding("wording.any_amount", column=column, section=column_section(column, {}), reason=reason)
        for column, reason in unworded.items()
    ]
    return [_codes_notice(codes), *gaps] if codes else gaps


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
