"""What the officer's pages say besides the model."""

import json
import re
from datetime import date

import pytest
from lxml import html
from msgspec.structs import replace

from scorecard.model.model import Provenance
from scorecard.model.policy import Edit
from scorecard.report.officer import notebook_html, officer_page
from scorecard.report.render import Site
from tests.officer.models import FILES, bare, varied
from tests.officer.reader import Paper, text

SITE = Site(today=date(2027, 3, 4))
pytestmark = pytest.mark.parametrize("kind", FILES)


def printed(model):
    return text(Paper(officer_page(SITE, model)).page)


def with_policy(model, **changes):
    return replace(model, policy=replace(model.policy, **changes))


def test_the_page_states_its_version_date_and_approval_rate(kind):
    model = with_policy(varied(0, kind), approval_rate=0.7126)
    assert f"Version {model.version} · 4 March 2027 · Approves 71.3% " in printed(model)
    assert re.search("4. März 2027 · .*71,3 %", printed(replace(model, language="de")))


def test_only_a_cut_off_that_nobody_chose_is_a_draft(kind):
    model = varied(0, kind)
    assert "Draft" not in printed(model)
    assert "Draft. The lender has yet to choose the cut-off." in printed(with_policy(model, basis="default"))


def test_edits_are_listed_with_who_and_why(kind):
    model = with_policy(varied(0, kind), edits=(Edit("Income: <b> moved", "Committee", "Policy & practice"),))
    assert "Income: <b> moved (Committee: Policy & practice)" in printed(model)


def test_knock_outs_are_the_first_step(kind):
    assert text(Paper(officer_page(SITE, varied(4, kind))).page.xpath("//h2")[0]) == "Check the knock-outs"


def test_a_graded_page_says_what_bad_means(kind):
    assert "graded Low or worse" in printed(varied(7, kind))


def test_labels_stand_in_place_of_column_names(kind):
    model = varied(0, kind)
    scorer = replace(
        model.scorer, inputs=tuple(replace(i, label=f"Item {n}") for n, i in enumerate(model.scorer.inputs))
    )
    page = Paper(officer_page(SITE, replace(model, **{kind: scorer}))).page
    for reasons in page.xpath("//ol | //*[@id='reasons']"):  # their wording is the model's own
        reasons.drop_tree()
    assert all(f"Item {n}" in text(page) and i.name not in text(page) for n, i in enumerate(model.scorer.inputs))


def test_the_page_embeds_only_what_decides(kind):
    model = replace(varied(0, kind), provenance=Provenance("1", "feedbeef" * 8, {"out": "private-folder"}))
    page = officer_page(SITE, model)
    assert "feedbeef" not in page
    assert "private-folder" not in page
    assert "counts" not in json.dumps(json.loads(html.fromstring(page).get_element_by_id("model").text))


def test_the_same_model_gives_the_same_page(kind):
    assert officer_page(SITE, varied(3, kind)) == officer_page(SITE, varied(3, kind))


def test_a_notebook_gets_every_line_and_no_style_sheet_script_or_id(kind):
    model = varied(3, kind)
    cell = html.fromstring(notebook_html(model))
    assert not cell.xpath("//style | //script | //link | //*[@id]")
    assert len(cell.xpath("//tr")) == (model.card.n_lines + 2 if kind == "card" else len(model.rulings) + 1)
    assert all(input.label in text(cell) for input in model.scorer.inputs)
    assert "Approve" in notebook_html(bare(kind))


def test_the_bad_rate_beside_a_weighted_risk_is_weighted_too(kind):
    model = varied(0, kind)
    assert "weighted" not in printed(model)
    model = with_policy(model, grades=tuple(replace(grade, bad_rate=0.0123) for grade in model.policy.grades))
    if kind == "tree":
        model = replace(model, rulings=tuple(replace(ruling, bad_rate=0.0123) for ruling in model.rulings))
    assert "1.2%" in printed(model) and "both rates are weighted" in printed(model)


def test_the_approval_rate_says_whom_it_counts(kind):
    assert "of the booked loans it was" in printed(varied(0, kind))
    assert "of the past applicants it was" in printed(with_policy(varied(0, kind), with_rejects=True))


def test_an_alternative_is_plainly_not_the_model_in_use(kind):
    page = Paper(officer_page(SITE, varied(0, kind), alternative=True)).page
    assert "not in use" in text(page.find(".//h1")) and "Do not decide real applications" in text(page)
    assert "not in use" not in printed(varied(0, kind))
