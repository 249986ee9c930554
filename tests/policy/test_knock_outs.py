import math
import operator
import random

import pandas as pd
import pytest

from scorecard.errors import InputError
from scorecard.model.condition import Condition, Range
from scorecard.model.inputs import Input
from scorecard.policy.knock_outs import knock_outs
from scorecard.settings.load import load_settings
from scorecard.settings.syntax import resolve, spell
from scorecard.words.conditions import statement
from tests.policy.cases import CARD, HOME, INCOME, knock_out, small_book, small_model
from tests.support.books import make_book
from tests.support.random_models import AWKWARD_LEVELS, AWKWARD_NAMES

SIGNS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq, "!=": operator.ne}


def met(when, **columns):
    model = small_model(CARD, knock_outs=knock_out(when, "bankruptcies > 99"))
    frame = pd.DataFrame({"income": 50_000, "home": "own", "bankruptcies": 0} | columns)
    reasons = model.score(frame).filter(like="reason_")
    assert (reasons == "Knock-out 1").sum(axis=1).max() <= 1
    return (reasons["reason_1"] == "Knock-out 1").tolist()


@pytest.mark.parametrize("sign", SIGNS)
@pytest.mark.parametrize("number", [0, 0.3, -2.5, 30_000])
def test_each_comparison_is_exact_and_holds_no_blank(sign, number):
    values = [number, math.nextafter(number, math.inf), math.nextafter(number, -math.inf), number + 0.5, number - 1]
    found = met(f"income {sign} {number} and bankruptcies = 1", income=[*values, None], bankruptcies=1)
    assert found == [SIGNS[sign](value, number) for value in values] + [False]


@pytest.mark.parametrize(
    ("when", "expected"),
    [
        ("income < 20000", "10000"),
        ("INCOME = -7", "01000"),
        ("income is blank", "00100"),
        ("income is not blank and home = rent", "10001"),
        ("income in (-7, 1e4, 25000)", "11010"),
        ("income not in (10000, 30000)", "01011"),
        ("income > 10000 AND income <= 25000", "00010"),
        ("home != OWN", "10001"),
        ("home not in (rent)", "01010"),
        ("\"home\" in ('house, boat', rent)", "10101"),
    ],
)
def test_the_condition_language(when, expected):
    found = met(when, income=[10_000, -7, None, 25_000, 50_000], home=["rent", "own", "House, boat", "own", "rent"])
    assert "".join(str(int(one)) for one in found) == expected


@pytest.mark.parametrize(("sign", "words"), [(">", "over 0"), ("<=", "0 or less"), ("=", "0")])
def test_an_open_end_prints_as_it_was_typed(sign, words):
    ((condition,),) = resolve(f"income {sign} 0", lambda _: INCOME).values()
    assert statement(condition, INCOME) == f"Income is {words}"


@pytest.mark.parametrize(
    ("when", "message"),
    [
        ("", "Expected a column's name, but found the end"),
        ("net income < 5", "quote a name with spaces"),
        ("income < 20,000", "write numbers as 1234.5"),
        ("income < lots", "'lots' is not a number"),
        ("income < 1e999", "not a number"),
        ("income < 5 or home = rent", "one knock-out for each alternative"),
        ("home = 'rent", "never closed"),
        ("home = rnet", "no category 'rnet', only 'own', 'rent'"),
        ("home != 'rnet'", "no category 'rnet'"),
        ("home > own", "no order"),
        ("home = ''", "home is blank"),
        ("income < 5 and income > 7", "No value of 'income' can meet it"),
        ("salary < 5", "no column 'salary'"),
        ("Sex = f", "'Sex' is protected"),
        ("age >= 75", "62 and over"),
        ("age < 63", "62 and over"),
        ("age != 30", "62 and over"),
        ("income > 0", "decline or refer every applicant"),
        (f"income in ({', '.join(map(str, range(101)))})", "limit is 100"),
        (" and ".join(f"income != {number}" for number in range(1000)), "limit is 100"),
        ("x" * 30_000, "20,000 characters"),
    ],
    ids=lambda text: text[:30],
)
def test_a_wrong_knock_out_is_refused_with_its_cause(when, message):
    with pytest.raises(InputError, match=message):
        small_model(CARD, small_book(protected={"sex": ["f", "m"] * 500}), knock_outs=knock_out(when))


