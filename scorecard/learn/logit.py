"""The one likelihood behind cards: a cumulative logit, of which a binary outcome is the case with one boundary.

The chance of being above boundary k is expit(score + offsets[k]), so a higher score is safer. Each boundary counts as
a binary outcome of its own. A row then enters by its level alone, which may be a fraction: an expected level.
Gradients and Hessians list the effects first and then the offsets.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import nnls

from scorecard.learn.arrays import Floats, Ints
from scorecard.learn.counts import Codes

_PRIOR_ROWS = 0.1  # at even odds on each boundary, so that a grade with no rows keeps a finite offset
_LONGEST_STEP = 3.0  # in log odds; a rare bin of extreme risk sends a full step far past the optimum
_CLOSE_ENOUGH = 0.01  # log-likelihood gained by a step
_MOST_STEPS = 50


@dataclass(frozen=True)
class Target:
    weights: Floats
    levels: Floats
    above: Floats  # the weight of the rows above each boundary


def make_target(levels: Ints, weights: Floats, n_levels: int) -> Target:
    above = np.bincount(levels, weights, n_levels)[::-1].cumsum()[::-1]
    return Target(weights, levels.astype(np.float64), above[1:])


def chances(scores: Floats, offsets: Floats) -> Floats:
    """Boundaries by rows: the chance of being above."""
    return 1 / (1 + np.exp(np.minimum(-offsets[:, None] - scores, 700)))


@dataclass(frozen=True)
class Logit:
    """An effect for each bin and an offset for each boundary, and how well they fit."""

    codes: Codes
    target: Target
    effects: Floats
    offsets: Floats

    @classmethod
    def flat(cls, codes: Codes, target: Target) -> "Logit":
        below = np.maximum(target.weights.sum() - target.above, 0)
        odds = (target.above + _PRIOR_ROWS / 2) / (below + _PRIOR_ROWS / 2)
        return cls(codes, target, np.zeros(codes.bins), np.log(odds))

    @cached_property
    def scores(self) -> Floats:
        return self.codes.scores(self.effects)

    @cached_property
    def above(self) -> Floats:
        return chances(self.scores, self.offsets)

    @cached_property
    def loss(self) -> float:
        """Minus the log-likelihood."""
        weights, offsets = self.target.weights, self.offsets
        by_row = (len(offsets) - self.target.levels) * self.scores - np.log(self.above).sum(axis=0)
        prior = _PRIOR_ROWS * (np.logaddexp(0, offsets) - offsets / 2).sum()
        return float(weights @ by_row + (weights.sum() - self.target.above) @ offsets + prior)

    @cached_property
    def gradient(self) -> Floats:
        """Of the log-likelihood."""
        target = self.target
        by_effect = self.codes.totals(target.weights * (target.levels - self.above.sum(axis=0)))
        by_offset = target.above - self.above @ target.weights - _PRIOR_ROWS * np.tanh(self.offsets / 2) / 2
        return np.concatenate([by_effect, by_offset])

    def hessian(self, like: Floats | None = None) -> Floats:
        """Of the loss. Given an earlier hessian, only the diagonal is counted anew and the rest is scaled to it."""
        spread, bins = self.above * (1 - self.above) * self.target.weights, self.codes.bins
        corner = spread.sum(axis=1) + _PRIOR_ROWS / (2 + 2 * np.cosh(np.clip(self.offsets, -50, 50)))
        if like is not None:
            diagonal = np.concatenate([self.codes.totals(spread.sum(axis=0)), corner])
            ratio = np.sqrt((diagonal + 1e-9) / (like.diagonal() + 1e-9))
            return like * ratio * ratio[:, None]
        table = np.diag(np.concatenate([np.zeros(bins), corner]))
        table[:bins, :bins] = self.codes.pair_totals(spread.sum(axis=0))
        table[bins:, :bins] = [self.codes.totals(row) for row in spread] if len(spread) > 1 else table.diagonal()[:bins]
        table[:bins, bins:] = table[bins:, :bins].T
        return table

    def newton_update(self, hessian: Floats, penalty: Floats, limits: Floats | None = None) -> tuple["Logit", float]:
        """One Newton step on the loss plus effects @ penalty @ effects / 2, halved until it gains; and its gain.

        No entry of `limits` @ effects may be negative, before the step or after it.
        """
        bins, gradient, hessian = self.codes.bins, self.gradient.copy(), hessian.copy()
        gradient[:bins] -= (pull := penalty @ self.effects)
        hessian[:bins, :bins] += penalty
        step = newton_step(hessian, gradient, self.effects, limits)
        step *= _LONGEST_STEP / max(abs(step[:bins]).max(initial=0), _LONGEST_STEP)
        for _ in range(20):
            moved = Logit(self.codes, self.target, self.effects + step[:bins], self.offsets + step[bins:])
            if (gain := self.loss - moved.loss - step[:bins] @ (pull + penalty @ step[:bins] / 2)) > -1e-6:
                return moved, float(gain)
            step /= 2
        return self, 0.0

    def converged(self, penalty: Floats, limits: Floats | None = None) -> "Logit":
        """Newton steps until there is nothing left to gain."""
        fit = self
        for _ in range(_MOST_STEPS):
            fit, gain = fit.newton_update(fit.hessian(), penalty, limits)
            if gain < _CLOSE_ENOUGH:
                break
        return fit


def newton_step(hessian: Floats, gradient: Floats, effects: Floats, limits: Floats | None) -> Floats:
    """The best step on a quadratic. The limits are met through their multipliers, which cannot be negative."""
    factor = cho_factor(hessian.T, lower=True, overwrite_a=True, check_finite=False)
    step = cho_solve(factor, gradient, check_finite=False)
    if limits is None or (limits @ (effects + step[: len(effects)]) >= 0).all():
        return step
    offsets = (0, len(step) - len(effects))
    pushes = cho_solve(factor, np.pad(limits, ((0, 0), offsets)).T, check_finite=False)
    root = np.tril(factor[0]).T
    return step + pushes @ nnls(root @ pushes, -root @ (np.pad(effects, offsets) + step), maxiter=50 * len(step))[0]
