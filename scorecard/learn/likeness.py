"""Number columns that say much the same, such as two months' bills. Their points must go the same way."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from scorecard.intake.book import Book
from scorecard.learn.inputs import is_judged
from scorecard.model.inputs import Input

_FEWEST_ROWS, _MOST_ROWS = 30, 2000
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


def likenesses(book: Book, inputs: Iterable[Input]) -> list[Likeness]:
    """Each two columns are compared on the rows in which both hold amounts."""
    inputs = [input for input in inputs if input.kind == "number" and input.name not in book.ages]
    rows, names = np.flatnonzero(book.weights), [input.name for input in inputs]
    rows = rows[:: len(rows) // _MOST_ROWS + 1]
    ranks, held = np.zeros((2, len(inputs), len(rows)))
    for column, input in enumerate(inputs):
        numbers = book.frame[input.name].to_numpy(np.float64)[rows]
        held[column] = plain = is_judged(numbers, input)
        _, which, times = np.unique(numbers[plain], return_inverse=True, return_counts=True)
        ranks[column, plain] = (times.cumsum() - times / 2 - times.sum() / 2)[which]
    squares = ranks**2 @ held.T
    correlations = np.triu(ranks @ ranks.T / np.sqrt(squares * squares.T + 1e-9) * (held @ held.T >= _FEWEST_ROWS), 1)
    series = [re.sub(r"\d+", "", name) for name in names]
    return [
        Likeness(names[first], names[second], int(np.sign(correlations[first, second])))
        for first, second in np.argwhere(abs(correlations) >= _ALIKE_IN_A_SERIES).tolist()
        if abs(correlations[first, second]) >= _ALIKE or (series[first] == series[second] and len(series[first]) > 2)
    ]
