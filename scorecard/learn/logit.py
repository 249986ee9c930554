"""The one likelihood behind cards: a cumulative logit, of which a binary outcome is the case with one boundary.

The chance of being above boundary k is expit(score + offsets[k]), so a higher score is safer. Each boundary counts as
a binary outcome of its own. A row then enters by its level alone, which may be a fraction: an expected level.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import nnls

from scorecard.learn.counts import Codes
from scorecard.learn.cuts import Floats

_PRIOR_ROWS = 0.1  # at even odds on each boundary, so that a grade with no rows keeps a finite offset
_LONGEST_STEP = 3.0  # in log odds; a rare bin of extreme risk sends a full step far past the optimum
_CLOSE_ENOUGH = 0.01  # log-likelihood still to gain


@dataclass(frozen=True)
class Target:
    weights: Floats
    levels: Floats
    above: Floats  # the weight of the rows above each boundary


@dataclass(frozen=True)
class Logit:
    effects: Floats  # one for each bin
    offsets: Floats  # one for each boundary, falling


def make_target(levels: np.ndarray, weights: Floats, n_levels: int) -> Target:
    above = np.bincount(levels, weights, n_levels)[::-1].cumsum()[::-1]
    return Target(weights, levels.astype(np.float64), above[1:])


def flat(bins: int, target: Target) -> Logit:
    """The fit in which no bin has an effect."""
    below = np.maximum(target.weights.sum() - target.above, 0)
    return Logit(np.zeros(bins), np.log((target.above + _PRIOR_ROWS / 2) / (below + _PRIOR_ROWS / 2)))


def chances(scores: Floats, offsets: Floats) -> Floats:
    """Boundaries by rows: the chance of being above."""
    return 1 / (1 + np.exp(np.minimum(-offsets[:, None] - scores, 700)))


def curvature(codes: Codes, target: Target, above: Floats) -> Floats:
    """The second derivatives of the loss, by effects and then offsets."""
    spread = above * (1 - above) * target.weights
    pairs = codes.pair_totals(spread.sum(axis=0))
    cross = np.array([codes.totals(row) for row in spread]) if len(spread) > 1 else pairs.diagonal()[None]
    return np.block([[pairs, cross.T], [cross, np.diag(spread.sum(axis=1) + 1e-9)]])


def fit_logit(
    codes: Codes, target: Target, penalty: Floats, start: Logit | None = None, at_least_zero: Floats | None = None
) -> Logit:
    """Minimise the loss plus half of effects @ penalty @ effects, by Newton's method with step halving.

    `at_least_zero` @ effects may have no negative entry; `start` must keep to that.
    """
    bins = codes.bins
    start = start or flat(bins, target)
    now = np.concatenate([start.effects, start.offsets])

    def measure(at: Floats) -> tuple[float, Floats]:
        scores, offsets = codes.scores(at[:bins]), at[bins:]
        above = chances(scores, offsets)
        loss = (target.weights * (len(offsets) - target.levels)) @ scores - (np.log(above) @ target.weights).sum()
        loss += (target.weights.sum() - target.above) @ offsets + at[:bins] @ penalty @ at[:bins] / 2
        return loss + _PRIOR_ROWS * (np.logaddexp(0, offsets) - offsets / 2).sum(), above

    loss, above = measure(now)
    for _ in range(50):
        even = chances(np.zeros(1), now[bins:])[:, 0]
        by_effect = codes.totals(target.weights * (target.levels - above.sum(axis=0))) - penalty @ now[:bins]
        slope = np.concatenate([by_effect, target.above - above @ target.weights + _PRIOR_ROWS * (0.5 - even)])
        bend = curvature(codes, target, above)
        bend[:bins, :bins] += penalty
        bend[bins:, bins:] += np.diag(_PRIOR_ROWS * even * (1 - even))
        step = newton_step(bend, slope, now, at_least_zero)
        if step @ slope < 2 * _CLOSE_ENOUGH:
            now = now + step
            break
        step *= min(1, _LONGEST_STEP / abs(step).max())
        while (tried := measure(now + step))[0] > loss and abs(step).max() > 1e-9:
            step /= 2
        now, (loss, above) = now + step, tried
    return Logit(now[:bins], now[bins:])


def newton_step(bend: Floats, slope: Floats, now: Floats, at_least_zero: Floats | None) -> Floats:
    """The best step on a quadratic, keeping to the limits, which are met through their non-negative multipliers."""
    factor = cho_factor(bend, lower=True, check_finite=False)
    step = cho_solve(factor, slope, check_finite=False)
    if at_least_zero is None:
        return step
    limits = np.pad(at_least_zero, ((0, 0), (0, len(now) - at_least_zero.shape[1])))
    if (limits @ (now + step) >= 0).all():
        return step
    pushes = cho_solve(factor, limits.T, check_finite=False)
    root = np.tril(factor[0]).T
    return step + pushes @ nnls(root @ pushes, -root @ (now + step), maxiter=50 * len(limits))[0]
