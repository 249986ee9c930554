"""The card and the tree as scikit-learn classifiers. They fit the columns given; screening belongs to a build."""

import dataclasses
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from msgspec.structs import replace
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from scorecard.estimators.labels import check_bad_is_known, column_settings, read_labels, to_book, without_rejects
from scorecard.intake.book import Book
from scorecard.learn.arrays import Floats
from scorecard.learn.fit import fit_card, fit_tree
from scorecard.model.card import Card
from scorecard.model.model import Model
from scorecard.model.tree import Tree
from scorecard.monitor.baseline import baseline
from scorecard.policy.decide import make_model
from scorecard.settings.load import load_settings
from scorecard.settings.settings import Settings

Special = Sequence[float] | Mapping[str, Sequence[float] | Mapping[float, str]] | None
Columns = Mapping[str, Mapping[str, Any]] | None

_SHARED = """
    special : list of numbers, or dict
        Codes that stand for a situation, not an amount: for all columns, or by column as a list or as
        ``{code: meaning}``.
    columns : dict
        By column, the controls of ``[columns.NAME]`` in a settings file, such as ``{"income": {"risk": "falls"}}``.
        The columns of an array are called x0, x1 and so on.
    bad : label
        The bad outcome or, with grades, the best grade that counts as bad. It sets which way the printed model reads
        and changes no probability. By default it is the greater of two numbers; of two words, "bad" or else the rarer.
        With `true_bad_rate` or a direction of `risk`, where a wrong guess would change probabilities, it must be given.
    order : list of labels
        Grades from worst to best. By default an ordered categorical keeps its order, a greater number is worse, and
        words are put in the order that the data shows, the rarer end being worst. Give it before printing a model.
    true_bad_rate : float
        The bad rate of the population, if bad loans were oversampled.
    random_state : int
        Picks the rows on which a very large book is searched.
"""


