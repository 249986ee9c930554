"""Inputs by formula, from the settings to the advice. tests/export runs them on every engine."""

import math
from datetime import date, timedelta
from fractions import Fraction

import duckdb
import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace

import scorecard
from scorecard.errors import InputError
from scorecard.explanation.examples import made_up
from scorecard.explanation.explain import explain_all
from scorecard.export.cases import cases
from scorecard.export.program import Program
from scorecard.export.sql import bin_of, select
from scorecard.learn.inputs import describe
from scorecard.model.arithmetic import Operation, rounded, written
from scorecard.model.derive import asked, derive
from scorecard.model.storage import from_json
from scorecard.pipeline import prepare
from scorecard.policy.knock_outs import knock_outs
from scorecard.screen.guard import guard
from scorecard.settings.formula import parse_formula
from scorecard.settings.load import load_settings
from scorecard.values.days import to_days
from scorecard.warehouse.loans import read_loans
from tests.export.models import card_of
from tests.support.random_models import formula_model

CARD, TREE = formula_model("card"), formula_model("tree")
PLAIN = {"income": 40000.0, "loan amount": 8000.0, "costs": 12000.0, "opened": "2010-01-01", "applied": "2024-01-01"}
AGE = "days(birth_date, applied) / 365.25"


def value(name, **changes):
    return derive(
        CARD.input(name).formula, pd.DataFrame([PLAIN | {k.replace("_", " "): v for k, v in changes.items()}])
    )[0]


def on_paper(exact, decimals):
    return math.copysign(math.floor(abs(exact) * 10**decimals + Fraction(1, 2)), exact) / 10**decimals


def loans(rows=600):
    rng = np.random.default_rng(0)
    applied = pd.Timestamp("2022-01-01") + pd.to_timedelta(rng.integers(700, size=rows), "D")
    income, loan = rng.integers(150, 900, rows) * 100.0, rng.integers(10, 300, rows) * 100.0
    bad = rng.random(rows) < 0.1 + 0.3 * np.minimum(loan / income, 1)
    income[:20] = 0
    return pd.DataFrame(
        {
            "id": range(rows),
            "applied": applied.strftime("%d.%m.%Y"),
            "birth_date": (applied - pd.to_timedelta(rng.integers(7000, 29000, rows), "D")).strftime("%d.%m.%Y"),
            "income": income,
            "loan": loan,
            "age": rng.integers(19, 80, rows),
            "pregnant_weeks": rng.integers(0, 40, rows),
            "group": rng.integers(1, 3, rows),
            "recoveries": bad * rng.integers(1, 5000, rows),
            "account_id": rng.permutation(rows) + 1000,
            "bad": bad.astype(int),
        }
    )


def prepared(formula, name="x", **options):
    options = {"inputs": [name], "columns": {name: {"formula": formula}}} | options
    settings = load_settings(target="bad", bad="1", id="id", date="applied", protected="group", **options)
    return prepare(*read_loans(loans(), settings))


def test_a_formula_is_parsed_in_the_usual_order_and_can_be_written_back():
    term = parse_formula("-`loan amount` + 2 * (b - c) / -4")
    product = Operation("*", 2.0, Operation("-", "b", "c"))
    assert term == Operation("+", Operation("-", 0.0, "loan amount"), Operation("/", product, -4.0))
    for text in ("a - (b - c)", "a / (b * c)", "(a + b) * (-2)", "days(a, b) / 365.25"):
        assert written(parse_formula(text)) == text


@pytest.mark.parametrize(
    "text",
    [
        *("", "1 + 2", "a b", "a ** 2", "a.b", "a[0]", "max(a, b)", "a > 1", "a # b", "True * a", "1e999 * a", "`a"),
        *("a / (1 - 1)", "days(a)", "days(a, 1)", "days(a, b) + a", "print('a')", "(" * 400 + "a" + ")" * 400),
    ],
)
def test_anything_but_arithmetic_is_refused(text):
    with pytest.raises(InputError):
        parse_formula(text)


