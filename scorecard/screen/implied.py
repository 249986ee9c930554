"""What a file shows about itself, settled once as if the lender had written it in the settings."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from msgspec.structs import replace

from scorecard.intake.estimated import estimates
from scorecard.intake.kinds import Columns, Typed
from scorecard.intake.person import YOUNGEST, in_years, is_persons_age
from scorecard.intake.roles import find_roles
from scorecard.screen.guard import is_sex
from scorecard.screen.specials import RECURS, special_codes
from scorecard.settings.settings import Settings
from scorecard.values.names import has_column, loose_key
from scorecard.values.numbers import Numbers
from scorecard.words.findings import Finding
from scorecard.words.vocabulary import matches, topics_of_name

_LOOK = 20_000


@dataclass(frozen=True)
class Implied:
    codes: dict[str, tuple[float, ...]]  # column -> the special codes that the settings do not declare
    sex: str | None = None  # a column to audit against, where the settings name none

    def amend(self, settings: Settings) -> Settings:
        spelt = {loose_key(given): given for given in settings.columns}
        columns = dict(settings.columns)
        for name, codes in self.codes.items():
            column_settings = settings.column(name)
            special = {_written(code): "" for code in codes} | column_settings.special
            columns[spelt.get(loose_key(name), name)] = replace(column_settings, special=special)
        if self.sex is None:
            return replace(settings, columns=columns)
        inputs = tuple(name for name in settings.inputs if not has_column([self.sex], name))
        return replace(settings, columns=columns, protected=(self.sex,), inputs=inputs)

    def notices(self, read: set[str]) -> tuple[Finding, ...]:
        """For the first page. `read` holds the columns that a model was offered or a knock-out reads."""
        codes = {name: codes for name, codes in self.codes.items() if name in read}
        told = Finding("implied.codes", codes=codes_in_words(codes)), Finding("implied.sex", column=self.sex)
        return told[:1] * bool(codes) + told[1:] * bool(self.sex)


def examine(columns: Columns, settings: Settings) -> Implied:
    roles = find_roles(list(columns.kinds), settings)
    usable = [name for name, role in roles.items() if role in ("candidate", "ignored")]
    numbers = {name: np.asarray(columns.values[name]) for name in usable if columns.kinds[name] == "number"}
    codes = {name: undeclared_codes(name, values, settings) for name, values in numbers.items()}
    unestimated = [name for name in usable if not has_column(list(estimates(settings)), name)]
    free = [] if settings.protected else [name for name in unestimated if _is_free(name, settings)]
    sex = _plainest_sex(_some(name, columns.values[name]) for name in free)
    return Implied({name: each for name, each in codes.items() if each and name != sex}, sex)


def _some(name: str, values: Typed) -> pd.Series:
    rows = np.random.default_rng(0).choice(len(values), min(len(values), _LOOK), replace=False)
    return pd.Series(values[rows], name=name)


def _plainest_sex(columns: Iterable[pd.Series]) -> str | None:
    """Of the columns that tell sex, one that is named so, has labels and not numbers, and has the fewest of them."""

    def obscurity(cells: pd.Series) -> tuple[bool, bool, int]:
        return "sex" not in topics_of_name(str(cells.name)), cells.dtype == float, cells.nunique()

    every = list(columns)
    names, telling = [str(cells.name) for cells in every], sorted(filter(is_sex, every), key=obscurity)
    return next((str(cells.name) for cells in telling if not _is_part_of_a_sex(str(cells.name), names)), None)


def _is_part_of_a_sex(name: str, names: list[str]) -> bool:
    """Beside `male_single`, the flag `male_divorced` marks some men only."""

    def sexes(text: str) -> set[str]:
        return {match.topic for match in matches(text, "values") if not match.alone} & {"man", "woman"}

    named_sex = sexes(name)
    return bool(named_sex) and any(
        named_sex & sexes(other) and "someone_else" not in topics_of_name(other) for other in names if other != name
    )


def _is_free(name: str, settings: Settings) -> bool:
    """Whether the lender has said nothing of a column's use that a review against it would contradict."""
    only_input = {loose_key(each) for each in settings.inputs} == {loose_key(name)}
    spoken_for = has_column(settings.allow + settings.ignore, name) or settings.column(name).use != "auto"
    return not (only_input or spoken_for)


def undeclared_codes(name: str, numbers: Numbers, settings: Settings) -> tuple[float, ...]:
    """A value inside the `valid` range that the lender gives is an amount, however it looks."""
    low, high = settings.column(name).valid or (np.inf, -np.inf)
    declared = settings.specials(name)
    codes = set(special_codes(numbers, declared))
    if 0 not in declared and _is_age_with_zeros(name, numbers, settings):
        codes.add(0.0)
    return tuple(code for code in sorted(codes) if not low <= code <= high)


def _is_age_with_zeros(name: str, numbers: Numbers, settings: Settings) -> bool:
    """Among borrowers' ages, 0 means "not known" and is not the youngest."""
    if (numbers == 0).sum() < RECURS or ((numbers > 0) & (numbers < YOUNGEST)).any():
        return False
    cells = pd.Series(numbers[numbers != 0], name=name)
    return is_persons_age(cells, settings) and in_years(cells, settings)


def _written(code: float) -> str:
    """With every digit, so that it reads back as the same number."""
    return np.format_float_positional(code, trim="-")


def codes_in_words(codes: dict[str, tuple[float, ...]]) -> Finding:
    """Such as "96 and 98 in late_30, late_60; 9999 in arrears". Every code is named."""
    sharing: dict[tuple[float, ...], list[str]] = {}
    for name, column_codes in codes.items():
        sharing.setdefault(column_codes, []).append(name)
    parts = [
        Finding("implied.codes_in", codes=list(map(_written, each)), columns=names) for each, names in sharing.items()
    ]
    return Finding("conditions", parts=parts)
