"""Typed frames as the matrices that the baselines learn from. An encoder sees only the rows that it is fitted on.

A value falls in a *cell*: a range of amounts, a category, a special code, blank, or the rest. The scalings:

- `risk`: one column an input, the shrunken log odds of its cell, so that a weak input hardly moves a distance;
- `standard`: amounts with their tails pulled in, standardised, and a 0/1 column for each other common cell;
- `min-max`: the same columns, with the amounts as they stand scaled from 0 to 1;
- `both`: `standard` and `risk` side by side;
- `order`, for trees: amounts in their own order with blanks below them all, and categories in order of risk.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import logit

from scorecard.intake.book import Book
from scorecard.settings.settings import Settings

MOST_INPUTS = 64
MOST_LEVELS = 100
MOST_FLAGS = 12

Matrix = NDArray[np.float32]
ColumnCells = tuple[NDArray[np.intp], NDArray[np.float64]]
"""Each value's cell, and the value as a number (NaN for a category or a blank)."""


class EncodedColumn:
    """One input's cells, with the risk of each."""

    def __init__(self, name: str, book: Book, specials: list[float]) -> None:
        values = book.frame[name]
        self.name, self.specials = name, specials
        self.numeric = not isinstance(values.dtype, pd.CategoricalDtype)
        if self.numeric:
            self._fit_amounts(values.to_numpy(), bins=int(np.clip(np.sqrt(len(book)) / 10, 4, 12)))
        else:
            counts = values.value_counts()
            self.levels = pd.Index(counts.index[counts.to_numpy() > 1][:MOST_LEVELS].astype("str"))
        self.ranges = len(self.cuts) + 1 if self.numeric else 0
        self.size = self.ranges + len(specials if self.numeric else self.levels) + 2
        self.fitted_on = self.read(book.frame)
        self._fit_risk(self.fitted_on[0], book)

    def _fit_amounts(self, numbers: NDArray[np.float64], bins: int) -> None:
        plain = np.sort(numbers[np.isfinite(numbers) & ~np.isin(numbers, self.specials)]).clip(-1e150, 1e150)
        plain = plain if len(plain) else np.zeros(1)
        # The distinct values get cuts of their own, or a column that is mostly zero would have none in its tail.
        parts = (plain, np.unique(plain))
        self.cuts = np.unique([part[np.arange(1, bins) * len(part) // bins] for part in parts])
        self.low, self.middle, self.high = plain[0], plain[len(plain) // 2], plain[-1]
        sizes = np.abs(plain[plain != 0])
        self.unit = max(np.median(sizes) / 2, 1e-150) if len(sizes) else 1.0
        pulled_in = np.arcsinh(plain / self.unit)
        self.mean, self.spread = pulled_in.mean(), max(pulled_in.std(), 1e-12)

    def _fit_risk(self, cells: NDArray[np.intp], book: Book) -> None:
        weights = book.weights / book.weights.mean()
        merit = book.levels / (len(book.outcome.names) - 1)
        overall, prior = np.clip(np.average(merit, weights=weights), 1e-6, 1 - 1e-6), np.sqrt(len(book)) / 2
        mass = np.bincount(cells, weights, self.size)
        shrunken = (np.bincount(cells, weights * merit, self.size) + prior * overall) / (mass + prior)
        self.risk = logit(overall) - logit(shrunken)
        # Less what noise alone would give this many cells, or the finest inputs would look the strongest.
        self.strength = mass @ (shrunken - overall) ** 2 - merit.var() * ((mass / (mass + prior)) ** 2).sum()
        common = self.ranges + np.argsort(-mass[self.ranges :], kind="stable")[:MOST_FLAGS]
        self.flags = common[mass[common] > 0]

    def read(self, frame: pd.DataFrame) -> ColumnCells:
        rest, blank = self.size - 2, self.size - 1
        if not self.numeric:
            values = pd.Categorical(frame[self.name])
            known = self.levels.get_indexer(values.categories)
            return np.append(np.where(known < 0, rest, known), blank)[values.codes], np.full(len(frame), np.nan)
        numbers = frame[self.name].to_numpy(np.float64)
        cells = np.zeros(len(numbers), np.uint8)
        for cut in self.cuts:
            cells += numbers >= cut
        positions = cells.astype(np.intp)
        for cell, code in enumerate(self.specials, self.ranges):
            positions[numbers == code] = cell
        positions[np.isinf(numbers)], positions[np.isnan(numbers)] = rest, blank
        return positions, numbers

    def scale(self, reading: ColumnCells, scaling: str) -> list[NDArray]:
        cells, numbers = reading
        if scaling == "both":
            return [*self.scale(reading, "standard"), 2 * self.risk[cells]]
        if scaling == "risk" or (scaling == "order" and not self.numeric):
            return [self.risk[cells]]
        flags = [cells == cell for cell in self.flags]
        if not self.numeric:
            return flags or [cells < 0]
        plain = cells < self.ranges
        amounts = np.where(plain, numbers, self.middle).clip(self.low, self.high)
        if scaling == "min-max":
            return [(amounts - self.low) / (self.high - self.low or 1), *flags]
        standard = (np.arcsinh(amounts / self.unit) - self.mean) / self.spread
        if scaling == "order":
            return [np.where(plain, standard, -1e4 * (1 + cells - self.ranges))]
        return [standard.clip(-5, 5), *flags]


class Coded:
    """Some rows, each matrix of them made once."""

    def __init__(
        self, columns: list[EncodedColumn], frame: pd.DataFrame, readings: list[ColumnCells] | None = None
    ) -> None:
        self.columns, self.frame = columns, frame
        self._readings = readings or [column.read(frame) for column in columns]
        self._matrices: dict[str, Matrix] = {}

    def matrix(self, scaling: str) -> Matrix:
        if scaling not in self._matrices:
            pairs = zip(self.columns, self._readings, strict=True)
            parts = [part for column, reading in pairs for part in column.scale(reading, scaling)]
            self._matrices[scaling] = np.ascontiguousarray(np.array(parts, np.float32).T)
        return self._matrices[scaling]


def fit_columns(book: Book, settings: Settings) -> Coded:
    """The book's own rows, coded by its strongest inputs."""
    columns = [EncodedColumn(name, book, list(settings.specials(name))) for name in book.inputs]
    strongest = sorted(columns, key=lambda column: -column.strength)[:MOST_INPUTS]
    columns = [column for column in columns if column in strongest]
    return Coded(columns, book.frame, [column.fitted_on for column in columns])
