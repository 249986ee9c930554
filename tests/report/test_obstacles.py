"""What stands in the way is told alike on the first page, in the review and on the terminal."""

import re
from dataclasses import replace
from html import unescape

import numpy as np
import pytest

from scorecard.audit.headline import input_verdicts
from scorecard.report.obstacles import GRAVEST_FIRST, answer, build_obstacles, review_obstacles
from scorecard.report.render import Site
from scorecard.report.review import review_pages
from scorecard.report.terminal import build_lines
from scorecard.screen.screen import Screening
from scorecard.words.findings import Finding
from scorecard.words.language import translations
from tests.audit.books import book_of, loans, numeric, reviewed


def words(html):
    return " ".join(unescape(re.sub(r"<(style|svg).*?</\1>|</?code>|</?strong>", "", html, flags=re.DOTALL)).split())


def by_code(obstacles):
    return {obstacle.code: obstacle for obstacle in obstacles}


def with_subjects(review, **changes):
    return replace(review, models={kind: replace(subject, **changes) for kind, subject in review.models.items()})


def review_page(demo, review):
    return words(review_pages(Site(), review, demo.models, demo.alternatives, demo.settings)["review.html"])


def with_audit(review, kind, **changes):
    return replace(review, audit={"sex": review.audit["sex"] | {kind: replace(review.audit["sex"][kind], **changes)}})


@pytest.fixture(scope="module")
def allowed_proxy():
    return reviewed(book_of(loans(4000, plant=numeric, sex_effect=1.5)), allow="planted", approval_rate=0.5)


def test_an_allowed_proxy_blocks_and_a_low_ratio_is_quoted(allowed_proxy):
    review, removal, holdout, _ = allowed_proxy
    obstacles = by_code(review_obstacles(review))
    assert obstacles["proxy"].blocks and obstacles["proxy"].finding.details["columns"] == ["planted"]
    woman = np.asarray(holdout.groups["sex"] == "female")
    approvals = [model.decide(holdout.frame).approved for model in removal.models.values()]
    lowest = min(approved[woman].mean() / approved[~woman].mean() for approved in approvals)
    assert f"as low as {lowest:.2f}." in str(obstacles["low_ratio"].finding)
    assert f"approves “female” {lowest:.2f} times as often as “male”" in str(obstacles["low_ratio"].evidence)


def test_every_obstacle_has_its_three_sentences():
    for code in GRAVEST_FIRST:
        for part in (f"obstacle.{code}", f"evidence.{code}", f"step.{code}"):
            assert {translations("en").gettext(part), translations("en").ngettext(part, part, 2)} != {part}


def test_the_first_page_the_review_and_the_terminal_list_the_same_obstacles(demo):
    review = replace(with_subjects(demo.review, draft=("cutoff",), approval_rate=0.001), geographic=("housing",))
    screening = Screening(allowed={"purpose": Finding("excluded.proxy", protected="sex"), "unused": Finding("")})
    result = replace(demo, review=review, screening=screening)
    obstacles = by_code(result.obstacles)
    assert list(obstacles)[:4] == ["few_approved", "draft_cutoff", "allowed", "geographic"]
    assert obstacles["allowed"].finding.details["columns"] == ["purpose"]
    stages = demo.intake, demo.validation, review, screening
    pages = review_pages(Site(), review, demo.models, demo.alternatives, demo.settings, demo.validation, screening)
    terminal = " ".join(build_lines(demo.models, *stages, demo.excluded))
    for text in (words(unescape(result._repr_html_())), words(pages["review.html"]), terminal):
        assert "Neither model can be used yet. 2 things must be put right" in text
        assert all(str(each.finding) in text and str(each.step) in text for each in obstacles.values())


@pytest.mark.parametrize(
    ("change", "code", "blocks"),
    [({"bad_loans": 1}, "thin_holdout", False), ({"auc_interval": (0.49, 0.7)}, "no_signal", True)],
)
def test_weak_evidence_is_an_obstacle(demo, change, code, blocks):
    card = demo.validation.models["card"]
    card = replace(card, cv=replace(card.cv, **change), holdout=replace(card.holdout, **change))
    validation = replace(demo.validation, models=demo.validation.models | {"card": card})
    assert code not in by_code(demo.obstacles)
    assert by_code(build_obstacles(demo.models, demo.review, validation, demo.screening))[code].blocks == blocks


def test_an_audit_that_did_not_run_is_never_an_all_clear(demo):
    obstacles = review_obstacles(replace(demo.review, audit={}))
    assert "no_groups" in by_code(obstacles)
    assert answer(obstacles, demo.models).code == "answer.open"


def test_a_ratio_just_under_the_screen_does_not_print_as_the_screen(demo):
    obstacle = by_code(review_obstacles(with_audit(demo.review, "tree", approval_ratio=0.7988)))["low_ratio"]
    assert str(obstacle.finding) == "The rulebook has an approval ratio under 0.80 by sex, as low as 0.799."


def test_a_draft_cannot_be_accepted_and_an_alternative_can_be_chosen(demo):
    signed = review_page(demo, demo.review)
    assert "Accepted for use" in signed
    for file, model in demo.alternatives.items():
        assert f'"box"></span>Alternative {file[13:-5]}, version {model.version}' in signed
    history = replace(demo.review.history, alternatives=())
    draft = review_page(demo, replace(with_subjects(demo.review, draft=("inputs",)), history=history))
    assert "Accepted" not in draft and '"box"></span>Points card' not in draft


def test_an_input_has_one_verdict_though_the_models_tests_differ(demo):
    examination = demo.review.audit["sex"]["tree"].examination
    unsure = tuple(replace(finding, verdict="inconclusive") for finding in examination.findings)
    result = replace(demo, review=with_audit(demo.review, "tree", examination=replace(examination, findings=unsure)))
    label = demo.card.input("annual_income").label
    for page in (words(unescape(result._repr_html_())), review_page(demo, result.review)):
        rows = [row for row in re.findall(r"<tr>.*?</tr>", page) if re.search(rf"(>|; ){label}[;<]", row)]
        assert [tag for row in rows for tag in re.findall(r'class="tag (\w+)"', row)] == ["review"]


def test_an_input_that_went_untested_against_one_column_is_not_clear(demo):
    audits = demo.review.audit["sex"]
    blind = {kind: replace(each, examination=replace(each.examination, findings=())) for kind, each in audits.items()}
    assert "clear" in {each.verdict for each in input_verdicts({"sex": audits}).values()}
    assert "clear" not in {each.verdict for each in input_verdicts({"sex": audits, "race": blind}).values()}


def test_groups_are_not_compared_without_one_whose_figure_is_withheld(demo):
    disparity = demo.review.audit["sex"]["card"].disparity
    groups = (*disparity.groups, replace(disparity.groups[0], name="joint", good_declined=None))
    page = review_page(demo, with_audit(demo.review, "card", disparity=replace(disparity, groups=groups)))
    assert "The figure is withheld for “joint”" in page
    assert not re.search(r"points card declines \d", page) and re.search(r"rulebook declines \d", page)