class _Classifier(ClassifierMixin, BaseEstimator):
    _training: tuple[Book, Settings] | None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit to raw columns: numbers, text and blanks as they come."""
        frame = self._frame(X, reset=True)
        given = self.get_params()
        if given["order"] is None and not getattr(getattr(y, "dtype", None), "ordered", False):
            frame, y, sample_weight = without_rejects(frame, y, sample_weight, given["bad"])
        labels = read_labels(y, frame, given.pop("bad"), given.pop("order"))
        seed, special = given.pop("random_state"), given.pop("special")
        settings = load_settings(
            **given | {"columns": column_settings(frame, given["columns"], special)},
            special=None if isinstance(special, Mapping) else special,
            seed=seed if isinstance(seed, int | np.integer) else check_random_state(seed).randint(2**31),
        )
        check_bad_is_known(labels, settings)
        self._learn(book := to_book(frame, labels, sample_weight, settings), settings)
        columns = [input.name for input in self._scorer.inputs]
        self._training = dataclasses.replace(book, frame=book.frame[columns].copy(), inputs=tuple(columns)), settings
        self.classes_, self._class_levels = labels.classes, labels.class_levels
        return self

    @property
    def model_(self) -> Model:
        """A whole draft model, with cut-offs and reasons. It is made when first asked for, to keep `fit` quick."""
        check_is_fitted(self)
        if self._training is not None:
            book, settings = self._training
            model = make_model(self._scorer, book, settings, trial=True)
            self._model, self._training = replace(model, baseline=baseline(model, book, model, None)), None
        return self._model

    def __getstate__(self) -> dict[str, Any]:
        """A copy holds the finished model, and none of the applicants' rows that were kept to make it."""
        if self.__sklearn_is_fitted__():
            _ = self.model_
        return dict(super().__getstate__())

    def predict_proba(self, X: Any) -> Floats:
        """The probability of each of `classes_`, from the printed points or the printed rule."""
        check_is_fitted(self)
        shares = self._scorer.shares(self._scorer.results(self._frame(X, reset=False)))
        if shares.shape[1] == len(self.classes_):
            return shares[:, self._class_levels]
        shares = shares[:, self._class_levels] + 1e-12  # a grade that training lacked is no class
        return shares / shares.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> np.ndarray:
        """The likeliest class. A lending decision needs a cut-off on `predict_proba` instead."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def _frame(self, X: Any, reset: bool) -> pd.DataFrame:
        cells = np.array(X, dtype=object) if isinstance(X, list) else X  # numbers must not turn into text
        is_frame = isinstance(X, pd.DataFrame) and all(X.shape)
        cells = validate_data(self, cells, reset=reset, skip_check_array=is_frame, dtype=None, ensure_all_finite=False)
        if reset:
            self._names = [str(name) for name in getattr(X, "columns", (f"x{i}" for i in range(cells.shape[1])))]
        return pd.DataFrame(cells).set_axis(self._names, axis=1).reset_index(drop=True)

    def _learn(self, book: Book, settings: Settings) -> None:
        raise NotImplementedError

    @property
    def _scorer(self) -> Card | Tree:
        raise NotImplementedError

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "classes_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


class ScorecardClassifier(_Classifier):
    __doc__ = f"""A points card.

    After fitting, `model_` is a whole draft model, as `scorecard.load` returns one.
    `card_` is its card, and `n_lines_` the number of lines.

    Parameters
    ----------
    max_lines : int
        The most lines to print.
    min_bin : float
        The fewest rows in a line, or their share if under 1.
    base_score, base_odds, points_to_double : numbers
        At `base_score` points the odds are `base_odds` good to one bad, and they double every `points_to_double`.
    score_range : two numbers
        The lowest and highest possible scores, in place of `base_score` and `points_to_double`.\
{_SHARED}"""

    def __init__(
        self,
        max_lines: int = 40,
        *,
        min_bin: float | None = None,
        base_score: int = 600,
        base_odds: float = 50.0,
        points_to_double: float = 20.0,
        score_range: tuple[int, int] | None = None,
        special: Special = None,
        columns: Columns = None,
        bad: Hashable = None,
        order: Sequence[Hashable] | None = None,
        true_bad_rate: float | None = None,
        random_state: Any = 0,
    ) -> None:
        self.max_lines, self.min_bin = max_lines, min_bin
        self.score_range = score_range
        self.base_score, self.base_odds, self.points_to_double = base_score, base_odds, points_to_double
        self.special, self.columns, self.bad, self.order = special, columns, bad, order
        self.true_bad_rate, self.random_state = true_bad_rate, random_state

    def _learn(self, book: Book, settings: Settings) -> None:
        self.card_ = fit_card(book, settings)
        self.n_lines_ = self.card_.n_lines

    @property
    def _scorer(self) -> Card:
        return self.card_


class RuleTreeClassifier(_Classifier):
    __doc__ = f"""A short tree of lending rules.

    After fitting, `model_` is a whole draft model, as `scorecard.load` returns one.
    `tree_` is its tree, and `n_rules_` the number of rules.

    Parameters
    ----------
    max_rules : int
        The most rules to print.
    max_depth : int
        The most questions on the way to a rule.
    min_leaf : float
        The fewest rows in a rule, or their share if under 1.\
{_SHARED}"""

    def __init__(
        self,
        max_rules: int = 12,
        max_depth: int = 4,
        *,
        min_leaf: float | None = None,
        special: Special = None,
        columns: Columns = None,
        bad: Hashable = None,
        order: Sequence[Hashable] | None = None,
        true_bad_rate: float | None = None,
        random_state: Any = 0,
    ) -> None:
        self.max_rules, self.max_depth, self.min_leaf = max_rules, max_depth, min_leaf
        self.special, self.columns, self.bad, self.order = special, columns, bad, order
        self.true_bad_rate, self.random_state = true_bad_rate, random_state

    def _learn(self, book: Book, settings: Settings) -> None:
        self.tree_ = fit_tree(book, settings)
        self.n_rules_ = len(self.tree_.rules)

    @property
    def _scorer(self) -> Tree:
        return self.tree_
