"""The settings that hold a model's lines where they are."""

from typing import Any

from scorecard.learn.joins import ALONE, BLANK
from scorecard.model.card import Card
from scorecard.model.condition import Condition
from scorecard.model.inputs import Input
from scorecard.model.tree import Tree
from scorecard.values.categories import match
from scorecard.values.text import spell


def pins(scorer: Card | Tree) -> dict[str, dict[str, Any]]:
    """For each input, keys of `[columns.NAME]`. They give back a card's lines, and limit a tree to its thresholds."""
    by_column = {}
    for input in scorer.inputs:
        lines = [line for line in scorer.conditions() if line.column == input.name]
        ends = {end for line in lines if line.range for end in (line.range.low, line.range.high) if end is not None}
        keys: dict[str, Any] = {"cuts": sorted(ends), "special": {spell(s.code): s.meaning for s in input.specials}}
        if isinstance(scorer, Card):
            keys["one_range"] = input.kind == "number" and not ends
            keys["groups"] = [list(line.levels) for line in lines if line.levels]
            keys["joins"] = {name: value for line in lines for name, value in _joins(line, input).items()}
        by_column[input.name] = {name: value for name, value in keys.items() if value}
    return by_column


def _joins(line: Condition, input: Input) -> dict[str, str | float]:
    names = [*map(spell, line.codes), *[BLANK] * line.blank]
    if line.levels:
        return dict.fromkeys(names, line.levels[0])
    if line.range:
        return dict.fromkeys(names, _inside(line.range.start, line.range.stop, input))
    alone = BLANK if match([ALONE], input.levels)[0] >= 0 else ALONE
    return {name: names[0] if at else alone for at, name in enumerate(names)}


def _inside(start: float, stop: float, input: Input) -> float:
    """A plain number in a range that is no special code."""
    codes = {special.code for special in input.specials}
    tried = [start, *input.typical, 0.0, *(stop - 2.0**power for power in range(20)), start + 1, start / 2 + stop / 2]
    tried += [start + 0.5, stop - abs(stop)]
    return next(
        number for number in tried if start <= number < stop and abs(number) < float("inf") and number not in codes
    )
