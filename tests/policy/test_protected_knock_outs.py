from dataclasses import replace

import pytest

from scorecard.errors import InputError
from scorecard.policy.knock_outs import knock_outs
from scorecard.settings.load import load_settings
from tests.policy.test_knock_outs import CARD, knock_out, small_book


def tried(when, book=None, **options):
    return knock_outs(CARD, book or small_book(), load_settings(knock_outs=knock_out(when), **options))[0]


@pytest.mark.parametrize("when", ["age < 22", "age <= 21", "age = 30", "age < 25 and income < 20000"])
def test_a_minimum_age_over_21_is_refused_in_the_us_only(when):
    with pytest.raises(InputError, match="at most 21"):
        tried(when)
    assert tried(when, jurisdiction="eu")


@pytest.mark.parametrize("when", ["age < 21", "age <= 20", "age is blank"])
def test_the_capacity_to_contract_may_be_tested(when):
    assert len(tried(when)) == 1


def test_a_shielded_blank_cannot_decline():
    book = replace(small_book(), shielded={"income": (float("nan"),)})
    with pytest.raises(InputError, match="a blank marks a protected group"):
        tried("income is blank", book)
    assert tried("income < 5", book)
