"""How much evidence the loans of repeat borrowers hold, by Kish's design effect.

A borrower's m loans are worth m / (1 + (m - 1) r s) separate loans, where r is the correlation of their outcomes and s
that of the column in question. Rows are weighted for a column that describes the borrower, where s is 1. A column that
changes from loan to loan then gets its share of the evidence back.
"""

import numpy as np
import pandas as pd

from scorecard.learn.arrays import Flags, Floats, Ints, add_up


def row_worth(borrowers: Ints, levels: Ints, held: Flags) -> Floats:
    """The share of a separate loan that each row is worth. Rows that are not `held` take no part."""
    numbered = pd.factorize(borrowers[held])[0]
    worth = np.ones(len(borrowers))
    worth[held] = 1 / (1 + (np.bincount(numbered)[numbered] - 1) * _correlation(numbered, levels[held]))
    return worth


def column_credits(borrowers: Ints, levels: Ints, columns: list[Ints]) -> Floats:
    """For each column of bins, how many times more evidence the rows hold about it than their weights say."""
    numbered, worth = pd.factorize(borrowers)[0], row_worth(borrowers, levels, np.ones(len(levels), bool))
    alike = np.array([max(_correlation(numbered, bins), _agreement(numbered, bins)) for bins in columns])
    return worth.sum() / ((worth**2).sum() * (1 - alike) + worth.sum() * alike)


def _correlation(borrowers: Ints, values: Ints) -> float:
    """Between the values of two loans of one borrower, from 0 to 1."""
    surplus = values - values.mean()
    sums, squares = add_up(borrowers, surplus), add_up(borrowers, surplus**2)
    return _share((sums**2 - squares).sum(), float((np.bincount(borrowers) - 1) @ squares))


def _agreement(borrowers: Ints, bins: Ints) -> float:
    """How far beyond chance two loans of one borrower fall in the same bin, from 0 to 1 (Cohen's kappa)."""
    loans, together = np.bincount(borrowers), np.unique_counts(borrowers * (int(bins.max()) + 1) + bins).counts
    pairs, chance = loans @ (loans - 1), ((np.bincount(bins) / len(bins)) ** 2).sum()
    return _share(together @ (together - 1) - chance * pairs, (1 - chance) * pairs)


def _share(part: float, whole: float) -> float:
    """Rounded, so that exact copies give exactly 1."""
    return round(min(max(float(part / whole), 0.0), 1.0), 9) if whole > 0 else 1.0
