"""No sentence on a page may be contradicted by the figures beside it."""

import re
from dataclasses import replace
from html import unescape
from types import SimpleNamespace

import numpy as np
import pytest

from scorecard.audit.headline import input_verdicts
from scorecard.monitor.changes import changes
from scorecard.report.obstacles import review_obstacles
from scorecard.stats.estimates import Estimate
from scorecard.validate.figures import Lead
from scorecard.validate.verdict import headline, recommend
from tests.report.test_obstacles import by_code, review_page, with_audit, words


def figures(auc, card, margin=0.01):
    lead = Lead(auc - card, (auc - card - margin, auc - card + margin))
    return SimpleNamespace(auc=auc, auc_interval=(auc - 0.03, auc + 0.03), lead=lead)


def with_ratios(disparity, **ratios):
    """The groups are ranked in the order given."""
    comparisons = (
        replace(disparity.worst, group=name, approval_ratio=Estimate(*ends)) for name, ends in ratios.items()
    )
    return replace(disparity, comparisons=tuple(comparisons))


@pytest.fixture(scope="module")
def disparity(demo):
    return demo.review.audit["sex"]["card"].disparity


def test_each_cost_is_the_difference_of_the_printed_aucs():
    for card, tree, best in np.random.default_rng(0).uniform([0.7, 0.7, 0.76], [0.75, 0.75, 0.8], (50, 3)).tolist():
        told = headline(figures(card, card), figures(tree, card), {"network": figures(best, card)}, 20, 6)
        card, tree, best, *costs = (int(digits) for digits in re.findall(r"0\.(\d{3})", str(told))[:5])
        assert costs == [best - card, best - tree]


def test_a_baseline_that_trails_the_card_is_given_no_lead():
    told = str(headline(figures(0.959, 0.959), figures(0.908, 0.959), {"network": figures(0.954, 0.959)}, 38, 9))
    assert "costs the card nothing and the rulebook 0.046 of AUC" in told and "lead" not in told


@pytest.mark.parametrize(("tree", "card", "kind"), [(0.7004, 0.7096, "card"), (0.7006, 0.7104, "tree")])
def test_the_recommendation_follows_the_printed_aucs(tree, card, kind):
    assert recommend(figures(tree, card), 20, 6)[0] == kind


def test_an_intersection_is_headed_by_the_lowest_ratio_in_its_table(demo, disparity):
    crossed = with_ratios(disparity, large=(0.91, 0.79, 1.1), small=(0.74, 0.38, 1.06))
    page = review_page(demo, replace(demo.review, intersections={"sex × race": {"card": crossed}}))
    assert "sex × race: the lowest ratio is 0.74 (0.38 to 1.06), for “small”, which could be chance" in page


@pytest.mark.parametrize(
    ("ends", "raised"), [((0.6, 0.5, 0.7), True), ((0.6, 0.3, 1.1), False), ((0.9, 0.85, 0.95), False)]
)
def test_a_gap_that_only_an_intersection_shows_reaches_the_first_page(demo, disparity, ends, raised):
    review = replace(demo.review, intersections={"sex × race": {"tree": with_ratios(disparity, crossed=ends)}})
    for kind in review.models:
        review = with_audit(review, kind, disparity=with_ratios(disparity, female=(0.95, 0.9, 1)), approval_ratio=0.95)
    assert ("intersection" in by_code(review_obstacles(review))) == raised


def test_age_bands_run_from_the_youngest_and_are_not_called_untested(demo, disparity):
    names = ["35 to 49", "62 and over", "under 25", "25 to 34"]
    bands = replace(disparity, groups=tuple(replace(disparity.groups[0], name=name) for name in names))
    history = replace(demo.review.history, search=None, alternatives=(), first_fit=None, evidence=())
    review = replace(demo.review, audit={}, profiles={}, age_bands={"age": {"card": bands}}, history=history)
    page = review_page(demo, review)
    assert re.findall("|".join(names), page[page.index("By age band") :]) == [names[place] for place in (2, 3, 0, 1)]
    assert "By age band only" in page and "nothing shows how groups" not in page
    assert "in age bands" in words(unescape(replace(demo, review=review)._repr_html_()))


def test_a_verdict_names_the_model_whose_figure_it_quotes(demo):
    finding = input_verdicts(demo.review.audit)["annual_income"].finding
    gaps = {
        name: max(abs(each.gap.value) for each in audit.examination.findings if each.term == finding.term)
        for name, kind in (("points card", "card"), ("rulebook", "tree"))
        if "annual_income" in (audit := demo.review.audit["sex"][kind]).features
    }
    name = max(gaps, key=gaps.get)
    assert re.search(rf"In the {name}, it \w+ the scores [^.]* by {gaps[name]:.2f} ", review_page(demo, demo.review))


def test_no_alternative_is_offered_when_none_was_kept(demo):
    page = review_page(demo, replace(demo.review, history=replace(demo.review.history, alternatives=())))
    assert "None was kept" in page and not re.search("adopt|an alternative model", page)


def test_a_change_of_kind_shows_how_each_model_sets_its_grades(demo):
    changed = {str(each.subject): (each.old, each.new) for each in changes(demo.tree, demo.card)}
    assert tuple(map(str, changed["Kind of model"])) == ("rulebook", "points card")
    best = demo.card.policy.grades[0]
    assert changed[f"Grade {best.name} from"] == (None, str(best.from_score))


def test_each_lead_in_the_validation_is_the_difference_of_the_printed_aucs(demo_folder):
    page = (demo_folder / "validation.html").read_text("utf-8").replace("−", "-")
    table = page.split('aria-label="AUC of every model"')[1].split("<tbody>")[1].split("</tbody>")[0]
    card, *others = ([float(cell) for cell in re.findall(r'"n">([-+.\d]+)<', row)] for row in table.split("<tr")[1:])
    assert others
    for auc, _, lead, held_out, _, held_out_lead in others:
        assert (lead, held_out_lead) == pytest.approx((auc - card[0], held_out - card[2]))
