"""The statistics behind two of the three questions, for one group against another.

Whether something moves the score apart is `estimates.mean_gaps`.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, ndtr

from scorecard.intake.book import Book
from scorecard.stats.auc import concordance
from scorecard.stats.estimates import Estimate, Floats, Mask, Members, Z, correlation, deviation, effective_rows

FOLDS = 5
PRIOR_ROWS = 10
"""A bin's mix of groups is shrunk by this many rows of the overall mix."""


@dataclass(frozen=True)
class Entries:
    """The rows of two groups, in order. A row of known group comes once, and any other once for each side."""

    rows: NDArray[np.intp]
    inside: Mask  # whether the entry counts towards the first group
    weights: Floats  # an estimated group's may be negative
    starts: NDArray[np.intp]  # the first entry of each row

    @classmethod
    def of(cls, book: Book, group: Members, other: Members) -> "Entries":
        both: Floats = np.column_stack([other, group]).astype(float)
        rows, sides = np.nonzero(both)
        weights = book.weights[rows] * both[rows, sides]
        return cls(rows, sides == 1, weights / np.abs(weights).mean(), np.flatnonzero(np.diff(rows, prepend=-1)))

    def by_row(self, pulls: Floats) -> Floats:
        """A row's entries are one observation."""
        return pulls if len(self.starts) == len(self.rows) else np.add.reduceat(pulls, self.starts, axis=-1)


class Revealing:
    """Does it reveal the group? The cross-validated AUC of guessing the group from the bin that a row is in."""

    def __init__(self, book: Book, group: Members, other: Members, seed: int) -> None:
        entries = Entries.of(book, group, other)
        self.book, self.rows, self.inside, self.weights = book, entries.rows, entries.inside, entries.weights
        by_row = np.random.default_rng(seed).permutation(len(entries.starts)) % FOLDS
        self.folds = by_row.repeat(np.diff(entries.starts, append=len(self.rows)))
        first, second = (effective_rows(book.weights * members) for members in (group, other))
        shared = -2 * correlation(group, other, book.weights) * math.sqrt(first * second)
        self.error = math.sqrt((first + second + shared + 1) / (12 * first * second))  # Mann and Whitney's, by chance
        self._aucs: dict[tuple[str, ...], float] = {}

    def columns(self, *names: str) -> float:
        """For one column, or for the cross of two."""
        names = tuple(sorted(names))
        if names not in self._aucs:
            bins = [self.book.bins(name) for name in names]
            crossed = np.ravel_multi_index(tuple(part.codes for part in bins), [part.size for part in bins])
            self._aucs[names] = self.codes(crossed)
        return self._aucs[names]

    def codes(self, codes: NDArray) -> float:
        mass, guesses, _ = self._guesses(codes)
        return self._auc(np.repeat([0, 1], guesses.size), np.tile(guesses.ravel(), 2), mass.ravel())

    def values(self, values: Floats) -> float:
        """For a number that needs no fitting, in whichever direction it leans."""
        return 0.5 + abs(self._auc(self.inside, values[self.rows], self.weights) - 0.5)

    def together(self, names: Sequence[str]) -> float:
        """For many columns: their guesses, weighed by least squares on the other folds."""
        design = np.column_stack([np.ones(len(self.rows)), *(self.leaning(name)[self.rows] for name in names)])
        target = self.inside - np.average(self.inside, weights=self.weights)
        combined = np.empty(len(self.rows))
        for half in (self.folds % 2 == 0, self.folds % 2 == 1):
            weighted = design[~half].T * self.weights[~half]
            slopes = np.linalg.lstsq(weighted @ design[~half], weighted @ target[~half])[0]
            combined[half] = design[half, 1:] @ slopes[1:]
        return self._auc(self.inside, combined, self.weights)

    def leaning(self, name: str) -> Floats:
        """For each row, how far its value in a column points to the first of the two groups. 0 for a row in neither."""
        _, guesses, cells = self._guesses(self.book.bins(name).codes)
        leanings = np.zeros(len(self.book))
        leanings[self.rows] = guesses.ravel()[cells]
        return leanings

    def estimate(self, auc: float) -> Estimate:
        return Estimate.around(auc, self.error, 0, 1)

    def p_value(self, auc: float) -> float:
        return float(ndtr((0.5 - auc) / self.error))

    def _guesses(self, codes: NDArray) -> tuple[NDArray, Floats, NDArray[np.intp]]:
        """The weight by side, fold and bin; the log likelihood ratio from the other folds; and each row's place."""
        held = codes[self.rows].astype(np.intp)
        if held.max() > len(held) // FOLDS:
            held = np.unique(held, return_inverse=True)[1]
        size = int(held.max()) + 1
        cells = self.folds * size + held
        mass = np.bincount(self.inside * FOLDS * size + cells, self.weights, 2 * FOLDS * size).reshape(2, FOLDS, size)
        seen = np.maximum(mass.sum(axis=1, keepdims=True) - mass, 0)
        shares = seen / np.maximum(seen.sum(axis=2, keepdims=True), 1e-12) + PRIOR_ROWS / len(held)
        return mass, np.log(shares[1] / shares[0]), cells

    @staticmethod
    def _auc(sides: NDArray, guesses: Floats, weights: Floats) -> float:
        auc = concordance(sides, guesses, weights)
        return 0.5 if math.isnan(auc) else min(max(auc, 0.0), 1.0)


