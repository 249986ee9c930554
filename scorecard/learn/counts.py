"""Weighted counts of bins and of pairs of bins. After these, a search no longer depends on the number of rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from scorecard.learn.arrays import Floats, Ints


@dataclass(frozen=True)
class Codes:
    """Each row's bin in each column. Results list the bins of all columns end to end."""

    codes: Ints  # columns by rows
    sizes: tuple[int, ...]

    @classmethod
    def of(cls, columns: list[Ints], sizes: list[int], rows: int) -> "Codes":
        return cls(np.array(columns, np.intp).reshape(len(columns), rows), tuple(sizes))

    @cached_property
    def spans(self) -> list[slice]:
        """Where each column's bins stand among all."""
        ends = np.cumsum(self.sizes).tolist()
        return [slice(end - size, end) for size, end in zip(self.sizes, ends, strict=True)]

    @property
    def bins(self) -> int:
        return sum(self.sizes)

    def scores(self, effects: Floats) -> Floats:
        """For each row, the sum of its bins' effects."""
        scores = np.zeros(self.codes.shape[1])
        for codes, span in zip(self.codes, self.spans, strict=True):
            scores += effects[span].take(codes, mode="clip")  # clipping is quicker than checking bounds
        return scores

    def totals(self, values: Floats) -> Floats:
        """For each bin, the sum of its rows' values."""
        totals = np.zeros(self.bins)
        for codes, span, size in zip(self.codes, self.spans, self.sizes, strict=True):
            totals[span] = np.bincount(codes, values, size)
        return totals

    def pair_totals(self, values: Floats) -> Floats:
        """For each two bins, the sum of the values of the rows that are in both."""
        table = np.diag(self.totals(values))
        for first, (span, size) in enumerate(zip(self.spans, self.sizes, strict=True)):
            widest = max(self.sizes[:first], default=0)
            shifted = self.codes[first] * widest
            for codes, other in zip(self.codes[:first], self.spans, strict=False):
                block = np.bincount(shifted + codes, values, size * widest).reshape(size, widest)
                table[span, other] = block[:, : other.stop - other.start]
                table[other, span] = table[span, other].T
        return table


def distinct(columns: list[Ints], sizes: list[int], rows: int) -> tuple[Codes, Ints]:
    """The distinct rows of these columns, and which of them each row is."""
    keys, room = np.zeros(rows, np.intp), 1
    for codes, size in zip(columns, sizes, strict=True):
        if room * size > 2**62:
            keys, room = pd.factorize(keys)[0], rows
        keys *= size
        keys += codes
        room *= size
    which, kinds = pd.factorize(keys)
    example = np.zeros(len(kinds), np.intp)
    example[which] = np.arange(rows)
    return Codes.of([codes[example] for codes in columns], sizes, len(kinds)), which
