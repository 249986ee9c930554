import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from scipy.stats import false_discovery_control

from scorecard.audit.findings import discoveries
from scorecard.stats.approvals import approvals, ratio_gain
from scorecard.stats.estimates import mean_gaps
from scorecard.stats.membership import members

NAMES, SHARES, RATES = ["a", "b", "c"], np.array([0.6, 0.25, 0.15]), np.array([0.8, 0.7, 0.5])


def applicants(rows, apart, seed=0):
    """True groups, their exact probabilities given a noisy clue, and approvals."""
    random = np.random.default_rng(seed)
    true = random.choice(3, rows, p=SHARES)
    clues = random.normal(apart * np.eye(3)[true])
    probabilities = pd.DataFrame(softmax(np.log(SHARES) + apart * clues, axis=1), columns=NAMES)
    return pd.Categorical.from_codes(true, NAMES), probabilities, random.random(rows) < RATES[true]


def test_the_best_estimate_is_the_regression_on_the_probabilities_and_the_weighted_one_understates():
    _, probabilities, approved = applicants(20_000, 1.5)
    compared = approvals(probabilities, approved, np.ones(20_000), 5)
    slopes, means = np.linalg.lstsq(probabilities, approved)[0], approved @ probabilities / probabilities.sum()
    assert [compared.rates[name].value for name in NAMES] == pytest.approx(slopes)
    assert compared.weighted_ratios["c"] == pytest.approx(means["c"] / means["a"])
    assert compared.ratios["c"].low < 0.625 < compared.ratios["c"].high < compared.weighted_ratios["c"]


def test_probabilities_of_0_and_1_are_known_groups():
    true, _, approved = applicants(2000, 1)
    weights = np.random.default_rng(0).uniform(1, 3, 2000)
    known, certain = (approvals(each, approved, weights, 5) for each in (true, pd.get_dummies(true, dtype=float)))
    assert vars(certain.ratios["c"]) == pytest.approx(vars(known.ratios["c"]), abs=0.01)
    assert certain.ratio == pytest.approx(known.ratio)


def test_intervals_cover_the_truth_and_widen_as_the_probabilities_blur():
    widths = []
    for apart in (4, 1.5, 0.7):
        ratios, gaps = [], []
        for seed in range(100):
            _, probabilities, approved = applicants(2000, apart, seed)
            ratios.append(approvals(probabilities, approved, np.ones(2000), 5, "a").ratios["c"])
            unmixed = members(probabilities)
            gaps.append(mean_gaps(1.0 * approved, np.ones(2000), unmixed["c"], unmixed["a"]))
        assert np.mean([ratio.low < 0.625 < ratio.high for ratio in ratios]) >= 0.9
        assert np.mean([abs(gap + 0.3) < 1.96 * error for gap, error in gaps]) >= 0.9
        widths.append(np.mean([ratio.high - ratio.low for ratio in ratios]))
    assert widths == sorted(widths)


def test_probabilities_that_are_the_same_for_everyone_compare_nobody():
    same = pd.DataFrame({"a": np.full(5000, 0.4), "b": 0.6})
    assert approvals(same, np.arange(5000) % 2 == 0, np.ones(5000), 5).ratio is None


def test_the_interval_of_a_gain_is_that_of_a_paired_bootstrap():
    true, _, before = applicants(3000, 1)
    random, weights = np.random.default_rng(1), np.ones(3000)
    after = np.where(random.random(3000) < 0.1, random.random(3000) < 0.7, before)

    def gain(rows):
        old, new = (np.bincount(true.codes[rows], a[rows]) / np.bincount(true.codes[rows]) for a in (before, after))
        return new.min() / new.max() - old.min() / old.max()

    paired = ratio_gain(true, 1.0 * before, 1.0 * after, weights)
    assert paired.value == pytest.approx(gain(np.arange(3000)))
    spread = np.std([gain(rows) for rows in random.integers(3000, size=(500, 3000))])
    assert (paired.high - paired.low) / 3.92 == pytest.approx(spread, rel=0.1)


@pytest.mark.parametrize("seed", range(5))
def test_discoveries_are_those_of_scipy(seed):
    p_values = np.random.default_rng(seed).random(12) ** 4
    assert discoveries(p_values, 0.05).tolist() == (false_discovery_control(p_values) <= 0.05).tolist()
