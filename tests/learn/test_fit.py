"""What cards and trees find in books whose truth is known."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_info, threadpool_limits

from scorecard.learn import sample
from scorecard.learn.fit import fit_both, fit_card, fit_sizes, fit_tree
from scorecard.learn.refit import reestimate
from scorecard.settings.load import load_settings
from scorecard.settings.settings import Settings
from tests.learn.cases import applicants, lines, loans, merit, outcomes
from tests.support.books import make_book

DEFAULT = Settings()


def auc(scorer, book):
    return roc_auc_score(book.levels, scorer.merit(scorer.results(book.frame)))


def names(scorer):
    return {input.name for input in scorer.inputs}


def test_models_come_close_to_the_truth_from_the_columns_that_matter():
    new = loans(10_000, seed=1)
    card, tree = fit_both(loans(5000), DEFAULT)
    best = roc_auc_score(new.levels, merit(new.frame))
    assert names(card) == names(tree) == {"income", "arrears", "purpose"}
    assert auc(card, new) > best - 0.005
    assert auc(tree, new) > best - 0.025


def test_a_true_step_is_one_round_cut_with_its_true_points():
    book = loans(20_000, truth=lambda frame: np.log(4) * (frame["income"] >= 30_000))
    card = fit_card(book, DEFAULT)
    assert card.n_lines == 2
    low, high = lines(card, "income")
    assert (low.when.range.high, low.points) == (30_000, 0)
    assert high.points == pytest.approx(40, abs=2)
    assert card.base == pytest.approx(600 - 20 * np.log2(50), abs=2)


def test_noise_gives_next_to_nothing():
    fits = [fit_both(loans(2000, seed, lambda frame: np.ones(len(frame))), DEFAULT) for seed in range(10)]
    assert np.mean([card.n_lines for card, _ in fits]) < 1.5
    assert np.mean([len(tree.rules) for _, tree in fits]) < 1.5


def test_a_book_with_nothing_to_use_gets_its_bad_rate():
    book = make_book(pd.DataFrame({"same": [1.0] * 400, "empty": np.nan}), np.arange(400) % 4 > 0)
    for scorer in fit_both(book, DEFAULT):
        assert scorer.inputs == ()
        assert scorer.probability_bad(scorer.results(book.frame)) == pytest.approx(0.25, abs=0.004)


def test_a_clear_turn_is_followed():
    points = [line.points for line in lines(fit_card(loans(5000, truth=lambda f: f["noise"] ** 2), DEFAULT), "noise")]
    lowest = points.index(0)
    assert 0 < lowest < len(points) - 1
    assert points == sorted(points[:lowest], reverse=True) + sorted(points[lowest:])


def test_blanks_and_codes_join_a_range_of_like_risk_or_stand_alone():
    frame = applicants(20_000)
    row = np.arange(len(frame)) % 10
    log_odds = np.select([row == 0, row == 1], [0, -2], 1.5 * (frame["income"] >= 30_000))
    frame["income"] = np.select([row == 0, row == 1, row + frame.index == 4], [np.nan, -9, np.inf], frame["income"])
    low, high, code = lines(fit_card(make_book(frame, outcomes(log_odds)), Settings(special=(-9,))), "income")
    assert (low.when.blank, high.when.blank, code.when.range, code.when.codes) == (True, False, None, (-9,))
    assert code.when.unknown
    assert sum(code.counts) == 2000 + 1


def test_a_tree_finds_an_interaction_and_sends_unknowns_the_riskier_way():
    book = loans(8000, truth=lambda frame: 2 - 3 * ((frame["income"] < 30_000) & (frame["arrears"] >= 1)))
    tree = fit_tree(book, DEFAULT)
    assert names(tree) == {"income", "arrears"}
    assert len(tree.rules) == 3
    unknown = pd.DataFrame({"income": [np.nan], "arrears": ["lots"]})
    assert tree.probability_bad(tree.results(unknown)) == pytest.approx(0.731, abs=0.03)


def test_a_ladder_on_one_column_is_one_question():
    book = loans(8000, truth=lambda frame: 2 - 1.5 * np.minimum(frame["arrears"], 2))
    (question,) = fit_tree(book, Settings(max_rules=3)).splits
    assert [(b.when.range.low, b.when.unknown) for b in question.branches] == [(None, False), (1, False), (2, True)]


def test_each_size_is_the_model_of_that_budget():
    book = loans(1500)
    cards, trees = fit_sizes(book, DEFAULT, [2, 9, 40], [2, 5, 12])
    for card, tree, (most_lines, most_rules) in zip(cards, trees, [(2, 2), (9, 5), (40, 12)], strict=True):
        assert (card, tree) == fit_both(book, Settings(max_lines=most_lines, max_rules=most_rules))
    assert [card.n_lines for card in cards[:2]] + [len(tree.rules) for tree in trees[:2]] == [2, 9, 2, 5]


def test_the_order_of_rows_and_columns_changes_no_score():
    book = loans(1500)
    shuffled = replace(book.take(np.random.default_rng(0).permutation(1500)), inputs=book.inputs[::-1])
    for first, second in zip(fit_both(book, DEFAULT), fit_both(shuffled, DEFAULT), strict=True):
        assert (first.results(book.frame) == second.results(book.frame)).all()


def test_grades_share_one_score_and_rare_ones_do_no_harm():
    frame = applicants(4000)
    levels = 2 + np.searchsorted([-1, 1], merit(frame) + np.random.default_rng(1).logistic(size=4000))
    levels[0] = 1
    book = make_book(frame, levels, order=list("FEDCBA"))
    card, tree = fit_both(book, DEFAULT)
    assert card.shifts[3] - card.shifts[2] == pytest.approx(2 * card.scale.factor, abs=4)
    for scorer in (card, tree):
        shares = scorer.shares(scorer.results(book.frame))
        assert shares.min() >= 0
        assert shares.mean(axis=0) == pytest.approx(np.bincount(levels, minlength=6) / 4000, abs=0.01)


def test_a_grade_of_five_rows_that_stands_apart_is_predicted():
    frame = applicants(100)
    book = make_book(frame, np.searchsorted([5, 25], frame["income"].rank()), order=["low", "average", "high"])
    for scorer in fit_both(book, DEFAULT):
        assert (scorer.shares(scorer.results(book.frame)).argmax(axis=1)[book.levels == 0] == 0).mean() >= 0.8


def test_a_large_book_is_searched_on_a_sample_and_pointed_on_every_row(monkeypatch):
    monkeypatch.setattr(sample, "MOST_ROWS", 2000)
    book = loans(20_000, truth=lambda frame: merit(frame) + 3)
    book.frame.loc[7, "arrears"] = np.nan
    card, tree = fit_both(book, DEFAULT)
    assert card.input("arrears").blank_seen
    assert sum(sum(line.counts) for line in lines(card, "arrears")) == 20_000
    for scorer in (card, tree):
        assert scorer.probability_bad(scorer.results(book.frame)).mean() == pytest.approx(book.bad.mean(), rel=0.03)
    assert auc(card, book) > roc_auc_score(book.levels, merit(book.frame.fillna({"arrears": 0}))) - 0.01


def test_a_wide_book_keeps_a_modest_column_among_copies_of_a_strong_one():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(3000, 120))).add_prefix("x")
    frame.iloc[:, :60] = frame.iloc[:, :60] * 0.1 + random.normal(size=(3000, 1))
    frame["postcode"] = random.integers(1000, size=3000).astype(str)
    card = fit_card(make_book(frame, outcomes(2 * frame["x0"] + 0.4 * frame["x110"])), DEFAULT)
    assert "x110" in names(card)
    assert "postcode" not in names(card)
    assert len(names(card) - {f"x{copy}" for copy in range(60)}) <= 2


@pytest.mark.parametrize(("rows", "copies", "gradient"), [(40, 2, 50), (100, 5, 50), (200, 30, 2), (1000, 30, 1)])
def test_like_columns_do_not_talk_each_other_off_the_card(rows, copies, gradient):
    random = np.random.default_rng(0)
    truth = random.normal(size=rows)
    frame = pd.DataFrame(truth[:, None] + 0.05 * random.normal(size=(rows, copies))).add_prefix("x")
    book = make_book(frame, outcomes(gradient * truth))
    for scorer in fit_both(book, DEFAULT):
        assert auc(scorer, book) > roc_auc_score(book.levels, truth) - 0.04


def test_reestimating_keeps_the_conditions_and_follows_the_new_rows():
    new = loans(8000, seed=1, truth=lambda frame: merit(frame) - 1)
    for scorer in fit_both(loans(1500), DEFAULT):
        again = reestimate(scorer, new, DEFAULT)
        assert again.inputs == scorer.inputs
        assert [(c.range, c.levels) for c in again.conditions()] == [(c.range, c.levels) for c in scorer.conditions()]
        assert again.probability_bad(again.results(new.frame)).mean() == pytest.approx(new.bad.mean(), abs=0.005)


def test_fits_in_threads_agree_and_leave_the_thread_limit_as_it_was():
    book = loans(500)
    with threadpool_limits(2, "blas"), ThreadPoolExecutor(3) as pool:
        before = threadpool_info()
        assert set(pool.map(fit_both, [book] * 6, [DEFAULT] * 6)) == {fit_both(book, DEFAULT)}
        assert threadpool_info() == before


@pytest.mark.parametrize("levels", [[0], [0, 1], [1] * 50, [0] + [1] * 49])
def test_a_book_with_next_to_no_outcomes_gives_bare_models(levels):
    card, tree = fit_both(make_book(applicants(len(levels)), levels), DEFAULT)
    assert (card.n_lines, len(tree.rules)) == (0, 1)


def with_interaction(frame):
    return 2.5 * ((frame["income"] >= 35_000) ^ (frame["noise"] >= 0)) - 0.5 * frame["arrears"].to_numpy()


def test_a_tree_finds_two_columns_that_tell_nothing_alone():
    new = loans(10_000, seed=1, truth=with_interaction)
    tree = fit_tree(loans(3000, truth=with_interaction), DEFAULT)
    assert auc(tree, new) > roc_auc_score(new.levels, with_interaction(new.frame)) - 0.025


def test_a_interaction_gives_way_to_a_direction_of_risk():
    tree = fit_tree(loans(3000, truth=with_interaction), load_settings(columns={"income": {"risk": "falls"}}))
    frame = applicants(500)
    poorer, richer = (tree.merit(tree.results(frame.assign(income=income))) for income in (20_000.0, 60_000.0))
    assert (richer >= poorer).all()


@pytest.mark.parametrize("kept", [{"allow": "dealer"}, {"columns": {"dealer": {"use": "always"}}}])
def test_a_column_of_very_many_categories_is_used_at_the_lenders_word(kept):
    dealers = np.random.default_rng(0).geometric(0.025, 15_000)
    book = make_book(pd.DataFrame({"dealer": np.char.add("d", dealers.astype(str))}), outcomes(dealers % 2 * 3.0 - 1))
    assert book.frame["dealer"].nunique() > 200
    assert [names(scorer) for scorer in fit_both(book, DEFAULT)] == [set(), set()]
    assert min(auc(scorer, book) for scorer in fit_both(book, load_settings(**kept))) > 0.75
