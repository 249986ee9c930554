import pytest
from msgspec.structs import replace

from scorecard.errors import InputError
from scorecard.model.condition import Condition, Range
from scorecard.model.inputs import Input, Special
from scorecard.policy.changeable import is_sensible
from scorecard.report.calculator import fields
from scorecard.settings.load import load_settings
from scorecard.words.conditions import answer
from scorecard.words.gaps import wording_gaps
from scorecard.words.reasons import reason_text, with_meanings
from tests.policy.cases import HOME, INCOME, between, card_of, small_model

ARREARS = Input("x", "number", "Time since last arrears", "months", specials=(Special(-1, "never in arrears"),))


def said(input, side, span=(12, 36), sides=(), language="en", **column):
    settings = load_settings(language=language, columns={"x": column})
    return reason_text(Condition("x", Range(*span)), input, side, (side, *sides), settings)


@pytest.mark.parametrize(
    ("label", "unit", "side", "words"),
    [
        ("Term of the loan", "", "high", "too long"),
        ("With present employer", "years", "low", "too short"),
        ("Laufzeit", "", "high", "too long"),
        ("Long term debt", "", "high", "too high"),
        ("Number of days overdrawn", "days", "high", "too high"),
        ("Times late", "", "high", "too high"),
        ("AGE", "years", "low", "which we rate as a higher risk"),
        ("FLAG DOCUMENT 3", "", "high", "which we rate as a higher risk"),
        ("Past bankruptcy", "", "low", "which we rate as a higher risk"),
        ("Past bankruptcy", "", "high", "too high"),
        ("Time in current employment", "months", "high", "which we rate as a higher risk"),
        ("Monthly income", "$", "high", "which we rate as a higher risk"),
        ("Time since last arrears", "months", "low", "too short"),
        ("Share of accounts never past due", "%", "low", "too low"),
        ("Debt to income", "%", "high", "too high"),
        ("Balance", "", None, "which we rate as a higher risk"),
    ],
)
def test_a_range_is_called_what_a_person_would_call_it(label, unit, side, words):
    assert words in said(Input("x", "number", label, unit), side)


def test_days_that_are_counted_backwards_are_never_too_long():
    assert "too" not in said(Input("x", "number", "DAYS EMPLOYED", typical=(-5000, -1000, -200)), "high")
    assert "too short" in said(Input("x", "number", "Months employed", typical=(-9999, 30, 200)), "low")


def test_having_any_amount_takes_the_lenders_sentence_only_where_it_is_true():
    ours = "Time since last arrears is on record, so “never in arrears” does not apply to you"
    assert said(ARREARS, "present") == said(ARREARS, None, (None, None)) == ours
    assert said(ARREARS, "present", reason="In arrears before") == "In arrears before"
    assert said(ARREARS, "present", sides=["low"], reason="Arrears too recent") == ours
    assert said(ARREARS, "present", sides=["low"], reason_any_amount="In arrears before") == "In arrears before"
    assert said(ARREARS, "low", language="de") == "Time since last arrears zu kurz: 12 bis unter 36 months"


def test_a_reason_names_the_applicants_own_category_alone():
    lines = [(Condition("home", levels=HOME.levels, unknown=True), 0), (Condition("home", blank=True), 50)]
    card = card_of(500, (replace(HOME, blank_seen=True), lines))
    model = small_model(card, approve_from=520)
    assert {reason.text for reason in model.merit_reasons()} == {f"Home is {level}" for level in HOME.levels}


@pytest.mark.parametrize(("meaning", "reason"), [("", "[meaning of code -7]"), ("no payslip", "no payslip")])
def test_a_code_is_told_by_its_meaning_or_leaves_a_gap_and_a_notice(meaning, reason):
    lines = [
        (between("income", None, 20_000.0, codes=(-7.0,), blank=True, unknown=True), 0),
        (between("income", 20_000.0), 50),
    ]
    model = small_model(card_of(500, (replace(INCOME, specials=(Special(-7.0, meaning),)), lines)), approve_from=520)
    assert f"Income: {reason}" in {reason.text for reason in model.merit_reasons()}
    notices = " ".join(map(str, wording_gaps([model])))
    assert notices == "" if meaning else "-7 in income" in notices and "[columns.income]" in notices


@pytest.mark.parametrize(("label", "too"), [("Used vehicle", False), ("Owns home", False), ("Public records", True)])
def test_a_yes_or_no_is_never_too_high(label, too):
    flag = Input("x", "number", label, is_count=True, typical=(0, 0, 1), valid=(0, 3))
    assert ("too high" in said(flag, "high", (1, None))) == too


def test_an_officer_sees_a_code_with_its_meaning_and_an_applicant_the_meaning_alone():
    settings = load_settings(columns={"x": {"meanings": {"a11": "overdrawn", "A14": "no account", "A99": "unused"}}})
    account = with_meanings(Input("x", "category", "Account", levels=("A11", "A12", "A14")), settings)
    assert answer(Condition("x", levels=("A11", "A12")), account) == "A11 (overdrawn) or A12"
    assert reason_text(Condition("x", levels=("A11",)), account, None, (), settings) == "Account is overdrawn"
    assert is_sensible(account, None, "A11") and not is_sensible(account, None, "A14")
    with pytest.raises(InputError, match='kind = "category"'):
        with_meanings(ARREARS, settings)


@pytest.mark.parametrize(
    ("changes", "points", "notices"),
    [
        ({}, (0, 50), []),
        ({}, (50, 0), ["wording.against_sense"]),
        ({"label": "Missed payments"}, (0, 50), ["wording.against_sense"]),
        ({"label": "Missed payments"}, (50, 0), []),
        ({"label": "Days employed", "typical": (-900.0, -300.0, -20.0)}, (0, 50), ["wording.backwards"]),
    ],
)
def test_the_lender_is_told_of_a_reason_that_would_puzzle_an_applicant(changes, points, notices):
    low, high = between("income", None, 20_000.0, codes=(-7.0,), blank=True, unknown=True), between("income", 20_000.0)
    card = card_of(500, (replace(INCOME, **changes), list(zip((low, high), points, strict=True))))
    assert [notice.code for notice in wording_gaps([small_model(card, approve_from=520)])] == notices


def test_nobody_is_advised_to_start_owing():
    assert not is_sensible(Input("x", "number", "Card utilization"), None, 0.05)
    assert is_sensible(INCOME, None, 30_000.0)


@pytest.mark.parametrize(("meaning", "choice"), [("no file", "no file"), ("Not provided", "code -7 (Not provided)")])
def test_a_code_never_looks_like_the_choice_for_a_blank(meaning, choice):
    lines = [(Condition("income", Range(), codes=(-7.0,), unknown=True), 0), (Condition("income", blank=True), 50)]
    model = small_model(card_of(500, (replace(INCOME, specials=(Special(-7.0, meaning),)), lines)), approve_from=520)
    assert fields(model)[0].codes == ((-7.0, choice),)