@dataclass(frozen=True)
class Effect:
    """The slope of the outcome on one term, without and with the group in the regression."""

    plain: float
    held: float
    covariance: Floats  # of (plain, held)
    cuts: int  # those of the term that were fitted to these very rows
    clarity: float = 1.0  # the share of the noise of holding the group fixed that known groups would have too

    @property
    def left(self) -> Estimate | None:
        """The share of the effect that is left. There is none to share if the term points the wrong way."""
        plain, held = self._net
        if plain <= 0:
            return None
        share = min(max(held / plain, -1), 2)  # of a faint effect it could be anything
        return Estimate.around(share, self.share_error(share), -1, 2)

    def share_error(self, share: float) -> float:
        """The standard error of the share left, were it this."""
        return self.error(share) / self._net[0]

    def shortfall(self, share: float) -> float:
        """By how many standard errors less than this share is left."""
        plain, held = self._net
        return (share * plain - held) / self.error(share)

    @property
    def stands(self) -> bool:
        """Whether it clearly predicts with the group held fixed."""
        return self._net[1] > Z * self.error(0)

    @property
    def _net(self) -> tuple[float, float]:
        """Both slopes, less what was fitted to chance.

        A fitted term holds noise, which survives holding the group fixed and would make a proxy look honest. Each cut
        after the first adds one to its chi-square on average, so that much is taken off.
        """
        if self.plain <= 0:
            return 0.0, 0.0
        without, within = np.diag(self.covariance)
        chance = np.array([without, without + (within - without) * self.clarity])  # no cut was fitted to a blur
        plain, held = [self.plain, self.held] - max(self.cuts - 1, 0) * chance / self.plain
        return float(plain), float(held)

    def error(self, share: float) -> float:
        """The standard error of `held - share * plain`."""
        contrast = np.array([-share, 1])
        return math.sqrt(max(contrast @ self.covariance @ contrast, 1e-24))

    def p_value(self, share: float) -> float:
        """Against the claim that at least this share is left."""
        return float(ndtr(-self.shortfall(share))) if self._net[0] > 0 else 1.0


class Predicting:
    """Does it predict for its own sake? Logistic regressions of the outcome on a model's terms.

    They are linearised once, around the fit on merit alone. Each is then one least-squares step, which cannot diverge,
    and a slope changes on adding the group only if the term is tied to the group. A grade counts as its rank, 0 to 1.
    """

    def __init__(self, book: Book, merit: Floats, group: Members, other: Members) -> None:
        self.entries = Entries.of(book, group * book.known, other * book.known)
        self.rows, self.inside, weights = self.entries.rows, self.entries.inside, np.abs(self.entries.weights)
        contrast = group / group.sum() - other / other.sum()
        self.clarity = float((1 / group.sum() + 1 / other.sum()) / (contrast @ contrast))
        good, merit = book.levels[self.rows] / (len(book.outcome.names) - 1), merit[self.rows]
        design = np.column_stack([np.ones(len(good)), (merit - merit.mean()) / deviation(merit, weights)])
        slopes = np.zeros(2)
        for _ in range(6):
            odds = np.clip(design @ slopes, -4.5, 4.5)
            spread = expit(odds) * expit(-odds)
            self.weights, self.response = self.entries.weights * spread, odds + (good - expit(odds)) / spread
            weighted = design.T * (weights * spread)
            slopes = np.linalg.lstsq(weighted @ design, weighted @ self.response)[0]

    def allow_for(self, idle: Sequence[Floats], terms: Floats) -> None:
        """Take out of the outcome what these unused columns predict within each group.

        The group would otherwise stand in for them, and make the model's honest inputs look borrowed. As mere terms of
        both regressions they would do harm instead: an unused proxy would hide a used one.
        """
        design = self._centred(*idle, terms)
        slopes, pulls = (fitted[: len(idle)] for fitted in self._regress(design))
        believed = np.maximum(1 - (pulls**2).sum(axis=1) / (slopes**2 + 1e-24), 0)  # the share that is not noise
        self.response = self.response - design[:, : len(idle)] @ (slopes * believed)

    def effects(self, terms: Floats, cuts: Sequence[int]) -> list[Effect]:
        """For as many of the first columns of `terms` as there are `cuts`, each given all the others."""
        design = self._centred(terms)
        (plain, plain_pull), (held, held_pull) = self._regress(design[:, :-1]), self._regress(design)
        pulls = (np.array([plain_pull[at], held_pull[at]]) for at in range(len(cuts)))
        return [
            Effect(float(plain[at]), float(held[at]), pull @ pull.T, cuts[at], self.clarity)
            for at, pull in enumerate(pulls)
        ]

    def blend(self, parts: Floats, terms: Floats) -> Floats:
        """The sum of multiples of the columns of `parts` that predicts best beside the `terms`."""
        return parts @ self._regress(self._centred(parts, terms)[:, :-1])[0][: parts.shape[1]]

    def _centred(self, *terms: Floats) -> Floats:
        """The terms, and last the group."""
        design = np.column_stack([*(term[self.rows] for term in terms), self.inside])
        return design - self.weights @ design / self.weights.sum()

    def _regress(self, design: Floats) -> tuple[Floats, Floats]:
        """The slopes, and each row's pull on each of them, for a sandwich covariance.

        A term that the others and the group fully explain has no slope of its own. The last column yields nothing to
        the slight ridge, so such a term's effect goes to the group.
        """
        response = self.response - np.average(self.response, weights=self.weights)
        weighted = design.T * self.weights
        gram = weighted @ design
        ridge = np.abs(np.diag(gram)) * 1e-6 + 1e-12
        ridge[-1] = ridge[-1] * 1e-4 + 1e-12
        levers = np.linalg.inv(gram + np.diag(ridge)) @ weighted
        slopes = levers @ response
        return slopes, self.entries.by_row(levers * (response - design @ slopes))
