"""Whether a column is the applicant's age or where they live."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.settings.settings import Settings
from scorecard.table.vocabulary import matches, topics_of_name

YOUNGEST, OLDEST = 16, 120


def is_age(name: str) -> bool:
    """Whether a column is named as a person's age, and not as that of an account or a car."""
    found = matches(name, "names")
    ages, things, people = ([m for m in found if m.topic == topic] for topic in ("age", "things", "people"))
    if not ages:
        return False
    # In age_of_account_holder and loan_applicant_age the thing only says which person is meant.
    return all(
        any(person.start <= thing.end <= person.end for person in people)
        or any(age.start <= thing.start and thing.end <= age.end for age in ages)
        for thing in things
    ) or any(person.end == age.start for person in people for age in ages)


def is_persons_age(cells: pd.Series, settings: Settings) -> bool:
    """Whether a typed column tells a person's age in any form: years, days, bands, a flag or a year of birth."""
    name = str(cells.name)
    topics = topics_of_name(name)
    if settings.column(name).kind == "age" or "birth" in topics or is_age(name):
        return True
    if "age" not in topics or not in_years(cells, settings):
        return False
    # The name also speaks of a thing. Some accounts and cars are new, and no borrower is.
    ages = _numbers(cells, settings)
    return bool(np.quantile(ages, 0.005) >= YOUNGEST and np.quantile(ages, 0.995) <= 100)


def in_years(cells: pd.Series, settings: Settings) -> bool:
    """Whether an age is a number of years, and not bands, their codes, a flag or a count of days."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return False
    ages = _numbers(cells, settings)
    return bool(len(ages)) and bool(YOUNGEST <= np.median(ages) <= OLDEST)


def is_geographic(name: str) -> bool:
    """Whether a column is named as a place, or as a figure about one."""
    return bool(topics_of_name(name) & {"place", "postcode"})


def _numbers(cells: pd.Series, settings: Settings) -> NDArray[np.float64]:
    numbers = cells.to_numpy()
    return numbers[np.isfinite(numbers) & ~np.isin(numbers, list(settings.specials(str(cells.name))))]
