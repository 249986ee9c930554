"""The rulebook puts first what decides."""

import re

from msgspec.structs import replace

from scorecard.report.officer import officer_page
from scorecard.report.render import Site
from tests.officer.models import varied
from tests.officer.reader import Paper, text


def test_the_rules_that_do_not_approve_come_first_and_are_followed_by_a_line_to_sign():
    model = varied(0, "tree")
    stopping = {2: "refer", 3: "decline", 4: "decline"}
    rulings = tuple(replace(r, decision=stopping.get(n, "approve")) for n, r in enumerate(model.rulings, 1))
    page = Paper(officer_page(Site(), replace(model, rulings=rulings))).page
    assert "Rules 3 and 4 decline. Rule 2 refers. All others approve." in text(page)
    marks = page.xpath("//tbody[@id] | //*[@class='signed'][ancestor::*[@id='rules']] | //*[@id='diagram']")
    assert [mark.get("id") for mark in marks[:6]] == ["rule-2", "rule-3", "rule-4", None, "diagram", "rule-1"]


def test_ordered_grades_show_the_average_grade_that_decides():
    model = varied(7, "tree")
    paper = Paper(officer_page(Site(), replace(model, policy=replace(model.policy, basis="approval_rate"))))
    assert re.search("The average grade decides, not the risk. It runs from 1 for Low to", text(paper.page))
    for rule in model.tree.rules:
        (cell,) = paper.page.xpath(f"//*[@id='rule-{rule.number}']//td[@data-name='Average grade']")
        assert abs(float(text(cell)) - sum(n * share for n, share in enumerate(rule.leaf.shares, 1))) <= 0.00501
