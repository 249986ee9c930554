"""Our estimators and the peers behind one face: `fit` a raw frame, then `risk`, `lines` and `card`.

Each peer is set up as its own documentation advises, and is imported when first made, outside any timing.
"""

from typing import Any

import numpy as np
import pandas as pd
from sense import Scored


def _texts(features: pd.DataFrame) -> list[str]:
    return [name for name in features if not pd.api.types.is_numeric_dtype(features[name])]


def _as_objects(features: pd.DataFrame) -> pd.DataFrame:
    return features.astype(dict.fromkeys(_texts(features), object))


class Ours:
    def __init__(self, estimator: str, **budget: int) -> None:
        import scorecard

        self.model = getattr(scorecard, estimator)(**budget)

    def fit(self, features: pd.DataFrame, bad: np.ndarray, special: list[float]) -> None:
        self.model.set_params(special=special).fit(features, bad)

    def risk(self, features: pd.DataFrame) -> np.ndarray:
        return self.model.predict_proba(features)[:, 1]

    def lines(self) -> int:
        return self.model.n_lines_ if hasattr(self.model, "card_") else self.model.n_rules_

    def card(self, features: pd.DataFrame) -> dict[str, Scored]:
        if not hasattr(self.model, "card_"):
            return {}
        applicants = self.model.card_.locate(features)
        parts = self.model.card_.characteristics
        return {part.column: Scored(part.locate(applicants), part.points(applicants)) for part in parts}


class _WeightsOfEvidence:
    """A peer that bins each column alone and then regresses on the bins' weights of evidence."""

    def __init__(self) -> None:
        from sklearn.linear_model import LogisticRegression

        self.regression = LogisticRegression(max_iter=1000)

    def evidence(self, features: pd.DataFrame) -> Any:
        raise NotImplementedError

    def risk(self, features: pd.DataFrame) -> np.ndarray:
        return self.regression.predict_proba(self.evidence(features))[:, 1]

    def card(self, features: pd.DataFrame) -> dict[str, Scored]:
        """The rows of one bin are those that share a weight of evidence."""
        columns = zip(features, np.asarray(self.evidence(features), float).T, self.regression.coef_[0], strict=True)
        return {name: Scored(evidence, -weight * evidence) for name, evidence, weight in columns if np.ptp(evidence)}


class Optbinning(_WeightsOfEvidence):
    """Default binning, with empirical weights for blanks and special codes."""

    def __init__(self) -> None:
        from optbinning import BinningProcess

        super().__init__()
        self.make = BinningProcess

    def fit(self, features: pd.DataFrame, bad: np.ndarray, special: list[float]) -> None:
        self.binning = self.make(list(features), categorical_variables=_texts(features), special_codes=special or None)
        self.binning.fit(_as_objects(features), bad)
        self.regression.fit(self.evidence(features), bad)

    def evidence(self, features: pd.DataFrame) -> Any:
        return self.binning.transform(_as_objects(features), metric_special="empirical", metric_missing="empirical")

    def lines(self) -> int:
        tables = (self.binning.get_binned_variable(name).binning_table for name in self.binning.variable_names)
        return sum(int((table.build(add_totals=False)["Count"] > 0).sum()) for table in tables)


class Toad(_WeightsOfEvidence):
    """Tree binning into at most 8 bins of at least 5%."""

    def __init__(self) -> None:
        import toad

        super().__init__()
        self.combiner, self.woe = toad.transform.Combiner(), toad.transform.WOETransformer()

    def fit(self, features: pd.DataFrame, bad: np.ndarray, special: list[float]) -> None:
        features = _as_objects(features)
        self.combiner.fit(features, bad, method="dt", n_bins=8, min_samples=0.05, empty_separate=True)
        self.binned = self.combiner.transform(features)
        self.regression.fit(self.woe.fit_transform(self.binned, bad), bad)

    def evidence(self, features: pd.DataFrame) -> Any:
        return self.woe.transform(self.combiner.transform(_as_objects(features)), default=0)

    def lines(self) -> int:
        return int(self.binned.nunique().sum())


class Cart:
    """Entropy, one-hot categories, and leaves of at least 0.5%."""

    def __init__(self, depth: int) -> None:
        from sklearn.tree import DecisionTreeClassifier

        self.tree = DecisionTreeClassifier(criterion="entropy", max_depth=depth, min_samples_leaf=0.005, random_state=0)

    def fit(self, features: pd.DataFrame, bad: np.ndarray, special: list[float]) -> None:
        self.tree.fit(pd.get_dummies(features), bad)

    def risk(self, features: pd.DataFrame) -> np.ndarray:
        columns = pd.get_dummies(features).reindex(columns=self.tree.feature_names_in_, fill_value=False)
        return self.tree.predict_proba(columns)[:, 1]

    def lines(self) -> int:
        return int(self.tree.get_n_leaves())

    def card(self, features: pd.DataFrame) -> dict[str, Scored]:
        return {}
