import json

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace
from scipy.stats import beta
from sklearn.metrics import roc_auc_score

import scorecard
from data.generate import loan_book
from scorecard.model.policy import Cutoffs
from scorecard.stats.auc import auc
from scorecard.stats.estimates import Weights
from scorecard.stats.psi import stability


def index_of(before, rows, counts):
    counts = np.asarray(counts)
    return stability("x", before, rows, np.arange(len(counts)), Weights(counts, counts, counts), 1)


@pytest.fixture(scope="module")
def fresh():
    return loan_book(5000, seed=7)


@pytest.mark.parametrize("kind", ["card", "tree"])
def test_figures_agree_with_the_scored_rows(demo, fresh, kind):
    model = demo.models[kind]
    found = scorecard.monitor_model(model, fresh).figures
    scored, bad = model.score(fresh), fresh["outcome"] == "defaulted"
    approved = scored["decision"] == "approve"
    rates = approved.groupby(fresh["sex"]).mean()
    assert found.findings == ()
    assert found.overall.approval_rate == pytest.approx(approved.mean())
    assert found.overall.groups["sex"].ratio == pytest.approx(rates.min() / rates.max())
    assert found.overall.performance.auc.value == pytest.approx(roc_auc_score(bad, scored["probability_bad"]))
    for test in found.overall.performance.grades:
        rows = scored["grade"] == test.name
        expected = beta.cdf(scored["probability_bad"][rows].mean(), bad[rows].sum() + 0.5, (~bad[rows]).sum() + 0.5)
        assert (test.bad.total, test.p_value) == (rows.sum(), pytest.approx(expected))
    quarters = pd.to_datetime(fresh["application_date"]).dt.to_period("Q").value_counts().sort_index()
    assert [(period.name, period.rows) for period in found.periods] == [
        (f"{q.year} Q{q.quarter}", n) for q, n in quarters.items()
    ]


def test_the_index_is_the_textbook_one_and_finite_with_an_empty_bin():
    found = index_of([0.5, 0.5, 0], 1000, np.array([700, 300, 0]))
    assert (found.index, found.empty_bin) == (pytest.approx(0.2 * np.log(1.4) - 0.2 * np.log(0.6)), False)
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
    found = scorecard.monitor_model(demo.card, shifted).figures
    assert found.drifted == ("annual_income",)
    assert [period.name for period in found.periods if period.drifted] == ["2024 Q3", "2024 Q4"]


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
    found, scored = scorecard.monitor_model(model, sample).figures, model.score(sample)
    assert found.findings == ()
    assert found.overall.approval_rate == pytest.approx(
        np.average(scored["decision"] == "approve", weights=sample["w"])
    )
    expected = roc_auc_score(bad[sample.index], scored["probability_bad"], sample_weight=sample["w"])
    assert found.overall.performance.auc.value == pytest.approx(expected)
    assert scorecard.compare_models(model, model, sample).figures.new.auc.value == pytest.approx(expected)
    heavier = scorecard.monitor_model(model, sample.assign(w=sample["w"] * 1000)).figures.overall
    assert heavier.result.limit == pytest.approx(found.overall.result.limit)
    assert heavier.performance.auc.low == pytest.approx(found.overall.performance.auc.low)
    with pytest.raises(scorecard.InputError, match="'w' is not a number of 0 or more"):
        scorecard.monitor_model(model, sample.assign(w=-1))


def test_loans_that_went_bad_early_among_open_ones_are_no_finding(demo, fresh):
    late = fresh["application_date"] >= "2024-07"
    still_open = (fresh["outcome"] == "repaid") & (fresh.index % 10 > 0)
    young = fresh.assign(outcome=fresh["outcome"].mask(late & still_open))
    found = scorecard.monitor_model(demo.card, young).figures
    assert (found.findings, found.unripe) == ((), ("2024 Q3", "2024 Q4"))
    assert found.overall.performance.rows == (~late).sum()
    only_young = scorecard.monitor_model(demo.card, young[late])
    assert only_young.findings == ()
    assert "Most loans are still open" in only_young.headline


def test_refused_applicants_without_an_outcome_are_not_open_loans(demo, fresh):
    strict = replace(demo.card, cutoffs=Cutoffs(*[int(demo.card.score(fresh)["score"].quantile(0.6))] * 2))
    booked = fresh.assign(outcome=fresh["outcome"].where(strict.decide(fresh).approved))
    assert scorecard.monitor_model(strict, booked).figures.overall.performance.ripe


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
