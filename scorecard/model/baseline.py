"""What monitoring compares new applicants against, so that it needs no training data."""

from scorecard.model.data import Data


class Baseline(Data, frozen=True):
    rows: int
