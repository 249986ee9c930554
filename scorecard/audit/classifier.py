"""Any fitted classifier, read as a lending policy. Its merit is the probability of an outcome that is not bad."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from scorecard.audit.attribution import black_box_values, coalitions
from scorecard.audit.reading import Predictions
from scorecard.audit.samples import draw
from scorecard.errors import InputError, listed
from scorecard.intake.book import Book
from scorecard.intake.estimated import estimates, source_columns
from scorecard.intake.outcome import rejected_labels, to_levels
from scorecard.model.inputs import Outcome
from scorecard.settings.settings import Settings
from scorecard.stats.estimates import Floats, Mask
from scorecard.values.names import find_column, key

BACKGROUND = 5
CALLS = 2_000_000
"""The rows that the classifier is asked about, at most, unless that would explain under `FEWEST_ROWS` of a group."""

FEWEST_ROWS = 150


@dataclass(frozen=True)
class Classifier:
    fitted: Any
    columns: Sequence[Any]  # the frame's own headers, in the order that the classifier takes them
    outcome: Outcome
    bad: Mask  # for each of its classes
    good: Mask  # a class of rejected applicants is neither

    @classmethod
    def of(cls, fitted: Any, frame: pd.DataFrame, settings: Settings) -> "Classifier":
        if not (hasattr(fitted, "predict") and hasattr(fitted, "classes_")):
            raise InputError("Give a scorecard model, the path of one, or a fitted classifier that has `classes_`.")
        classes = pd.Series(fitted.classes_)
        rejected = rejected_labels(list(map(str, classes)), settings)
        others = tuple(str(name) for name in classes if key(str(name)) not in map(key, settings.bad + rejected))
        outcome = Outcome(settings.target, settings.bad, others) if settings.bad and others else None
        levels = to_levels(classes, outcome, rejected) if outcome else np.ones(len(classes), np.intp)
        if outcome is None or 0 not in levels:
            raise InputError(f"Name the classifier's bad outcome with `bad`. Its classes are {listed(classes)}.")
        roles = [settings.target, settings.id, settings.date, settings.weight, *settings.protected, *settings.ignore]
        roles += source_columns(estimates(settings))
        columns = [name for name in frame if key(str(name)) not in map(key, filter(None, roles))]
        if hasattr(fitted, "feature_names_in_"):
            columns = [find_column(frame.columns, name) for name in fitted.feature_names_in_]
        if len(columns) != (wanted := getattr(fitted, "n_features_in_", len(columns))):
            raise InputError(f"The classifier takes {wanted} columns, not {listed(columns)}. List others in `ignore`.")
        return cls(fitted, columns, outcome, levels == 0, levels > 0)

    @property
    def group_rows(self) -> int:
        """How many rows of each group can be explained."""
        return max(CALLS // (2 * BACKGROUND * coalitions(len(self.columns))), FEWEST_ROWS)

    @property
    def unit(self) -> str:
        return "probability" if hasattr(self.fitted, "predict_proba") else "score"

    def merit(self, frame: pd.DataFrame) -> Floats:
        """Without probabilities it is the decision function or, failing that, the prediction itself."""
        if self.unit == "probability":
            chances = np.asarray(self.fitted.predict_proba(self._given(frame)), float)
            return chances @ self.good / np.maximum(chances @ (self.good | self.bad), 1e-300)
        if hasattr(self.fitted, "decision_function") and len(self.bad) == 2:
            return self.fitted.decision_function(self._given(frame)) * (-1.0 if self.bad[1] else 1.0)
        return self._predicts_good(frame).astype(float)

    def read(self, book: Book, settings: Settings) -> Predictions:
        """It approves whom it predicts to be good or, given an approval rate, those of the highest merit."""
        names = list(map(str, self.columns))
        frame = book.frame[names]
        merit = self.merit(frame)
        if settings.approval_rate is None:
            approved = self._predicts_good(frame)
        else:
            lowest = -np.quantile(-merit, settings.approval_rate, weights=book.weights, method="inverted_cdf")
            approved = merit >= lowest
        against = [frame.take(np.full(len(frame), row)) for row in draw(book, BACKGROUND, settings.seed)]
        return Predictions(
            labels={name: settings.column(name).label or name for name in names},
            merit=merit,
            shap=black_box_values(self.merit, frame, against, [[name] for name in names], settings.seed),
            approved=approved,
            declined=~approved,
            probability_bad=1 - merit if self.unit == "probability" else None,
            predicted=approved.astype(np.intp),
        )

    def _predicts_good(self, frame: pd.DataFrame) -> Mask:
        return np.isin(np.ravel(self.fitted.predict(self._given(frame))), np.asarray(self.fitted.classes_)[self.good])

    def _given(self, frame: pd.DataFrame) -> Any:
        """scikit-learn warns if a model that was fitted on an array is given names."""
        unnamed = hasattr(self.fitted, "n_features_in_") and not hasattr(self.fitted, "feature_names_in_")
        return frame.to_numpy() if unnamed else frame
