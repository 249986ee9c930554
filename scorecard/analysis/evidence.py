"""Weight of evidence and information value, for any way of sorting loans into bins.

Weight of evidence is ln(share of goods / share of bads), so higher is safer. Counts are rows; all else is weighted.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtri, ndtri

from scorecard.intake.book import Book
from scorecard.stats.estimates import Estimate, Floats, Rate, Weights, effective_rows, rate

Codes = NDArray[np.intp]

WEAK = 0.02
"""The conventional information value under which a characteristic tells next to nothing."""
_LEAST_VARIANCE = 2.0  # of a bin's bad loans, for a chi-square test to hold


@dataclass(frozen=True)
class Tally:
    """The loans of each bin, in two rows: the good ones, then the bad ones."""

    rows: NDArray[np.intp]
    sums: Floats
    squares: Floats

    @classmethod
    def of(cls, codes: Codes, size: int, book: Book) -> "Tally":
        cells = codes + size * book.bad
        sums, squares = (np.bincount(cells, by, 2 * size).astype(float) for by in (book.weights, book.weights**2))
        return cls(np.bincount(cells, minlength=2 * size).reshape(2, -1), sums.reshape(2, -1), squares.reshape(2, -1))

    @property
    def shares(self) -> Floats:
        return self.sums.sum(axis=0) / self.sums.sum()

    @property
    def woe(self) -> Floats:
        return self.woe_of(self.sums)

    def woe_of(self, sums: Floats) -> Floats:
        """A bin with no good or no bad loan counts half a loan more of each, so that its weight is finite."""
        if not self.sums.sum(axis=1).all():
            return np.zeros(sums.shape[1])
        half = self.sums.sum(axis=1, keepdims=True) / self.rows.sum(axis=1, keepdims=True) / 2
        goods, bads = (sums + half * (sums <= 0).any(axis=0)) / sums.sum(axis=1, keepdims=True)
        return np.where(sums.any(axis=0), np.log(goods / bads), 0.0)

    @property
    def information_value(self) -> float:
        return self.information_in(self.woe)

    def information_in(self, woe: Floats) -> float:
        goods, bads = self.sums / np.maximum(self.sums.sum(axis=1, keepdims=True), 1e-300)
        return float((goods - bads) @ woe)

    def explained_by(self, codes: Codes, risks: Floats, weights: Floats) -> float:
        """The part of the information value that these probabilities of a bad outcome already foresee."""
        expected = [np.bincount(codes, weights * chance, self.rows.shape[1]) for chance in (1 - risks, risks)]
        return self.information_in(self.woe_of(np.array(expected)))

    def is_misjudged(self, codes: Codes, risks: Floats, weights: Floats) -> bool:
        """Whether the bins' bad loans differ from these probabilities far beyond chance, apart from their level."""
        size = self.rows.shape[1]
        expected, variances = (
            np.bincount(codes, by, size) for by in (weights * risks, weights**2 * risks * (1 - risks))
        )
        if (judged := variances >= _LEAST_VARIANCE * np.mean(weights**2)).sum() < 2:
            return False
        gaps, variances = (self.sums[1] - expected)[judged], variances[judged]
        chi_square = (gaps**2 / variances).sum() - gaps.sum() ** 2 / variances.sum()
        return bool(chi_square > chdtri(len(gaps) - 1, 0.001))

    def by_chance(self, beaten: float) -> float:
        """The information value that a column of noise in these bins beats with this probability."""
        freedom = max(np.count_nonzero(self.rows.sum(axis=0)) - 1, 1)
        return float(chdtri(freedom, beaten) * self._noise)

    def lead(self, points: Floats) -> Estimate | None:
        """How many more points a good loan earns than a bad one, on average, with a 95% interval."""
        if not self.sums.sum(axis=1).all():
            return None
        good, bad = self.sums @ points / self.sums.sum(axis=1)
        variance = self.shares @ (points - self.shares @ points) ** 2
        reach = float(ndtri(0.975) * np.sqrt(variance * self._noise))
        return Estimate(gap := float(good - bad), gap - reach, gap + reach)

    def bad_rate(self, place: int) -> Rate | None:
        both = Weights(self.sums[:, place], self.squares[:, place], self.rows[:, place])
        return rate(np.array([False, True]), np.array([True, True]), both)

    @property
    def _noise(self) -> float:
        """The variance of a difference between the means of good and of bad loans, for a variance of 1."""
        weights = Weights(self.sums, self.squares, self.rows)
        return sum(1 / max(effective_rows(weights[np.array(side)]), 1) for side in (0, 1))


@dataclass(frozen=True)
class Bin:
    """Some values of a column. The rates are None where too few loans hold them."""

    values: str
    rows: int
    share: float
    bad_rate: float | None
    interval: tuple[float, float] | None
    woe: float | None

    @property
    def quoted(self) -> str:
        """The values as a sentence cites them. A category may bring quotation marks of its own."""
        if self.values.startswith("“") and self.values.find("”") == len(self.values) - 1:
            return self.values
        return f"“{self.values.replace('“', '‘').replace('”', '’')}”"


def bins_of(names: list[str], tally: Tally) -> list[Bin]:
    """The tally's first bins, as many as there are names."""
    bins = []
    for place, (name, share, woe) in enumerate(zip(names, tally.shares.tolist(), tally.woe.tolist(), strict=False)):
        bad = tally.bad_rate(place)
        figures = (bad.value, (bad.low, bad.high), woe) if bad else (None, None, None)
        bins.append(Bin(name, int(tally.rows[:, place].sum()), share, *figures))
    return bins
