"""Groups that a lender may not ask about, as each row's probability of being in each.

They come from columns of probabilities, or from first names. Neither is ever an input, or shown.
"""

import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.errors import InputError, listed
from scorecard.settings.settings import Settings
from scorecard.stats.estimates import Floats
from scorecard.values.categories import to_categories
from scorecard.values.names import find_column, has_column
from scorecard.values.numbers import Mark, to_numbers

SEX, OTHERS = "sex", "all others"
ROUNDING = 0.035
"""How far from 1 a row's probabilities may add up."""

_TITLES = frozenset({"mr", "mrs", "ms", "miss", "mx", "dr", "prof", "herr", "frau"})


@dataclass(frozen=True)
class Estimated:
    """Where one attribute's probabilities come from."""

    by_group: Mapping[str, str] = field(default_factory=dict)  # each group's column of probabilities
    first_names: str | None = None
    decimal: Mark | None = None

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.first_names,) if self.first_names else tuple(self.by_group.values())

    def numbers(self, cells: pd.Series) -> Floats:
        """One column of probabilities, with NaN for a blank."""
        numbers = to_numbers(cells, self.decimal)
        if faulty := int(((numbers < 0) | (numbers > 1)).sum()):
            raise InputError(
                f"{cells.name!r} estimates a group, but {faulty:,} of its values are not probabilities from 0 to 1. "
                "Divide percentages by 100, and leave a cell blank where there is no estimate."
            )
        return numbers

    def probabilities(self, frame: pd.DataFrame) -> pd.DataFrame:
        """A column for each group. A row adds up to 1, or to 0 if a blank or an unknown name leaves it in no group."""
        columns = [frame[find_column(frame.columns, name)] for name in self.columns]
        if self.first_names:
            female = _female_share(columns[0])
            return pd.DataFrame({"female": female, "male": 1 - female}).fillna(0.0)
        given = pd.DataFrame(dict(zip(self.by_group, map(self.numbers, columns), strict=True)))
        total = given.sum(axis=1, skipna=False)
        if (total > 1 + ROUNDING).any():
            raise InputError(
                f"The probabilities in {listed(self.columns)} add up to as much as {total.max():.2f} in one row. "
                "Give groups that do not overlap, each with its own column."
            )
        if len(columns) == 1 or total.between(0, 1 - ROUNDING, inclusive="neither").any():
            given[OTHERS] = given.get(OTHERS, 0) + (1 - total).clip(lower=0)
        return given.div(given.sum(axis=1, skipna=False), axis=0).fillna(0.0)


def estimates(settings: Settings) -> dict[str, Estimated]:
    """By the name under which each is audited."""
    sources = {name: Estimated(columns, None, settings.decimal) for name, columns in settings.estimated_groups.items()}
    if empty := [name for name, source in sources.items() if not source.columns]:
        raise InputError(f'[estimated_groups.{empty[0]}] names no group. Add a line such as female = "p_female".')
    if settings.sex_from_name:
        if has_column(list(sources), SEX):
            raise InputError("Both --sex-from-name and [estimated_groups.sex] estimate sex. Choose one.")
        sources[SEX] = Estimated(first_names=settings.sex_from_name)
    if twice := [name for name in sources if has_column(settings.protected, name)]:
        raise InputError(f"{twice[0]!r} is both a protected column and an estimated group. Choose one.")
    return sources


def source_columns(sources: Mapping[str, Estimated]) -> list[str]:
    return [column for source in sources.values() for column in source.columns]


def available(sources: Mapping[str, Estimated], present: Callable[[str], bool]) -> dict[str, Estimated]:
    return {name: source for name, source in sources.items() if all(map(present, source.columns))}


def estimated_groups(
    frame: pd.DataFrame, settings: Settings, rows: slice | NDArray[np.intp] = slice(None)
) -> dict[str, pd.DataFrame]:
    """The probabilities of these rows of a raw frame, for `Book.estimated`."""
    by_name = {}
    for name, source in estimates(settings).items():
        headers = list(dict.fromkeys(find_column(frame.columns, column) for column in source.columns))
        by_name[name] = source.probabilities(frame[headers].iloc[rows])
        if not by_name[name].any(axis=None):
            wanted = "a first name that the table knows" if source.first_names else "probabilities"
            raise InputError(f"No row has {wanted} in {listed(source.columns)}, so {name!r} cannot be estimated.")
    return by_name


def _female_share(names: pd.Series) -> Floats:
    table, written = _name_table(), to_categories(names)
    entries = (next(filter(None, map(table.get, _spellings(name))), None) for name in written.categories)
    shares = [msgspec.json.decode(entry)[2] if entry else np.nan for entry in entries]
    return np.array([*shares, np.nan])[written.codes]


def _spellings(name: str) -> list[str]:
    """As the table has them: in lower case and without accents. The whole first, then its first part."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(c))
    given = plain.translate(str.maketrans("øłđı.", "oldi ")).split(",")[-1]  # "Smith, Mary" is Mary
    words = [word for word in given.split() if word not in _TITLES and len(word) > 1]
    return [" ".join(words), words[0], words[0].split("-")[0]] if words else []


@cache
def _name_table() -> dict[str, msgspec.Raw]:
    """For each name: its sources, its bearers, and the share of them who are female. Only the data file is read."""
    try:
        path = Path(str(distribution("nomquamgender").locate_file("nomquamgender/name_data.json")))
    except PackageNotFoundError as error:
        raise InputError(
            "--sex-from-name needs its table of names. Run: pip install 'lending-scorecard[names]'"
        ) from error
    return msgspec.json.decode(path.read_bytes(), type=dict[str, msgspec.Raw])
