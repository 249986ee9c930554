"""Whether a column is the applicant's age or where they live."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.settings.settings import Settings
from scorecard.words.vocabulary import matches, topics_of_name, topics_of_value

YOUNGEST, OLDEST = 16, 120

_BAND = re.compile(r"(?:[<>=≤≥(\[ ]|under|over)*\d{2,3}(?:(?:[-–, ]|to)+\d{2,3})?(?:[+)\] ]|and|or|over|older)*", re.I)
_MOST_BANDS = 16


def is_age(name: str) -> bool:
    """Whether a column is named as a person's age, and not as that of an account or a car."""
    terms = matches(name, "names")
    ages, things, people = ([m for m in terms if m.topic == topic] for topic in ("age", "things", "people"))
    if not ages:
        return False
    # In age_of_account_holder and loan_applicant_age the thing only says which person is meant.
    return all(
        any(person.start <= thing.end <= person.end for person in people)
        or any(age.start <= thing.start and thing.end <= age.end for age in ages)
        for thing in things
    ) or any(person.start <= age.start <= person.end for person in people for age in ages)


def is_persons_age(cells: pd.Series, settings: Settings) -> bool:
    """Whether a typed column tells a person's age in any form: years, days, bands, a flag or a year of birth."""
    name, column_settings = str(cells.name), settings.column(str(cells.name))
    topics = topics_of_name(name)
    if column_settings.kind == "age" or "birth" in topics or is_age(name) or is_age(column_settings.label or ""):
        return True
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return not topics & {"things", "amount", "share"} and _are_age_bands(cells.cat.categories)
    if "age" not in topics or not in_years(cells, settings):
        return False
    # The name also speaks of a thing. Some accounts and cars are new, and no borrower is.
    youngest, oldest = np.quantile(_numbers(cells, settings), [0.005, 0.995])
    return bool(youngest >= YOUNGEST and oldest <= 100)


def in_years(cells: pd.Series, settings: Settings) -> bool:
    """Whether an age is a number of years, and not bands, their codes, a flag, a count of days or a year of birth."""
    if isinstance(cells.dtype, pd.CategoricalDtype) or not len(ages := _numbers(cells, settings)):
        return False
    name, steps = str(cells.name), np.diff(np.unique(ages))
    if not YOUNGEST <= np.median(ages) <= OLDEST or (len(ages) > 5 * len(steps) > 0 and np.median(steps) >= 4):
        return False  # under a band's code of 60 lie ages on both sides of 62
    topics = topics_of_name(name)
    if "birth" in topics and "age" not in topics and settings.column(name).kind != "age":
        return "amount" in topics and bool(np.median(ages) <= 60)  # dob_years, but no two-digit year of birth
    return True


def is_geographic(name: str) -> bool:
    """Whether a column is named as a place, or as a figure about one."""
    return bool(topics_of_name(name) & {"place", "postcode"})


def _numbers(cells: pd.Series, settings: Settings) -> NDArray[np.float64]:
    numbers = cells.to_numpy()
    return numbers[np.isfinite(numbers) & ~np.isin(numbers, list(settings.specials(str(cells.name))))]


def _are_age_bands(labels: pd.Index) -> bool:
    """Such as "18-24", "25-44", "45-64" and "65+"."""
    bands = [label for label in labels[: _MOST_BANDS + 1] if "no_answer" not in topics_of_value(label)]
    if not 3 <= len(bands) <= _MOST_BANDS or not all(map(_BAND.fullmatch, bands)):
        return False
    ends = [int(end) for band in bands for end in re.findall(r"\d+", band)]
    return len(ends) > len(bands) and 17 <= min(ends) <= 30 and 55 <= max(ends) <= OLDEST
