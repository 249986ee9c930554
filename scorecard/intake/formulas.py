"""The settings' formulas as columns of a loan book."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from scorecard.errors import InputError
from scorecard.intake.kinds import Columns
from scorecard.intake.record import Role
from scorecard.io.dates_as_given import read_days
from scorecard.io.sheet import Sheet
from scorecard.model.arithmetic import dates, names, renamed
from scorecard.model.derive import work_out
from scorecard.model.inputs import Formula, Input, Special
from scorecard.settings.formula import DECIMALS, parse_formula
from scorecard.settings.settings import Settings
from scorecard.values.names import find_column, has_column
from scorecard.values.numbers import Numbers

_BARRED: dict[Role, str] = {"target": "the outcome", "protected": "protected", "id": "an id", "weight": "the weight"}


def with_formula_columns(sheet: Sheet, settings: Settings) -> Sheet:
    """The sheet with a blank column for each formula, so that any setting can name it. `take_in` fills them."""
    formulas = [name for name, given in settings.columns.items() if given.formula is not None]
    for name in formulas:
        if has_column(sheet.frame.columns, name):
            raise InputError(f"[columns.{name}] has a formula, but {sheet.name} has a column of that name. Rename one.")
    return replace(sheet, frame=sheet.frame.assign(**dict.fromkeys(formulas, np.nan))) if formulas else sheet


def read_formulas(
    sheet: Sheet, typed: Columns, roles: Mapping[str, Role], settings: Settings
) -> tuple[dict[str, Formula], pd.DataFrame]:
    """The formulas, and all their parts as numbers. Each formula's column in `typed` is filled with its values.

    Until training rows have been set apart, a part is held only to the range and codes that the settings give it.
    """
    formulas: dict[str, Formula] = {}
    parts: dict[str, Numbers] = {}
    for name in (name for name in roles if settings.column(name).formula is not None):
        try:
            formula = _formula(name, roles, settings)
            parts |= {part.name: _values(part, sheet, typed, roles[part.name], settings) for part in formula.parts}
            typed.values[name] = values = work_out(formula, parts)
            if not np.isfinite(values).any():
                raise InputError("It has a value for no row. A divisor must be over 0, and every part filled in.")
        except InputError as error:
            raise InputError(f"The formula of {name!r}: {error}") from error
        if roles[name] != "protected":
            formulas[name] = formula
    return formulas, pd.DataFrame(parts, index=sheet.frame.index)


def _formula(name: str, roles: Mapping[str, Role], settings: Settings) -> Formula:
    given = settings.column(name)
    if roles[name] not in ("candidate", "ignored", "protected"):
        raise InputError(f"A formula cannot be given to --{roles[name]}.")
    if given.kind == "category" or given.groups or given.order or given.special:
        raise InputError("It gives a number, so it takes no groups or order. Give special codes to its parts.")
    term = renamed(parse_formula(given.formula or ""), lambda part: str(find_column(roles, part)))
    for part in names(term):
        if settings.column(part).formula is not None:
            raise InputError(f"It reads {part!r}, which is itself a formula. Write it out with the file's columns.")
        if roles[part] in _BARRED:
            raise InputError(f"It reads {part!r}, which is {_BARRED[roles[part]]}, so no decision may rest on it.")
    parts = tuple(_part(part, part in dates(term), settings) for part in names(term))
    return Formula(term, DECIMALS if given.decimals is None else given.decimals, parts, True, True)


def _part(name: str, is_date: bool, settings: Settings) -> Input:
    if is_date:
        return Input(name, "date", name, blank_seen=True)
    specials = tuple(Special(code, meaning) for code, meaning in settings.specials(name).items())
    return Input(name, "number", name, specials=specials, blank_seen=True, valid=settings.column(name).valid)


def _values(part: Input, sheet: Sheet, typed: Columns, role: Role, settings: Settings) -> Numbers:
    name, kind = part.name, typed.kinds[part.name]
    if part.kind == "date":
        days = read_days(sheet.frame[name], settings.date_format)
        if not np.isfinite(days).any() or (kind != "date" and role == "candidate"):
            raise InputError(f"days needs dates, but {name!r} is not read as dates. If it holds them, --ignore it.")
        return days
    numbers = sheet.numbers(name)
    if kind == "date" and not np.isfinite(numbers).any():
        raise InputError(f"{name!r} holds dates. Count the days between two with days(start, end).")
    if kind == "category":
        raise InputError(f'{name!r} holds categories. If they are amounts, set kind = "number" for that column.')
    return numbers
