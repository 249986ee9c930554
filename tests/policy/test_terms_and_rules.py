"""Grades with terms, knock-outs that refer or read the score, and reason codes, on a card and tree worked by hand."""

import dataclasses
import io

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from scorecard import InputError, explain
from scorecard.cli.score import command
from scorecard.formats import export
from scorecard.model.condition import Condition
from scorecard.model.inputs import Outcome
from scorecard.model.storage import from_json
from scorecard.model.tree import Tree
from scorecard.monitor.changes import changes
from scorecard.policy.decide import make_model
from scorecard.policy.grades import as_settings
from scorecard.settings.load import load_settings
from tests.policy.cases import (
    AGE,
    CARD,
    HOME,
    INCOME,
    INCOME_LINES,
    KINDS,
    OUTCOME,
    OWNS,
    RENTS,
    TREE,
    ask,
    between,
    card_of,
    leaf,
    small_book,
    small_model,
)
from tests.support.books import make_book

# The card scores them 560, 550, 530, 520, 500 and 490. The tree gives them 3.5%, 3.5%, 10%, 25%, 50% and 50%.
SIX = pd.DataFrame([kind[:3] for kind in KINDS], columns=["income", "home", "age"]).assign(bankruptcies=0)
GRADES = [
    {"name": "Prime", "from_score": 550, "terms": {"rate": 6.9, "security": "none"}},
    {"name": "Near", "from_score": 510, "terms": {"rate": 12, "security": "guarantor"}},
    {"name": "Sub"},
]
BOTH = pytest.mark.parametrize("scorer", [CARD, TREE], ids=["card", "tree"])


def rule(when, action="refer", reason="Policy", **rest):
    return {"when": when, "action": action, "reason": reason, **rest}


def priced(scorer, *rules, **options):
    return small_model(scorer, **{"grades": GRADES, "approve_from": 515, "knock_outs": rules} | options)


def letters(model, frame=SIX):
    return "".join(decision[0] for decision in model.score(frame)["decision"])


@BOTH
@pytest.mark.parametrize("ends", [("from_score", 550, 510), ("max_risk", 0.1 - 1e-9, 0.3)])
def test_the_lender_sets_boundaries_by_score_or_by_risk(scorer, ends):
    way, first, second = ends
    model = small_model(scorer, grades=[{"name": "X", way: first}, {"name": "Y", way: second}, {"name": "Z"}])
    # 550 points are a risk of 10.16%, and 510 are one of 31.2%.
    expected = {"card": ("XXYYZZ", "XYYYZZ"), "tree": ("XXXYZZ", "XXYYZZ")}[model.kind][way == "max_risk"]
    assert "".join(model.score(SIX)["grade"]) == expected


@BOTH
def test_terms_go_to_the_approved_and_the_referred_but_not_with_an_unknown_value(scorer):
    model = priced(scorer, rule("income < 40000 and home = rent"), rule("bankruptcies > 0", "decline", "Bankrupt"))
    frame = pd.concat([SIX.iloc[[0, 3, 5]], SIX[:1].assign(bankruptcies=1), SIX[:1].assign(home="boat")])
    scored = from_json(model.to_json()).score(frame)
    assert letters(model, frame) == "arddr"
    assert list(scored)[-3:] == ["flags", "offer_rate", "offer_security"]
    assert scored["offer_rate"].fillna(0).tolist() == [6.9, 12, 0, 0, 0]
    assert scored["offer_security"].fillna("").tolist() == ["none", "guarantor", "", "", ""]


@BOTH
def test_a_grade_that_can_be_approved_needs_terms(scorer):
    with pytest.raises(InputError, match="approves applicants in grade 'Sub', which has no terms"):
        priced(scorer, approve_from=400)
    assert letters(priced(scorer, rule("grade = sub"), approve_from=400)) == "aaaarr"


