"""What `templates/officer/calculator.js` needs of a model: its program, and how to show each input."""

from typing import Any

import msgspec
from babel.numbers import get_decimal_symbol, get_group_symbol

from scorecard.export.program import Program
from scorecard.export.steps import Read, Step
from scorecard.model.model import Model
from scorecard.words.conditions import valid_values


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
