"""The modeller's controls, weights, and the rule for 62 and over."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from scorecard.errors import InputError
from scorecard.learn.fit import fit_both, fit_card, fit_sizes, fit_tree
from scorecard.learn.refit import reestimate
from scorecard.settings.load import load_settings
from scorecard.settings.settings import Settings
from tests.learn.cases import SCHOOLING, controls, lines, loans, merit, outcomes, sweep
from tests.support.books import make_book

BOOK = loans(3000)


def test_a_column_that_runs_against_its_direction_is_left_out():
    for scorer in fit_both(BOOK, controls(income={"risk": "rises"})):
        assert "income" not in {input.name for input in scorer.inputs}


def test_hand_set_cuts_stay_even_where_they_tell_nothing_apart():
    card = fit_card(BOOK, controls(noise={"cuts": [-0.25, 0.72, 50]}))
    assert [line.when.range.low for line in lines(card, "noise")] == [None, -0.25, 0.72, 50]
    assert max(line.points for line in lines(card, "noise")) <= 5


def test_hand_set_groups_are_lines_of_their_own_and_never_parted():
    card, tree = fit_both(BOOK, controls(purpose={"groups": [["Car", "travel"]]}))
    assert ("car", "travel") in [line.when.levels for line in lines(card, "purpose")]
    assert all(("car" in c.levels) == ("travel" in c.levels) for c in tree.conditions())


def test_ordered_levels_are_grouped_only_with_their_neighbours():
    book = loans(3000, truth=lambda frame: frame["schooling"].isin(["none", "college"]) * 1.5)
    card, tree = fit_both(book, controls(schooling={"order": SCHOOLING}))
    assert [line.when.levels for line in lines(card, "schooling")] == [(level,) for level in SCHOOLING]
    assert all(" ".join(c.levels) in " ".join(SCHOOLING) for c in tree.conditions() if c.column == "schooling")


@pytest.mark.parametrize(("least", "rows"), [(400, 400), (0.2, 600)])
def test_minimum_sizes_hold(least, rows):
    card, tree = fit_both(BOOK, Settings(min_bin=least, min_leaf=least))
    assert min(sum(line.counts) for part in card.characteristics for line in part.lines) >= rows
    assert min(sum(rule.leaf.counts) for rule in tree.rules) >= rows


def test_the_scale_is_the_modellers():
    usual, own = (fit_card(BOOK, each) for each in (Settings(), Settings(base_score=0, points_to_double=100)))
    probabilities = [card.probability_bad(card.results(BOOK.frame)) for card in (usual, own)]
    np.testing.assert_allclose(*probabilities, atol=0.025)
    assert own.scale.probability_bad(np.array([0, 100])) == pytest.approx([1 / 51, 1 / 101])


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"purpose": {"cuts": [1]}}, "takes groups, not cuts"),
        ({"income": {"order": ["a"]}}, "takes cuts"),
        ({"purpose": {"risk": "rises"}}, "needs their order"),
        ({"purpose": {"groups": [["car", "travl"]]}}, "'travl'"),
        ({"purpose": {"order": ["x", "y"]}}, "'x'"),
        ({"purpose": {"groups": [["car"], ["CAR"]]}}, "there twice"),
        ({"income": {"special": {"none": "no job"}}}, "must be a number"),
        ({"income": {"cuts": [float("nan")]}}, "cuts"),
        ({"income": {"cuts": [1], "groups": [["a"]]}}, "either numbers"),
        ({"income": {"cuts": list(range(50))}}, "take 51 lines"),
    ],
)
def test_controls_that_cannot_be_met_are_refused(columns, message):
    with pytest.raises(InputError, match=message):
        fit_card(BOOK, load_settings(columns=columns))


def test_a_trial_budget_too_small_for_hand_set_cuts_keeps_them():
    (card,), _ = fit_sizes(BOOK, controls(income={"cuts": [2e4, 3e4, 4e4]}), [2], [])
    assert card.n_lines == 4


@pytest.mark.parametrize("factor", [1e-6, 3, 1e9])
def test_the_scale_of_the_weights_changes_nothing(factor):
    weighted = replace(BOOK, weights=np.random.default_rng(0).lognormal(size=len(BOOK)))
    for book in (BOOK, weighted):
        assert fit_both(replace(book, weights=book.weights * factor), Settings()) == fit_both(book, Settings())


def assert_same_probabilities(first, second, frame):
    for one, other in zip(fit_both(first, Settings()), fit_both(second, Settings()), strict=True):
        assert one.inputs
        np.testing.assert_array_equal(one.shares(one.results(frame)), other.shares(other.results(frame)))


def test_small_whole_weights_are_repeated_rows():
    times = np.random.default_rng(0).integers(4, size=len(BOOK))
    repeated = BOOK.take(np.repeat(np.arange(len(BOOK)), times))
    assert_same_probabilities(replace(BOOK, weights=times * 1.0), repeated, BOOK.frame)


def test_a_table_of_counts_is_its_loans():
    frame = BOOK.frame[["purpose", "schooling"]]
    tally = frame.assign(good=BOOK.levels).value_counts().reset_index()
    counted = make_book(tally[["purpose", "schooling"]], tally["good"], weights=tally["count"])
    assert_same_probabilities(counted, make_book(frame, BOOK.levels), frame)


def test_heavy_weights_do_not_turn_noise_into_lines():
    book = loans(2000, truth=lambda frame: np.full(len(frame), 3.0))
    for weights in (np.where(book.bad, 20.0, 1), book.frame["income"].round().to_numpy()):
        card, tree = fit_both(replace(book, weights=weights), Settings())
        assert (card.n_lines, len(tree.rules)) == (0, 1)


def test_weights_by_outcome_move_only_the_level_of_risk():
    weighted = replace(BOOK, weights=np.where(BOOK.bad, 11.0, 389.0))
    (card, tree), (plain_card, plain_tree) = fit_both(weighted, Settings()), fit_both(BOOK, Settings())
    assert card.characteristics == plain_card.characteristics
    assert list(tree.conditions()) == list(plain_tree.conditions())
    for scorer in (card, tree):
        predicted = np.average(scorer.probability_bad(scorer.results(BOOK.frame)), weights=weighted.weights)
        assert predicted == pytest.approx(np.average(BOOK.bad, weights=weighted.weights), rel=0.02)


@pytest.mark.parametrize("oldest", [58, 85])
def test_the_elderly_get_the_best_points_while_age_still_ranks_the_younger(oldest):
    book = loans(6000, truth=lambda frame: merit(frame) - (frame["age"] - 40) / 20, ages=("age",))
    book = book.take(np.flatnonzero(book.frame["age"] < oldest))
    card = fit_card(book, Settings())
    for own in (card, reestimate(card, book, Settings())):
        *younger, elderly = lines(own, "age")
        assert elderly.when.range.low == 62
        assert elderly.points >= younger[0].points > younger[-1].points


def test_rules_whose_new_rates_would_slight_the_elderly_share_one_rate():
    book = loans(3000, truth=lambda frame: (frame["age"] - 50) / 15, ages=("age",))
    tree = reestimate(fit_tree(book, Settings()), replace(book, levels=1 - book.levels), Settings())
    assert len(tree.rules) > 2
    *younger, elderly = sweep(tree, pd.DataFrame(index=[0]), "age", [20, 35, 50, 61, 80])[:, 0, 0]
    assert elderly <= min(younger)


@pytest.mark.parametrize("code", [365_243.0, np.nan])
@pytest.mark.parametrize("sign", [1, -1])
def test_pensioners_get_the_best_points_while_time_in_work_still_ranks_the_others(code, sign):
    days, retired = np.random.default_rng(0).integers(1, 6000, 6000), np.arange(6000) % 10 == 0
    frame = pd.DataFrame({"days": np.where(retired, code, sign * days)})
    book = make_book(frame, outcomes(np.where(retired, 0, days / 2000)), shielded={"days": (code,)})
    for scorer in fit_both(book, Settings()):
        for own in (scorer, reestimate(scorer, book, Settings())):
            pensioner, longest, newest = sweep(own, frame[:1], "days", [code, sign * 5900, sign * 100])[:, 0, 0]
            assert pensioner <= longest < newest - 0.1