@pytest.mark.parametrize(
    ("grades", "cause"),
    [
        ([{"name": "A"}, {"name": " a"}], "a name of its own"),
        ([{"name": "A", "from_score": 500}, {"name": "B", "from_score": 400}], "takes every applicant who is left"),
        ([{"name": "A", "from_score": 500}, {"name": "B"}, {"name": "C"}], "Add one to 'B'"),
        ([{"name": "A", "max_risk": 0.2}, {"name": "B", "max_risk": 0.1}, {"name": "C"}], "best first"),
        ([{"name": "A", "max_risk": 0.2}, {"name": "B", "from_score": 1}, {"name": "C"}], "not both"),
        ([{"name": "A", "terms": {"rate": 1}}, {"name": "B", "terms": {"limit": 1}}], "'B' lacks the term 'rate'"),
        ([{"name": "A", "terms": {"rate": 1}}, {"name": "B", "terms": {"rate": "7%"}}], "a number in one grade"),
        ([{"name": "A", "terms": {"rate": float("nan")}}], "is wrong"),
        ([{"name": "A", "terms": {"rate": 1, "Rate": 2}}], "differ only in case"),
    ],
)
def test_wrong_grades_are_refused_with_the_cause(grades, cause):
    with pytest.raises(InputError, match=cause):
        small_model(CARD, grades=grades)


def test_a_grade_shows_a_weighted_bad_rate_and_the_risk_of_the_same_loans():
    book = small_book()
    levels = np.where((np.arange(1000) >= 600) & (np.arange(1000) < 800), -1, book.levels)  # nobody at 520 was booked
    book = dataclasses.replace(book, levels=levels, weights=np.where(book.bad, 0.25, 1.0))
    near = small_model(CARD, book, grades=GRADES, approve_from=515).policy.grades[1]
    assert (near.count, near.bads) == (200, 20)
    assert near.bad_rate == pytest.approx(5 / 185, abs=1e-6)
    assert near.probability_bad == pytest.approx(1 / (1 + 50 * 2**-3.5), abs=1e-6)
    assert near.share == pytest.approx((185 + 162.5) / (1000 - 0.75 * 184), abs=1e-6)
    assert small_model(TREE, book).rulings[1].bad_rate == near.bad_rate


@BOTH
def test_default_grades_can_be_kept_as_settings(scorer):
    model = small_model(scorer)
    again = make_model(
        scorer, small_book().take(np.arange(500, 1000)), replace(load_settings(), grades=as_settings(model))
    )
    assert again.score(SIX)["grade"].equals(model.score(SIX)["grade"])


def test_a_tree_with_too_few_rules_skips_a_grade_and_a_refit_may_still_name_it():
    settings = load_settings(grades=[{"name": name} for name in "VWXYZ"], knock_outs=[rule("grade in (V, Z)")])
    model = make_model(TREE, small_book(), settings)
    assert "".join(model.score(SIX)["grade"]) == "WWXYZZ"
    again = make_model(TREE, small_book(), replace(settings, grades=as_settings(model)), earlier=model.policy)
    assert again.score(SIX).equals(model.score(SIX))


@BOTH
def test_a_referring_rule_holds_back_an_approval_and_never_lifts_a_decline(scorer):
    model = priced(scorer, rule("home = rent"))
    scored = model.score(SIX)
    assert letters(model) == "arardd"
    assert scored.loc[1, "reason_1"] == "Policy" and pd.isna(scored.loc[1, "reason_2"])
    assert "Policy" not in scored.loc[5].tolist()
    assert scored.loc[5, "reason_1"] == "Income too low: under 20,000"


@BOTH
def test_the_approval_rate_counts_automatic_approvals_only(scorer):
    model = small_model(scorer, approval_rate=0.4, knock_outs=[rule("home = rent and score >= 540")])
    assert letters(model) == "araddd"
    assert model.policy.approval_rate == 0.4 == (model.score(small_book().frame)["decision"] == "approve").mean()


@BOTH
@pytest.mark.parametrize("action", ["refer", "decline"])
def test_a_rule_on_the_grade_gives_the_applicants_own_reasons_too(scorer, action):
    scored = priced(scorer, rule("grade = Near and home = rent", action)).score(SIX)
    assert scored["decision"].tolist()[:4] == ["approve"] * 3 + [action]
    assert scored.loc[3, "reason_1"] == "Policy"
    assert scored.loc[3, "reason_2"] == "Home is rent"
    assert scored.loc[2].filter(like="reason").isna().all()


@pytest.mark.parametrize(
    ("when", "card", "tree"),
    [
        ("score < 550", "aarrdd", "aaardd"),  # a risk of 10% is 550.5 points
        ("score <= 550", "arrrdd", "aarrdd"),
        ("score > 520 and score < 560", "arradd", "aaradd"),  # 25% is 518.8 points
        ("model.score = 530", "aaradd", "aaaadd"),
        ("score >= 551", "raaadd", "rraadd"),  # 3.5% is 582.8 points
    ],
)
def test_a_tree_meets_a_rule_on_the_score_by_the_risk_of_that_score(when, card, tree):
    assert [letters(priced(scorer, rule(when))) for scorer in (CARD, TREE)] == [card, tree]


