"""What applicants, officers and committees are told of an input's valid range."""

import pandas as pd
import pytest
from msgspec.structs import replace

import scorecard
from scorecard import InputError
from scorecard.explanation.examples import made_up
from scorecard.words.conditions import unknown_values, valid_values
from tests.explanation.test_letters import recorded, text
from tests.policy.cases import CARD, HOME, INCOME, TREE, knock_out, small_model
from tests.policy.test_overrule import edited

RANGED = replace(INCOME, valid=(0.0, 500_000.0), is_count=True)


def ranged(scorer):
    return replace(scorer, inputs=(RANGED, HOME))


@pytest.mark.parametrize(
    ("language", "valid", "unknown"),
    [
        ("en", "whole numbers from 0 to 500,000, or code -7", "outside 0 to 500,000 (not code -7), or not a whole"),
        (
            "de",
            "ganze Zahlen von 0 bis 500.000, oder Code -7",
            "außerhalb von 0 bis 500.000 (nicht Code -7), oder keine",
        ),
    ],
)
def test_the_range_is_worded_with_the_codes_that_lie_outside_it(language, valid, unknown):
    assert valid_values(RANGED, language) == valid
    assert unknown_values(RANGED, language).startswith(unknown)
    explanation = scorecard.explain(small_model(ranged(CARD), language=language), {"income": 500_001, "home": "own"})
    assert (explanation.decision, explanation.changes) == ("refer", ())
    assert valid in str(explanation)


def test_the_letter_of_an_applicant_past_the_range_blames_no_line():
    page = text(scorecard.letter(recorded(ranged(CARD)), {"id": "1", "income": -999, "home": "own"}))
    assert "We have not decided on it yet" in page
    assert "Income is missing or could not be assessed The information we used: -999" in page
    assert "too low" not in page


def test_advice_never_names_a_value_past_the_range():
    model, applicant = small_model(CARD, approve_from=550, refer_from=550), {"income": 10_000, "home": "own"}
    assert [step.value for step in scorecard.explain(model, applicant).changes[0].steps] == [40_000]
    assert scorecard.explain(model.with_ranges({"income": (0, 39_000)}), applicant).changes == ()


def test_advice_never_names_a_fraction_of_a_count():
    outs = knock_out("income <= 40000", "income >= 40001")
    model = small_model(CARD, approve_from=550, knock_outs=outs[:1])
    both = (*model.policy.knock_outs, *small_model(CARD, knock_outs=outs[1:]).policy.knock_outs)
    model = replace(model, card=ranged(CARD), policy=replace(model.policy, knock_outs=both))
    assert scorecard.explain(model, {"income": 10_000, "home": "own"}).changes == ()


def test_made_up_applicants_stay_near_the_lines_however_wide_the_range():
    card = replace(CARD, inputs=(replace(RANGED, typical=(10_000.0, 20_000.0, 30_000.0)), HOME))
    assert made_up(small_model(card, approve_from=550))["income"].max() == 40_000


@pytest.mark.parametrize("scorer", [CARD, TREE])
@pytest.mark.parametrize(("threshold", "to"), [("income < 40000", 500_001), ("income < 20000", 0)])
def test_an_overrule_cannot_move_a_threshold_out_of_the_range(scorer, threshold, to):
    with pytest.raises(InputError, match=r"Overrule 1 .* valid from 0 to 500000"):
        edited(ranged(scorer), {"threshold": threshold, "move_to": to})


@pytest.mark.parametrize(
    ("valid", "message"),
    [
        ({"wage": (0, 1)}, "does not use 'wage'"),
        ({"home": (0, 1)}, "holds categories"),
        ({"income": (5, 1)}, "the lower first"),
        ({"income": 5}, "as two numbers"),
    ],
)
def test_a_wrong_range_for_a_saved_model_is_named(valid, message):
    with pytest.raises(InputError, match=message):
        small_model(CARD).with_ranges(valid)


def test_a_column_that_only_a_knock_out_reads_takes_a_range_too():
    model = small_model(TREE, knock_outs=knock_out("age < 18")).with_ranges({"age": (18, 100)})
    applicants = pd.DataFrame({"income": 50_000, "home": "own", "age": [17, 18, 100, 101]})
    assert model.score(applicants)["decision"].tolist() == ["decline", "approve", "approve", "refer"]
