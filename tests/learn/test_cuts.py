import numpy as np
import pandas as pd
import pytest

from scorecard.learn.cuts import candidate_cuts, roundest
from scorecard.learn.inputs import describe
from scorecard.settings.load import load_settings
from tests.support.books import make_book


@pytest.mark.parametrize(
    ("low", "high", "cut"),
    [
        (0.21, 0.34, 0.3),
        (0.71, 0.72, 0.72),
        (1, 2, 2),
        (-3, 7, 0),
        (-0.34, -0.21, -0.3),
        (31_250, 36_100, 35_000),
        (1e-9, 2.5e-9, 2e-9),
        (0.1, np.nextafter(0.1, 1), np.nextafter(0.1, 1)),
        (-1e300, 1.7e300, 0),
    ],
)
def test_the_roundest_number_between_two(low, high, cut):
    assert roundest(np.array([low], float), np.array([high], float)) == [cut]


def cuts(values):
    return candidate_cuts(*np.unique(values, return_counts=True), 32)


@pytest.mark.parametrize("scale", [1e-6, 1, 1e3, 1e12])
def test_cuts_have_few_digits_and_leave_no_large_bin(scale):
    values = np.random.default_rng(0).lognormal(size=5000) * scale
    found = cuts(values)
    assert all(float(f"{cut:.3g}") == cut for cut in found)
    assert np.bincount(found.searchsorted(values, side="right")).max() < 500


def test_whole_numbers_get_whole_cuts_and_a_common_zero_its_own_bin():
    random = np.random.default_rng(0)
    values = random.lognormal(5, 1, 5000).round() * (random.random(5000) < 0.1)
    found = cuts(values)
    assert (found % 1 == 0).all()
    assert 0 < found[0] <= values[values > 0].min()
    assert len(found) > 25


def test_an_input_records_what_these_rows_hold():
    frame = pd.DataFrame(
        {
            "net_income": [31_234, 52_871, -7, np.nan, np.inf, 44_419, 38_113],
            "home": ["rent", "own", "rent", "own", "rent", "own", "boat"],
        }
    )
    book = make_book(frame, [0, 1] * 3 + [0]).take(np.arange(6))
    settings = load_settings(
        special=[-7, -8], audit={"smallest_cell": 1}, columns={"home": {"order": ["Rent", "boat"], "label": "Housing"}}
    )
    income, home = (describe(book, name, settings) for name in frame)
    assert (income.label, income.whole, income.blank_seen) == ("Net income", True, True)
    assert [(special.code, special.seen) for special in income.specials] == [(-8, False), (-7, True)]
    assert income.typical == (40_000, 50_000, 50_000)
    assert (home.label, home.levels, home.blank_seen) == ("Housing", ("rent", "own"), False)


def test_labels_stay_distinct():
    book = make_book(pd.DataFrame({"a_b": [1, 2], "a b": [1, 2], "_c": [1, 2], "c": [1, 2]}), [0, 1])
    assert len({describe(book, name, load_settings()).label.lower() for name in book.inputs}) == 4
