import numpy as np
import pandas as pd
import pytest

from scorecard.intake.groups import groups
from scorecard.intake.split import folds, sample, split
from tests.intake.loans import loans, settings, taken


def parts(frame, **options):
    return split(taken(frame, **options)[0], settings(**options))


def test_the_holdout_has_its_share_of_every_outcome_and_group():
    frame = loans(503, sex=np.random.default_rng(1).choice(["f", "m", ""], 503, p=[0.2, 0.75, 0.05]))
    found = parts(frame, protected="sex")
    held = frame["income"].isin(found.holdout.frame["income"])
    assert (len(found.train), held.sum()) == (402, 101)
    for _, rows in held.groupby([frame["status"], frame["sex"]]):
        assert abs(rows.sum() - 0.2 * len(rows)) < 1
    assert "sex" in str(found.method) and "sex" not in str(
        parts(frame, protected="sex", stratify_protected=False).method
    )


def test_a_seed_fixes_the_split():
    first, again, other = (parts(loans(), seed=seed).holdout.frame for seed in (1, 1, 2))
    assert first.equals(again) and not first.equals(other)


@pytest.mark.parametrize("place", range(5))
def test_a_grade_of_one_row_is_trained_on(place):
    status = ["a"] * (20 + place) + ["b"] + ["d"] * (39 - place)
    assert 1 in parts(loans(60, status=status), order="a,b,c,d").train.levels


@pytest.mark.parametrize("date", [None, "day"])
def test_a_borrower_stays_on_one_side(date):
    ids = np.random.default_rng(0).integers(0, 500, 600)
    frame, options = loans(600, id=ids, day=pd.date_range("2022", periods=600)), {"id": "id", "date": date}
    found = parts(frame, **options)
    held = frame["income"].isin(found.holdout.frame["income"])
    assert not set(ids[held]) & set(ids[~held])
    assert 0.17 < held.mean() < 0.23 and len(found.train) == (~held).sum() and found.out_of_time == bool(date)
    for train, test in folds(found.train, settings(**options)):
        assert not set(found.train.borrowers[train]) & set(found.train.borrowers[test])


def test_with_a_date_the_latest_loans_are_held_out():
    found = parts(loans(day=np.tile(pd.date_range("2022", periods=10, freq="MS"), 40)), date="day")
    assert found.train.dates.max() < found.holdout.dates.min() == np.datetime64("2022-09-01")
    assert "2022-09-01" in str(found.method)


def test_one_date_gives_a_random_holdout_and_says_so():
    found = parts(loans(day="2022-01-01"), date="day")
    assert len(found.holdout) == 80 and not found.out_of_time and "not out of time" in str(found.notices[0])


def test_each_repeat_of_the_folds_tests_every_row_once():
    book = taken(loans(103))[0]
    found = folds(book, settings(), repeats=2)
    for repeat in (found[:5], found[5:]):
        assert sorted(np.concatenate([test for _, test in repeat])) == list(range(103))
        assert np.ptp([book.bad[test].sum() for _, test in repeat]) <= 1
    assert all(sorted([*train, *test]) == list(range(103)) for train, test in found)
    assert set(found[0][1]) != set(found[5][1])


def test_a_sample_keeps_the_mix():
    book = taken(loans(5000))[0]
    drawn = sample(book, 500, 0)
    assert len(drawn) == 500 and abs(drawn.bad.sum() - book.bad.sum() / 10) < 1 and sample(book, 5000, 0) is book


@pytest.mark.parametrize(
    ("name", "cells", "expected"),
    [
        ("sex", ["Male", "female", "Sex Not Available", "", "Joint"], ["Male", "female", None, None, "Joint"]),
        ("sex", [1.0, 2.0, np.nan], ["1", "2", None]),
        ("age", [24, 25, 61.5, 62, 9999, -1], ["under 25", "25 to 34", "50 to 61", "62 and over", None, None]),
        ("age", ["<25", "25-34", "8888"], ["<25", "25-34", None]),
        ("age_band", [1, 2, 3], ["1", "2", "3"]),
    ],
)
def test_protected_columns_as_groups(name, cells, expected):
    assert [None if pd.isna(group) else group for group in groups(pd.DataFrame({name: cells}))[name]] == expected
