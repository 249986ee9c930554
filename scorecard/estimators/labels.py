"""scikit-learn's X, y and sample_weight as a book. Messages use the phrases that its estimator checks look for."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from scorecard.errors import InputError, listed
from scorecard.intake.book import Book
from scorecard.intake.formulas import read_formulas, with_formula_columns
from scorecard.intake.intake import at_true_rate
from scorecard.intake.kinds import Columns, type_column
from scorecard.io.sheet import Sheet
from scorecard.learn.arrays import Floats, Ints
from scorecard.learn.formulas import describe_formulas
from scorecard.learn.orderings import DIRECTIONS
from scorecard.model.inputs import Outcome
from scorecard.settings.settings import Settings
from scorecard.values.categories import match
from scorecard.values.names import find_column
from scorecard.values.text import spell
from scorecard.words.vocabulary import topics_of_value


@dataclass(frozen=True)
class Labels:
    outcome: Outcome
    classes: np.ndarray  # sorted, as scikit-learn has them
    class_levels: Ints  # the outcome level of each class
    levels: Ints  # that of each row
    guessed: bool  # nothing but a convention says which outcomes are the bad ones


def without_rejects(frame: pd.DataFrame, y: Any, sample_weight: Any, bad: Hashable) -> tuple[pd.DataFrame, Any, Any]:
    """Among three labels or more, one that plainly means turned down is no outcome, so its rows are left out."""
    if np.ndim(cells := np.asarray(y)) != 1 or cells.dtype.kind not in "OU":
        return frame, y, sample_weight
    labels = pd.unique(cells).tolist()
    rejects = [label for label in labels if label != bad and "rejected" in topics_of_value(str(label))]
    if not rejects or len(labels) - len(rejects) < 2:
        return frame, y, sample_weight
    weights, kept = _weights(sample_weight, len(cells)), ~pd.Series(cells).isin(rejects).to_numpy()
    check_consistent_length(frame, cells, weights)
    return frame[kept].reset_index(drop=True), pd.Series(cells[kept], name=getattr(y, "name", None)), weights[kept]


def read_labels(y: Any, frame: pd.DataFrame, bad: Hashable, order: Sequence[Hashable] | None) -> Labels:
    if y is None:
        raise InputError("Fitting requires y to be passed, but the target y is None.")
    if order is None and getattr(getattr(y, "dtype", None), "ordered", False) and len(y.dtype.categories) > 2:
        order = y.dtype.categories
    column = str(getattr(y, "name", None) or "y")
    codes, classes = pd.factorize(column_or_1d(y, warn=True), sort=True)
    if (codes < 0).any() or (classes.dtype.kind == "f" and np.isinf(classes).any()):
        raise InputError("Input y contains NaN or infinity. Leave out the loans that have no outcome yet.")
    classes = np.array(classes.tolist()) if classes.dtype == object and not isinstance(classes[0], str) else classes
    check_classification_targets(np.repeat(classes, 3))  # a list of classes alone would look like a list of ids
    names = [spell(label) for label in classes.tolist()]
    if len(names) < 2:
        raise InputError(f"y holds one class only, {listed(names)}, so there is nothing to tell apart.")
    check_consistent_length(frame, codes)
    guessed = order is None and (len(names) > 2 or (bad is None and match(["bad"], names)[0] < 0))
    if order is None and len(names) > 2:
        order = classes[_order_shown(frame, codes)].tolist() if isinstance(classes[0], str) else classes[::-1].tolist()
    if order is not None:
        ranked = [spell(label) for label in order]
        last_bad = 0 if bad is None else _position(bad, ranked[:-1], "The grades that can be bad")
    else:
        worst = _usual_bad(classes, codes) if bad is None else _position(bad, names, "The labels of y")
        ranked, last_bad = [names[worst], names[1 - worst]], 0
    if len(set(ranked)) < len(ranked):
        raise InputError(f"Each label must stand once among {listed(ranked)}.")
    class_levels = np.array([_position(name, ranked, "The grades in `order`") for name in names])
    outcome = Outcome(column, tuple(ranked[: last_bad + 1]), tuple(ranked[last_bad + 1 :]), graded=order is not None)
    return Labels(outcome, classes, class_levels, class_levels[codes], guessed)


def check_bad_is_known(labels: Labels, settings: Settings) -> None:
    """A wrong guess only makes the printed model read backward, unless a setting speaks of bad loans or of risk."""
    needs = ["true_bad_rate"] * (settings.true_bad_rate is not None)
    needs += [f"the `risk` of {name!r}" for name, controls in settings.columns.items() if controls.risk in DIRECTIONS]
    if labels.guessed and needs:
        fix = "`order`, the grades from worst to best" if labels.outcome.graded else "`bad`, the label of a bad loan"
        raise InputError(
            f"To apply {needs[0]}, give {fix}. The labels are {listed(map(spell, labels.classes.tolist()))}. "
            "An ensemble such as VotingClassifier first recodes labels to 0, 1 and so on, in sorted order."
        )


def _usual_bad(classes: np.ndarray, codes: Ints) -> int:
    if not isinstance(classes[0], str):
        return 1
    (called_bad,) = match(["bad"], classes)
    return int(called_bad if called_bad >= 0 else np.bincount(codes).argmin())


def _order_shown(frame: pd.DataFrame, codes: Ints) -> Ints:
    """The classes along the axis on which their applicants differ most (correspondence analysis), rarer end first."""
    rows, tables = np.bincount(codes), []
    for _, cells in frame.infer_objects().items():
        values = np.ceil(cells.rank(pct=True) * 5) if pd.api.types.is_numeric_dtype(cells) else cells.astype("str")
        bins, distinct = pd.factorize(values, use_na_sentinel=False)
        counts = np.bincount(codes * len(distinct) + bins, minlength=len(rows) * len(distinct)).reshape(len(rows), -1)
        expected = np.outer(rows, counts.sum(axis=0)) / len(codes)
        tables.append((counts - expected) / np.sqrt(expected))
    surplus = np.hstack(tables)
    order = np.argsort(np.linalg.eigh(surplus @ surplus.T)[1][:, -1] / np.sqrt(rows), kind="stable")
    return min(order, order[::-1], key=lambda ends: (rows[ends[0]], ends[0]))


def _position(label: Hashable, names: list[str], what: str) -> int:
    if spell(label) not in names:
        raise InputError(f"{what} are {listed(names)}, which lack {label!r}.")
    return names.index(spell(label))


def column_settings(frame: pd.DataFrame, columns: Mapping | None, special: Any) -> dict[str, dict[str, Any]]:
    """The controls by column: an ordered categorical's order, then `columns`, then special codes given by column."""
    columns = columns or {}
    if not (isinstance(columns, Mapping) and all(isinstance(controls, Mapping) for controls in columns.values())):
        raise InputError('`columns` takes a dict for each column, such as {"income": {"risk": "falls"}}.')
    by_header: dict[str, dict[str, Any]] = {
        str(name): {"order": [spell(level) for level in dtype.categories]}
        for name, dtype in frame.dtypes.items()
        if isinstance(dtype, pd.CategoricalDtype) and dtype.ordered
    }
    by_column = {name: {"special": codes} for name, codes in special.items()} if isinstance(special, Mapping) else {}
    for name, controls in (*columns.items(), *by_column.items()):
        codes = controls.get("special", {})
        codes = codes if isinstance(codes, Mapping) else dict.fromkeys(np.ravel(codes).tolist(), "")
        header = str(name if "formula" in controls else find_column(frame.columns, str(name)))
        known = by_header.get(header, {})
        by_header[header] = known | dict(controls) | {"special": dict(codes) | known.get("special", {})}
    return by_header


