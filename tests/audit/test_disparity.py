import json

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix, roc_auc_score

from scorecard.errors import InputError
from scorecard.report.figures import to_json
from scorecard.report.render import Site
from scorecard.report.review import review_pages
from scorecard.stats.approvals import Queue
from scorecard.stats.estimates import difference, rate, ratio
from tests.audit.books import book_of, loans, reviewed
from tests.support.books import make_book
from tests.support.needs import need_module


def page_of(found, removal, settings):
    return review_pages(Site(), found, removal.models, {}, settings)["review.html"]


@pytest.fixture(scope="module")
def many_groups():
    frame = loans(5000)
    random = np.random.default_rng(1)
    frame["origin"] = random.choice(["north", "south", "<b>east</b>", "", "Not available"], len(frame))
    frame.loc[:9, "origin"] = "rare"
    frame["age"] = random.integers(18, 80, len(frame))
    frame["income"] -= 0.7 * (frame.origin == "south")
    return reviewed(book_of(frame, ("sex", "origin", "age"), weights=random.uniform(0.5, 2, len(frame))))


@pytest.mark.parametrize("kind", ["card", "tree"])
def test_group_figures_agree_with_fairlearn(many_groups, kind):
    need_module("fairlearn")
    from fairlearn import metrics

    found, removal, holdout, _ = many_groups
    model, good, sex = removal.models[kind], 1 * ~holdout.bad, np.asarray(holdout.protected.sex)
    decisions, weights = model.score(holdout.frame).decision.to_numpy(), holdout.weights
    approved = 1 * (decisions == "approve")

    def by_group(metric, predicted):
        given = {"sensitive_features": sex, "sample_params": {"sample_weight": weights}}
        return metrics.MetricFrame(metrics=metric, y_true=good, y_pred=predicted, **given).by_group

    audit, given = found.audit["sex"][kind], {"sensitive_features": sex, "sample_weight": weights}
    assert audit.approval_ratio == pytest.approx(metrics.demographic_parity_ratio(good, approved, **given))
    gap = metrics.demographic_parity_difference(good, approved, **given)
    assert audit.disparity.worst.approval_gap.value == pytest.approx(-gap)
    merit = model.scorer.merit(model.scorer.results(holdout.frame))
    means = by_group(metrics.mean_prediction, merit)
    assert audit.score_gap == pytest.approx(means[audit.disparity.worst.group] - means[audit.disparity.reference])
    for group in audit.disparity.groups:
        assert group.approved.value == pytest.approx(by_group(metrics.selection_rate, approved)[group.name])
        declined = by_group(metrics.false_negative_rate, 1 * (decisions != "decline"))
        assert group.good_declined.value == pytest.approx(declined[group.name])
        assert group.auc.value == pytest.approx(by_group(roc_auc_score, merit)[group.name])
        rows = sex == group.name
        assert np.array_equal(group.confusion, confusion_matrix(good[rows], approved[rows]))


def test_shap_gaps_sum_to_the_score_gap_in_every_comparison(many_groups):
    for audit in (audit for by_model in many_groups[0].audit.values() for audit in by_model.values()):
        assert sum(f.shap_gap for f in audit.features.values()) == pytest.approx(audit.score_gap, abs=1e-9)
        for each in audit.disparity.comparisons:
            assert sum(gap.value for gap in each.shap_gaps.values()) == pytest.approx(each.score_gap.value, abs=1e-9)


def test_the_worst_comparison_leads_and_blanks_are_compared_with_nothing(many_groups):
    found, _, holdout, _ = many_groups
    audit = found.audit["origin"]["card"]
    assert audit.disparity.worst.group == "south"
    assert audit.approval_ratio == min(each.approval_ratio.value for each in audit.disparity.comparisons)
    origin = holdout.protected.origin
    assert audit.disparity.ungrouped == (origin.isna() | (origin == "Not available")).sum()
    assert "62 and over" in [group.name for group in found.audit["age"]["card"].disparity.groups]
    crossed = found.intersections["sex × origin"]["card"]
    assert crossed.worst.group == "female × south"


def test_a_small_group_has_no_figure_and_is_reported_untested(many_groups):
    found, removal, _, settings = many_groups
    audit = found.audit["origin"]["card"]
    assert "rare" not in [group.name for group in audit.disparity.groups]
    assert audit.examination.untested == ("rare",)
    assert "inconclusive" in found.verdicts
    assert "too few rows to test “rare”" in str(found.headline)
    page = page_of(found, removal, settings)
    assert "<b>east" not in page
    assert "&lt;b&gt;east" in page


def test_the_reference_group_can_be_set_and_must_exist():
    book = book_of(loans(1500))
    default = reviewed(book)[0].audit["sex"]["card"]
    chosen = reviewed(book, audit={"reference": {"Sex": "FEMALE"}})[0].audit["sex"]["card"]
    assert (default.disparity.reference, chosen.disparity.reference) == ("male", "female")
    assert (chosen.approval_ratio, chosen.score_gap) == pytest.approx((1 / default.approval_ratio, -default.score_gap))
    with pytest.raises(InputError, match="no group 'women'"):
        reviewed(book, audit={"reference": {"sex": "women"}})


