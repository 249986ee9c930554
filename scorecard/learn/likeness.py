"""Number columns that say much the same, such as two months' bills. Their points must go the same way."""

import re
from dataclasses import dataclass

import numpy as np

from scorecard.learn.sample import Sample
from scorecard.learn.teacher import Teacher

_ALIKE, _ALIKE_IN_A_SERIES = 0.77, 0.3  # rank correlations; the names of a series differ only in their digits


@dataclass(frozen=True)
class Likeness:
    first: str
    second: str
    sign: int  # -1 if one rises as the other falls

    def opposed(self, first: tuple[int, ...], second: tuple[int, ...]) -> bool:
        """Whether the two columns pull opposite ways, given the ways that each one's points go."""
        return bool(first and second) and first != self.mirrored(second)

    def mirrored(self, course: tuple[int, ...]) -> tuple[int, ...]:
        """The course of one column's points, as the other's would be."""
        return tuple(self.sign * way for way in course[:: self.sign])


def likenesses(sample: Sample, teacher: Teacher) -> list[Likeness]:
    """The teacher has counted every pair of bins already, so the correlations take no pass over the rows."""
    ranks = np.zeros((sample.codes.bins, len(sample.columns)))
    for column, (bins, span) in enumerate(zip(sample.columns, sample.codes.spans, strict=True)):
        if bins.input.kind == "number" and not bins.protection.age:
            weights = sample.weights[span][: bins.ordered]
            ranks[span, column][: bins.ordered] = (weights.cumsum() - weights / 2) / (weights.sum() + 1e-12) - 0.5
    together = ranks.T @ teacher.hessian @ ranks
    spreads = np.sqrt(together.diagonal().clip(0) + 1e-9)
    correlations = np.triu(together / spreads / spreads[:, None], 1)
    names = [bins.input.name for bins in sample.columns]
    series = [re.sub(r"\d+", "", name) for name in names]
    return [
        Likeness(names[first], names[second], int(np.sign(correlations[first, second])))
        for first, second in np.argwhere(abs(correlations) >= _ALIKE_IN_A_SERIES).tolist()
        if abs(correlations[first, second]) >= _ALIKE or (series[first] == series[second] and len(series[first]) > 2)
    ]