def test_a_minimum_age_is_allowed_and_a_maximum_only_outside_the_us():
    assert small_model(CARD, knock_outs=knock_out("age < 18")).policy.inputs[0].name == "age"
    assert small_model(CARD, knock_outs=knock_out("age >= 75"), jurisdiction="eu").policy.knock_outs


def test_a_category_that_only_other_rows_of_the_file_hold_is_no_misspelling():
    book = small_book()
    book.frame["job"] = pd.Categorical(["pilot"] + ["clerk"] * 999)
    model = small_model(CARD, book.take(range(1, 1000)), knock_outs=knock_out("job = pilot"))
    assert model.score(book.frame[:2])["decision"].tolist() == ["decline", "approve"]


def test_age_bands_cannot_hide_a_maximum_age():
    book = small_book()
    book.frame["age"] = pd.Categorical(["under 30", "65 and over"] * 500)
    with pytest.raises(InputError, match="62 and over"):
        small_model(CARD, book, knock_outs=knock_out("age = '65 and over'"))


def test_two_knock_outs_cannot_share_a_reason():
    with pytest.raises(InputError, match=r"Knock-out 2.*reason of its own"):
        small_model(CARD, knock_outs=knock_out("income < 5") * 2)


@pytest.mark.parametrize("name", [*AWKWARD_NAMES, "and", "7"])
def test_a_spelt_condition_reads_back_as_itself(name):
    category, number = Input(name, "category", "", levels=(*AWKWARD_LEVELS, "in")), Input(name, "number", "")
    for input, condition in [
        (category, Condition(name, levels=tuple(sorted(category.levels)))),
        (category, Condition(name, blank=True)),
        (number, Condition(name, Range(-1e-7, 0.1 + 0.2))),
    ]:
        assert resolve(spell(condition), {name: input}.get) == {name: [condition]}


def test_fuzzed_conditions_are_understood_or_refused():
    pieces = [*SIGNS, *"(),'\"\\\n\0.-", "and", "or", "not", "in", "is", "blank", "income", "home", "age", "own", "-7"]
    pieces += ["0", "1e308", "-1e300", "5e-324", "nan", "inf", "1_0", "٣", "²", "İ", "''", "9" * 400]
    seeds = [
        "income >= 1 and home in ( own , 'a, b' )",
        "income not in ( 0 , -7 , 5 )",
        "age is not blank",
        "age <= 18",
    ]
    rng, book, understood = random.Random(0), small_book().take(range(0, 1000, 50)), 0
    for _ in range(1200):
        words = rng.choice(seeds).split()
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(words) + 1)
            words[at : at + rng.randint(0, 1)] = rng.choices(pieces, k=rng.randint(0, 1))
        try:
            settings = load_settings(knock_outs=knock_out(rng.choice([" ", " ", ""]).join(words)))
            found, _ = knock_outs(CARD, book, settings)
        except InputError as error:
            assert str(error).startswith("Knock-out 1")
        else:
            understood += all(c.column in ("age", INCOME.name, HOME.name) for out in found for c in out.when)
    assert understood > 30


@pytest.mark.parametrize("when", ["employer not in (Acme, Smith)", "employer is not blank and employer != Smith"])
def test_a_knock_out_names_no_rare_category_but_those_that_the_lender_spelt(when):
    frame = pd.DataFrame({"employer": ["Acme"] * 9 + ["Bolt"] * 9 + ["Smith", "Jones"]})
    outs, (employer,) = knock_outs(CARD, make_book(frame, [0, 1] * 10), load_settings(knock_outs=knock_out(when)))
    assert set(employer.levels) == {"Acme", "Bolt", "Smith"}
    assert "Bolt" in repr(outs) and "Jones" not in repr(outs)
