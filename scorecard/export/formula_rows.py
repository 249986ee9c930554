"""The rows of the workbook's calculator that ask for a formula's parts, and that show its result."""

import pandas as pd

from scorecard.export.sheets import Formula, Worksheet, quoted
from scorecard.export.working import WORDS, Working
from scorecard.model.arithmetic import written
from scorecard.model.inputs import Input
from scorecard.words.conditions import valid_values
from scorecard.words.language import exact, translations


def part_row(sheet: Worksheet, part: Input, example: str | float, working: Working) -> None:
    """For a part that is no input by itself."""
    _, language = translations(working.program.model.language).gettext, working.program.model.language
    sheet.call(working.answer(part.name), 1)
    valid = _("A date, such as 2024-01-31") if part.kind == "date" else valid_values(part, language)
    look = "date" if part.kind == "date" else "per_cent" if part.unit == "%" else ""
    answer = (None if pd.isna(example) else example, f"answer {look}")
    sheet.add(_label(part), answer, (valid or None, "note spaced"), None, None, None, style="row")


def formula_row(sheet: Worksheet, input: Input, working: Working) -> None:
    program, language = working.program, working.program.model.language
    _, labels = translations(language).gettext, {part.name: part.label for part in input.sources}
    band, flag, points = (program.name(input.name, role) for role in ("band", "flag", "points"))
    warning = quoted("◀ " + _("Unknown to the model: please check"))
    days = _("days from %(start)s to %(end)s") % {"start": "{0}", "end": "{1}"}
    signs = {"*": "\N{MULTIPLICATION SIGN}", "/": "÷", "-": "\N{MINUS SIGN}"}
    term = input.formula.term if input.formula else input.name
    sheet.add(
        f"{_label(input)} = {written(term, labels.__getitem__, lambda n: exact(n, language), signs, f'({days})')}",
        (working.worked_out(input.name), "bold left"),
        (valid_values(input, language) or None, "note spaced"),
        (Formula(working.hit(band, WORDS)), "spaced"),
        Formula(points) if points in program.steps else None,
        (Formula(f'IF({flag}="","",{warning})'), "bold spaced"),
        style="row",
    )


def _label(input: Input) -> str:
    return f"{input.label} ({input.unit})" if input.unit else input.label
