"""Who meets a knock-out. That never depends on the cut-off, so it can be known before the cut-off is set."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from scorecard.model.card import Card
from scorecard.model.cells import Applicants
from scorecard.model.policy import Grade, KnockOut
from scorecard.model.scorer import Scorer


def with_unknowns(applicants: Applicants) -> NDArray[np.bool_]:
    flagged = np.zeros(applicants.rows, bool)
    for name, grid in applicants.grids.items():
        flagged |= ~grid.known[applicants.cells[name]]
    return flagged


def passes(
    out: KnockOut, scorer: Scorer, results: NDArray[np.int64], grades: Sequence[Grade], positions: NDArray[np.intp]
) -> NDArray[np.bool_]:
    """Which results pass the tests on the score and the grade. `positions` holds each result's place in `grades`."""
    passed = np.ones(len(results), bool)
    if out.grades:
        passed &= np.array([grade.name in out.grades for grade in grades])[positions]
    if out.scores and isinstance(scorer, Card):
        passed &= (results >= out.scores.start) & (results < out.scores.stop)
    elif out.scores:
        passed &= np.isin(results, out.rules)
    return passed


def meeting(
    out: KnockOut, applicants: Applicants, flagged: NDArray[np.bool_], passed: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    met = applicants.meet(out.when, as_given=True)
    return met & passed & ~flagged if out.reads_result else met
