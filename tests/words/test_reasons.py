import pytest
from msgspec.structs import replace

from scorecard.model.condition import Condition, Range
from scorecard.model.inputs import Input, Special
from scorecard.settings.load import load_settings
from scorecard.words.gaps import wording_gaps
from scorecard.words.reasons import reason_text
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
        ("Balance", "", None, "which we rate as a higher risk"),
    ],
)
def test_a_range_is_called_what_a_person_would_call_it(label, unit, side, words):
    assert words in said(Input("x", "number", label, unit), side)


def test_days_that_are_counted_backwards_are_never_too_long():
    assert "too" not in said(Input("x", "number", "DAYS EMPLOYED", typical=(-5000, -1000, -200)), "high")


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
