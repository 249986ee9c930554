"""A user's own scikit-learn classifier as a baseline.

It learns 1 for bad and 0 for good, or grades from 0 for the worst. One that starts by preparing columns gets the
typed frame; any other gets numbers.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

from sklearn.base import clone, is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from scorecard.errors import InputError
from scorecard.validate.baselines import BASELINES
from scorecard.validate.encoding import Coded
from scorecard.validate.estimator import BaselineEstimator, Choice, Fitted, Shares, TrainingSet, by_level

MOST_ROWS = 20_000


def custom_estimators(classifiers: Mapping[str, Any]) -> dict[str, BaselineEstimator]:
    for name, classifier in classifiers.items():
        if not isinstance(name, str) or name in ("card", "tree", *BASELINES):
            raise InputError(f"Give the classifier {name!r} another name: text that no model of ours goes by.")
        if isinstance(classifier, type) or not (hasattr(classifier, "__sklearn_tags__") and is_classifier(classifier)):
            raise InputError(f"{name!r} is not a scikit-learn classifier. Pass one such as GaussianNB().")
    return {
        name: BaselineEstimator(name, partial(_fit, name, estimator), most_rows=MOST_ROWS)
        for name, estimator in classifiers.items()
    }


def _takes_frames(model: Any) -> bool:
    if isinstance(model, Pipeline):
        return _takes_frames(model[0])
    if hasattr(inner := getattr(model, "estimator", None), "fit"):
        return _takes_frames(inner)
    tags = get_tags(model).input_tags if hasattr(model, "__sklearn_tags__") else None
    return isinstance(model, ColumnTransformer) or bool(tags and tags.string)


def _weight_keyword(model: Any) -> str | None:
    if isinstance(model, Pipeline):
        name, last = model.steps[-1]
        return f"{name}__{keyword}" if (keyword := _weight_keyword(last)) else None
    return "sample_weight" if has_fit_parameter(model, "sample_weight") else None


@contextmanager
def _blamed(name: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, KeyError) as error:
        raise InputError(f"Your classifier {name!r} failed on the screened inputs: {error}") from error


def _fit(name: str, classifier: Any, training_set: TrainingSet, choice: Choice) -> Fitted:
    model, book, width, frames = clone(classifier), training_set.book, training_set.width, _takes_frames(classifier)
    unseeded = [key for key, value in model.get_params().items() if key.endswith("random_state") and value is None]
    model.set_params(**dict.fromkeys(unseeded, training_set.settings.seed))
    if not hasattr(model, "predict_proba"):
        model = CalibratedClassifierCV(model, cv=3, ensemble=False)
    names, graded, keyword = list(book.inputs), book.outcome.graded, _weight_keyword(model)

    def inputs(rows: Coded) -> Any:
        return rows.frame[names] if frames else rows.matrix("standard")

    def shares(rows: Coded) -> Shares:
        with _blamed(name):
            return by_level(model, inputs(rows), width)[:, :: 1 if graded else -1]

    weights = {keyword: training_set.weights} if keyword and training_set.weights.std() else {}
    with _blamed(name):
        model.fit(inputs(training_set.coded), book.levels if graded else 1 - book.levels, **weights)
    return Fitted(shares)
