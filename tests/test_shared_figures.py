"""A statistic has one value on the same rows, whichever command reports it, and no report singles out a few people."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import scorecard
from tests.audit.books import loans

ROLES = {"target": "bad", "bad": "1", "protected": "sex", "baselines": "none", "folds": 2, "approval_rate": 0.7}


@pytest.fixture(scope="module")
def book():
    frame = loans(1500, seed=4)
    frame.loc[np.r_[:12, 1300:1308], "sex"] = "other"
    return frame.assign(day=pd.date_range("2020-01-01", periods=1500))


@pytest.fixture(scope="module")
def built(book):
    return scorecard.build(book, date="day", audit={"reference": {"sex": "female"}, "alternatives": False}, **ROLES)


@pytest.fixture(scope="module")
def reports(built, book):
    holdout = book[1200:]
    return (
        scorecard.audit_model(built.card, holdout),
        scorecard.monitor_model(built.card, holdout),
        scorecard.compare_models(built.tree, built.card, holdout),
    )


def test_the_approval_ratio_is_one_figure_and_follows_the_set_reference(built, book, reports):
    audited, monitored, compared = (report.figures for report in reports)
    rates = (built.card.score(book[1200:])["decision"] == "approve").groupby(book["sex"]).mean()
    found = [
        built.figures["audit"]["sex"]["card"]["approval_ratio"],
        built.figures["strategies"]["card"]["chosen"]["approval_ratios"]["sex"],
        audited["audit"]["sex"]["card"]["approval_ratio"],
        monitored.overall.groups["sex"].ratio,
        compared.new.groups["sex"].ratio,
    ]
    assert found == pytest.approx([rates["male"] / rates["female"]] * 5)
    assert found[0] > 1


def test_auc_and_its_interval_are_one_figure(built, book, reports):
    audited, monitored, compared = (report.figures for report in reports)
    held = built.figures["models"]["card"]["holdout"]
    assert held["auc"] == pytest.approx(roc_auc_score(book["bad"][1200:], -built.card.score(book[1200:])["score"]))
    others = built.figures["review"]["models"]["card"]["auc"], audited["models"]["card"]["auc"]
    for found in (*others, vars(monitored.overall.performance.auc), vars(compared.new.auc)):
        assert (found["value"], found["low"], found["high"]) == pytest.approx((held["auc"], *held["auc_interval"]))


def test_the_back_test_is_one_test(built, reports):
    validated, monitored = built.figures["validation"]["grades"]["card"], reports[1].figures.overall.performance.grades
    assert {band["name"]: band["p_value"] for band in validated} == pytest.approx(
        {t.name: t.p_value for t in monitored}
    )


def test_an_audit_counts_a_borrower_once_in_the_interval_of_auc(book):
    people = book.assign(person=[f"P{number}" for number in book.index])
    model = scorecard.build(people, id="person", audit={"alternatives": False}, **ROLES).card
    once, thrice = (
        scorecard.audit_model(model, people.loc[people.index.repeat(times)]).figures["models"]["card"]["auc"]
        for times in (1, 3)
    )
    assert thrice == pytest.approx(once)


def outcome_counts(figures, key=""):
    """Every count of outcomes that is broken down by group or by swap set."""
    if isinstance(figures, dict):
        if "count" in figures and key in ("bad", "good_declined", "upgraded", "downgraded", "approved_bad", "outcomes"):
            yield from (figures["count"], figures["total"] - figures["count"])
        for name, part in figures.items():
            if name not in ("grades", "calibration", "models"):  # these describe the whole book
                yield from outcome_counts(part, key if key in ("bad", "outcomes") else name)
    elif isinstance(figures, list):
        for part in figures:
            yield from outcome_counts(part, key)
    elif isinstance(figures, int) and key in ("upgrades", "downgrades", "confusion"):
        yield figures


def test_no_output_gives_a_count_of_outcomes_from_one_to_four(built, reports, tmp_path):
    for report in (built, *reports):
        report.save(tmp_path)
    for name in ("results", "audit", "compare"):
        counts = list(outcome_counts(json.loads((tmp_path / f"{name}.json").read_text())))
        assert counts
        assert not {1, 2, 3, 4} & set(counts), name


@pytest.mark.parametrize("change", [{"sex": None}, {"sex": "female"}, {"bad": None}])
def test_a_proxy_gate_that_could_not_be_tested_fails(run, built, book, change, tmp_path):
    built.card.save(tmp_path / "card.json")
    (tmp_path / "plain.toml").write_text('protected = ["sex"]')
    arguments = ("audit", tmp_path / "card.json", tmp_path / "new.csv", "--config", tmp_path / "plain.toml")
    book.assign(**change).to_csv(tmp_path / "new.csv", index=False)
    done = run(*arguments, "--out", tmp_path, "--fail-on", "proxy")
    assert (done.exit_code, done.stderr.strip()) == (3, "--fail-on: this data could not be tested for proxy.")


@pytest.mark.parametrize(("gate", "rows", "labels"), [("performance", 1500, {1: "late"}), ("drift", 5, {})])
def test_a_monitoring_gate_that_could_not_be_tested_fails(run, built, book, gate, rows, labels, tmp_path):
    built.card.save(tmp_path / "card.json")
    book[:rows].assign(bad=book["bad"].astype(object).replace(labels)).to_csv(tmp_path / "new.csv", index=False)
    done = run("monitor", tmp_path / "card.json", tmp_path / "new.csv", "--out", tmp_path, "--fail-on", gate)
    assert done.exit_code == 3
    assert f"could not be tested for {gate}" in done.stderr
