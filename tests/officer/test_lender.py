"""A lender's own name, logo and templates."""

import base64

import pytest
from lxml import html

from scorecard.errors import InputError
from scorecard.report.officer import officer_page
from scorecard.report.render import Site
from scorecard.settings.lender import Lender
from tests.officer.models import FILES, varied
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
