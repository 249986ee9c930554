import copy

import numpy as np
import pytest

import scorecard
from data.generate import loan_book
from tests.learn.cases import applicants, merit, outcomes


@pytest.mark.parametrize("estimator", [scorecard.ScorecardClassifier, scorecard.RuleTreeClassifier])
def test_a_fitted_estimators_model_is_a_draft_that_every_function_takes(estimator, tmp_path):
    loans = loan_book(1200)
    fitted = estimator(bad="defaulted").fit(loans[["annual_income", "card_utilisation", "purpose"]], loans["outcome"])
    model = fitted.model_
    model.save(tmp_path / "model.json")
    scored = scorecard.score(tmp_path / "model.json", loans)
    assert scored["probability_bad"].to_numpy() == pytest.approx(
        fitted.predict_proba(loans[fitted.feature_names_in_])[:, 0]
    )
    assert model.draft and model.version in model._repr_html_()
    assert scorecard.explain(model, loans.iloc[0]).decision == scored["decision"][0]
    assert b"annual_income" in scorecard.export_model(model, "sql")
    assert scorecard.monitor_model(model, loans).figures.overall.performance.rows == 1200
    assert scorecard.compare_models(model, model, loans).figures.swapped_in.rows == 0
    assert scorecard.audit_model(model, loans, protected="sex").figures["audit"]["sex"][model.kind]["approval_ratio"]


def test_a_copy_holds_the_model_and_none_of_the_rows():
    frame = applicants(600)
    fitted = scorecard.ScorecardClassifier(bad=0).fit(frame, outcomes(merit(frame)))
    copied = copy.deepcopy(fitted)
    assert copied.model_ == fitted.model_ and not any(isinstance(held, tuple) for held in vars(copied).values())


def test_applicants_who_were_turned_down_are_no_class():
    frame = applicants(600)
    labels = np.where(np.arange(600) < 100, "declined", np.array(["defaulted", "repaid"])[outcomes(merit(frame))])
    fitted, booked = (scorecard.ScorecardClassifier(bad="defaulted").fit(frame[at:], labels[at:]) for at in (0, 100))
    assert fitted.classes_.tolist() == ["defaulted", "repaid"] and fitted.card_ == booked.card_


def test_an_estimator_works_out_a_formula_from_the_raw_columns():
    frame = applicants(1500).assign(loan=np.random.default_rng(1).integers(1000, 40_000, 1500))
    good, columns = outcomes(3 - 4 * frame["loan"] / frame["income"]), {"burden": {"formula": "loan / income"}}
    fitted = scorecard.RuleTreeClassifier(bad=0, columns=columns).fit(frame, good)
    assert "burden" in {input.name for input in fitted.model_.inputs}
    assert np.corrcoef(fitted.predict_proba(frame)[:, 1], good)[0, 1] > 0.4
