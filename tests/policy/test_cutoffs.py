"""The small book's scores are 560, 550, 530, 520, 500 and 490, with 20, 20, 20, 20, 10 and 10% of its loans."""

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace
from scipy.stats import binomtest
from sklearn.metrics import roc_curve

from scorecard.errors import InputError
from scorecard.model.inputs import Outcome
from scorecard.model.policy import Cutoffs
from scorecard.model.tree import Leaf, Tree
from scorecard.policy.decide import make_model
from scorecard.settings.load import load_settings
from tests.policy.cases import (
    CARD,
    HOME,
    INCOME,
    OUTCOME,
    TREE,
    by_home,
    by_income,
    card_of,
    knock_out,
    leaf,
    random_case,
    small_book,
    small_model,
)
from tests.support.books import make_book


def decisions(model):
    return [ruling.decision for ruling in model.rulings]


@pytest.mark.parametrize(
    ("options", "cutoffs", "rate", "basis"),
    [
        ({}, (530, 530), 0.6, "default"),
        ({"approval_rate": 0.45}, (550, 550), 0.4, "approval_rate"),
        ({"approval_rate": 0.01}, (560, 560), 0.2, "approval_rate"),
        ({"approval_rate": 1}, (490, 490), 1, "approval_rate"),
        ({"approval_rate": 0.6, "refer_band": 0.28}, (530, 500), 0.6, "approval_rate"),
        ({"approval_rate": 0.6, "refer_from": 515}, (530, 515), 0.6, "approval_rate"),
        ({"approval_rate": 0.4, "costs": "1:1"}, (550, 550), 0.4, "approval_rate"),
        ({"max_bad_rate": 0.035}, (550, 550), 0.4, "max_bad_rate"),
        ({"max_bad_rate": 0.104}, (530, 530), 0.6, "max_bad_rate"),
        ({"costs": "25:4"}, (540, 540), 0.4, "costs"),  # 50 to 1 at 600 is 6.25 to 1 at 540
        ({"approve_from": 525, "refer_band": 0.01}, (525, 525), 0.6, "scores"),
        ({"approval_rate": 0.7, "knock_outs": knock_out("bankruptcies > 0")}, (520, 520), 0.72, "approval_rate"),
    ],
)
def test_each_way_to_set_a_cards_cutoffs(options, cutoffs, rate, basis):
    model = small_model(CARD, **options)
    assert (model.cutoffs, model.policy.approval_rate, model.policy.basis) == (Cutoffs(*cutoffs), rate, basis)
    assert ("cutoff" in model.draft) == (not options)


@pytest.mark.parametrize(
    ("options", "expected", "rate"),
    [
        ({}, "DADA", 0.6),
        ({"approval_rate": 0.72}, "DAAA", 0.8),
        ({"approval_rate": 0.05, "refer_band": 0.2}, "DRDA", 0.4),
        ({"max_bad_rate": 0.06}, "DADA", 0.6),
        ({"costs": "3:1"}, "DAAA", 0.8),
        ({"approve_from": 560, "refer_from": 510}, "DRRA", 0.4),
        ({"max_bad_rate": 0.01}, "DDDR", 0),
        ({"approve_from": 700}, "DDDR", 0),
    ],
)
def test_each_way_to_set_a_trees_decisions(options, expected, rate):
    model = small_model(TREE, **options)
    assert ("".join(d[0].upper() for d in decisions(model)), model.policy.approval_rate) == (expected, rate)
    assert all(ruling.reasons for ruling in model.rulings if ruling.decision != "approve")


def test_the_default_is_the_point_of_the_roc_curve_furthest_above_the_diagonal():
    model, book, _ = random_case(21, "card")
    model = make_model(model.card, book, load_settings())
    false, true, scores = roc_curve(~book.bad, model.card.results(book.frame), sample_weight=book.weights)
    assert model.cutoffs.approve_from == scores[(true - false).argmax()]


@pytest.mark.parametrize("scorer", [CARD, TREE])
@pytest.mark.parametrize("options", [{}, {"approval_rate": 0.5, "refer_band": 0.2}, {"max_bad_rate": 0.1}])
def test_a_weight_counts_as_that_many_rows(scorer, options):
    book = small_book()
    weights = 1 + 3 * (book.frame["home"] == "rent").to_numpy() + book.bad
    weighted = small_model(scorer, small_book(weights=weights), **options)
    repeated = small_model(scorer, book.take(np.repeat(np.arange(1000), weights)), **options)
    assert weighted.policy.approval_rate == repeated.policy.approval_rate
    assert weighted.score(book.frame).drop(columns="grade").equals(repeated.score(book.frame).drop(columns="grade"))


def test_rules_of_equal_probability_get_one_decision():
    tree = Tree((INCOME, HOME), OUTCOME, by_income(20_000.0, leaf(0.5), by_home(leaf(0.1), leaf(0.1))))
    assert decisions(small_model(tree, approval_rate=0.4)) == ["decline", "approve", "approve"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"approve_from": 561}, "highest score, 560"),
        ({"max_bad_rate": 0.01}, "lowest that the card reaches is 2.00%"),
        ({"costs": "100:1"}, "0.99% or less"),
    ],
)
def test_a_cutoff_out_of_a_cards_reach_is_refused_except_in_a_trial(options, message):
    with pytest.raises(InputError, match=message):
        small_model(CARD, **options)
    assert make_model(CARD, small_book(), load_settings(**options), trial=True).cutoffs.approve_from == 560


def test_a_rate_that_the_rules_put_out_of_reach_is_refused_and_not_met_by_approving_every_score():
    outs = knock_out("bankruptcies > 0")
    with pytest.raises(InputError, match=r"approving every score gives 90\.0%"):
        small_model(CARD, approval_rate=0.95, knock_outs=outs)
    assert small_model(CARD, approval_rate=1, knock_outs=outs).policy.approval_rate == 0.9


