"""Choosing the best few *steps* under a budget of lines, by adding, dropping and swapping them.

A step parts the bins of one column in two. A column with k steps prints k + 1 lines. Each move is judged by what it
gains once all other steps have been refitted, which on a quadratic has a closed form.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scorecard.learn.arrays import Flags, Floats, Ints

FORBIDDEN = 1e8
_TRIED, _TRIED_IN_A_COLUMN = 10, 2  # moves worked out in full, best estimate first, before giving up
_EXCURSION = 3  # lines over the budget
_SLACK = 1e-6


@dataclass(frozen=True)
class Steps:
    """Heights h for the steps gain pull @ h - h @ hessian @ h / 2. Prices are in the same units."""

    hessian: Floats
    pull: Floats
    column: Ints
    loans: Floats  # in the bins before the step
    least: float  # loans between two steps of a column
    price: Floats
    contrary_price: Floats  # paid besides if the height is negative
    column_price: float  # paid once for each column in use
    kept: Flags  # steps that must stay
    needed: Flags  # columns that must keep a step
    breaches: Callable[["Choice"], Floats]  # what each column of a choice pays besides


class Choice:
    """A set of steps with its best heights."""

    def __init__(self, steps: Steps, chosen: Ints) -> None:
        self.steps, self.chosen = steps, chosen
        self.inverse = np.asarray(np.linalg.inv(steps.hessian[chosen[:, None], chosen]), np.float64)
        self.heights = self.inverse @ steps.pull[chosen]
        self.per_column = np.bincount(steps.column[chosen], minlength=len(steps.needed))
        self.lines = len(chosen) + int(np.count_nonzero(self.per_column))
        self.paid = steps.price[chosen] + steps.contrary_price[chosen] * (self.heights < 0)
        paid = self.paid.sum() + steps.column_price * np.count_nonzero(self.per_column)
        self._at_most = float(self.heights @ steps.pull[chosen] / 2 - paid)

    @cached_property
    def breaches(self) -> Floats:
        return self.steps.breaches(self)

    @cached_property
    def worth(self) -> float:
        return self._at_most - float(self.breaches.sum())

    def beats(self, other: "Choice") -> bool:
        return self._at_most > other.worth + _SLACK and self.worth > other.worth + _SLACK

    @cached_property
    def _given_chosen(self) -> tuple[Floats, Floats, Floats, Flags]:
        """Each step's overlap with the chosen ones, what is left of its pull and hessian, and which it crowds."""
        steps, shared = self.steps, self.steps.hessian[self.chosen]
        overlap = self.inverse @ shared
        left = np.maximum(steps.hessian.diagonal() - np.einsum("ij,ij->j", shared, overlap), 1e-9)
        crowds = steps.column[self.chosen, None] == steps.column
        crowds &= abs(steps.loans[self.chosen, None] - steps.loans) < steps.least
        return overlap, steps.pull - self.heights @ shared, left, crowds

    @cached_property
    def _dropping(self) -> tuple[Floats, Flags]:
        """What dropping each chosen step gains, before its column's price, and whether it is its column's last."""
        gains = self.paid - self.heights**2 / self.inverse.diagonal() / 2
        gains += np.minimum(self.breaches[self.steps.column[self.chosen]], self.paid - gains)  # it may be the cause
        last = self.per_column[self.steps.column[self.chosen]] == 1
        return np.where(self.steps.kept[self.chosen], -np.inf, gains), last

    def adds(self, budget: int) -> Floats:
        """For each step, what adding it gains for each line."""
        steps, (_, pull, left, crowds) = self.steps, self._given_chosen
        opens = self.per_column[steps.column] == 0
        gains = pull**2 / left / 2 - steps.price - steps.contrary_price * (pull < 0)
        gains -= opens * steps.column_price
        return np.where(crowds.any(axis=0) | (self.lines + 1 + opens > budget), -np.inf, gains / (1 + opens))

    def drops(self) -> Floats:
        """For each chosen step, what dropping it gains for each line."""
        (gains, last), column = self._dropping, self.steps.column[self.chosen]
        gains = (gains + last * self.steps.column_price) / (1 + last)
        return np.where(last & self.steps.needed[column], -np.inf, gains)

    def swaps(self, budget: int) -> Floats:
        """Chosen steps by all steps: what putting the second in place of the first gains."""
        steps, (overlap, pull, left, crowds), (dropped, last) = self.steps, self._given_chosen, self._dropping
        column = steps.column[self.chosen]
        freed = overlap / self.inverse.diagonal()[:, None]
        pull = pull + self.heights[:, None] * freed
        gains = pull**2 / (left + overlap * freed) / 2 - steps.contrary_price * (pull < 0)
        opens = self.per_column[steps.column] == 0
        closes = last[:, None] & (column[:, None] != steps.column)
        gains += dropped[:, None] - (steps.price + opens * steps.column_price)
        gains += closes * np.where(steps.needed[column], -10 * FORBIDDEN, steps.column_price)[:, None]
        gains[(crowds.sum(axis=0) > crowds) | ((opens & (self.lines >= budget)) & ~closes)] = -np.inf
        return gains

    def changed(self, drop: int | None = None, add: int | None = None) -> "Choice":
        chosen = [step for place, step in enumerate(self.chosen.tolist()) if place != drop]
        return Choice(self.steps, np.array(sorted(chosen if add is None else [*chosen, add]), np.intp))


def _best(gains: Floats, columns: Ints) -> Iterator[int]:
    """The first few moves that seem to gain, of which few concern any one of the `columns` along the last axis.

    Equal gains go to the earlier column, whatever the rounding errors.
    """
    gaining, tried = np.flatnonzero(gains > _SLACK), Counter[int]()
    moves = gaining[np.argsort(-gains.ravel()[gaining].astype(np.float32), kind="stable")]
    for move, column in zip(moves.tolist(), columns[moves % max(len(columns), 1)].tolist(), strict=True):
        if tried[column] < _TRIED_IN_A_COLUMN:
            tried[column] += 1
            yield move
            if tried.total() == _TRIED:
                return


def _grown(choice: Choice, budget: int) -> Choice | None:
    tried = (choice.changed(add=step) for step in _best(choice.adds(budget), choice.steps.column))
    return next((other for other in tried if other.beats(choice)), None)


def _trimmed(choice: Choice) -> Choice | None:
    tried = (choice.changed(drop=place) for place in _best(choice.drops(), choice.chosen))
    return next((other for other in tried if other.beats(choice)), None)


def _swapped(choice: Choice, budget: int) -> Choice | None:
    tried = (
        choice.changed(*divmod(move, len(choice.steps.pull)))
        for move in _best(choice.swaps(budget), choice.steps.column)
    )
    return next((other for other in tried if other.beats(choice)), None)


def _settled(choice: Choice, budget: int) -> Choice:
    while choice.lines > budget:
        choice = choice.changed(drop=int(choice.drops().astype(np.float32).argmax()))
    while better := _grown(choice, budget) or _trimmed(choice) or _swapped(choice, budget):
        choice = better
    return choice


def choose(start: Choice, budget: int) -> Choice:
    """The best choice found. Going over the budget and back lets a new column in where no single swap would."""
    wider = best = _settled(start, budget)
    while grown := _grown(wider, budget + _EXCURSION):
        wider = grown
    return other if wider is not best and (other := _settled(wider, budget)).beats(best) else best
