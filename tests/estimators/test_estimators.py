import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.ensemble import VotingClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, parametrize_with_checks

from scorecard import InputError, RuleTreeClassifier, ScorecardClassifier
from tests.learn.cases import SCHOOLING, applicants, lines, merit, outcomes

X = applicants(1500)
BAD = 1 - outcomes(merit(X))
GRADES = np.array(["low", "mid", "high"])[np.searchsorted([-1, 1], merit(X))]
both = pytest.mark.parametrize("make", [ScorecardClassifier, RuleTreeClassifier])


@parametrize_with_checks([ScorecardClassifier(), RuleTreeClassifier()])
def test_scikit_learns_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # or the check on array namespaces skips itself
    check(estimator)


@both
def test_columns_are_checked_by_name(make):
    check_dataframe_column_names_consistency(make.__name__, make())


@pytest.mark.parametrize(("make", "budget"), [(ScorecardClassifier, "max_lines"), (RuleTreeClassifier, "max_rules")])
def test_a_grid_search_over_a_pipeline_prefers_the_longer_model(make, budget):
    pipeline = make_pipeline(FunctionTransformer(), make(special={"income": [-1]}, columns={"age": {"use": "never"}}))
    name = f"{make.__name__.lower()}__{budget}"
    search = GridSearchCV(clone(pipeline), {name: np.array([2, 10])}, scoring="roc_auc", cv=2).fit(X, BAD)
    assert search.best_params_ == {name: 10}


def test_probabilities_come_from_the_printed_points():
    model = ScorecardClassifier().fit(X, BAD)

    def holds(when, value):
        return when.range.start <= value < when.range.stop if when.range else value in when.levels

    printed = [line for part in model.card_.characteristics for line in part.lines]
    scores = [
        model.card_.base + sum(line.points for line in printed if holds(line.when, row[line.when.column]))
        for _, row in X[:50].iterrows()
    ]
    assert model.n_lines_ == len(printed)
    np.testing.assert_allclose(model.predict_proba(X[:50])[:, 1], 1 / (1 + 50 * 2 ** ((np.array(scores) - 600) / 20)))


@both
@pytest.mark.parametrize(
    ("good", "bad", "given"), [(False, True, None), ("good", "bad", None), ("repaid", "lost", None), (2, 1, 1)]
)
def test_any_labels_give_the_same_probabilities(make, good, bad, given):
    model = make(bad=given).fit(X, pd.Series(np.where(BAD, bad, good)))
    assert (model.card_ if make is ScorecardClassifier else model.tree_).outcome.bad == (str(bad),)
    column = list(model.classes_).index(bad)
    np.testing.assert_allclose(model.predict_proba(X)[:, column], make().fit(X, BAD).predict_proba(X)[:, 1])


@both
def test_grades_are_mapped_by_value(make):
    model = make(order=["none", "low", "mid", "high"], bad="low").fit(X, GRADES)
    assert list(model.classes_) == ["high", "low", "mid"]
    assert model.score(X, GRADES) > 0.8
    np.testing.assert_allclose(model.predict_proba(X).sum(axis=1), 1)
    assert make().fit(X, pd.Categorical(GRADES, ["low", "mid", "high"], ordered=True)).score(X, GRADES) > 0.8


@both
def test_grades_without_an_order_get_the_probabilities_of_the_true_order(make):
    expected = make(order=["low", "mid", "high"]).fit(X, GRADES).predict_proba(X)
    numbers = pd.Series(GRADES).map({"high": 1, "mid": 2, "low": 3})
    np.testing.assert_allclose(make().fit(X, numbers).predict_proba(X)[:, [0, 2, 1]], expected)
    assert (make().fit(X, GRADES).predict_proba(X).argmax(axis=1) == expected.argmax(axis=1)).mean() > 0.97


@both
def test_frames_arrays_lists_and_text_give_one_model(make):
    frame = X.assign(income=X["income"].mask(X.index % 9 == 0), purpose=X["purpose"].mask(X.index % 7 == 0))
    expected = make().fit(frame, BAD).predict_proba(frame)
    odd = frame.convert_dtypes().set_index(frame.index[::-1]).assign(opened=pd.Timestamp("2020-01-01"))
    for cells in (frame.to_numpy(), frame.to_numpy().tolist(), frame.astype("str"), odd):
        np.testing.assert_array_equal(make().fit(cells, BAD).predict_proba(cells), expected)


def test_a_column_written_in_percent_says_so():
    frame = X.assign(arrears=(X["arrears"] * 12.5).astype("str") + "%")
    assert ScorecardClassifier().fit(frame, BAD).card_.input("arrears").unit == "%"


def test_controls_and_codes_reach_the_card():
    frame = X.assign(schooling=pd.Categorical(X["schooling"], SCHOOLING, ordered=True), arrears=X["arrears"] > 0)
    frame.loc[:99, "income"] = -1
    columns = {"INCOME": {"cuts": [30_000], "unit": "EUR"}, "schooling": {"use": "always"}}
    card = ScorecardClassifier(special={"income": {-1: "not stated"}}, columns=columns).fit(frame, BAD).card_
    assert (card.input("income").unit, card.input("income").specials[0].meaning) == ("EUR", "not stated")
    assert card.input("schooling").levels == tuple(SCHOOLING)
    assert [line.when.levels for line in lines(card, "arrears")] == [("True",), ("False",)]


@both
def test_probabilities_are_corrected_to_the_true_bad_rate(make):
    assert make(true_bad_rate=0.05, bad=1).fit(X, BAD).predict_proba(X)[BAD == 0, 1].mean() == pytest.approx(
        0.048, abs=0.004
    )


@both
@pytest.mark.parametrize(
    ("given", "y", "message"),
    [
        ({"order": ["low", "mid"]}, GRADES, "lack 'high'"),
        ({"bad": "yes"}, BAD, "lack 'yes'"),
        ({"columns": {"salary": {}}}, BAD, "no column 'salary'"),
        ({"columns": {"income": "falls"}}, BAD, "a dict for each"),
        ({"columns": {"income": {"risks": "falls"}}}, BAD, "Did you mean 'risk'"),
        ({"true_bad_rate": 5}, BAD, "true_bad_rate"),
    ],
)
def test_mistakes_are_named(make, given, y, message):
    with pytest.raises(InputError, match=message):
        make(**given).fit(X, y)


@both
def test_the_bad_label_is_asked_for_where_a_wrong_guess_would_change_probabilities(make):
    words = np.where(BAD, "defaulted", "repaid")
    for control in ({"true_bad_rate": 0.05}, {"columns": {"income": {"risk": "falls"}}}):
        with pytest.raises(InputError, match="give `bad`"):
            VotingClassifier([("ours", make(**control))], voting="soft").fit(X, words)
        with pytest.raises(InputError, match="give `order`"):
            make(**control).fit(X, GRADES)
    told = VotingClassifier([("ours", make(true_bad_rate=0.05, bad=0))], voting="soft").fit(X, words)
    named = make(true_bad_rate=0.05).fit(X, np.where(BAD, "bad", "good"))
    for fitted in (told, named):
        assert fitted.predict_proba(X)[BAD == 0, 0].mean() == pytest.approx(0.048, abs=0.004)