def test_referrals_are_set_one_way_and_below_the_cutoff():
    with pytest.raises(InputError, match="above the card's cut-off of 550"):
        small_model(CARD, approval_rate=0.4, refer_from=555)
    with pytest.raises(InputError, match="not refer_from and refer_band"):
        small_model(CARD, refer_from=500, refer_band=0.1)


@pytest.mark.parametrize("scorer", [card_of(530), Tree((), OUTCOME, leaf(0.184))])
@pytest.mark.parametrize("options", [{}, {"approval_rate": 0.1, "refer_band": 0.5}, {"max_bad_rate": 0.2}])
def test_a_model_that_tells_nobody_apart_approves(scorer, options):
    assert set(small_model(scorer, **options).score(small_book().frame)["decision"]) == {"approve"}


def test_default_grades_share_the_applicants_evenly_and_carry_intervals_and_break_even_rates():
    grades = small_model(CARD, costs="0.6:0.2").policy.grades
    assert [(g.name, g.from_score, g.count, g.bads) for g in grades] == [
        ("A", 560, 200, 4), ("B", 550, 200, 10), ("C", 530, 200, 20), ("D", 520, 200, 50), ("E", None, 200, 100),
    ]  # fmt: skip
    assert grades[2].interval == pytest.approx(
        (binomtest(20, 200).proportion_ci(method="wilson").low, 0.1845), abs=1e-4
    )
    assert grades[3].interval == pytest.approx(binomtest(50, 200).proportion_ci(method="wilson"), abs=1e-5)
    assert grades[0].break_even_rate == pytest.approx(0.6 / 12.5, abs=1e-5)
    assert small_model(CARD, costs="5000:2000").policy.grades[0].break_even_rate == pytest.approx(1 / 12.5, abs=1e-5)


def test_ordered_grades_approve_the_best_predicted_decline_a_bad_one_and_refer_the_rest():
    order = ("Low", "Average", "High", "Never seen")
    book = make_book(pd.DataFrame({"income": [10_000, 30_000, 50_000], "home": "own"}), [0, 1, 2], order=order)
    outcome = Outcome("outcome", order[:1], order[1:], True)
    leaves = [Leaf((0,) * 4, shares) for shares in [(0.5, 0.3, 0.2, 0), (0.2, 0.5, 0.3, 0), (0.1, 0.3, 0.6, 0)]]
    tree = Tree((INCOME,), outcome, by_income(20_000.0, leaves[0], by_income(40_000.0, *leaves[1:])))
    for scorer in (tree, replace(CARD, outcome=outcome, base=470, shifts=(0, 50, 300))):
        scored = small_model(scorer, book).score(book.frame)
        assert scored["grade"].tolist() == ["Low", "Average", "High"]
        assert scored["decision"].tolist() == ["decline", "refer", "approve"]


def test_a_graded_tree_approves_by_expected_grade_and_not_by_a_stray_worst_loan():
    order = ("Low", "Average", "High")
    book = make_book(pd.DataFrame({"income": [10_000, 30_000, 50_000]}), [0, 1, 2], order=order)
    leaves = [Leaf((0,) * 3, shares) for shares in [(0.8, 0.2, 0), (0.005, 0.99, 0.005), (0.01, 0.09, 0.9)]]
    root = by_income(20_000.0, leaves[0], by_income(40_000.0, *leaves[1:]))
    tree = Tree((INCOME,), Outcome("outcome", order[:1], order[1:], True), root)
    assert decisions(small_model(tree, book, approval_rate=0.33)) == ["decline", "decline", "approve"]


def test_a_grade_of_light_rows_has_the_interval_of_its_share_of_the_evidence():
    weights = np.where(np.arange(1000) < 900, 50.0, 1.0)
    grades = [{"name": "A", "from_score": 500}, {"name": "B"}]
    worst = small_model(CARD, small_book(weights=weights), grades=grades).policy.grades[-1]
    assert (worst.count, worst.bads) == (100, 60)
    assert worst.interval[0] < 0.2 < 0.9 < worst.interval[1]


def test_a_rare_top_grade_does_not_set_the_default_cutoff():
    order, counts = ("D", "B", "A", "AAA"), [99, 400, 500, 1]
    frame = pd.DataFrame({"income": np.repeat([10_000, 30_000, 50_000, 70_000], counts), "home": "own"})
    book = make_book(frame, np.repeat(range(4), counts), order=order)
    leaves = [Leaf((0,) * 4, tuple(shares)) for shares in (0.1 + 0.6 * np.eye(4)).round(1).tolist()]
    root = by_income(20_000.0, leaves[0], by_income(40_000.0, leaves[1], by_income(60_000.0, *leaves[2:])))
    model = small_model(Tree((INCOME,), Outcome("outcome", order[:1], order[1:], True), root), book)
    assert (decisions(model), model.policy.approval_rate) == (["decline", "refer", "approve", "approve"], 0.501)


@pytest.mark.parametrize("only_bad_loan", [15, 999])
def test_a_stray_bad_loan_does_not_drive_the_default_cutoff_to_an_end(only_bad_loan):
    incomes = np.repeat([50_000, 50_000, 30_000, 10_000, 10_000], [10, 10, 680, 290, 10])
    homes = np.repeat(["own", "rent", "own", "own", "rent"], [10, 10, 680, 290, 10])
    book = make_book(pd.DataFrame({"income": incomes, "home": homes}), np.arange(1000) != only_bad_loan)
    assert small_model(CARD, book).policy.approval_rate == 0.7
