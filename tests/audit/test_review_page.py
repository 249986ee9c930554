import json
import re
from urllib.parse import urldefrag

import numpy as np
import pytest
from msgspec.structs import replace

import scorecard
from scorecard.report.render import Site
from scorecard.report.review import review_pages
from tests.audit.books import loans


@pytest.fixture(scope="module")
def page(demo_folder):
    return (demo_folder / "review.html").read_text("utf-8")


def test_the_demos_planted_proxy_is_named_and_its_honest_input_is_not(demo, demo_folder, page):
    results = json.loads((demo_folder / "results.json").read_text("utf-8"))
    assert results["proxies"] == ["shopping_category"]
    assert "proxy" in results["excluded"]["shopping_category"]
    for kind, model in demo.models.items():
        audit = results["audit"]["sex"][kind]
        assert set(audit["features"]) == {input.name for input in model.inputs}
        assert "shopping_category" not in audit["features"]
        assert sum(f["shap_gap"] for f in audit["features"].values()) == pytest.approx(audit["score_gap"], abs=1e-9)
        assert model.version in page
    assert results["audit"]["sex"]["card"]["features"]["annual_income"]["verdict"] == "review"
    assert "Shopping category is a proxy" in page
    assert demo.settings.column("annual_income").justification in page


def test_the_black_boxes_are_seen_to_lean_on_the_removed_proxy(demo):
    boxes = demo.review.history.black_boxes["sex"]
    assert set(boxes) == {"knn", "nn"}
    assert all(box.inputs["shopping_category"].low * box.inputs["shopping_category"].high > 0 for box in boxes.values())


def test_each_alternative_is_a_model_with_pages_whose_links_work(demo, demo_folder):
    assert demo.review.history.alternatives
    for alternative in demo.review.history.alternatives:
        model = scorecard.load(demo_folder / alternative.file)
        assert model.id_column == demo.card.id_column
        assert model.provenance == replace(demo.card.provenance, fairer_by="sex")
        assert model.policy.knock_outs == demo.card.policy.knock_outs
        for ending in (".html", "-review.html"):
            assert model.version in (demo_folder / alternative.file.replace(".json", ending)).read_text("utf-8")
    for path in [demo_folder / "review.html", *demo_folder.glob("alternatives/*.html")]:
        for file, anchor in map(urldefrag, re.findall(r'<a href="([^"]*)"', path.read_text("utf-8"))):
            target = (path.parent / file if file else path).read_text("utf-8")
            assert not anchor or f'id="{anchor}"' in target


def test_the_page_claims_no_compliance_and_shows_no_applicant(page):
    text = re.sub(r"<style.*?</style>|<[^>]*>", " ", page, flags=re.DOTALL)
    assert not re.search(r"\b(compliant|fair|no bias|nan|built-in)\b|SYN-\d", text, re.IGNORECASE)


def test_the_rules_are_those_of_the_jurisdiction(demo, page):
    european = review_pages(
        Site(), demo.review, demo.models, demo.alternatives, replace(demo.settings, jurisdiction="eu")
    )["review.html"]
    assert ("12 CFR" in page, "AI Act" in page) == (True, False)
    assert ("12 CFR" in european, "AI Act" in european) == (False, True)


def test_the_headline_names_a_column_that_never_reached_a_model_because_it_states_sex():
    frame = loans(1500, plant=lambda random, woman: {"shop": np.where(woman, "north", "south")})
    result = scorecard.build(frame, target="bad", bad="1", protected="sex", baselines="none")
    assert str(result.review.headline).startswith("The column shop was kept out before fitting")
    assert result.excluded["shop"].startswith("all but states sex")
