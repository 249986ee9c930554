"""The outcome that a decision predicts, by which a loan counts as upgraded or downgraded.

It is *upgraded* if predicted above its real outcome: a better grade, or bad yet approved. It is *downgraded* if
predicted below: a worse grade, or good yet not approved.
"""

import numpy as np
from numpy.typing import NDArray

from scorecard.model.model import Decided, Model


def predicted_levels(model: Model, decided: Decided) -> NDArray[np.intp]:
    if not model.outcome.graded:
        return decided.approved.astype(np.intp)
    return np.array([model.outcome.names.index(grade.name) for grade in model.policy.grades])[decided.grades]
