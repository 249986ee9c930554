import pandas as pd
import pytest

from scorecard.model.condition import Condition
from scorecard.model.tree import Tree
from tests.policy.cases import (
    AGE,
    CARD,
    HOME,
    INCOME,
    INCOME_LINES,
    OUTCOME,
    TREE,
    ask,
    between,
    by_home,
    by_income,
    card_of,
    knock_out,
    leaf,
    small_book,
    small_model,
)

OWN_WORDS = {"income": {"reason": "Income insufficient."}, "home": {"reason": "Type of residence"}}


def reasons(model, **applicant):
    return model.score(pd.DataFrame([applicant])).filter(like="reason_").iloc[0].dropna().tolist()


def test_both_reference_groups_are_frozen_in_the_card():
    reason_baselines = small_model(CARD, approve_from=525).reason_baselines
    assert [(y.near_cutoff, y.everyone) for y in reason_baselines] == [(30, 36), (10, 5)]


def test_with_nobody_at_the_cutoff_the_best_lines_are_the_reference():
    book = small_book()
    model = small_model(CARD, book.take((book.frame["income"] < 40_000).to_numpy().nonzero()[0]), approve_from=555)
    assert reasons(model, income=50_000, home="rent") == ["Home is rent"]


def test_someone_above_everyones_mean_throughout_still_gets_a_reason():
    book = small_book(weights=[1] * 400 + [10] * 600)
    model = small_model(CARD, book, approve_from=550, reason_method="everyone")
    assert reasons(model, income=30_000, home="own") == ["Income too low: 20,000 to under 40,000"]


@pytest.mark.parametrize(
    ("income", "ours", "with_the_lenders"),
    [
        (10_000, "Income too low: under 20,000", "Income insufficient."),
        (None, "Income: not provided", "Income: not provided"),
        (-7, "Income: no file", "Income: no file"),
    ],
)
def test_the_lenders_wording_stands_only_for_a_value(income, ours, with_the_lenders):
    assert reasons(small_model(CARD), income=income, home="rent") == [ours, "Home is rent"]
    model = small_model(CARD, columns=OWN_WORDS)
    assert reasons(model, income=income, home="rent") == [with_the_lenders, "Type of residence"]


def test_the_lenders_wording_is_not_used_where_both_ends_are_risky():
    lines = [
        (between("income", None, 20_000.0, codes=(-7.0,), unknown=True), 0),
        (between("income", 20_000.0, 40_000.0), 30),
        (between("income", 40_000.0, blank=True), 10),
    ]
    wording = small_model(card_of(500, (INCOME, lines)), columns=OWN_WORDS).reason_baselines[0].wording
    assert wording[0] == "Income too low: under 20,000"
    assert wording[2] == "Income is 40,000 or more, which we rate as a higher risk"


def test_a_value_that_only_a_blank_beats_is_not_called_too_low_or_high():
    lines = [(between("income", 0.0, codes=(-7.0,)), 5), (between("income", None, 0.0, unknown=True), 0)]
    card = card_of(500, (INCOME, [*lines, (Condition("income", blank=True), 20)]))
    assert (
        small_model(card).reason_baselines[0].wording[0]
        == "Income is on record, which we rate as a higher risk than having no entry"
    )


def test_knock_outs_come_first_and_bring_no_reason_from_a_passing_score():
    model = small_model(CARD, knock_outs=knock_out("bankruptcies >= 1"))
    assert reasons(model, income=30_000, home="rent", bankruptcies=1) == ["Knock-out 1", "Home is rent"]
    assert reasons(model, income=50_000, home="rent", bankruptcies=1) == ["Knock-out 1"]


def test_a_trees_reasons_are_ranked_by_harm_and_leave_out_the_favourable():
    model = small_model(TREE, approval_rate=0.4)
    assert reasons(model, income=30_000, home="rent") == ["Home is rent", "Income too low: 20,000 to under 40,000"]
    assert reasons(model, income=30_000, home="own") == ["Income too low: 20,000 to under 40,000"]


@pytest.mark.parametrize(
    "scorer",
    [TREE, card_of(500, (INCOME, [(TREE.root.branches[0].when, 0), (TREE.root.branches[1].when, 60)]))],
    ids=["tree", "card"],
)
@pytest.mark.parametrize(
    ("income", "ours", "with_the_lenders"),
    [
        (10_000, "Income too low: under 20,000", "Income insufficient."),
        (None, "Income: not provided", "Income: not provided"),
        (-7, "Income: no file", "Income: no file"),
    ],
)
def test_values_that_share_a_line_or_a_rule_are_each_told_their_own_reason(scorer, income, ours, with_the_lenders):
    assert reasons(small_model(scorer), income=income, home="own") == [ours]
    assert reasons(small_model(scorer, columns=OWN_WORDS), income=income, home="own") == [with_the_lenders]


def test_a_rule_on_the_safer_side_throughout_is_referred_and_not_given_a_favourable_reason():
    tree = Tree((HOME, INCOME), OUTCOME, by_home(leaf(0.1), by_income(40_000.0, leaf(0.4), leaf(0.05))))
    model = small_model(tree, approval_rate=0.2)
    assert [ruling.decision for ruling in model.rulings] == ["refer", "decline", "approve"]
    (reason,) = reasons(model, income=50_000, home="own")
    assert reason.startswith("No single answer counts against the application")


def test_age_is_no_reason_for_being_older_where_62_and_over_is_protected():
    # At either home the older fare better, but more of them rent, so their mean risk is higher.
    young, old = by_home(leaf(0.1), leaf(0.5)), by_home(leaf(0.09), leaf(0.49))
    tree = Tree(
        (AGE, HOME), OUTCOME, ask((between("age", None, 40.0, unknown=True), young), (between("age", 40.0), old))
    )
    book = small_book(ages=("age",), weights=[1] * 400 + [9] * 400 + [1] * 200)
    assert reasons(small_model(tree, book, costs="4:1"), age=70, home="rent") == ["Home is rent"]


def test_reasons_are_frozen_in_the_chosen_language():
    model = small_model(CARD, language="de")
    assert reasons(model, income=10_000, home="own") == ["Income zu niedrig: unter 20.000"]
    assert reasons(model, income=50_000, home="boat") == [
        "Die Angabe zu „Home“ fehlt oder konnte nicht bewertet werden"
    ]


@pytest.mark.parametrize("risk", [0.1, 0.4])
def test_the_middle_answer_of_three_is_too_low_whichever_side_of_the_mean_it_is(risk):
    answers = [TREE.root.branches[0].when, *(when for when, _ in INCOME_LINES[1:3])]
    tree = Tree((INCOME,), OUTCOME, ask(*zip(answers, map(leaf, (0.6, risk, 0.05)), strict=True)))
    model = small_model(tree, approval_rate=0.4)
    assert [ruling.decision for ruling in model.rulings] == ["decline", "decline", "approve"]
    assert reasons(model, income=30_000) == ["Income too low: 20,000 to under 40,000"]
