"""Whether the reasons in a format-1 file still describe its lines. Such a file has no checksum to show a hand edit.

Format 1 was only ever worded in one way, so its patterns are fixed here and do not follow today's sentences.
"""

import re
from collections.abc import Iterator, Sequence

from scorecard.model.condition import Condition, just_over
from scorecard.model.inputs import Input
from scorecard.model.model import CardModel, Model

_NUMBER = {"en": r"-?[$£€¥]?\d+(?:,\d{3})*(?:\.\d+)?", "de": r"-?\d+(?:\.\d{3})*(?:,\d+)?"}
_PLAIN = {"en": str.maketrans("", "", ",$£€¥"), "de": str.maketrans(",", ".", ".")}
_COMPARISON = ", which is rated below |, was schlechter bewertet wird als "
_ALL_BUT = "(?:any known category|jede bekannte Kategorie)(?: but | außer )?"


def stale_reasons(model: Model) -> Iterator[tuple[str, str]]:
    """The column and the text of each reason that states other numbers or categories than its condition tests."""
    lenders = _lenders_reasons(model)
    for condition, text in _reasons(model):
        input = model.input(condition.column)
        if text not in lenders and not _agrees(text, condition, input, model.language):
            yield input.name, text


def _reasons(model: Model) -> Iterator[tuple[Condition, str]]:
    if isinstance(model, CardModel):
        for part, reason_baseline in zip(model.card.characteristics, model.reason_baselines, strict=True):
            yield from zip((line.when for line in part.lines), reason_baseline.wording, strict=True)
    else:
        for rule, ruling in zip(model.tree.rules, model.rulings, strict=True):
            yield from (
                (c, reason.text) for reason in ruling.reasons for c in rule.conditions if c.column == reason.column
            )


def _lenders_reasons(model: Model) -> set[str]:
    """The lender's own words may quote any figure. The recorded settings are unchecked JSON."""
    columns = model.provenance.settings.get("columns") if model.provenance else None
    sections = columns.values() if isinstance(columns, dict) else ()
    return {str(section.get("reason")).strip() for section in sections if isinstance(section, dict)}


def _agrees(text: str, condition: Condition, input: Input, language: str) -> bool:
    if input.kind == "category":
        said = re.fullmatch(f"{re.escape(input.label)} ist? (.*)", text, re.DOTALL)
        return not (said and condition.levels) or _names_levels(said[1], condition, input)
    said_numbers = _numbers(text, input, language)
    if condition.range is None:
        return said_numbers <= set(condition.codes)
    ends = (end for end in (condition.range.low, condition.range.high) if end is not None)
    return not said_numbers or said_numbers == {end if (over := just_over(end)) is None else over for end in ends}


def _numbers(text: str, input: Input, language: str) -> set[float]:
    """The numbers in a reason, apart from any in its label, its unit or the meaning of a code."""
    text = re.split(_COMPARISON, text.replace(input.label, "", 1))[0]
    for special in input.specials:
        text = re.sub(f"[“„]{re.escape(special.meaning)}[”“]", "", text)
    text = re.sub(rf"(?<=\d)\s{re.escape(input.unit)}", " ", text) if input.unit else text
    return {float(number.translate(_PLAIN[language])) for number in re.findall(_NUMBER[language], text)}


def _names_levels(words: str, condition: Condition, input: Input) -> bool:
    """A long list is given by what it leaves out."""
    others = [level for level in input.levels if level not in condition.levels]
    return bool(re.fullmatch(f"{_list(condition.levels)}|{_ALL_BUT}{_list(others)}", words))


def _list(levels: Sequence[str]) -> str:
    return "(?:, | or | oder )".join(f"[“„]?{re.escape(level)}[”“]?" for level in levels)
