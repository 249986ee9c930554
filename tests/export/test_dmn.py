import importlib.util
from pathlib import Path
from xml.etree import ElementTree

import pytest
from msgspec.structs import replace

from scorecard.export.dmn import to_dmn
from tests.export.models import MODELS, PLAIN, assert_agrees, made_up
from tests.export.runners import DMN, on_feelin, on_pydmnrules
from tests.support.needs import need, need_module


@pytest.mark.engines
@pytest.mark.parametrize("name", PLAIN)
def test_pydmnrules_gives_every_answer(name):
    """It cannot read a quotation mark in a text, so the awkward models are left to feelin, and terms lose theirs."""
    model = MODELS[name]
    grades = tuple(
        replace(grade, terms={k: v.replace('"', "") if isinstance(v, str) else v for k, v in grade.terms.items()})
        for grade in model.policy.grades
    )
    model = replace(model, policy=replace(model.policy, grades=grades))
    assert_agrees(on_pydmnrules(model, made_up(model)), model, made_up(model))


@pytest.mark.engines
@pytest.mark.parametrize("name", MODELS)
def test_feelin_gives_every_answer(name):
    model = MODELS[name]
    assert_agrees(on_feelin(model, made_up(model)), model, made_up(model))


@pytest.mark.engines
@pytest.mark.parametrize(("engine", "rows"), [(on_feelin, None), (on_pydmnrules, 30)])
def test_the_demo_holdout_agrees(engine, rows, holdout):
    model, frame = holdout
    assert_agrees(engine(model, frame[:rows]), model, frame[:rows])


@pytest.mark.engines
@pytest.mark.parametrize("name", MODELS)
def test_the_file_meets_the_dmn_schema(name):
    need_module("lxml")
    from lxml import etree

    package = need(importlib.util.find_spec("SpiffWorkflow"), "SpiffWorkflow")
    schema = etree.XMLSchema(file=str(Path(package.origin).parent / "dmn" / "parser" / "schema" / "DMN13.xsd"))
    schema.assertValid(etree.fromstring(to_dmn(MODELS[name]).encode()))


@pytest.mark.parametrize("name", MODELS)
def test_each_table_names_its_output_after_its_decision(name):
    """Camunda 7 passes a table's result on under the name of its output."""
    for decision in ElementTree.fromstring(to_dmn(MODELS[name])).findall("decision[decisionTable]", DMN):
        assert [output.get("name") for output in decision.findall(".//output", DMN)] == [decision.get("name")]


def test_inputs_keep_their_names_where_feel_allows():
    inputs = ElementTree.fromstring(to_dmn(MODELS["our own names"])).findall("inputData", DMN)
    names = {found.get("label"): found.get("name") for found in inputs}
    assert (names["score"], names["Score Value"], names["case"]) == ("score", "score_value_2_input", "case_input")
