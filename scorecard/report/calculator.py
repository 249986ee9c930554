"""What `templates/officer/calculator.js` needs of a model: its program, and how to show each input."""

from dataclasses import dataclass
from typing import Any

import msgspec
from babel.numbers import get_decimal_symbol, get_group_symbol

from scorecard.export.program import Program
from scorecard.export.steps import Read, Step
from scorecard.model.cells import Grid
from scorecard.model.inputs import Input
from scorecard.model.model import Model
from scorecard.words.conditions import valid_values
from scorecard.words.values import value


@dataclass(frozen=True)
class Field:
    """What the officer is asked for one column."""

    input: Input
    levels: tuple[str, ...]
    codes: tuple[tuple[float, str], ...]  # the special codes to choose from, with their words
    signed: bool  # whether a negative number can be valid


def fields(model: Model) -> list[Field]:
    def field(grid: Grid) -> Field:
        input = grid.input
        levels = tuple(str(cell.value) for cell in grid.cells if cell.state == "level")
        offered = (special for special in input.specials if special.seen or special.meaning)
        codes = tuple((s.code, s.meaning or value(s.code, input, model.language)) for s in offered)
        return Field(input, levels, codes, input.span.start < 0)

    return list(map(field, model.grids().values()))


def calculator_data(model: Model) -> dict[str, Any]:
    program = Program(model, model.language)
    inputs = [
        {name: getattr(input, name) for name in ("kind", "label", "unit")}
        | {role: program.name(input.name, role) for role in ("value", "band", "points")}
        | {"bands": [{"state": band.cell.state, "known": band.cell.known} for band in program.bands[input.name]]}
        | {"valid_values": valid_values(input, model.language)}
        for input in model.inputs
    ]
    return {
        "language": model.language,
        "decimal": get_decimal_symbol(model.language),
        "group": get_group_symbol(model.language),
        "inputs": inputs,
        "knock_outs": len(model.policy.knock_outs),
        "steps": [_plain(step) for step in program.steps.values() if not isinstance(step, Read)],
    }


def _plain(step: Step) -> dict[str, Any]:
    return {"kind": type(step).__name__, **msgspec.to_builtins(step)}
