import numpy as np
import pytest

from scorecard.table.person import is_age
from scorecard.table.prohibited import basis_of_name
from tests.table.loans import loans, screened

PROHIBITED = """sex Gender CODE_GENDER applicantSex applicantsex SEX_CD co-applicant_sex gndr Geschlecht
Kundengeschlecht sexo is_female M/F Anrede MaritalStatus martial_status MARRIAGE Married
NAME_FAMILY_STATUS Familienstand famges
estado_civil spouse_income derived_race Ethnicity ethinicity Hautfarbe religion Konfession NACIONALITY nationalité
Staatsangehörigkeit staatsangehoerigkeit citizenship native_country CITY_OF_BIRTH foreign_worker gastarb is_pregnant
sexual_orientation disability public_assistance Bürgergeld mar_status pronouns snap_benefits passport_country"""
INNOCENT = """Essex_branch Middlesex SussexRegion trace_id grace_period terrace embrace racecourse engender region
material_cost estimate teammate_count foreign_currency FLAG_VISA car_colour single_family_home good_faith_deposit
minority_interest management Mittelherkunft origination_fee has_phone number_of_children relationship_years title
alimony_paid pension_contribution rent rate marketing_channel national_bank family_size country
retired_debt debt_retired first_name_match"""
RNG = np.random.default_rng(5)
WOMAN = RNG.random(2000) < 0.4


def book(**more):
    return loans(2000, group=np.where(WOMAN, "a", "b"), **more)


def test_prohibited_names_are_caught_and_innocent_ones_are_not():
    assert [name for name in PROHIBITED.split() if not basis_of_name(name, us=False)] == []
    assert [name for name in INNOCENT.split() if basis_of_name(name, us=True)] == []


def test_only_a_persons_age_is_an_age():
    assert all(map(is_age, ["AGE", "person_age", "ApplicantAge", "age_years", "Alter", "age_at_loan_start"]))
    others = "CLAGE mortgage average wage account_age vehicleAge Credit_History_Age age_of_oldest_trade Schalter"
    others += " avg_age_of_tl truck_age residence_age"
    assert not any(map(is_age, others.split()))


@pytest.mark.parametrize("jurisdiction", ["us", "eu"])
@pytest.mark.parametrize(
    "levels",
    [
        *["male female", "Mr. Mrs Ms Dr", "M F", "m w", "M F U Unknown", "Herr Frau", "Husband Wife Child"],
        *["married single", "S M D W", "White Asian", "White Black Other"],
    ],
)
def test_a_basis_is_known_by_its_values_with_no_protected_column(levels, jurisdiction):
    kept, screening = screened(loans(x=np.resize(levels.split(), 400)), jurisdiction=jurisdiction)
    assert "by its values" in screening.guarded["x"] and "x" not in kept.frame


@pytest.mark.parametrize(
    ("name", "levels"),
    [
        ("x", "white black red"),
        ("x", "S M L"),
        ("x", "MS CA NY"),
        ("pay_frequency", "M W"),
        ("car_colour", "white black other"),
    ],
)
def test_innocent_values_pass(name, levels):
    assert not screened(loans(**{name: np.resize(levels.split(), 400)}))[1].excluded


@pytest.mark.parametrize("level", ["Retired", "part-time", "Rentner", "on welfare", "widowed"])
def test_single_categories_are_screened_in_the_us_only(level):
    frame = loans(job=["clerk"] * 390 + [level] * 10)
    assert level in screened(frame)[1].guarded["job"]
    assert not screened(frame, jurisdiction="eu")[1].excluded


@pytest.mark.parametrize(
    "cells",
    [
        np.where(WOMAN ^ (RNG.random(2000) < 0.005), 7, 3),
        np.where(RNG.random(2000) < 0.7, "other", np.where(WOMAN, "p", "q")),
        np.where(WOMAN, np.nan, RNG.random(2000)),
        WOMAN * 5 + RNG.normal(size=2000),
    ],
    ids=["a code", "two levels of three", "blankness", "a measure"],
)
def test_a_column_that_states_the_protected_one_is_guarded(cells):
    assert screened(book(x=cells), protected="group")[1].guarded["x"].startswith("all but states group")


def test_a_mere_proxy_is_left_to_the_review():
    frame = book(shop=np.where(WOMAN ^ (RNG.random(2000) < 0.1), "p", "q"), height=WOMAN * 1.8 + RNG.normal(size=2000))
    assert not screened(frame, protected="group")[1].excluded


@pytest.mark.parametrize("share", [0.01, 0.03, 0.1])
def test_a_lopsided_book_does_not_make_every_column_state_it(share):
    rng = np.random.default_rng(1)
    frame = loans(5000, group=rng.random(5000) < share, x=rng.integers(0, 8, 5000))
    assert not screened(frame, protected="group")[1].excluded


def test_allow_passes_the_guard_and_always_does_not():
    frame = loans(married=[0, 1] * 200)
    kept, screening = screened(frame, allow="Married")
    assert "married" in kept.inputs and "marital status" in screening.allowed["married"] and not screening.guarded
    kept, screening = screened(frame, columns={"married": {"use": "always"}})
    assert "married" not in kept.inputs and "Only --allow" in screening.notices[-1]


def test_a_knock_out_can_read_ignored_and_constant_columns_but_no_guarded_one():
    kept = screened(
        loans(married=[0, 1] * 200, lapsed=[0, 0, 1, 1] * 100, bankruptcies=0), ignore=["married", "lapsed"]
    )[0]
    assert list(kept.frame) == ["income", "ratio", "home", "lapsed", "bankruptcies"]


def test_an_age_comes_under_the_rule_or_is_left_out():
    age = np.resize(np.arange(20, 80), 400)
    frame = loans(age=age, age_band=np.where(age > 50, "old", "young"), birth_year=2020 - age, age_days=age * 365)
    kept, screening = screened(frame)
    assert kept.ages == ("age",) and list(screening.guarded) == ["age_band", "birth_year", "age_days"]
    kept, screening = screened(frame, jurisdiction="eu")
    assert kept.ages == () and not screening.excluded


def test_a_few_small_categories_that_happen_to_be_one_group_state_nothing():
    trades = RNG.choice(list("abcdef"), 2000).astype(object)
    trades[np.flatnonzero(WOMAN)[:120]] = np.repeat(list("uvwxyz"), 20)
    assert screened(book(trade=trades), protected="group")[1].guarded == {}
