import pandas as pd
import pytest

from scorecard.errors import InputError
from scorecard.explanation.explain import explain, explain_all
from scorecard.model.inputs import Input
from scorecard.policy.changeable import is_changeable, is_sensible
from scorecard.settings.load import load_settings
from tests.policy.cases import AGE, CARD, INCOME, TREE, between, card_of, knock_out, small_book, small_model
from tests.support.random_models import formula_model, random_applicants, random_model
from tests.support.random_policy import with_policy


def advice(model, **applicant):
    return [(c.decision, {step.column: step.value for step in c.steps}) for c in explain(model, applicant).changes]


def test_the_text_shows_the_points_the_reasons_and_the_changes():
    model = small_model(CARD, approve_from=555, refer_from=520, columns={"home": {"changeable": True}})
    assert str(explain(model, {"income": 12_000, "home": "rent"})).splitlines() == [
        "Decision: decline",
        "Score 490 (approve from 555, refer from 520), grade E, chance of a bad outcome 47.51%",
        "",
        "  Starting points                        490",
        "  Income           12,000  under 20,000    0",
        "  Home             rent    rent            0",
        "  Total                                  490",
        "",
        "Reasons:",
        "  1. Income too low: under 20,000",
        "  2. Home is rent",
        "",
        "Smallest change that gives “refer” (score 520):",
        "  Income: 20,000 instead of 12,000",
        "Smallest change that gives “approve” (score 560):",
        "  Income: 40,000 instead of 12,000",
        "  Home: own instead of rent",
    ]


@pytest.mark.parametrize("scorer", [CARD, TREE])
def test_the_nearer_of_two_single_changes_is_chosen(scorer):
    model = small_model(scorer, approval_rate=0.6)
    assert advice(model, income=39_000, home="rent") == [("approve", {"income": 40_000})]
    columns = {"income": {"changeable": False}, "home": {"changeable": True}}
    fixed = small_model(scorer, approval_rate=0.6, columns=columns)
    assert advice(fixed, income=39_000, home="rent") == [("approve", {"home": "own"})]
    assert "No change that we could advise" in str(explain(fixed, {"income": 100, "home": "rent"}))


def test_advice_steers_clear_of_knock_outs_and_never_undoes_the_past():
    outs = knock_out("income >= 40000 and income <= 45000 and home = rent", "bankruptcies > 0")
    model = small_model(CARD, approve_from=530, knock_outs=outs)
    assert advice(model, income=39_000, home="rent", bankruptcies=0) == [("approve", {"income": 45_001})]
    assert advice(model, income=39_000, home="rent", bankruptcies=1) == []


def test_age_is_never_advised_even_if_the_settings_allow_it():
    card = card_of(500, (AGE, [(between("age", None, 40.0, unknown=True), 0), (between("age", 40.0), 30)]))
    assert advice(small_model(card, approve_from=520, columns={"age": {"changeable": True}}), age=39) == []


def test_nobody_is_advised_to_earn_less():
    lines = [
        (between("income", None, 20_000.0, codes=(-7.0,), blank=True), 30),
        (between("income", 20_000.0, unknown=True), 0),
    ]
    model = small_model(card_of(500, (INCOME, lines)), approve_from=520)
    assert advice(model, income=20_000) == []


@pytest.mark.parametrize(
    ("name", "better", "worse"),
    [
        ("debt_to_income", 10.0, 30.0),
        ("loan_percent_income", 10.0, 30.0),
        ("income_to_debt", 30.0, 10.0),
        ("savings_balance", 30.0, 10.0),
        ("checking_status", "200 or more", "no checking account"),
        ("job", "employed", "Unemployed"),
    ],
)
def test_advice_points_only_the_way_that_an_adviser_would(name, better, worse):
    input = Input(name, "number" if isinstance(better, float) else "category", name)
    assert is_sensible(input, worse, better) and not is_sensible(input, better, worse)


def test_an_unknown_value_is_to_be_checked_and_gets_no_advice():
    explanation = explain(small_model(CARD), {"income": "lots", "home": "own"})
    assert (explanation.decision, explanation.changes) == ("refer", ())
    assert "Check these values: income: unreadable" in str(explanation)


FIXED = "DEROG DELINQ NumberOfDependents NumberOfTimes90DaysLate MSinceOldestTradeOpen PAY_0 addr_state pub_rec"
FIXED += " years_employed months_since_arrears credit_history EDUCATION AnzahlKinder missed_payments emp_length"
FIXED += " ExternalRiskEstimate int_rate sub_grade"
FIXED += " PAY_AMT1 LIMIT_BAL housing purpose x17"  # which way is better is in doubt
FREE = "annual_income loan_amount term_months DEBTINC LOAN yearly_income card_utilisation Kreditbetrag"


@pytest.mark.parametrize("name", FIXED.split() + FREE.split())
def test_advice_leaves_alone_who_someone_is_what_has_happened_and_what_is_in_doubt(name):
    assert is_changeable(Input(name, "number", name), load_settings()) == (name in FREE.split())


def test_explain_takes_one_applicant():
    frame = small_book().frame
    assert explain(small_model(TREE), frame.iloc[0]) == explain(small_model(TREE), frame[:1])
    with pytest.raises(InputError, match="one applicant, not 1,000"):
        explain(small_model(TREE), frame)


def test_a_formula_is_worked_through_and_a_grades_terms_are_given():
    applicant = {
        "income": 30_000,
        "loan amount": 10_000,
        "costs": 9_000,
        "opened": "2010-01-01",
        "applied": "2024-01-01",
    }
    explanation = explain(formula_model("card"), applicant)
    assert "Loan to income = 100 × Loan amount ÷ Income = 100 × 10,000 ÷ 30,000 = 33.33" in str(explanation)
    priced = with_policy(random_model(0, "card"), 0)
    applicants = random_applicants(priced, 60, 0)
    rates = priced.score(applicants)["offer_rate"].tolist()
    given = [each.terms.get("Interest rate") for each in explain_all(priced, applicants, advise=False)]
    assert any(given) and given == [None if pd.isna(rate) else f"{rate}%" for rate in rates]
