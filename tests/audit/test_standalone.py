import json

import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifier

from scorecard.audit import classifier
from scorecard.audit.standalone import audit
from scorecard.errors import InputError
from scorecard.report.review import AuditReport
from tests.audit.books import book_of, loans, numeric, removal_of

INPUTS = ["income", "debt", "planted"]


@pytest.fixture(scope="module")
def card():
    """A card that still holds its proxy."""
    return removal_of(book_of(loans(6000, plant=numeric)))[0].first["card"]


@pytest.fixture(scope="module")
def later():
    return loans(8000, seed=1, plant=numeric)


@pytest.fixture
def files(card, later, tmp_path):
    card.save(tmp_path / "card.json")
    later.assign(outcome=np.where(later.bad, "bad", "good")).to_csv(tmp_path / "later.csv", index=False)
    return tmp_path / "card.json", tmp_path / "later.csv"


def verdicts(review, model):
    return {name: feature.verdict for name, feature in review.audit["sex"][model].features.items()}


def test_the_command_names_the_proxy_and_leaves_a_builds_files_alone(run, files, tmp_path):
    for name in ("review.html", "results.json"):
        (tmp_path / name).write_text("the build's")
    result = run("audit", *files, "--protected", "SEX", "--out", tmp_path, "--fail-on", "proxy")
    assert result.exit_code == 3
    figures = json.loads((tmp_path / "audit.json").read_text())
    (found,) = figures["audit"].values()
    assert (figures["proxies"], found["card"]["features"]["planted"]["verdict"]) == (["planted"], "proxy")
    assert "most likely booked loans" in (tmp_path / "audit.html").read_text()
    assert {(tmp_path / name).read_text() for name in ("review.html", "results.json")} == {"the build's"}
    assert run("audit", *files, "--protected", "sex", "--out", tmp_path).exit_code == 0


@pytest.mark.parametrize(
    ("flags", "message"),
    [((), "--protected"), (("--protected", "race"), "race"), (("--protected", "sex", "--target", "paid"), "paid")],
)
def test_the_command_names_what_is_missing(run, files, tmp_path, flags, message):
    result = run("audit", *files, *flags, "--out", tmp_path / "out")
    assert (result.exit_code, message in result.stderr) == (2, True)
    assert not (tmp_path / "out").exists()


def test_without_outcomes_nothing_is_called_a_proxy_and_no_suspect_is_cleared(card, later):
    audited = audit(card, later, protected="sex")
    assert verdicts(audited.review, "card") == {"income": "review", "debt": "clear", "planted": "review"}
    approved = (card.score(later).decision == "approve").groupby(later.sex).mean()
    assert audited.review.audit["sex"]["card"].approval_ratio == pytest.approx(approved.min() / approved.max())
    assert "rows have no outcomes" in AuditReport(audited).page()


def test_with_some_outcomes_approvals_describe_everyone_and_errors_the_booked(card, later):
    outcome = np.where(np.arange(len(later)) % 4 == 0, "", np.where(later.bad, "bad", "good"))
    audited = audit(card, later.assign(outcome=outcome), protected="sex")
    groups = audited.review.audit["sex"]["card"].disparity.groups
    assert (sum(g.rows for g in groups), sum(g.bad.total for g in groups)) == (8000, 6000)
    assert "only the 6,000 with an outcome" in AuditReport(audited).page()


@pytest.mark.parametrize("rows", [1, 8, 70])
def test_a_handful_of_applicants_is_inconclusive(card, later, rows):
    audited = audit(card, later[:rows].assign(outcome="good"), protected="sex")
    assert "clear" not in audited.review.verdicts
    assert "inconclusive" in AuditReport(audited).page()


def test_no_applicants_are_refused(card, later):
    with pytest.raises(InputError):
        audit(card, later[:0], protected="sex")


@pytest.mark.parametrize(
    ("model", "named"),
    [(LogisticRegression(), False), (RidgeClassifier(), True), (HistGradientBoostingClassifier(max_iter=15), True)],
)
def test_any_classifier_can_be_audited(model, named, later, monkeypatch):
    monkeypatch.setattr(classifier, "CALLS", 240_000)
    past = loans(8000, plant=numeric)
    model.fit(past[INPUTS] if named else past[INPUTS].to_numpy(), past.bad)
    audited = audit(model, later, protected="sex", target="bad", bad=1, approval_rate=0.6)
    found = audited.review.audit["sex"]["classifier"]
    assert (found.features["planted"].verdict, found.features["income"].verdict) == ("proxy", "review")
    assert sum(feature.shap_gap for feature in found.features.values()) == pytest.approx(found.score_gap, abs=1e-9)
    assert (found.disparity.worst.group, found.score_gap < 0) == ("female", True)
    assert audited.review.models["classifier"].approval_rate == pytest.approx(0.6, abs=0.02)
    assert "Classifier" in AuditReport(audited).page()


def test_a_classifier_needs_its_bad_outcome_named(later):
    model = LogisticRegression().fit(later[INPUTS], np.where(later.bad, "default", "paid"))
    with pytest.raises(InputError, match="'default', 'paid'"):
        audit(model, later, protected="sex")
    with pytest.raises(InputError, match="fitted classifier"):
        audit(LogisticRegression(), later, protected="sex", bad="default")
