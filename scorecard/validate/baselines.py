"""The baselines, each a scikit-learn model with the settings that its search tries.

scikit-learn takes most of a second to import, so a build without baselines never does.
"""

from collections.abc import Iterable
from contextlib import redirect_stderr
from importlib import import_module
from importlib.util import find_spec
from io import StringIO
from typing import Any

import numpy as np

from scorecard.errors import InputError
from scorecard.threads import alone
from scorecard.validate.encoding import Coded
from scorecard.validate.estimator import (
    BaselineEstimator,
    Choice,
    Fitted,
    Shares,
    TrainingSet,
    by_level,
    evening,
    rescaled,
)
from scorecard.validate.networks import DEEP, NETWORK
from scorecard.validate.search import SEARCH_ROWS
from scorecard.words.findings import Finding

NEIGHBOURS = (3, 5, 9, 15, 25, 50, 100)
REFERENCE_ROWS = {2: 4_000, 1: 1_500}
"""By Minkowski power. Manhattan distance is no matrix product, so the same work covers fewer rows."""


def load_scikit_learn() -> None:
    for module in ("decomposition", "ensemble", "linear_model", "neighbors", "tree"):
        import_module(f"sklearn.{module}")
    # It counts the cores at its first search, and prints a traceback where lscpu or wmic is absent.
    with redirect_stderr(StringIO()):
        alone(
            import_module("sklearn.neighbors")
            .NearestNeighbors(n_neighbors=1, algorithm="brute")
            .fit([[0.0], [1.0]])
            .kneighbors
        )


def _from(start: float, values: Iterable[float]) -> tuple:
    """The values, nearest to `start` first."""
    return tuple(sorted(values, key=lambda value: abs(np.log(value / start))))


def _fitted(classifier: Any, training_set: TrainingSet, scaling: str, weights: Any = 1.0) -> Fitted:
    weights = training_set.weights * weights
    # Equal weights are left out because scikit-learn has quicker paths without them.
    classifier.fit(
        training_set.coded.matrix(scaling), training_set.book.levels, sample_weight=weights if np.ptp(weights) else None
    )
    width = training_set.width
    return Fitted(lambda rows: by_level(classifier, rows.matrix(scaling), width))


def _knn(training_set: TrainingSet, choice: Choice) -> Fitted:
    """The vote is taken here, since scikit-learn's takes no row weights and would search again for each k."""
    training_set = training_set.at_most(REFERENCE_ROWS[choice["p"]])
    space = ("knn", choice["scaling"], choice["pca"], choice["p"])
    if space not in training_set.memo:
        training_set.memo[space] = _Neighbours(training_set, choice)
    votes = np.eye(training_set.width)[training_set.book.levels] * training_set.weights[:, None]
    neighbours, prior = training_set.memo[space], votes.mean(axis=0) / 2

    def shares(rows: Coded) -> Shares:
        nearest = neighbours.of(rows, choice["k"])
        counts = prior + np.column_stack([level.take(nearest).sum(axis=1) for level in votes.T])
        return counts / counts.sum(axis=1, keepdims=True)

    return Fitted(shares)


class _Neighbours:
    """One space of reference rows. It remembers its last search, which serves every smaller k."""

    def __init__(self, training_set: TrainingSet, choice: Choice) -> None:
        from sklearn.decomposition import PCA
        from sklearn.neighbors import NearestNeighbors

        self.scaling = choice["scaling"]
        points = training_set.coded.matrix(self.scaling)
        self.pca = PCA(0.9, svd_solver="covariance_eigh").fit(points) if choice["pca"] and points.std(0).any() else None
        self.index = NearestNeighbors(p=choice["p"], algorithm="brute").fit(self._points(training_set.coded))
        self.last: tuple[Coded | None, Any] = None, None

    def _points(self, rows: Coded) -> Any:
        return self.pca.transform(rows.matrix(self.scaling)) if self.pca else rows.matrix(self.scaling)

    def of(self, rows: Coded, count: int) -> Any:
        count = min(count, self.index.n_samples_fit_)
        searched, nearest = self.last
        if searched is not rows or nearest.shape[1] < count:
            nearest = self.index.kneighbors(self._points(rows), count, return_distance=False)
            self.last = rows, nearest
        return nearest[:, :count]


def _knn_options(rows: int) -> dict[str, tuple]:
    start, *others = _from(rows**0.8 / 7, [k for k in NEIGHBOURS if k <= max(rows / 4, 3)])
    return {
        "scaling": ("risk", "standard", "min-max"),
        "pca": (False, True),
        "p": (2, 1),
        "k": (start, *sorted(others, reverse=True)),
    }


