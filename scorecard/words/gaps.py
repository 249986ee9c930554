"""Reasons that only the lender can finish wording."""

import json
import re
from collections.abc import Iterable, Iterator

from scorecard.model.inputs import Input, Special
from scorecard.model.model import Model
from scorecard.words.findings import Finding
from scorecard.words.reasons import any_amount_reason


def wording_gaps(models: Iterable[Model]) -> list[Finding]:
    """What to add to the settings before these models' reasons are sent to applicants."""
    codes: dict[str, set[float]] = {}
    unworded: dict[str, str] = {}
    for model in models:
        for input, special in _unexplained_codes(model):
            codes.setdefault(input.name, set()).add(special.code)
        unworded |= {input.name: any_amount_reason(input, model.language) for input in _any_amount_inputs(model)}
    places = [
        Finding("wording.codes_of", column=name, codes=[f"{code:.15g}" for code in sorted(numbers)])
        for name, numbers in codes.items()
    ]
    gaps = [
        Finding("wording.any_amount", column=name, section=section(name), reason=reason)
        for name, reason in unworded.items()
    ]
    if codes:
        column = next(iter(codes))
        gaps.insert(
            0, Finding("wording.codes", places=places, section=section(column), first=f"{min(codes[column]):.15g}")
        )
    return gaps


def section(column: str) -> str:
    """The heading of a column's settings, as TOML spells it."""
    return f"[columns.{column if re.fullmatch(r'[A-Za-z0-9_-]+', column) else json.dumps(column, ensure_ascii=False)}]"


def _any_amount_inputs(model: Model) -> list[Input]:
    """The inputs that give our own sentence for an amount that is rated below a special code or a blank."""
    given = {reason.text for reason in model.merit_reasons()}
    return [input for input in model.scorer.inputs if any_amount_reason(input, model.language) in given]


def _unexplained_codes(model: Model) -> Iterator[tuple[Input, Special]]:
    """The special codes that a reason can speak of, and that have no meaning."""
    given, compared = {reason.text for reason in model.merit_reasons()}, _any_amount_inputs(model)
    told = {(s.when.column, code) for s in model.policy.stand_ins if s.text in given for code in s.when.codes}
    for input in model.scorer.inputs:
        for special in input.specials:
            if special.seen and not special.meaning and ((input.name, special.code) in told or input in compared):
                yield input, special
