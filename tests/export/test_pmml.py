from xml.etree import ElementTree

import pandas as pd
import pytest

from scorecard.errors import InputError
from scorecard.export.pmml import to_pmml
from tests.export.models import MODELS, assert_agrees, card_of, made_up, typed
from tests.export.runners import on_jpmml, on_pypmml
from tests.support.random_models import random_model
from tests.support.stand_ins import with_stand_ins

PMML = {"": "http://www.dmg.org/PMML-4_4"}


@pytest.mark.engines
@pytest.mark.parametrize("name", MODELS)
def test_jpmml_gives_every_answer(jpmml, name):
    model = MODELS[name]
    for frame in (made_up(model), typed(model)):
        assert_agrees(on_jpmml(jpmml, model, frame), model, frame)


@pytest.mark.engines
@pytest.mark.parametrize("name", MODELS)
def test_pypmml_gives_every_answer(pypmml, name):
    model = MODELS[name]
    for frame in (made_up(model), typed(model)):
        assert_agrees(on_pypmml(pypmml, model, frame), model, frame)


@pytest.mark.engines
def test_pypmml_agrees_on_the_demo_holdout(pypmml, holdout):
    assert_agrees(on_pypmml(pypmml, *holdout), *holdout)


@pytest.mark.engines
def test_jpmml_agrees_on_the_demo_holdout(jpmml, holdout):
    assert_agrees(on_jpmml(jpmml, *holdout), *holdout)


@pytest.mark.engines
def test_the_standard_reason_codes_start_with_our_reasons(jpmml):
    model = with_stand_ins(random_model(0, "card"))
    frame = typed(model, 300)
    found = pd.DataFrame(on_jpmml(jpmml, model, frame, also=[f"reason_code_{rank}" for rank in range(1, 5)]))
    on_merit = found[(found[3] != "approve") & found[8].isna()]
    assert len(on_merit) > 30
    for place in range(4):
        given = on_merit[on_merit[4 + place].notna()]
        assert given[4 + place].tolist() == given[9 + place].tolist()


def test_a_card_is_a_scorecard_with_the_printed_points():
    model = random_model(1, "card")
    scorecard = ElementTree.fromstring(to_pmml(model)).find("Scorecard", PMML)
    assert float(scorecard.get("initialScore")) == model.card.base
    for part, found in zip(model.card.characteristics, scorecard.find("Characteristics", PMML), strict=True):
        *lines, catch_all = found
        assert [int(line.get("partialScore")) for line in lines] == [line.points for line in part.lines]
        assert catch_all.find("True", PMML) is not None


def test_a_trees_leaves_carry_the_rule_numbers():
    model = MODELS["tree"]
    leaves = ElementTree.fromstring(to_pmml(model)).findall("TreeModel//Node[@score]", PMML)
    assert [int(leaf.get("id")) for leaf in leaves] == [rule.number for rule in model.tree.rules]


def test_a_character_that_xml_cannot_hold_is_named():
    with pytest.raises(InputError, match=r"control character in .*bell\\x07"):
        to_pmml(card_of(("sound", ["bell\x07", "none"])))
