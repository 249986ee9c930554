"""What a card and a tree have in common. Higher merit is better."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.model.cells import Applicants, grids
from scorecard.model.condition import Condition
from scorecard.model.data import Data
from scorecard.model.inputs import Input, Outcome


class Scorer(Data, frozen=True):
    """Gives each applicant an integer *result*: a card's score or a tree's rule number. It makes no decision."""

    inputs: tuple[Input, ...]  # only the columns that a condition tests
    outcome: Outcome

    def conditions(self) -> Iterator[Condition]:
        raise NotImplementedError

    def evaluate(self, applicants: Applicants) -> NDArray[np.int64]:
        raise NotImplementedError

    def shares(self, results: NDArray[np.int64]) -> NDArray[np.float64]:
        """For each result, the probability of each outcome level, worst first."""
        raise NotImplementedError

    def probability_bad(self, results: NDArray[np.int64]) -> NDArray[np.float64]:
        raise NotImplementedError

    def merit(self, results: NDArray[np.int64]) -> NDArray[np.float64]:
        """What ranks applicants, in the model's own units."""
        raise NotImplementedError

    def input(self, name: str) -> Input:
        return next(input for input in self.inputs if input.name == name)

    def locate(self, frame: pd.DataFrame) -> Applicants:
        return Applicants(frame, grids(self.inputs, self.conditions()))

    def results(self, frame: pd.DataFrame) -> NDArray[np.int64]:
        return self.evaluate(self.locate(frame))
