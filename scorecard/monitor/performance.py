"""Whether a model still ranks and predicts as it did, on the loans that have an outcome."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.metrics import Z, concordance, influence, jeffreys
from scorecard.model.baseline import Baseline
from scorecard.model.model import Model

FEWEST_ROWS = 10
"""Of loans on each side of some grade for an AUC, and of loans in a grade for its bad rate."""
MATERIAL_FALL = 0.02
MATERIAL_EXCESS = 1.1
SIGNIFICANCE = 0.01


@dataclass(frozen=True)
class GradeTest:
    grade: str
    rows: int
    expected: float  # the mean predicted probability of bad
    bad_rate: float
    p_value: float
    understated: bool


@dataclass(frozen=True)
class Performance:
    rows: int
    bad_rate: float
    expected: float
    ripe: bool  # most loans have ended; until then the bad ones, which end early, inflate the bad rate
    auc: float
    interval: tuple[float, float]
    fallen: bool
    grades: tuple[GradeTest, ...]


def can_rank(levels: NDArray[np.intp], rows: NDArray) -> bool:
    """Whether some boundary between outcomes has enough loans on both sides for an AUC."""
    or_worse = np.bincount(levels, rows).cumsum()
    return bool((np.minimum(or_worse, rows.sum() - or_worse) >= FEWEST_ROWS).any())


def is_ripe(counts: pd.DataFrame) -> bool:
    """An applicant whom the model does not approve is not expected to have an outcome."""
    ended = counts["level"] >= 0
    return bool(counts["weight"][ended].sum() >= counts["weight"][~ended & counts["approved"]].sum())


def performance(model: Model, baseline: Baseline, counts: pd.DataFrame) -> Performance | None:
    """`counts` has `result`, `approved`, `level` (-1 for no outcome yet) and the sums. None with too few outcomes."""
    known, ripe = counts[counts["level"] >= 0], is_ripe(counts)
    results, levels, rows = (known[name].to_numpy(np.int64) for name in ("result", "level", "rows"))
    if not can_rank(levels, rows):
        return None
    merit, weights, squares = model.scorer.merit(results), known["weight"].to_numpy(), known["squares"].to_numpy()
    auc = concordance(levels, merit, weights)
    error = math.sqrt((influence(levels, merit, weights) / weights) ** 2 @ squares)
    fallen = (baseline.auc or 0) - auc > max(MATERIAL_FALL, Z * math.hypot(error, baseline.auc_error or 0))
    known = known.assign(
        bads=weights * (levels < model.outcome.bad_levels), expected=weights * model.scorer.probability_bad(results)
    )[["rows", "weight", "squares", "bads", "expected"]]
    grades = model.policy.grades
    tests = tuple(
        _test(grades[position].name, own.sum(), len(grades), ripe)
        for position in range(len(grades))
        if (own := known[model.judge(results)[1] == position])["rows"].sum() >= FEWEST_ROWS
    )
    bad_rate, expected = (float(known[name].sum() / weights.sum()) for name in ("bads", "expected"))
    interval = (max(auc - Z * error, 0), min(auc + Z * error, 1))
    return Performance(int(rows.sum()), bad_rate, expected, ripe, auc, interval, fallen, tests)


def _test(grade: str, sums: pd.Series, tests: int, ripe: bool) -> GradeTest:
    size = sums["weight"] ** 2 / sums["squares"]
    bad_rate, expected = (float(sums[name] / sums["weight"]) for name in ("bads", "expected"))
    p_value = jeffreys(size * bad_rate, size, expected)
    understated = ripe and p_value < SIGNIFICANCE / tests and bad_rate > MATERIAL_EXCESS * expected
    return GradeTest(grade, int(sums["rows"]), expected, bad_rate, p_value, understated)