def test_an_applicant_who_is_below_average_nowhere_is_told_where_points_were_lost():
    scored = priced(CARD, rule("score < 555 and bankruptcies = 1")).score(SIX[1:2].assign(bankruptcies=1))
    assert scored.filter(like="reason").iloc[0].dropna().tolist() == ["Policy", "Home is rent"]


def test_no_rule_reads_a_score_that_rests_on_an_unknown_value():
    model = priced(CARD, rule("score < 555", "decline"))
    assert letters(model, SIX[1:2]) + letters(model, SIX[1:2].assign(home="boat")) == "dr"


def test_a_column_called_grade_is_never_mistaken_for_the_models():
    book = small_book()
    book = make_book(book.frame.assign(grade=["A", "B"] * 500), book.levels)
    with pytest.raises(InputError, match="Write 'grade' in quotes for it, or model"):
        small_model(CARD, book, knock_outs=[rule("grade = A")])
    rules = [rule("grade = A", "decline"), rule("'grade' = B and model.grade = B", reason="Both")]
    first, second = small_model(CARD, book, knock_outs=rules).policy.knock_outs
    assert (first.when, first.grades) == ((Condition("grade", levels=("A",)),), ())
    assert (second.when, second.grades) == ((Condition("grade", levels=("B",)),), ("B",))


@pytest.mark.parametrize("when", ["grade = Gold", "grade = 'Gold'", "grade > Near", "score is blank", "score = 1.5"])
def test_a_test_that_no_grade_or_score_can_meet_is_refused(when):
    with pytest.raises(InputError, match=r"Knock-out 1.*(The grades are 'Prime'|whole number of points)"):
        priced(CARD, rule(when))


def test_nobody_is_referred_for_being_62_or_over():
    ages = [(between("age", None, 62.0, unknown=True), 0), (between("age", 62.0), 10)]
    card, book = card_of(490, (INCOME, INCOME_LINES), (AGE, ages)), small_book(ages=("age",))
    with pytest.raises(InputError, match="some ages of 62 and over"):
        priced(card, rule("age >= 70"), book=book)
    grades = [{"name": "A", "from_score": 550}, {"name": "B", "from_score": 530}, {"name": "C"}]
    # At 30,000 a year, a 65-year-old's ten points lift them from C, which is approved, into B.
    with pytest.raises(InputError, match="because of an age of 62 or over"):
        priced(card, rule("grade = B and home = own"), book=book, grades=grades)
    for when, cutoff in (("grade in (B, C) and home = own", 515), ("grade = B and home = own", 530)):
        model = priced(card, rule(when), book=book, grades=grades, approve_from=cutoff)
        older, younger = (model.decide(SIX.assign(age=age)).decisions for age in (65, 30))
        assert (older <= younger).all()


def test_a_tree_may_not_refer_only_the_rule_that_62_and_over_reaches():
    root = ask((between("age", None, 62.0, unknown=True), leaf(0.2)), (between("age", 62.0), leaf(0.05)))
    tree, book = Tree((AGE,), OUTCOME, root), small_book(ages=("age",))
    with pytest.raises(InputError, match="passes the tree's rule 1"):
        priced(tree, rule("grade = Prime and home = own"), book=book)
    assert letters(priced(tree, rule("grade = Near and home = own"), book=book)) == "aaraaa"


@BOTH
def test_advice_clears_a_referring_rule_by_reaching_a_better_grade(scorer):
    columns = {"income": {"changeable": True}, "home": {"changeable": False}}
    model = priced(scorer, rule("grade = Near and home = rent"), columns=columns)
    (change,) = explain(model, SIX[3:4]).changes
    assert (change.decision, [(step.column, step.value) for step in change.steps]) == ("approve", [("income", 40_000)])


def test_ordered_outcomes_take_terms_by_name_and_no_boundaries():
    order = ("Low", "Average", "High")
    book = make_book(SIX[::2].reset_index(drop=True), [2, 1, 0], order=order)
    card = replace(CARD, outcome=Outcome("outcome", order[:1], order[1:], True), base=470, shifts=(0, 50))
    grades = [{"name": "high", "terms": {"rate": 5}}, {"name": "Average", "terms": {"rate": 9}}]
    assert small_model(card, book, grades=grades).score(book.frame)["offer_rate"].fillna(0).tolist() == [5, 9, 0]
    with pytest.raises(InputError, match="a grade is the predicted outcome"):
        small_model(card, book, grades=GRADES)


