import numpy as np
import pandas as pd
import pytest

from scorecard.settings.settings import Settings
from scorecard.validate import balance
from scorecard.validate.balance import rebalance
from scorecard.validate.estimator import bare, outcome_shares
from tests.support.books import make_book

METHODS = ["weights", "under", "over", "both", "smote", "condensed"]


@pytest.fixture(autouse=True)
def condense_few_rows(monkeypatch):
    monkeypatch.setitem(balance.MOST_ROWS, "condensed", 100)


@pytest.mark.parametrize(
    ("method", "rows"), [("weights", 400), ("under", 200), ("over", 600), ("both", 400), ("smote", 600)]
)
def test_each_outcome_gets_the_same_weight(loans, method, rows):
    book = rebalance(bare(loans(400, weights=np.random.default_rng(0).uniform(1, 9, 400))), Settings(balance=method))
    assert len(book) == rows
    assert outcome_shares(book) == pytest.approx([0.5, 0.5], abs=0.02)


def test_condensing_keeps_every_bad_loan_and_fewer_good(loans):
    counts = np.bincount(rebalance(bare(loans(100)), Settings(balance="condensed")).levels)
    assert counts[0] == 25
    assert counts[1] < 60


def test_copies_of_a_row_are_one_borrower(loans):
    book = rebalance(bare(loans(200)), Settings(balance="over"))
    assert book.frame.groupby(book.borrowers).income.nunique().tolist() == [1] * 200


def test_smote_invents_only_values_that_a_real_row_could_hold():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "count": random.choice([-7, np.nan, 10, 20, 30], 200),
            "ratio": random.random(200),
            "home": random.choice(["own", "rent", None], 200),
        }
    )
    book = make_book(frame, np.arange(200) >= 40)
    made = rebalance(book, Settings(balance="smote", special=(-7.0,))).frame
    pd.testing.assert_frame_equal(made[:200], book.frame)
    assert set(made["count"].dropna()) <= {-7, *range(10, 31)}
    assert (made["count"][200:] == -7).any()
    assert made["count"][200:].isna().any()
    assert not made.ratio[200:].isin(frame.ratio).all()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("column", [list("abc") * 20, np.arange(60.0), [1.0] * 60], ids=["text", "number", "constant"])
def test_grades_of_no_or_one_row_do_no_harm(method, column):
    book = make_book(pd.DataFrame({"x": column}), [0] + [2] * 2 + [3] * 17 + [4] * 40, order=list("EDCBA"))
    even = rebalance(book, Settings(balance=method))
    assert set(even.levels) == {0, 2, 3, 4}
    assert len(even) > 20


@pytest.mark.parametrize("method", METHODS)
def test_shuffled_labels_give_chance_and_the_real_rate(loans, validated, method):
    validation, models, parts = validated(loans(1200, signal=0), baselines=("cart", "knn"), balance=method, holdout=0.5)
    assert set(validation.balance) == {"card", "tree", "cart", "knn"}
    for own in validation.balance.values():
        assert own.holdout[1].auc == pytest.approx(0.5, abs=0.09)
        assert own.holdout[1].mean_probability == pytest.approx(0.25, abs=0.07)
    printed = models["card"].score(parts.holdout.frame).probability_bad.mean()
    assert validation.models["card"].holdout.mean_probability == pytest.approx(printed)
    assert validation.models["cart"].holdout.auc == validation.balance["cart"].holdout[1].auc