@pytest.mark.parametrize("decimals", [0, 1, 2, 4])
def test_rounding_is_that_of_exact_arithmetic_on_ties_too(decimals):
    cents, divisors = np.meshgrid(np.arange(-1200, 1200, 5) + 100_500, [1, 8, 25, 400, 1000, 37_000])
    cents = cents * np.where(cents % 3, 1, -1)
    exact = [on_paper(Fraction(int(a), int(b)), decimals) for a, b in zip(cents.flat, divisors.flat, strict=True)]
    assert rounded(100 * (cents / 100) / divisors, decimals).ravel().tolist() == exact


def test_dates_are_exactly_those_of_the_calendar():
    days = [(y, m, d) for y in range(1899, 2102) for m in (1, 2, 4, 12, 13) for d in (0, 1, 28, 29, 30, 31)]

    def counted(year, month, day):
        try:
            return (date(year, month, day) - date(1970, 1, 1)) / timedelta(1) if 1900 < year < 2100 else math.inf
        except ValueError:
            return math.inf

    assert to_days(pd.Series([f"{y}-{m:02}-{d:02}" for y, m, d in days])).tolist() == [counted(*day) for day in days]


def test_each_part_and_divisor_has_its_route():
    ratio = "loan_to_income"
    assert (value(ratio), value(ratio, loan_amount=402), value("years")) == (20.0, 1.01, 14.0)
    blank = [value(ratio, income=income) for income in (None, -7, 0)] + [value("margin", costs=50000)]
    assert np.isnan(blank).all()
    unknown = [value(ratio, income=income) for income in (-9, "x", 2e6 + 1)] + [value(ratio, loan_amount=None)]
    unknown += [value(ratio, income=-40000, loan_amount=-8000), value(ratio, income=None, loan_amount=-1)]
    assert np.isinf([*unknown, value("margin", costs=40000), value("years", opened="2023-02-29")]).all()


def test_the_test_applicants_lie_on_each_cut_and_its_tie():
    table = cases(CARD)
    rows = table[table["case"].str.match(r"loan_to_income is .*(cut|tie)")]
    exact = {100 * Fraction(loan) / Fraction(income) for loan, income in rows[["loan amount", "income"]].to_numpy()}
    for cut in map(Fraction, map(str, CARD.grids()["loan_to_income"].cuts)):
        assert cut - Fraction(1, 200) in exact
        assert {float(cut), float(cut - Fraction(1, 100))} <= {on_paper(each, 2) for each in exact}
    assert table["case"].str.contains("divided by zero").any()


def test_only_the_parts_count_and_they_must_be_there():
    frame = pd.DataFrame([PLAIN])
    assert CARD.score(frame.assign(loan_to_income=399.0)).equals(CARD.score(frame))
    with pytest.raises(InputError, match="loan amount"):
        CARD.score(frame.drop(columns="loan amount").assign(loan_to_income=20.0, margin=0.1), check_units=False)
    assert from_json(CARD.to_json()) == CARD
    narrow = CARD.with_ranges({"loan amount": (0, 5000)})
    assert narrow.score(frame)["flags"][0].startswith("loan_to_income: cannot be worked out")


def test_a_file_may_spell_dates_its_own_way_and_a_bad_one_refers_its_applicant(tmp_path):
    frame = pd.DataFrame([PLAIN] * 4).assign(opened=["2020-02-03", "1999-12-25", None, "soon"])
    frame.assign(opened=["03/02/2020", "25/12/1999", None, "soon"]).to_csv(tmp_path / "new.csv", index=False)
    scored = scorecard.score(CARD, tmp_path / "new.csv")
    assert scored.equals(CARD.score(frame))
    assert scored["flags"].notna().tolist() == [False, False, False, True]
    typed = frame[:3].assign(opened=pd.to_datetime(frame["opened"][:3]) + pd.Timedelta(hours=23))
    assert scorecard.score(CARD, typed).equals(scored[:3])


