"""A points card. The score is the base plus one line's points for each characteristic; higher is safer."""

import math
from collections.abc import Iterator
from typing import Annotated

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from scorecard.errors import InputError
from scorecard.model.cells import Applicants, grids
from scorecard.model.condition import Condition
from scorecard.model.data import Data
from scorecard.model.scorer import Scorer

Points = Annotated[int, Meta(ge=-1_000_000, le=1_000_000)]
Positive = Annotated[float, Meta(ge=1e-6, le=1e6)]


class Scale(Data, frozen=True):
    """At `score` points the odds are `odds` good to one bad, and they double every `points_to_double`."""

    score: Points = 600
    odds: Positive = 50.0
    points_to_double: Positive = 20.0

    @property
    def factor(self) -> float:
        """Points per unit of log odds."""
        return self.points_to_double / math.log(2)

    @property
    def even(self) -> float:
        """The score at which good and bad are equally likely."""
        return self.score - self.factor * math.log(self.odds)

    def probability_bad(self, scores: NDArray[np.int64]) -> NDArray[np.float64]:
        return 1 / (1 + np.exp(np.minimum((scores - self.even) / self.factor, 700)))


class Line(Data, frozen=True):
    when: Condition
    points: Points
    counts: tuple[int, ...]  # training rows at each outcome level


class Characteristic(Data, frozen=True):
    """The lines of one input. Any value meets exactly one of them."""

    column: str
    lines: tuple[Line, ...]

    def locate(self, applicants: Applicants) -> NDArray[np.intp]:
        """The position of each applicant's line."""
        return self.spread(applicants, np.arange(len(self.lines)))

    def spread(self, applicants: Applicants, by_line: NDArray) -> NDArray:
        """One value for each line, as one value for each applicant."""
        owners = applicants.grids[self.column].owners([line.when for line in self.lines])
        return by_line[owners][applicants.cells[self.column]]

    def points(self, applicants: Applicants) -> NDArray[np.int64]:
        return self.spread(applicants, np.array([line.points for line in self.lines], np.int64))


class Card(Scorer, frozen=True):
    base: Points
    characteristics: tuple[Characteristic, ...]
    scale: Scale = Scale()
    # One for each boundary between outcome levels: the chance of level k or worse is the scale's probability
    # at score - shifts[k]. They never fall, and the one between bad and good is 0.
    shifts: tuple[Points, ...] = (0,)

    def __post_init__(self) -> None:
        by_column = grids(self.inputs, self.conditions())
        if [part.column for part in self.characteristics] != list(by_column):
            raise InputError("A card needs one characteristic for each input, in the same order.")
        for part in self.characteristics:
            if any(line.when.column != part.column for line in part.lines):
                raise InputError(f"A line of {part.column!r} tests another column.")
            by_column[part.column].owners([line.when for line in part.lines])
        shifts = list(self.shifts)
        if (
            len(shifts) != len(self.outcome.names) - 1
            or shifts != sorted(shifts)
            or shifts[self.outcome.bad_levels - 1]
        ):
            raise InputError("A card needs one shift between each two grades, rising, with 0 between bad and good.")

    @property
    def n_lines(self) -> int:
        return sum(len(part.lines) for part in self.characteristics)

    def conditions(self) -> Iterator[Condition]:
        return (line.when for part in self.characteristics for line in part.lines)

    def evaluate(self, applicants: Applicants) -> NDArray[np.int64]:
        scores = np.full(applicants.rows, self.base, np.int64)
        for part in self.characteristics:
            scores += part.points(applicants)
        return scores

    def shares(self, results: NDArray[np.int64]) -> NDArray[np.float64]:
        or_worse = self.scale.probability_bad(results[:, None] - np.array(self.shifts))
        return np.diff(or_worse, prepend=0, append=1)

    def probability_bad(self, results: NDArray[np.int64]) -> NDArray[np.float64]:
        return self.scale.probability_bad(results)

    def merit(self, results: NDArray[np.int64]) -> NDArray[np.float64]:
        return results.astype(np.float64)