def test_upgrades_and_downgrades_follow_the_predicted_grade_and_small_cells_are_withheld():
    frame = loans(1600)
    levels = np.digitize(3 * (frame.income - frame.debt) + np.random.default_rng(9).logistic(size=1600), [-4, 1])
    book = make_book(frame[["income", "debt"]], levels, order=list("CBA"), protected={"sex": frame.sex})
    found, removal, holdout, settings = reviewed(book, approval_rate=None, audit={"smallest_cell": 12})
    predicted = removal.models["card"].score(holdout.frame).grade.map("CBA".index).to_numpy()
    groups = found.audit["sex"]["card"].disparity.groups
    for group in groups:
        rows = np.asarray(holdout.protected.sex == group.name)
        for found_rate, moved in (
            (group.upgraded, predicted > holdout.levels),
            (group.downgraded, predicted < holdout.levels),
        ):
            assert (found_rate and found_rate.count) == (None if 0 < moved[rows].sum() < 12 else moved[rows].sum())
    cells = [cell for group in json.loads(to_json(groups)) for row in group["confusion"] for cell in row]
    assert None in cells
    assert all(cell in (None, 0) or cell >= 12 for cell in cells)
    assert "under 12" in page_of(found, removal, settings)


@pytest.mark.parametrize("sex", ["female", ""])
def test_one_group_or_none_is_inconclusive(sex):
    found, removal, _, settings = reviewed(book_of(loans(600).assign(sex=sex)))
    audit = found.audit["sex"]["card"]
    assert (audit.approval_ratio, audit.score_gap, found.verdicts) == (None, None, ("inconclusive",))
    assert {feature.verdict for feature in audit.features.values()} == {"inconclusive"}
    assert "inconclusive" in page_of(found, removal, settings)


def test_without_a_protected_column_the_page_says_not_tested_and_still_explains():
    found, removal, _, settings = reviewed(book_of(loans(600), protected=()))
    page = page_of(found, removal, settings)
    assert (found.audit, found.verdicts) == ({}, ("inconclusive",))
    assert all(text in page for text in ("not tested", "Importance", "Made-up applicants"))


def test_models_without_inputs_are_reviewed():
    found, removal, _, settings = reviewed(book_of(loans(600)).without(["income", "debt"]), search=True)
    assert found.audit["sex"]["tree"].features == {}
    assert "No input is in use" in page_of(found, removal, settings)


def shares(*counts):
    return [rate(np.arange(total) < count, np.ones(total, bool), np.ones(total)) for count, total in counts]


def test_the_interval_of_a_gap_is_the_one_that_newcombe_published():
    found = difference(*shares((56, 70), (48, 80)))
    assert (found.low, found.high) == pytest.approx((0.0524, 0.3339), abs=1e-4)


def test_the_interval_of_a_ratio_covers_the_truth_and_no_approvals_give_none():
    random = np.random.default_rng(0)
    found = [ratio(*shares((random.binomial(60, 0.5), 60), (random.binomial(140, 0.7), 140))) for _ in range(1000)]
    assert 0.93 < np.mean([each.low < 0.5 / 0.7 < each.high for each in found]) < 0.97
    assert ratio(*shares((0, 50), (0, 50))) is None
    assert ratio(*shares((0, 50), (20, 50))).value == 0


def test_ties_at_a_cutoff_share_its_last_places():
    assert Queue(np.array([3.0, 2, 2, 1]), np.ones(4)).approved(0.5).tolist() == [1, 0.5, 0.5, 0]


def test_a_protected_column_of_names_gives_none_away():
    found, removal, _, settings = reviewed(book_of(loans(600).assign(sex=[f"person-{n}" for n in range(600)])))
    assert found.verdicts == ("inconclusive",)
    assert "person-" not in page_of(found, removal, settings) + to_json(found).decode()


@pytest.mark.parametrize(("handicap", "worst"), [(0, "female"), (9, "other")])
def test_a_handful_of_people_are_the_worst_treated_only_beyond_doubt(handicap, worst):
    for seed in range(4):
        frame = loans(3000, seed, sex_effect=0)
        frame.loc[:59, "sex"] = "other"
        frame.loc[:59, "debt"] += handicap
        frame.loc[frame.debt > 5, "bad"] = 1
        found, *_ = reviewed(book_of(frame))
        assert found.audit["sex"]["card"].disparity.worst.group == worst
        assert f"approves “{worst}”" in str(found.headline)


def test_age_bands_and_terms_are_compared_and_places_are_listed():
    random, frame = np.random.default_rng(0), loans(4000)
    frame = frame.assign(age=(45 + 8 * frame.income).round().clip(18), region=np.where(frame.debt > 0, "N", "S"))
    frame["region"] = frame.region.where(random.random(4000) < 0.9, "W")
    grades = [{"name": name, "terms": {"rate": rate}} for name, rate in (("A", 5), ("B", 8), ("C", 12))]
    review, removal, holdout, _ = reviewed(book_of(frame.drop(columns=["income", "debt"])), grades=grades)
    scored, ages = removal.models["card"].score(holdout.frame), holdout.frame.age
    approved = scored.decision == "approve"
    bands = {group.name: group.approved.value for group in review.age_bands["age"]["card"].groups}
    assert bands["35 to 49"] == pytest.approx(approved[ages.between(35, 49)].mean())
    assert (list(review.audit), review.geographic) == (["sex"], ("region",))
    best = (scored.offer_rate == 5)[approved].groupby(holdout.protected.sex).mean()
    assert review.audit["sex"]["card"].disparity.worst.terms_ratio.value == pytest.approx(best["female"] / best["male"])