def test_a_warehouse_bins_a_formula_as_the_evaluator_does():
    table, program = cases(CARD), Program(CARD)
    part = next(part for part in CARD.card.characteristics if part.column == "years")
    query = select(CARD, "duckdb", "applicants", [bin_of([line.when for line in part.lines], program, "duckdb")])
    with duckdb.connect() as link:
        link.register("applicants", table)
        assert link.sql(query.sql("duckdb")).df()["kept_1"].tolist() == part.locate(CARD.card.locate(table)).tolist()


def favouring_small_loans(model):
    """The made-up card rewards larger loans, which nobody is advised to take."""
    parts = tuple(
        replace(part, lines=tuple(replace(line, points=35 - line.points) for line in part.lines))
        if part.column in ("loan_to_income", "margin")
        else part
        for part in model.card.characteristics
    )
    return replace(model, card=replace(model.card, characteristics=parts))


@pytest.mark.parametrize(
    ("model", "movable"),
    [(CARD, {"income"}), (favouring_small_loans(CARD), {"income", "loan amount"}), (TREE, {"income"})],
)
def test_advice_moves_only_changeable_parts_and_holds_when_rescored(model, movable):
    frame = cases(model)[[input.name for input in asked(model.inputs)]][::9].reset_index(drop=True)
    moved = set()
    for row, explanation in enumerate(explain_all(model, frame)):
        for change in explanation.changes:
            new = {step.column: step.value for step in change.steps}
            moved |= set(new)
            assert model.score(frame.iloc[[row]].assign(**new), check_units=False)["decision"].item() == change.decision
    assert moved == movable


def test_made_up_applicants_have_consistent_parts():
    for row in made_up(CARD).to_dict("records"):
        assert row["loan_to_income"] == on_paper(100 * Fraction(row["loan amount"]) / Fraction(row["income"]), 2)


def test_a_build_learns_the_parts_of_a_formula_that_is_listed_alone():
    ready = prepared("100 * Loan / income")
    input, rows = describe(ready.screened, "x", ready.settings), ready.screened.frame
    assert ready.screened.inputs == ("x",)
    assert input.confirmed and input.blank_seen and input.formula.zero_seen and not input.formula.negative_seen
    assert [(part.name, part.valid[0]) for part in input.sources] == [("loan", 0), ("income", 0)]
    paid = rows[rows["income"] > 0]
    assert paid["x"].tolist() == [
        on_paper(100 * Fraction(a) / Fraction(b), 2) for a, b in paid[["loan", "income"]].values
    ]


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("loan * bad", "the outcome"),
        ("loan * group", "protected"),
        ("loan + id", "an id"),
        ("loan + account_id", "an id"),
        ("loan + pregnant_weeks", "reads pregnant_weeks"),
        ("loan + recoveries", "cannot read 'recoveries'"),
        ("loan / age", "applicant's age"),
        ("age - 5", "applicant's age"),
        (f"{AGE} - 5", "applicant's age"),
        ("days(birth_date, applied)", "applicant's age"),
        ("loan / incme", "Did you mean 'income'"),
        ("applied - birth_date", "holds dates"),
        ("days(loan, applied)", "needs dates"),
        ("loan / x", "itself a formula"),
        ("loan / -income", "for no row"),
    ],
)
def test_a_formula_cannot_read_what_no_input_may(formula, cause):
    with pytest.raises(InputError, match=cause):
        prepared(formula)


def test_a_formula_on_a_guarded_column_is_closed_to_knock_outs_too():
    ready = prepared("loan + pregnant_weeks", inputs=["loan"])
    assert "x" not in ready.screened.frame
    assert guard(ready.screened, ready.settings) == {}


def test_an_age_from_a_birth_date_is_an_age_under_any_name():
    assert prepared(AGE).screened.ages == ("x",)
    unlisted = prepared(AGE, inputs=["loan"], knock_outs=[{"when": "x > 70", "reason": "Too old"}])
    with pytest.raises(InputError, match="62 and over"):
        knock_outs(card_of().card, unlisted.screened, unlisted.settings)
