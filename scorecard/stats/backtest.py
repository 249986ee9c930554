"""The back-test: whether each band of loans went bad more often than predicted, by the Jeffreys test."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import betainc

from scorecard.stats.estimates import Floats, Mask, Rate, Weights, effective_rows, rate

SIGNIFICANCE = 0.01
"""Shared among the bands."""
MATERIAL_EXCESS = 1.1


@dataclass(frozen=True)
class BandTest:
    name: str
    expected: float  # the mean predicted probability of a bad outcome
    bad: Rate
    p_value: float  # small if that probability understates the bad rate
    understated: bool


def back_test(
    names: Sequence[str],
    bands: NDArray[np.intp],
    bad: Mask,
    probability: Floats,
    weights: Weights | Floats,
    fewest: int,
) -> tuple[BandTest, ...]:
    """`bands` holds positions in `names`. A band of under `fewest` loans is left out."""
    weights, tests = Weights.of(weights), []
    for place, name in enumerate(names):
        rows = bands == place
        if (observed := rate(bad, rows, weights)) and observed.total >= fewest:
            size, expected = effective_rows(weights[rows]), weights[rows].mean(probability[rows])
            p_value = jeffreys(size * observed.value, size, expected)
            understated = p_value < SIGNIFICANCE / len(names) and observed.value > MATERIAL_EXCESS * expected
            tests.append(BandTest(name, expected, observed, p_value, understated))
    return tuple(tests)


def jeffreys(bads: float, total: float, probability: float) -> float:
    """The p-value of the Jeffreys test. A small one says that `probability` understates the bad rate."""
    return float(betainc(bads + 0.5, total - bads + 0.5, min(max(probability, 0.0), 1.0)))
