"""Protected columns as the groups that a review compares. A blank or "not available" is in no group."""

import re
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.errors import InputError
from scorecard.intake.person import OLDEST, YOUNGEST, is_age
from scorecard.values.categories import to_categories
from scorecard.values.names import key, loose_key
from scorecard.values.numbers import to_numbers
from scorecard.words.vocabulary import topics_of_value

AGE_CUTS = (25, 35, 50, 62)
MOST_CODES = 12
"""A protected number column with more values than this is a measure, and is compared in quarters."""

_NO_WORD = re.compile(r"\?+|-+|\.")
_PROBABILITY = re.compile(r"prob|likelihood|bif?sg|^pr?[_ ]", re.I)  # the name of one that is given in percent
_NO_AGE = ("8888", "9999")  # what HMDA files hold among their age bands


def groups(protected: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({str(name): _group(str(name), cells) for name, cells in protected.items()}, protected.index)


def protected_groups(protected: pd.DataFrame) -> pd.DataFrame:
    """The groups of the columns that a user named. Cut into bands, a probability would understate every gap."""
    for name, cells in protected.items():
        if _holds_probabilities(str(name), cells):
            raise InputError(
                f"The protected column {name!r} holds probabilities, which are no groups. Take it off --protected, and "
                f'name it in the settings under a heading such as [estimated_groups.sex], as in female = "{name}".'
            )
    return groups(protected)


def age_bands(ages: NDArray[np.float64]) -> pd.Categorical:
    return _bands(np.where((ages > 0) & (ages <= OLDEST), ages, np.nan), AGE_CUTS, whole=True)


def is_no_answer(label: str) -> bool:
    return "no_answer" in topics_of_value(label) or bool(_NO_WORD.fullmatch(key(label)))


def _holds_probabilities(name: str, cells: pd.Series) -> bool:
    values = to_numbers(pd.Series(cells.dropna().unique()))
    numbers = values[np.isfinite(values)]
    if len(numbers) <= len(values) / 2 or numbers.min() < 0 or is_age(name):
        return False
    if numbers.max() <= 1:
        return bool((numbers % 1).any())
    return len(numbers) > MOST_CODES and numbers.max() <= 100 and bool(_PROBABILITY.search(name))


def _group(name: str, cells: pd.Series) -> pd.Categorical:
    labels = to_categories(cells, loose_key)
    absent = [v for v in labels.categories if is_no_answer(v) or (is_age(name) and v in _NO_AGE)]
    labels = labels.remove_categories(absent)
    values = to_numbers(pd.Series(labels.categories))
    numbers = np.append(values, np.nan)[labels.codes]
    if np.isfinite(numbers).sum() <= np.isinf(numbers).sum():
        return labels
    if is_age(name) and YOUNGEST <= np.median(numbers[np.isfinite(numbers)]) <= OLDEST:
        return age_bands(numbers)
    if len(values) <= MOST_CODES:
        return labels
    cuts = np.unique(np.quantile(numbers[np.isfinite(numbers)], [0.25, 0.5, 0.75], method="higher"))
    return _bands(numbers, tuple(cuts), whole=False)


def _bands(numbers: NDArray[np.float64], cuts: tuple[float, ...], whole: bool) -> pd.Categorical:
    between = [
        f"{low:.10g} to {high - 1:.10g}" if whole else f"{low:.10g} to under {high:.10g}"
        for low, high in pairwise(cuts)
    ]
    names = pd.Index([f"under {cuts[0]:.10g}", *between, f"{cuts[-1]:.10g} and over"], dtype="str")
    codes = np.where(np.isfinite(numbers), np.searchsorted(cuts, numbers, side="right"), -1)
    return pd.Categorical.from_codes(codes, names).remove_unused_categories()
