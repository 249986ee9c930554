"""A lender's own name, logo and templates."""

import base64

import pytest
from lxml import html

from scorecard.errors import InputError
from scorecard.report.officer import officer_page
from scorecard.report.render import Site
from scorecard.settings.lender import Lender
from tests.officer.models import FILES, varied, with_terms_and_rules
from tests.officer.reader import text


def page(kind="card", **lender):
    return html.fromstring(officer_page(Site(Lender(**lender)), varied(0, kind)))


@pytest.mark.parametrize("kind", FILES)
def test_the_name_and_logo_head_the_page(kind, tmp_path):
    logo = tmp_path / "logo.svg"
    logo.write_text('<svg xmlns="http://www.w3.org/2000/svg"/>')
    (brand,) = page(kind, name="Müller & <Söhne>", logo=str(logo)).find_class("brand")
    assert text(brand) == "Müller & <Söhne>"
    assert brand.find("img").get("src") == "data:image/svg+xml;base64," + base64.b64encode(logo.read_bytes()).decode()


def test_a_missing_logo_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.png"):
        page(logo=str(tmp_path / "absent.png"))


def test_one_partial_can_be_replaced_and_the_rest_stay(tmp_path):
    (tmp_path / "officer").mkdir()
    (tmp_path / "officer/unknown_reason.html").write_text("Ring the desk about {{ model.kind }}.")
    own = page(templates=str(tmp_path))
    assert "Ring the desk about card." in text(own)
    assert "Starting points" in text(own)
    assert "Ring the desk" not in text(page())


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("\n{% if %}", "line 2.*Expected an expression"),
        ("\n{{ branch_name }}", "branch_name"),
        ('\n{% include "x.html" %}', r"x\.html"),
    ],
)
def test_a_broken_template_is_named_with_its_cause(tmp_path, source, cause):
    (tmp_path / "scorecard.html").write_text(source)
    with pytest.raises(InputError, match=rf"scorecard\.html.*{cause}"):
        page(templates=str(tmp_path))


def test_a_missing_template_folder_is_named(tmp_path):
    with pytest.raises(InputError, match="tempaltes"):
        page(templates=str(tmp_path / "tempaltes"))


@pytest.mark.parametrize(
    ("kind", "parts", "steps"),
    [
        ("card", ["card", "card_decision", "card_reasons"], {"unknown", "grades"}),
        ("tree", ["tree", "rules"], {"unknown"}),
    ],
)
def test_a_page_that_lists_the_parts_of_the_first_release_keeps_every_step(kind, parts, steps, tmp_path):
    included = "".join(f'{{% include "officer/{part}.html" %}}' for part in parts)
    blocks = "{% block title %}Ours{% endblock %}{% block steps %}" + included + "{% endblock %}"
    (tmp_path / ("scorecard.html" if kind == "card" else "rulebook.html")).write_text(
        '{% extends "officer/page.html" %}' + blocks
    )
    assert steps <= set(page(kind, templates=str(tmp_path)).xpath("//section/@id"))


def test_a_template_that_drops_the_policy_rules_is_refused(tmp_path):
    (tmp_path / "officer").mkdir()
    (tmp_path / "officer/card_reasons.html").write_text("Our reasons")
    with pytest.raises(InputError, match="leave out the policy rules"):
        officer_page(Site(Lender(templates=str(tmp_path))), with_terms_and_rules(0, "card"))
