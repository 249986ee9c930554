"""SHAP values: each input's part in an applicant's merit, against an explicit background of applicants.

A row's values sum to its merit minus the background's mean merit. They are in the model's own units.
"""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import comb

from scorecard.model.card import Card
from scorecard.model.cells import Applicants
from scorecard.model.tree import Rule, Tree
from scorecard.stats.estimates import Floats

Predictor = Callable[[pd.DataFrame], Floats]
"""Gives the merit of each row of a frame."""

CELLS_AT_ONCE = 4_000_000


def shap_values(scorer: Card | Tree, applicants: Applicants, background: Applicants) -> Floats:
    """One row for each applicant and one column for each of the scorer's inputs."""
    values = np.zeros((applicants.rows, len(scorer.inputs)), order="F")
    if isinstance(scorer, Card):
        for position, part in enumerate(scorer.characteristics):
            values[:, position] = part.points(applicants) - part.points(background).mean()
        return values
    # A tree is the sum of its rules, and a rule has one condition a column. So every column is one player,
    # whatever its categories, blanks and special codes.
    names = [input.name for input in scorer.inputs]
    for rule in scorer.rules:
        if rule.conditions:
            counts = np.bincount(_patterns(rule, background), minlength=2 ** len(rule.conditions))
            table = _rule_values(tuple(counts.tolist())) * scorer.merit(np.array([rule.number]))
            columns = [names.index(condition.column) for condition in rule.conditions]
            values[:, columns] += table[_patterns(rule, applicants)]
    return values


def _patterns(rule: Rule, applicants: Applicants) -> NDArray[np.intp]:
    """Which of a rule's conditions each applicant meets, as the bits of a number."""
    return np.sum([applicants.meet([when]) << bit for bit, when in enumerate(rule.conditions)], axis=0, dtype=np.intp)


@lru_cache(512)
def _rule_values(counts: tuple[int, ...]) -> Floats:
    """The exact values, for each pattern, of a rule worth 1, given how often the background holds each pattern.

    Against one background row, a mix of the two meets the rule once it has all the conditions that only the applicant
    meets, and until it gets any that only the background row meets. Shapley's value is the chance of tipping that.
    """
    depth = len(counts).bit_length() - 1
    met = (np.arange(len(counts))[:, None] >> np.arange(depth) & 1).astype(bool)
    applicant, background = met[:, None], met[None]
    gained, lost = applicant & ~background, ~applicant & background
    gains, losses = gained.sum(axis=2, keepdims=True), lost.sum(axis=2, keepdims=True)
    chance = (applicant | background).all(axis=2, keepdims=True) / comb(gains + losses, gains)
    values = chance * (gained / np.maximum(gains, 1) - lost / np.maximum(losses, 1))
    return np.average(values, axis=1, weights=counts)


def coalitions(players: int) -> int:
    """The calls of a black box that explain one row against one other."""
    return min(2**players, 4 * players + 2)


def black_box_values(
    predict: Predictor, rows: pd.DataFrame, against: Sequence[pd.DataFrame], players: Sequence[Sequence[str]], seed: int
) -> Floats:
    """Kernel SHAP for any model. Row i's background is row i of each frame in `against`.

    A player is one or more columns that move together; other columns keep the row's own values. shap sees one switch
    for each player and one output for each row, so the model is called in a few large batches and never row by row.
    """
    count, pool = len(rows), pd.concat([rows, *against], ignore_index=True)
    owner = {name: position for position, columns in enumerate(players) for name in columns}
    explained = np.tile(np.arange(count), len(against))
    other = count + np.arange(len(explained))

    def merits(switches: Floats) -> Floats:
        def column(name: Any) -> Any:
            on = switches[:, [owner[name]]] if name in owner else np.ones((len(switches), 1))
            return pool[name].array.take(np.where(on == 1, explained, other).ravel())

        mixed = pd.DataFrame({name: column(name) for name in pool}, copy=False)
        return np.reshape(predict(mixed), (len(switches), len(against), count)).mean(axis=1)

    def in_batches(switches: Floats) -> Floats:
        step = max(1, CELLS_AT_ONCE // (len(explained) * pool.shape[1]))
        return np.vstack([merits(switches[start : start + step]) for start in range(0, len(switches), step)])

    with _shap(seed) as shap:
        explainer = shap.KernelExplainer(in_batches, np.zeros((1, len(players))))
        values = explainer.shap_values(np.ones(len(players)), nsamples=coalitions(len(players)), l1_reg=False)
    return np.reshape(values, (len(players), count)).T


@contextmanager
def _shap(seed: int) -> Iterator[Any]:
    """The library, which is slow to import and draws from NumPy's global generator: seed it, then put it back."""
    state = np.random.get_state()  # noqa: NPY002
    np.random.seed(seed)  # noqa: NPY002
    try:
        with warnings.catch_warnings(action="ignore"):
            import shap

            yield shap
    finally:
        np.random.set_state(state)  # noqa: NPY002
