import numpy as np
import pytest

from scorecard.screen.specials import special_codes
from tests.intake.loans import loans, settled

RNG = np.random.default_rng(3)
AMOUNTS = RNG.lognormal(6, 0.6, 2000).round()
COUNTS = RNG.poisson(0.6, 2000)
DAYS = RNG.exponential(2400, 2000).round()
MONTHS = RNG.integers(0, 120, 2000)


def among(values, codes):
    return np.concatenate([values, np.repeat(list(codes), list(codes.values()))]).astype(float)


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        (AMOUNTS, {9999: 40}),
        (AMOUNTS, {-999: 40, 999999.99: 5}),
        (AMOUNTS - 500, {-9999: 40}),
        (AMOUNTS, {-1: 40}),
        (MONTHS, {666: 9, 999999.375: 4}),
        (MONTHS, {-1: 300}),
        (MONTHS, {-9: 100, -8: 30, -7: 1}),
        ([*MONTHS, 4000], {999: 60}),
        (COUNTS, {96: 1, 98: 30}),
        (COUNTS, {-1: 30, 99: 30}),
        (-DAYS, {365243: 400}),
        (DAYS / 365, {1000.67: 400}),
        ([np.nan] * 50, {9999: 20}),
    ],
)
def test_repeated_far_off_values_are_codes(values, codes):
    assert special_codes(among(values, codes)) == tuple(sorted(codes))


HONEST = {
    "a cap": np.minimum(AMOUNTS, 999),
    "a cap on hours": np.minimum(MONTHS, 99),
    "zero": among(AMOUNTS + 50_000, {0: 500}),
    "a round amount": among(AMOUNTS, {250_000: 100}),
    "an overdraft limit": among(AMOUNTS, {-500: 100}),
    "one outlier": among(AMOUNTS, {99_999: 1}),
    "a long term": np.resize([6, 12, 24, 96], 400),
    "prices": np.resize([199, 299, 499, 999], 400),
    "a short scale": RNG.integers(-2, 9, 2000),
    "down, level or up": RNG.integers(-1, 2, 2000),
    "a thin end below zero": RNG.normal(12, 5, 5000).round(),
    "a fall of 100%": np.maximum(RNG.normal(0, 1, 2000), -1),
}


@pytest.mark.parametrize("case", HONEST)
def test_honest_values_are_not(case):
    assert special_codes(np.asarray(HONEST[case], float)) == ()


def test_codes_join_those_that_the_lender_declared():
    frame = loans(late=among(COUNTS[:380], {96: 5, 98: 15}))
    settings = settled(frame, columns={"LATE": {"special": {"98": "refused"}, "label": "Late"}})
    assert settings.specials("late") == {96: "", 98: "refused"} and list(settings.columns) == ["LATE"]


def test_a_value_inside_the_lenders_valid_range_is_an_amount():
    frame = loans(gain=among(AMOUNTS[:380], {-1: 10, 99_999: 10}))
    assert list(settled(frame, columns={"gain": {"valid": [0, 99_999]}}).specials("gain")) == [-1]
