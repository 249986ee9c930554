"""What `templates/officer/calculator.js` needs of a model: its program, and how to show each input."""

from dataclasses import dataclass
from typing import Any

import msgspec
from babel.numbers import get_decimal_symbol, get_group_symbol

from scorecard.export.program import Program
from scorecard.export.steps import Read, Step
from scorecard.model.arithmetic import HALF
from scorecard.model.cells import Cell
from scorecard.model.derive import asked
from scorecard.model.inputs import Input, Special
from scorecard.model.model import Model
from scorecard.words.conditions import valid_values
from scorecard.words.formulas import working
from scorecard.words.language import translations
from scorecard.words.values import offer, value


@dataclass(frozen=True)
class Field:
    """What the officer is asked for one column."""

    input: Input
    levels: tuple[str, ...]
    codes: tuple[tuple[float, str], ...]  # the special codes to choose from, with their words
    signed: bool  # whether a negative number can be valid


def fields(model: Model) -> list[Field]:
    _, grids = translations(model.language).gettext, model.grids()

    def choice(special: Special, input: Input) -> str:
        """A code that means "not provided" must not look like the choice for a blank, which can score otherwise."""
        is_distinct = special.meaning.lower() not in ("", _("not provided"))
        return special.meaning if is_distinct else value(special.code, input, model.language)

    def field(input: Input) -> Field:
        cells = grids[input.name].cells if input.name in grids else ()
        levels = tuple(str(cell.value) for cell in cells if cell.state == "level")
        offered = (special for special in input.specials if special.seen or special.meaning)
        codes = tuple((special.code, choice(special, input)) for special in offered)
        return Field(input, levels, codes, input.span.start < 0)

    return list(map(field, asked(model.inputs)))


def calculator_data(model: Model) -> dict[str, Any]:
    """`fields` are what the officer enters, and `inputs` what the model judges. A formula is only among the second."""
    language, policy = model.language, model.policy
    program = Program(model, language)

    def described(input: Input) -> dict[str, Any]:
        shown = {name: getattr(input, name) for name in ("kind", "label", "unit", "valid")}
        return shown | {"value": program.name(input.name, "value"), "valid_values": valid_values(input, language)}

    inputs = [
        described(input)
        | {role: program.name(input.name, role) for role in ("band", "points")}
        | {"bands": [_band(band.cell) for band in program.bands[input.name]]}
        | {"formula": working(input.formula, language) if input.formula else None}
        for input in model.inputs
    ]
    return {
        "language": language,
        "decimal": get_decimal_symbol(language),
        "group": get_group_symbol(language),
        "fields": [described(input) | {"codes": [s.code for s in input.specials]} for input in asked(model.inputs)],
        "inputs": inputs,
        "knock_outs": len(policy.knock_outs),
        "offer": next((term.column for term in policy.terms), None),  # a step that is missing where nothing is offered
        "terms": [(grade.name, list(offer(policy.terms, grade, language).items())) for grade in policy.grades],
        "half": HALF,
        "steps": [_plain(step) for step in program.steps.values() if not isinstance(step, Read)],
    }


def _band(cell: Cell) -> dict[str, Any]:
    return {"state": "derived" if cell.derived else cell.state, "known": cell.known}


def _plain(step: Step) -> dict[str, Any]:
    return {"kind": type(step).__name__, **msgspec.to_builtins(step)}
