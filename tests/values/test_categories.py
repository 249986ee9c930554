import pandas as pd
import pytest

from scorecard.errors import InputError
from scorecard.values.categories import match, to_categories
from scorecard.values.names import find_column


@pytest.mark.parametrize("dtype", ["str", object, "category"])
def test_spellings_share_a_level_and_only_a_blank_has_none(dtype):
    found = to_categories(pd.Series(["RENT", "rent", " rent", "rent", "None", "NA", "", " ", None], dtype=dtype))
    assert list(found.categories) == ["NA", "None", "rent"]
    assert list(found.codes) == [2, 2, 2, 2, 1, 0, -1, -1, -1]


def test_numbers_are_spelt_as_typed():
    assert list(to_categories(pd.Series([1.0, 2.5, None])).categories) == ["1", "2.5"]


@pytest.mark.parametrize("count", [127, 128, 129, 40_000])
def test_many_levels_keep_their_rows(count):
    cells = [f"level {number}" for number in range(count)]
    assert list(to_categories(pd.Series(cells))) == cells


def test_a_level_is_found_after_a_spreadsheet_rewrote_it():
    texts = ["7", "7.0", "own\u00a0 flat", "Mu\u0308ller", "7.5", "70"]
    assert match(texts, ["007", "Own flat", "Müller"]).tolist() == [0, 0, 1, 2, -1, -1]
    assert match(["1", "01", "1.0"], ["01", "1"]).tolist() == [1, 0, -1]


def test_headers_match_loosely_and_a_miss_gets_a_hint():
    assert find_column([" Annual  Income"], "annual income") == " Annual  Income"
    with pytest.raises(InputError, match="Did you mean 'income'"):
        find_column(["age", "income"], "incom")
    with pytest.raises(InputError, match="2 columns are called"):
        find_column(["Age", "AGE"], "age")
