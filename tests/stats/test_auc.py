import math

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from scorecard.stats.auc import concordance, influence
from scorecard.stats.backtest import jeffreys
from scorecard.stats.estimates import effective_rows, wilson


def pair_by_pair(levels, merit, weights):
    pairs = np.outer(weights, weights) * (levels[:, None] > levels)
    return (pairs * (np.sign(merit[:, None] - merit) + 1) / 2).sum() / pairs.sum()


@pytest.mark.parametrize("seed", range(8))
def test_concordance_counts_ordered_pairs_with_ties_weights_and_empty_grades(seed):
    random = np.random.default_rng(seed)
    levels = random.choice([0, 1, 3, 6], 60)
    merit, weights = random.integers(5, size=60) + levels // 2, random.uniform(0, 3, 60)
    assert concordance(levels, merit, weights) == pytest.approx(pair_by_pair(levels, merit, weights))
    assert concordance(levels > 1, merit, weights) == pytest.approx(
        roc_auc_score(levels > 1, merit, sample_weight=weights)
    )


@pytest.mark.parametrize(("levels", "weights"), [([], []), ([1, 1], [1, 1]), ([0, 1], [0, 1])])
def test_concordance_is_undefined_without_a_pair(levels, weights):
    merit = np.arange(len(levels))
    assert math.isnan(concordance(levels, merit, weights))
    assert np.isnan(influence(levels, merit, weights)).all()


def test_influence_is_the_slope_of_concordance_in_each_weight():
    random = np.random.default_rng(0)
    levels, merit, weights = random.integers(3, size=30), random.integers(9, size=30), random.uniform(0.5, 2, 30)
    nudged = [pair_by_pair(levels, merit, weights * (1 + 1e-6 * row)) for row in np.eye(30)]
    slopes = (np.array(nudged) - pair_by_pair(levels, merit, weights)) / 1e-6
    assert influence(levels, merit, weights) == pytest.approx(slopes, abs=1e-6)


def test_influence_gives_the_spread_of_auc_over_samples():
    random = np.random.default_rng(1)
    levels = (np.arange(400) >= 80).astype(int)
    merits = levels + random.normal(size=(400, 400))
    stated = np.mean([np.linalg.norm(influence(levels, merit)) for merit in merits])
    assert stated == pytest.approx(np.std([concordance(levels, merit) for merit in merits]), rel=0.1)


@pytest.mark.parametrize(("count", "total"), [(0, 7), (3, 10), (10, 10), (412, 9000)])
def test_wilson_agrees_with_scipy(count, total):
    assert wilson(count, total) == pytest.approx(tuple(stats.binomtest(count, total).proportion_ci(method="wilson")))


def test_wilson_knows_nothing_without_rows():
    assert wilson(0, 0) == (0, 1)


def test_jeffreys_is_small_when_the_probability_understates_the_bad_rate():
    assert jeffreys(12, 100, 0.05) == pytest.approx(stats.beta.cdf(0.05, 12.5, 88.5))
    assert jeffreys(12, 100, 0.05) < 0.01 < 0.9 < jeffreys(2, 100, 0.05)


def test_unequal_weights_count_for_fewer_rows():
    assert [effective_rows(weights) for weights in ([5, 5, 5], [1, 1, 0], [1, 3], [])] == [3, 2, 1.6, 0]