def test_codes_outlive_new_cuts_points_and_wording_and_are_shared_by_card_and_tree():
    def codes(model):
        return model.score(SIX[5:].assign(bankruptcies=2), points=True).filter(like="_code").iloc[0].dropna().tolist()

    lines = [(between("income", None, 15_000.0, unknown=True), 0), (between("income", 15_000.0), 45), *INCOME_LINES[3:]]
    recut = card_of(480, (HOME, [(OWNS, 7), (RENTS, 0)]), (INCOME, lines))
    first = small_model(CARD, approve_from=560, knock_outs=[rule("bankruptcies > 0", "decline")])
    second = small_model(
        recut, approve_from=532, language="de", knock_outs=[rule("bankruptcies > 1", "decline", "Insolvenz")]
    )
    # These must never change: lenders' systems store them.
    assert codes(first) == codes(second) == ["KO-6UNS", "INC-ADHR", "HOM-J2QU"]
    assert codes(small_model(TREE)) == codes(first)[1:2]


def test_each_situation_and_each_rule_has_its_own_code_and_the_lender_may_choose_them():
    rules = [rule("bankruptcies > 1", reason="One"), rule("bankruptcies in (0.5, 1)", reason="Two")]
    model = priced(CARD, *rules, rule("age < 18", code="K7"), reason_codes={"Income": "R01"})
    codes = [reason.code for reason in model.reasons()]
    assert codes[1:4] == [codes[0] + "-2", codes[0] + "-2", "K7"]
    frame = pd.DataFrame({"income": [10_000, np.nan, -7, np.inf], "home": "own", "age": 30, "bankruptcies": 0})
    assert model.score(frame, points=True)["reason_1_code"].tolist() == ["R01", "R01-B", "R01-S", "R01-U"]
    with pytest.raises(InputError, match="no column 'incom'"):
        priced(CARD, reason_codes={"incom": "R01"})
    with pytest.raises(InputError, match="must be used once"):
        load_settings(reason_codes={"income": "R1", "home": "R1"})


def test_score_points_adds_codes_and_points_that_sum_to_the_score(tmp_path):
    priced(CARD).save(tmp_path / "card.json")
    SIX.assign(home=[*SIX["home"][:5], "boat"]).to_csv(tmp_path / "six.csv", index=False)
    arguments = [str(tmp_path / name) for name in ("card.json", "six.csv")]
    ran = CliRunner().invoke(command, [*arguments, "--points", "--out", str(tmp_path / "out.csv")])
    scored = pd.read_csv(tmp_path / "out.csv")
    assert "1 of 6 rows flagged" in ran.stderr
    assert scored["income_points"].tolist() == [60, 60, 30, 30, 0, 0]
    assert (490 + scored["income_points"] + scored["home_points"]).equals(scored["score"])
    assert scored["reason_1_code"].notna().equals(scored["reason_1"].notna())


def test_the_list_of_codes_holds_every_reason_that_is_given():
    model = priced(CARD, rule("home = rent"))
    listed = pd.read_csv(io.BytesIO(export(model, "codes")))
    given = model.score(SIX, points=True)[["reason_1_code", "reason_1"]].dropna()
    assert len(given) == 4 and set(map(tuple, given.to_numpy())) <= set(map(tuple, listed.to_numpy()))
    assert list(listed) == ["code", "reason"] and not listed.duplicated().any()


def test_compare_lists_changed_terms_and_rules():
    dearer = [GRADES[0], GRADES[1] | {"terms": {"rate": 13.5, "security": "guarantor"}}, GRADES[2]]
    shared = {"terms": {"rate": {"unit": "%"}}}
    old = priced(CARD, rule("grade = Near and home = rent"), **shared)
    new = priced(CARD, rule("grade = Near and home = rent", "decline"), grades=dearer, **shared)
    assert [(str(c.subject), c.old, c.new) for c in changes(old, new)] == [
        ("Referral: grade is Near; home is rent", "Policy", None),
        ("Knock-out: grade is Near; home is rent", None, "Policy"),
        ("Grade Near, rate", "12%", "13.5%"),
    ]
