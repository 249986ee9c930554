import json

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace
from scipy.stats import beta
from sklearn.metrics import roc_auc_score

import scorecard
from data.generate import applications
from scorecard.model.policy import Cutoffs
from scorecard.stats.auc import auc
from scorecard.stats.estimates import Estimate, Weights, ratio, wilson
from scorecard.stats.four_fifths import has_fallen
from scorecard.stats.psi import stability


def index_of(before, rows, counts):
    counts = np.asarray(counts)
    return stability("x", before, rows, np.arange(len(counts)), Weights(counts, counts, counts), 1)


@pytest.fixture(scope="module")
def fresh():
    return applications(5000, seed=7)


@pytest.mark.parametrize("kind", ["card", "tree"])
def test_figures_agree_with_the_scored_rows(demo, fresh, kind):
    model = demo.models[kind]
    figures = scorecard.monitor_model(model, fresh).figures
    scored, bad = model.score(fresh), fresh["outcome"] == "defaulted"
    approved = scored["decision"] == "approve"
    rates = approved.groupby(fresh["sex"]).mean()
    assert figures.findings == ()
    assert figures.overall.approval_rate == pytest.approx(approved.mean())
    assert figures.overall.groups["sex"].ratio == pytest.approx(rates.min() / rates.max())
    booked = fresh["outcome"] != "declined"
    expected = roc_auc_score(bad[booked], scored["probability_bad"][booked])
    assert figures.overall.performance.auc.value == pytest.approx(expected)
    for test in figures.overall.performance.grades:
        rows = booked & (scored["grade"] == test.name)
        expected = beta.cdf(scored["probability_bad"][rows].mean(), bad[rows].sum() + 0.5, (~bad[rows]).sum() + 0.5)
        assert (test.bad.total, test.p_value) == (rows.sum(), pytest.approx(expected))
    quarters = pd.to_datetime(fresh["application_date"]).dt.to_period("Q").value_counts().sort_index()
    assert [(period.name, period.rows) for period in figures.periods] == [
        (f"{q.year} Q{q.quarter}", n) for q, n in quarters.items()
    ]


def test_the_index_is_the_textbook_one_and_finite_with_an_empty_bin():
    figures = index_of([0.5, 0.5, 0], 1000, np.array([700, 300, 0]))
    assert (figures.index, figures.empty_bin) == (pytest.approx(0.2 * np.log(1.4) - 0.2 * np.log(0.6)), False)
    emptied = index_of([0.5, 0.5], 1000, np.array([1000, 0]))
    assert np.isfinite(emptied.index) and emptied.empty_bin and emptied.drift


@pytest.mark.parametrize("rows", [30, 200, 2000, 100_000])
def test_noise_seldom_raises_an_alarm(rows):
    rng, shares = np.random.default_rng(rows), [0.3, 0.2, 0.2, 0.1, 0.1, 0.05, 0.03, 0.015, 0.005, 0]
    alarms = [
        index_of(rng.multinomial(500, shares) / 500, 500, rng.multinomial(rows, shares)).drift for _ in range(1000)
    ]
    assert np.mean(alarms) <= 0.05


