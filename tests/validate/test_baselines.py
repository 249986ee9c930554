from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import LinearSVC

from scorecard.errors import InputError
from scorecard.settings.settings import Settings
from scorecard.stats.auc import concordance
from scorecard.validate import baselines, encoding
from scorecard.validate.baselines import BASELINES, chosen_baselines
from scorecard.validate.custom import custom_estimators
from scorecard.validate.estimator import BaselineEstimator, Fitted, TrainingSet
from scorecard.validate.search import search
from tests.support.books import make_book, typed
from tests.support.needs import need_module

SCALINGS = ["risk", "standard", "min-max", "both", "order"]


def learn(learner, book, **changes):
    training_set, start = (
        TrainingSet(book, Settings()),
        {name: values[0] for name, values in learner.options(len(book)).items()},
    )
    fitted = learner.learn(training_set, start | changes)
    return training_set.predictor(fitted), fitted


@pytest.mark.parametrize("order", [None, ["C", "B", "A"]])
@pytest.mark.parametrize("name", BASELINES)
def test_every_baseline_ranks_new_loans_at_the_real_rate(loans, name, order):
    if name == "deep":
        need_module("torch")
    train, test = loans(500, order=order), loans(1500, seed=1, order=order)
    found = learn(BASELINES[name], train)[0](test.frame)
    assert concordance(test.levels, found.merit) > 0.72
    assert found.shares.min() >= 0
    assert found.shares.sum(axis=1) == pytest.approx(1)
    assert found.shares[:, 0].mean() == pytest.approx(0.25, abs=0.05)


@pytest.mark.parametrize("name", ["knn", "nn", "cart", "logistic", "boosting"])
def test_weights_move_the_forecast_to_the_weighted_rate(loans, name):
    book = loans(500, signal=0)
    heavy = replace(book, weights=np.where(book.bad, 3000.0, 1000.0))
    assert learn(BASELINES[name], heavy)[0](loans(500, seed=1).frame).shares[:, 0].mean() == pytest.approx(
        0.5, abs=0.07
    )


def test_a_class_weight_does_not_change_the_rate_that_cart_forecasts(loans):
    book = loans(500)
    predict, _ = learn(BASELINES["cart"], book, **{"class weight": "balanced"})
    assert predict(book.frame).shares[:, 0].mean() == pytest.approx(0.25, abs=1e-6)


@pytest.mark.parametrize("p", [1, 2])
def test_one_neighbour_search_gives_scikit_learns_vote_for_each_k(p):
    random = np.random.default_rng(0)
    book = make_book(pd.DataFrame(random.random((200, 3)), columns=list("abc")), random.integers(2, size=200))
    training_set = TrainingSet(book, Settings())
    rows = training_set.code(typed(pd.DataFrame(random.random((40, 3)), columns=list("abc"))))
    for k in (5, 25, 3):
        shares = BASELINES["knn"].learn(training_set, {"scaling": "min-max", "pca": False, "p": p, "k": k}).shares(rows)
        plain = KNeighborsClassifier(k, p=p).fit(training_set.coded.matrix("min-max"), book.levels)
        votes = k * plain.predict_proba(rows.matrix("min-max"))[:, 0]
        assert shares[:, 0] == pytest.approx((votes + book.bad.mean() / 2) / (k + 0.5))


def test_the_network_stops_soon_after_its_best_round_on_noise(loans):
    losses = learn(BASELINES["nn"], loans(1200, signal=0), **{"learning rate": 0.1, "width": 48})[1].losses
    assert len(losses.validation) == losses.kept + 3
    assert losses.validation[losses.kept - 1] == pytest.approx(min(losses.validation), rel=0.003)


@pytest.mark.parametrize("scaling", SCALINGS)
def test_any_value_is_coded_as_a_finite_number(scaling):
    frame = pd.DataFrame(
        {"wild": [1e300, -1e300, 0, np.nan, np.inf, -7] * 5, "empty": np.nan, "same": 1.0, "text": list("aab") * 10}
    )
    training_set = TrainingSet(make_book(frame, [0, 1] * 15), Settings(special=(-7.0,)))
    new = typed(pd.DataFrame({"wild": [1e308, 5e-324], "empty": [3, np.inf], "same": [9, 0], "text": ["new", None]}))
    assert np.isfinite(training_set.coded.matrix(scaling)).all()
    assert np.isfinite(training_set.code(new).matrix(scaling)).all()


@pytest.mark.parametrize("scaling", SCALINGS)
def test_a_row_is_coded_alike_alone_and_in_its_book(loans, scaling):
    book = loans(100)
    training_set, alone = TrainingSet(book, Settings()), typed(book.frame.iloc[[7]].astype({"home": "str"}))
    assert np.array_equal(training_set.code(alone).matrix(scaling)[0], training_set.coded.matrix(scaling)[7])


def test_a_wide_book_keeps_its_strongest_inputs(loans, monkeypatch):
    monkeypatch.setattr(encoding, "MOST_INPUTS", 2)
    book = loans(1000)
    noise = np.random.default_rng(5).integers(100, size=1000).astype(str)
    wide = make_book(book.frame[["income", "home"]].assign(code=noise, other=noise.astype(float)), book.levels)
    assert [column.name for column in TrainingSet(wide, Settings()).coded.columns] == ["income", "home"]


def test_the_search_finds_the_setting_that_ranks_best(loans):
    def fit(training_set, choice):
        merit = lambda rows: rows.frame[choice["column"]].fillna(0).rank(pct=True) * choice["sign"] % 1  # noqa: E731
        return Fitted(lambda rows: np.column_stack([1 - merit(rows), merit(rows)]))

    learner = BaselineEstimator("toy", fit, lambda rows: {"sign": (1, -1), "column": ("arrears", "income")})
    book = loans(600)
    book = replace(book, frame=book.frame.assign(arrears=0.0))
    assert search({"toy": learner}, Settings(), 600, book, 3)["toy"].chosen == {"sign": 1, "column": "income"}


def test_deep_without_pytorch_is_refused_by_name_and_skipped_among_all(monkeypatch):
    monkeypatch.setattr(baselines, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"needs PyTorch.*pip install"):
        chosen_baselines(["knn", "deep"])
    chosen, (notice,) = chosen_baselines(BASELINES)
    assert set(BASELINES) - set(chosen) == {"deep"}
    assert "'deep' was skipped" in str(notice)


@pytest.mark.parametrize(
    "classifier",
    [
        LogisticRegression(),
        LinearSVC(),
        make_pipeline(make_column_transformer((OneHotEncoder(), ["home"]), ("passthrough", ["income"])), LinearSVC()),
    ],
    ids=["numbers", "no probabilities", "frame"],
)
def test_own_classifiers_are_given_what_they_can_read(loans, classifier):
    test = loans(500, seed=1)
    predict, _ = learn(custom_estimators({"mine": classifier})["mine"], loans(400))
    assert concordance(test.levels, predict(test.frame).merit) > 0.72
    assert not hasattr(classifier, "classes_")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"knn": LinearSVC()}, "another name"),
        ({"mine": LinearRegression()}, "not a scikit-learn classifier"),
        ({"mine": LinearSVC}, "not a scikit-learn classifier"),
        ({"mine": MultinomialNB()}, "'mine' failed.*Negative"),
    ],
)
def test_an_unusable_classifier_is_named_with_the_cause(loans, validated, given, message):
    with pytest.raises(InputError, match=message):
        validated(loans(100), given)