def to_book(frame: pd.DataFrame, labels: Labels, sample_weight: Any, settings: Settings) -> Book:
    """Rows of no weight are left out, as are dates, which are never inputs."""
    weights = _weights(sample_weight, len(labels.levels))
    check_consistent_length(frame, labels.levels, weights)
    if frame.columns.has_duplicates:
        raise InputError(f"Rename the columns that share a name: {listed(frame.columns[frame.columns.duplicated()])}.")
    sheet, levels = Sheet(frame, "", "X"), labels.levels
    if not weights.all():
        held = weights > 0
        sheet, levels, weights = Sheet(frame[held].reset_index(drop=True), "", "X"), levels[held], weights[held]
    if levels.min() == levels.max():
        raise InputError("Only one class has any weight, so there is nothing to tell apart.")
    sheet = with_formula_columns(sheet, settings)
    read = {name: type_column(sheet, name, settings.column(name)) for name in sheet.frame.columns}
    columns = Columns(
        {name: kind for name, (kind, _) in read.items()}, {name: cells for name, (_, cells) in read.items()}
    )
    formulas, parts = read_formulas(sheet, columns, dict.fromkeys(read, "candidate"), settings)
    typed = {name: cells for name, cells in columns.values.items() if columns.kinds[name] != "date"}
    weights = at_true_rate(weights, levels < labels.outcome.bad_levels, settings.true_bad_rate)
    percents = frozenset(name for name, kind in columns.kinds.items() if kind == "number" and sheet.in_percent(name))
    frame, protected = pd.DataFrame(typed, sheet.frame.index, copy=False), pd.DataFrame(index=sheet.frame.index)
    book = Book(
        frame,
        tuple(typed),
        labels.outcome,
        levels,
        weights,
        protected,
        percents=percents,
        formulas=formulas,
        parts=parts,
    )
    return describe_formulas(book, settings)


def _weights(sample_weight: Any, rows: int) -> Floats:
    if sample_weight is None:
        return np.ones(rows)
    given = np.full(rows, sample_weight) if np.isscalar(sample_weight) else sample_weight
    weights = check_array(given, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
    if weights.ndim != 1 or weights.min() < 0 or not weights.any():
        raise InputError("sample_weight needs one weight for each row, none negative and not all zero.")
    return weights
