"""Whether a model still ranks and predicts as it did, on the loans that have an outcome."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from scorecard.metrics import Z, concordance, influence, jeffreys
from scorecard.model.baseline import Baseline
from scorecard.model.model import Model

FEWEST_ROWS = 10
"""Of bad and of good loans for an AUC, and of loans in a grade for its bad rate."""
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
    auc: float
    interval: tuple[float, float]
    fallen: bool
    grades: tuple[GradeTest, ...]


def performance(model: Model, baseline: Baseline, counts: pd.DataFrame) -> Performance | None:
    """`counts` has `result`, `level` (-1 for no outcome yet) and `rows`. None with too few outcomes to judge."""
    known = counts[counts["level"] >= 0]
    results, levels, rows = (known[name].to_numpy(np.int64) for name in ("result", "level", "rows"))
    bads = rows * (levels < model.outcome.bad_levels)
    if min(bads.sum(), (rows - bads).sum()) < FEWEST_ROWS:
        return None
    merit = model.scorer.merit(results)
    auc = concordance(levels, merit, rows)
    error = math.sqrt((influence(levels, merit, rows) ** 2 / rows).sum())
    fallen = (baseline.auc or 0) - auc > max(MATERIAL_FALL, Z * math.hypot(error, baseline.auc_error or 0))
    expected, grades = rows * model.scorer.probability_bad(results), model.judge(results)[1]
    sums = zip(*(np.bincount(grades, part, len(model.policy.grades)) for part in (rows, bads, expected)), strict=True)
    tests = (
        _test(grade.name, int(total), float(bad), float(predicted), len(model.policy.grades))
        for grade, (total, bad, predicted) in zip(model.policy.grades, sums, strict=True)
        if total >= FEWEST_ROWS
    )
    interval = (max(auc - Z * error, 0), min(auc + Z * error, 1))
    return Performance(int(rows.sum()), float(bads.sum() / rows.sum()), auc, interval, fallen, tuple(tests))


def _test(grade: str, rows: int, bads: float, expected: float, tests: int) -> GradeTest:
    p_value = jeffreys(bads, rows, expected / rows)
    understated = p_value < SIGNIFICANCE / tests and bads > MATERIAL_EXCESS * expected
    return GradeTest(grade, rows, expected / rows, bads / rows, p_value, understated)