def test_a_shift_is_traced_to_its_column_and_period(demo, fresh):
    late = fresh["application_date"] >= "2024-07"
    shifted = fresh.assign(annual_income=fresh["annual_income"].mask(late, fresh["annual_income"] // 2))
    figures = scorecard.monitor_model(demo.card, shifted).figures
    assert set(figures.drifted) == {"annual_income", "loan_to_income"}
    assert [period.name for period in figures.periods if period.drifted] == ["2024 Q3", "2024 Q4"]


def test_only_common_unseen_categories_are_named(demo, fresh):
    purpose = fresh["purpose"].copy()
    purpose[:400], purpose[400] = "<b>Boat</b>", "One applicant's note"
    report = scorecard.monitor_model(
        demo.card, fresh.assign(purpose=purpose).drop(columns=["outcome", "application_date", "sex"])
    )
    assert report.figures.unseen == {"purpose": {"<b>Boat</b>": 400}}
    assert report.figures.overall.performance is None
    assert "&lt;b&gt;Boat" in report.page()


def test_the_command_writes_a_page_and_stops_on_what_it_is_told_to(run, demo_folder, fresh, tmp_path):
    fresh.assign(outcome=fresh["outcome"].to_numpy()[::-1]).to_csv(tmp_path / "new.csv", index=False)
    arguments = ("monitor", demo_folder / "tree.json", tmp_path / "new.csv", "--out", tmp_path, "--fail-on")
    assert run(*arguments, "drift").exit_code == 0
    assert run(*arguments, "drift,performance").exit_code == 3
    assert json.loads((tmp_path / "monitor.json").read_text())["findings"] == ["performance"]
    assert "AUC has fallen" in (tmp_path / "monitor.html").read_text()
    assert run(*arguments, "drift", "--date", "absent").exit_code == 2


def test_weights_undo_a_sample_that_keeps_few_good_loans(demo, fresh):
    bad = fresh["outcome"] == "defaulted"
    sample = fresh.assign(w=np.where(bad, 1, 8))[bad | (fresh.index % 8 == 0)].drop(columns="application_date")
    assert set(scorecard.monitor_model(demo.card, sample).findings) == {"drift", "performance"}
    settings = demo.card.provenance.settings | {"weight": "w"}
    model = replace(demo.card, provenance=replace(demo.card.provenance, settings=settings))
    figures, scored = scorecard.monitor_model(model, sample).figures, model.score(sample)
    assert figures.findings == ()
    assert figures.overall.approval_rate == pytest.approx(
        np.average(scored["decision"] == "approve", weights=sample["w"])
    )
    expected = roc_auc_score(
        bad[sample.index], scored["probability_bad"], sample_weight=sample["w"] * (sample["outcome"] != "declined")
    )
    assert figures.overall.performance.auc.value == pytest.approx(expected)
    assert scorecard.compare_models(model, model, sample).figures.new.auc.value == pytest.approx(expected)
    heavier = scorecard.monitor_model(model, sample.assign(w=sample["w"] * 1000)).figures.overall
    assert heavier.result.limit == pytest.approx(figures.overall.result.limit)
    assert heavier.performance.auc.low == pytest.approx(figures.overall.performance.auc.low)
    with pytest.raises(scorecard.InputError, match="'w' is not a number of 0 or more"):
        scorecard.monitor_model(model, sample.assign(w=-1))


def test_loans_that_went_bad_early_among_open_ones_are_no_finding(demo, fresh):
    late = fresh["application_date"] >= "2024-07"
    still_open = (fresh["outcome"] == "repaid") & (fresh.index % 10 > 0)
    young = fresh.assign(outcome=fresh["outcome"].mask(late & still_open))
    figures = scorecard.monitor_model(demo.card, young).figures
    assert (figures.findings, figures.unripe) == ((), ("2024 Q3", "2024 Q4"))
    assert figures.overall.performance.rows == (~late & (fresh["outcome"] != "declined")).sum()
    only_young = scorecard.monitor_model(demo.card, young[late])
    assert only_young.findings == ()
    assert "Most loans are still open" in only_young.headline


def test_refused_applicants_without_an_outcome_are_not_open_loans(demo, fresh):
    strict = replace(demo.card, cutoffs=Cutoffs(*[int(demo.card.score(fresh)["score"].quantile(0.6))] * 2))
    booked = fresh.assign(outcome=fresh["outcome"].where(strict.decide(fresh).approved))
    assert scorecard.monitor_model(strict, booked).figures.overall.performance.ripe


def test_applicants_whom_the_lender_turned_down_are_not_open_loans(demo, fresh):
    choosy = fresh.assign(outcome=fresh["outcome"].where(fresh.index % 4 == 0, "declined"))
    assert scorecard.monitor_model(demo.card, choosy).figures.overall.performance.ripe


def test_an_outcome_label_that_the_model_does_not_know_is_told_first(demo, fresh):
    renamed = fresh.replace({"outcome": {"defaulted": "Written off"}})
    rows = (fresh["outcome"] == "defaulted").sum()
    told = f"{rows:,} loans with a label other than “defaulted” or “repaid”, such as “Written off”"
    assert told in scorecard.monitor_model(demo.card, renamed).headline
    assert told in scorecard.compare_models(demo.tree, demo.card, renamed).headline


def test_grades_are_ranked_although_the_worst_is_rare():
    assert auc(levels := np.repeat(np.arange(3), [1, 50, 50]), levels, np.ones(101), fewest=10)
    assert not auc(levels := np.repeat(np.arange(2), [9, 500]), levels, np.ones(509), fewest=10)


def test_a_handful_of_rows_is_no_reassurance(demo, fresh):
    report = scorecard.monitor_model(demo.card, fresh[:1])
    assert "among 1 applicant, though with so few rows only a large shift could show" in report.page()
    assert scorecard.compare_models(demo.tree, demo.card, fresh[:15]).figures.new.auc is None


def test_a_fallen_ratio_leads_the_report_names_its_group_and_fails_its_gate(run, demo, demo_folder, fresh, tmp_path):
    women = fresh["sex"] == "female"
    poorer = fresh.assign(annual_income=fresh["annual_income"].mask(women, fresh["annual_income"] // 2))
    approved = demo.card.score(poorer)["decision"] == "approve"
    told = f"approves “female” {approved[women].mean() / approved[~women].mean():.2f} times as often as “male”"
    for frame, status, text in (
        (fresh, 0, "No shift"),
        (fresh.drop(columns="sex"), 3, "could not be tested for disparity"),
        (fresh[:40], 3, "could not be tested for disparity"),
        (poorer, 3, "found disparity"),
    ):
        frame.drop(columns="application_date").to_csv(tmp_path / "new.csv", index=False)
        done = run("monitor", demo_folder / "card.json", tmp_path / "new.csv", "--out", tmp_path, "--fail-on=disparity")
        assert (done.exit_code, text in done.output) == (status, True)
    assert told in done.stdout.splitlines()[0]
    assert told in (tmp_path / "monitor.html").read_text("utf-8").partition('class="lead"')[2].partition("</p>")[0]


def test_a_ratio_that_falls_in_the_last_period_only_is_found(demo, fresh):
    hit = (fresh["sex"] == "female") & (fresh["application_date"] >= "2024-10")
    report = scorecard.monitor_model(demo.card, fresh.assign(annual_income=fresh["annual_income"].mask(hit, 15_000)))
    (shortfall,) = report.figures.shortfalls
    assert (shortfall.group, shortfall.period) == ("female", "2024 Q4")
    assert report.figures.overall.groups["sex"].ratio > 0.8


@pytest.mark.parametrize("rows", [100, 1000, 10_000])
def test_a_steady_ratio_seldom_raises_an_alarm(rows):
    random = np.random.default_rng(rows)

    def measured(rows):
        counts = random.binomial(rows // 2, [0.63, 0.7])
        return ratio(*(Estimate(count / (rows // 2), *wilson(count, rows // 2)) for count in counts))

    assert np.mean([has_fallen(measured(rows), rows, measured(800).value, 800, 1) for _ in range(500)]) <= 0.025


def test_a_higher_bad_rate_leads_although_no_input_has_drifted(demo, fresh):
    turned = (fresh["outcome"] == "repaid") & (fresh.index % 16 == 0)
    worse = fresh.assign(outcome=fresh["outcome"].mask(turned, "defaulted"))
    known = worse["outcome"] != "declined"
    actual, risk = (worse["outcome"] == "defaulted")[known].mean(), demo.tree.score(worse)["probability_bad"][known]
    report = scorecard.monitor_model(replace(demo.tree, baseline=replace(demo.tree.baseline, auc=None)), worse)
    assert report.findings == ("performance",)
    assert report.headline.startswith(f"More loans went bad than predicted: {actual:.1%} against {risk.mean():.1%}.")
    assert "--level-only" in str(report.figures.alerts[0].step)
    assert "declined" not in report.headline
