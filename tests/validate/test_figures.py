import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics

from scorecard.validate.curves import curves
from scorecard.validate.estimator import Forecast
from scorecard.validate.figures import Scored
from tests.support.books import make_book


def blank_book(levels, **rest):
    return make_book(pd.DataFrame({"x": np.zeros(len(levels))}), levels, **rest)


def forecast(levels, width, random, skill=1.0):
    return Forecast.of_shares(np.array([random.dirichlet(1 + skill * row) for row in np.eye(width)[levels]]))


def held(book, found):
    return Scored(book, [np.arange(len(book))], [found])


@pytest.mark.parametrize("order", [None, ["C", "B", "A"]])
def test_weighted_figures_agree_with_scikit_learn(order):
    random, width = np.random.default_rng(0), len(order or "ab")
    levels, weights = random.integers(width, size=200), random.uniform(0.2, 3, 200)
    book, found = blank_book(levels, order=order, weights=weights), forecast(levels, width, random)
    figures, weighted = held(book, found).figures(held(book, found)), {"sample_weight": weights}
    predicted, risk = found.shares.argmax(axis=1), found.shares[:, 0]
    expected = {
        "accuracy": metrics.accuracy_score(levels, predicted, **weighted),
        "macro_f1": metrics.f1_score(levels, predicted, average="macro", **weighted),
        "balanced_accuracy": metrics.balanced_accuracy_score(levels, predicted, **weighted),
        "brier": metrics.brier_score_loss(levels == 0, risk, **weighted),
        "mean_error": metrics.mean_absolute_error(levels, predicted, **weighted),
        "specificity": metrics.recall_score(levels > 0, predicted > 0, **weighted),
        "majority_accuracy": max(weights[levels == level].sum() for level in range(width)) / weights.sum(),
    }
    assert {name: getattr(figures, name) for name in expected} == pytest.approx(expected)
    report = metrics.precision_recall_fscore_support(levels, predicted, **weighted)[:3]
    assert (
        pytest.approx(np.array(report)) == np.array([(own.precision, own.recall, own.f1) for own in figures.classes]).T
    )
    assert np.array_equal(figures.confusion, metrics.confusion_matrix(levels, predicted))
    half = next(one for one in curves(book, found).thresholds if one.probability == 0.5)
    called = metrics.precision_recall_fscore_support(levels == 0, risk >= 0.5, average="binary", **weighted)
    assert (half.precision, half.recall) == pytest.approx(called[:2])


def test_ks_agrees_with_scipy():
    random = np.random.default_rng(1)
    levels = random.integers(2, size=300)
    scored = held(blank_book(levels), found := forecast(levels, 2, random))
    expected = stats.ks_2samp(found.merit[levels == 0], found.merit[levels == 1]).statistic
    assert scored.figures(scored).ks == pytest.approx(expected)


def test_intervals_cover_the_true_auc_and_the_true_lead_95_times_in_100():
    random, levels = np.random.default_rng(2), (np.arange(200) >= 50).astype(int)
    book, shares = blank_book(levels), np.full((200, 2), 0.5)
    strong, weak = stats.norm.cdf(1 / 2**0.5), stats.norm.cdf(1 / 2.5**0.5)
    covered = []
    for _ in range(400):
        merit = levels + random.normal(size=200)
        one, other = (held(book, Forecast(shares, m)) for m in (merit, merit + random.normal(size=200) / 2))
        (low, high), (least, most) = one.interval(), one.lead_over(other).interval
        covered.append((low <= strong <= high, least <= strong - weak <= most))
    assert np.mean(covered, axis=0) == pytest.approx([0.95, 0.95], abs=0.03)


def test_repeated_folds_and_repeated_borrowers_do_not_narrow_an_interval():
    random = np.random.default_rng(3)
    levels = random.integers(2, size=100)
    book, found, rows = blank_book(levels), forecast(levels, 2, random), np.arange(100)
    twice = blank_book(np.tile(levels, 2), borrowers=np.tile(rows, 2))
    once = held(book, found).interval()
    assert Scored(book, [rows] * 3, [found] * 3).interval() == pytest.approx(once)
    assert held(twice, Forecast.of_shares(np.tile(found.shares, (2, 1)))).interval() == pytest.approx(once)


def test_folds_that_disagree_widen_an_interval():
    levels, parts = np.tile([0, 1], 50), np.split(np.arange(100), 5)
    perfect, empty = Forecast.of_shares(np.eye(2)[levels[:20]]), Forecast.of_shares(np.full((20, 2), 0.5))
    unsteady, steady = (Scored(blank_book(levels), parts, [perfect] * 4 + [last]) for last in (empty, perfect))
    assert steady.lead_over(unsteady).interval == pytest.approx((0.1 - 0.196, 0.1 + 0.196), abs=1e-3)


def test_no_bad_loan_never_counts_as_an_understated_risk():
    (band,) = curves(blank_book([1] * 12), Forecast.of_shares(np.tile([1e-5, 1 - 1e-5], (12, 1)))).calibration
    assert (band.p_value < 0.05, band.understated) == (True, False)


def test_a_perfect_auc_on_few_loans_is_not_certain():
    levels = np.array([0] * 3 + [1] * 17)
    low, high = held(blank_book(levels), Forecast.of_shares(np.eye(2)[levels])).interval()
    assert (low < 0.6, high) == (True, 1)


def test_a_holdout_of_one_outcome_has_no_auc_and_keeps_its_accuracy():
    book, found = blank_book([1, 1, 1]), Forecast.of_shares(np.array([[0.1, 0.9]] * 3))
    figures = held(book, found).figures(held(book, found))
    assert all(map(math.isnan, (figures.auc, figures.ks, *figures.auc_interval, *figures.lead.interval)))
    assert (figures.accuracy, curves(book, found).bads_caught) == (1, ())
