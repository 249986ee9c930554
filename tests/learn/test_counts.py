"""The fast kernels, each against a slow and obvious version."""

from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from scorecard.learn.counts import Codes, distinct
from scorecard.learn.exchange import Choice, Steps, choose
from scorecard.learn.learner import Learner
from scorecard.learn.logit import Logit, make_target
from scorecard.learn.nodes import EXPECTED, REAL
from scorecard.learn.tree_search import totals
from scorecard.settings.settings import Settings
from tests.learn.cases import loans


def coded(sizes=(3, 7, 2, 5), rows=200):
    random = np.random.default_rng(0)
    codes = Codes.of([random.integers(size, size=rows) for size in sizes], list(sizes), rows)
    return codes, np.hstack([np.eye(size)[own] for size, own in zip(sizes, codes.codes, strict=True)]), random


def test_totals_are_products_with_the_one_hot_matrix():
    codes, one_hot, random = coded()
    values, effects = random.random(200), random.normal(size=codes.bins)
    np.testing.assert_allclose(codes.totals(values), values @ one_hot)
    np.testing.assert_allclose(codes.scores(effects), one_hot @ effects)
    np.testing.assert_allclose(codes.pair_totals(values), one_hot.T * values @ one_hot)


@pytest.mark.parametrize("sizes", [(3, 2), (4,) * 70])
def test_distinct_rows_rebuild_all_rows_however_wide(sizes):
    codes = coded(sizes)[0]
    few, which = distinct(list(codes.codes), list(sizes), 200)
    assert few.codes.shape == np.unique(codes.codes, axis=1).shape
    assert (few.codes[:, which] == codes.codes).all()


def test_the_binary_logit_is_scikit_learns():
    codes, one_hot, random = coded(rows=2000)
    good, weights = (random.logistic(size=2000) < one_hot @ random.normal(size=codes.bins)) * 1, random.random(2000)
    ours = Logit.flat(codes, make_target(good, weights, 2)).converged(np.eye(codes.bins))
    theirs = LogisticRegression(tol=1e-8, max_iter=1000).fit(one_hot, good, weights)
    np.testing.assert_allclose(ours.above[0], theirs.predict_proba(one_hot)[:, 1], atol=1e-3)


def test_the_graded_logit_under_limits_is_a_general_solvers():
    codes, one_hot, random = coded((4, 3), 1500)
    levels = np.searchsorted([-1, 1], one_hot @ [0, 1, 0.4, 2, 0, -1, -2] + random.logistic(size=1500))
    rising = np.diff(np.eye(7)[:4], axis=0)

    def loss(x):
        scores = one_hot @ x[:7] + x[7:, None]
        return (np.logaddexp(0, scores) - (levels > [[0], [1]]) * scores).sum() + x[:7] @ x[:7] / 2

    theirs = minimize(loss, np.zeros(9), constraints={"type": "ineq", "fun": lambda x: rising @ x[:7]}, tol=1e-10).x
    ours = Logit.flat(codes, make_target(levels, np.ones(1500), 3)).converged(np.eye(7), rising)
    np.testing.assert_allclose(np.concatenate([ours.effects, ours.offsets]), theirs, atol=0.01)
    assert ours.effects[1] == pytest.approx(ours.effects[2])


def random_steps():
    random = np.random.default_rng(3)
    rows, places = random.normal(size=(40, 12)) + random.normal(size=(40, 1)), np.arange(12)
    pull, flags = rows.T @ random.normal(0, 3, 40), np.zeros(12, bool)
    prices = flags + 0.3, flags * 0.0, 0.7
    return Steps(rows.T @ rows, pull, places // 4, places * 1.0, 0.5, *prices, flags, flags[:3], lambda _: np.zeros(3))


def test_the_gain_of_each_move_is_what_refitting_gives():
    now = Choice(random_steps(), np.array([0, 2, 5]))
    for step in set(range(12)) - {0, 2, 5}:
        added = now.changed(add=step)
        assert now.adds(99)[step] * (added.lines - now.lines) == pytest.approx(added.worth - now.worth)
        for place in range(3):
            assert now.swaps(99)[place, step] == pytest.approx(now.changed(place, step).worth - now.worth)
    for place in range(3):
        dropped = now.changed(place)
        assert now.drops()[place] * (now.lines - dropped.lines) == pytest.approx(dropped.worth - now.worth)


def test_the_exchange_finds_what_trying_every_set_finds():
    steps = random_steps()
    every = (Choice(steps, np.array(chosen, np.intp)) for size in range(6) for chosen in combinations(range(12), size))
    best = max(choice.worth for choice in every if choice.lines <= 6)
    assert choose(Choice(steps, np.zeros(0, np.intp)), 6).worth == pytest.approx(best)


def test_a_sketch_holds_the_totals_and_the_auc_of_the_printed_tree():
    book = loans(1500)
    learner = Learner(book, Settings())
    search = learner.tree_search
    sketch = search.sketch(8)
    tree = learner.filled(search.tree(sketch))
    leaves = totals(sketch)
    assert sorted(leaves[REAL].round()) == sorted(rule.leaf.counts[1] for rule in tree.rules)
    good, merit = search.nodes.stats[:, EXPECTED], tree.merit(tree.results(book.frame))
    auc = roc_auc_score(np.repeat([1, 0], len(book)), np.tile(merit, 2), sample_weight=np.append(good, 1 - good))
    assert 0.5 + search._value(leaves) == pytest.approx(auc, abs=1e-6)