def _cart(training_set: TrainingSet, choice: Choice) -> Fitted:
    from sklearn.tree import DecisionTreeClassifier

    tree = DecisionTreeClassifier(
        criterion=choice["criterion"],
        max_depth=choice["depth"],
        min_samples_leaf=choice["leaf share"],
        random_state=training_set.settings.seed,
    )
    factors = evening(training_set.book) if choice["class weight"] == "balanced" else np.ones(training_set.width)
    fitted = _fitted(tree, training_set, "order", factors[training_set.book.levels])
    return Fitted(lambda rows: rescaled(fitted.shares(rows), 1 / factors))


def _cart_options(rows: int) -> dict[str, tuple]:
    return {
        "leaf share": (0.02, 0.005, 0.05),
        "depth": _from(np.log2(rows) / 2, (2, 3, 4, 6, 10)),
        "criterion": ("entropy", "gini"),
        "class weight": ("none", "balanced"),
    }


def _logistic(training_set: TrainingSet, choice: Choice) -> Fitted:
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression(
        C=choice["C"], l1_ratio=choice["lasso share"], solver="saga", tol=0.02, random_state=training_set.settings.seed
    )
    return _fitted(model, training_set, choice["scaling"])


def _logistic_options(rows: int) -> dict[str, tuple]:
    return {"C": (0.3, 0.03, 3.0, 30.0), "lasso share": (0.5, 1.0, 0.0), "scaling": ("both", "standard")}


def _boosting(training_set: TrainingSet, choice: Choice) -> Fitted:
    """The rounds grow with the rows, so that a learning rate chosen on a sample still suits the whole."""
    from sklearn.ensemble import HistGradientBoostingClassifier

    rows = len(training_set.book)
    model = HistGradientBoostingClassifier(
        learning_rate=choice["learning rate"],
        max_iter=30 + int(np.sqrt(rows) / 3),
        max_leaf_nodes=choice["leaves"],
        min_samples_leaf=int(np.clip(np.sqrt(rows) / 3, 2, 40)),
        l2_regularization=1.0,
        max_features=0.4,
        early_stopping=False,
        random_state=training_set.settings.seed,
    )
    return _fitted(model, training_set, "order")


def _boosting_options(rows: int) -> dict[str, tuple]:
    return {"leaves": _from(np.sqrt(rows) / 13, (3, 6, 12, 28)), "learning rate": (0.12, 0.25, 0.06)}


def _forest(training_set: TrainingSet, choice: Choice) -> Fitted:
    from sklearn.ensemble import RandomForestClassifier

    model = RandomForestClassifier(
        100,
        min_samples_leaf=choice["leaf size"],
        max_features={"square root": "sqrt", "half": 0.5}[choice["inputs a split"]],
        random_state=training_set.settings.seed,
    )
    return _fitted(model, training_set, "order")


def _forest_options(rows: int) -> dict[str, tuple]:
    return {"leaf size": _from(np.sqrt(rows) / 8, (1, 5, 20)), "inputs a split": ("square root", "half")}


BASELINES = {
    "knn": BaselineEstimator("Nearest neighbours", _knn, _knn_options, most_rows=REFERENCE_ROWS[2], cheap_rows=2_000),
    "nn": NETWORK,
    "cart": BaselineEstimator("CART", _cart, _cart_options, cheap_rows=SEARCH_ROWS),
    "logistic": BaselineEstimator(
        "Logistic regression", _logistic, _logistic_options, most_rows=12_000, cheap_rows=SEARCH_ROWS
    ),
    "boosting": BaselineEstimator("Gradient boosting", _boosting, _boosting_options),
    "forest": BaselineEstimator("Random forest", _forest, _forest_options, most_rows=20_000),
    "deep": DEEP,
}


def chosen_baselines(names: Iterable[str]) -> tuple[dict[str, BaselineEstimator], tuple[Finding, ...]]:
    """The baselines that can run, and a notice on any that cannot. Only asking for all of them excuses one."""
    chosen = {name: BASELINES[name] for name in names}
    if "deep" not in chosen or find_spec("torch"):
        return chosen, ()
    if len(chosen) < len(BASELINES):
        raise InputError("The baseline 'deep' cannot run: it needs PyTorch. Install it with: pip install torch")
    del chosen["deep"]
    return chosen, (Finding("baseline.no_torch"),)
