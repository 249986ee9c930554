import pytest

import scorecard
from data.generate import loan_book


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
