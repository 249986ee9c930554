"""Whether a model still ranks and predicts as it did, on the loans that have an outcome."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from scorecard.model.baseline import Baseline
from scorecard.model.model import Model
from scorecard.stats.auc import Auc, auc
from scorecard.stats.backtest import MATERIAL_EXCESS, SIGNIFICANCE, BandTest, back_test
from scorecard.stats.estimates import Weights, Z

FEWEST_ROWS = 10
"""Of loans off the commonest outcome, for an AUC."""
MATERIAL_FALL = 0.02


@dataclass(frozen=True)
class Performance:
    rows: int
    bad_rate: float
    expected: float
    ripe: bool  # most loans have ended; until then the bad ones, which end early, inflate the bad rate
    auc: Auc
    fallen: bool
    worse: bool  # more loans went bad than predicted, by the back-test of all of them together
    better: bool
    grades: tuple[BandTest, ...]

    @property
    def understated(self) -> list[str]:
        return [grade.name for grade in self.grades if grade.understated and self.ripe]


def is_ripe(counts: pd.DataFrame) -> bool:
    """No outcome is expected of an applicant whom the model does not approve, or whom the lender turned down."""
    ended = counts["level"] >= 0
    return bool(
        counts["weight"][ended].sum() >= counts["weight"][~ended & counts["approved"] & ~counts["rejected"]].sum()
    )


def performance(model: Model, baseline: Baseline, counts: pd.DataFrame, fewest: int) -> Performance | None:
    """From a tally by `result`, `approved`, `rejected` and `level` (-1 for none). None with too few outcomes."""
    known = counts[counts["level"] >= 0]
    results, levels, weights = known["result"].to_numpy(np.int64), known["level"].to_numpy(np.intp), Weights.of(known)
    if (ranks := auc(levels, model.scorer.merit(results), weights, fewest=FEWEST_ROWS)) is None:
        return None
    fallen = (baseline.auc or 0) - ranks.value > max(
        MATERIAL_FALL, Z * math.hypot(ranks.error, baseline.auc_error or 0)
    )
    bad, chances = levels < model.outcome.bad_levels, model.scorer.probability_bad(results)
    names = [grade.name for grade in model.policy.grades]
    tests = back_test(names, model.judge(results)[1], bad, chances, weights, fewest)
    (whole,) = back_test(["all"], np.zeros(len(bad), np.intp), bad, chances, weights, 1)
    rate, ripe = whole.bad, is_ripe(counts)
    better = whole.p_value > 1 - SIGNIFICANCE and rate.value * MATERIAL_EXCESS < whole.expected
    return Performance(
        rate.total, rate.value, whole.expected, ripe, ranks, fallen, ripe and whole.understated, better, tests
    )
