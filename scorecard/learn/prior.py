"""What a column's effects are expected to look like, with the amount of each kind learnt from the book.

Effects are a sum of independent parts: a steady trend along the ordered bins, a wander around it, a jump or two,
spikes in single bins, and a free effect for each loose bin. A part that the outcomes do not bear out has its variance
driven toward 0, by Fellner and Schall's update.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg.lapack import dgesv
from scipy.special import logsumexp, ndtri

from scorecard.learn.arrays import Floats
from scorecard.learn.bins import Prebins

# The variances to start from, in squared log odds: trend, wander, spike, category, and blank or special code.
_USUAL = np.array([0.05, 0.1, 0.002, 0.1, 0.3])
_WANDER = 3.0  # standard deviations of the column over which the wander fades
_FROM_OTHERS, _FROM_USUAL = 0.3, 2.0  # degrees of freedom that a column borrows, and that the columns together borrow
_JUMPS, _JUMP_VARIANCE = 2, 0.5
_MODEST, _STRONG = 0.3, 6.0  # times the usual variances: a column that barely matters, and one that decides
_ALL_NOISE = 0.8  # the chance, before looking, that no column matters; high, so that luck alone seldom prints a line
_HINDSIGHT = 4.0  # log-likelihood that a prior gains merely by being learnt from the same rows


@dataclass(frozen=True)
class Likelihood:
    """The log-likelihood of one column's effects e, as pull @ e - e @ hessian @ e / 2."""

    hessian: Floats
    pull: Floats


@dataclass(frozen=True)
class Prior:
    parts: Floats  # a covariance of the bins for each part
    variances: Floats
    steps: Floats  # a row for each place at which the ordered bins may jump
    jumps: Floats  # for each of a few jumps, its variance at each place

    def covariance(self) -> Floats:
        smooth = (self.variances @ self.parts.reshape(len(self.parts), -1)).reshape(self.parts.shape[1:])
        smooth.flat[:: len(smooth) + 1] += 1e-7
        return smooth + self.steps.T * self.jumps.sum(axis=0) @ self.steps

    def rejumped(self, evidence: Likelihood) -> "Prior":
        """The prior with its oldest jump placed anew: at each place by the chance that it is there, if anywhere."""
        if len(self.steps) < 2:
            return self
        others = replace(self, jumps=self.jumps[1:])
        damped = self.steps @ np.linalg.inv(np.eye(len(evidence.pull)) + evidence.hessian @ others.covariance())
        pull, hessian = damped @ evidence.pull, (damped @ evidence.hessian * self.steps).sum(axis=1).clip(0)
        doubt = 1 / (hessian + 1 / _JUMP_VARIANCE)
        support = (pull**2 * doubt + np.log(doubt / _JUMP_VARIANCE)) / 2 - np.log(len(pull))
        chances = np.exp(support - np.logaddexp.reduce(support, initial=0))
        return replace(self, jumps=np.vstack([others.jumps, chances * ((pull * doubt) ** 2 + doubt)]))

    def tally(self, evidence: Likelihood) -> Floats:
        """For each part, its sum of squares and its degrees of freedom."""
        damping = np.linalg.inv(np.eye(len(evidence.pull)) + evidence.hessian @ self.covariance())
        left = damping @ evidence.pull
        freedom = self.parts.reshape(len(self.parts), -1) @ (damping @ evidence.hessian).ravel()
        return np.maximum([self.variances**2 * (self.parts @ left @ left), self.variances * freedom], 0)

    def support(self, evidence: Likelihood) -> float:
        """The log of the Bayes factor for this prior against no effect at all."""
        covariance, pull = self.covariance(), evidence.pull
        factors, _, solved, _ = dgesv(np.eye(len(pull)) + evidence.hessian @ covariance, pull)
        return float(pull @ covariance @ solved - np.log(abs(factors.diagonal())).sum()) / 2

    def silenced(self) -> "Prior":
        return replace(self, variances=self.variances * 0, jumps=self.jumps * 0)


def usual_prior(bins: Prebins, weights: Floats) -> Prior:
    """The prior before any outcome is seen. Ordered bins stand at the normal scores of their ranks."""
    parts, ordered = np.zeros((len(_USUAL), len(bins), len(bins))), bins.ordered * (bins.ordered > 1)
    steps = np.tri(ordered, len(bins))[:-1]
    if ordered:
        shares = (weights[:ordered] + 1e-9) / (weights[:ordered] + 1e-9).sum()
        places = ndtri(np.clip(shares.cumsum() - shares / 2, 0.002, 0.998))
        places -= shares @ places
        parts[0, :ordered, :ordered] = np.outer(places, places) / max(shares @ places**2, 0.3)
        parts[1, :ordered, :ordered] = np.exp(-abs(places - places[:, None]) / _WANDER)
        parts[2, :ordered, :ordered] = np.eye(ordered)
        steps[:, :ordered] -= shares.cumsum()[:-1, None]
    for position in range(ordered, len(bins)):
        parts[3 if bins.parts[position].levels else 4, position, position] = 1
    return Prior(parts, _USUAL, steps, np.zeros((_JUMPS, len(steps))))


def learnt(priors: list[Prior], evidence: list[Likelihood]) -> list[Prior]:
    """The priors, moved toward the variances under which the outcomes are likeliest."""
    for _ in range(_JUMPS):
        priors = [prior.rejumped(of_column) for prior, of_column in zip(priors, evidence, strict=True)]
        squares, freedom = np.stack(
            [prior.tally(of_column) for prior, of_column in zip(priors, evidence, strict=True)], axis=1
        )
        common = (squares.sum(axis=0) + _FROM_USUAL * _USUAL) / (freedom.sum(axis=0) + _FROM_USUAL)
        variances = (squares + _FROM_OTHERS * common) / (freedom + _FROM_OTHERS)
        priors = [replace(prior, variances=of_column) for prior, of_column in zip(priors, variances, strict=True)]
    return priors


def support(prior: Prior, given_others: Likelihood, alone: Likelihood) -> float:
    """The log of the Bayes factor for a column having an effect.

    Given the others, none of several like columns seems needed, nor does one that parts the outcomes cleanly. So what
    a column shows alone counts too.
    """
    modest, strong = (replace(prior.silenced(), variances=_USUAL * times) for times in (_MODEST, _STRONG))
    return max(modest.support(given_others), prior.support(given_others) - _HINDSIGHT, strong.support(alone))


def log_odds_of_mattering(supports: Floats, passed_over: int) -> Floats:
    """For each column, averaged over the share of columns that matter: among much noise it takes more evidence."""
    shares = np.geomspace(0.001, 0.95, 40)[:, None]
    believed = (1 - shares) / (1 - shares).sum() * (1 - _ALL_NOISE)
    matters, idle = np.log(shares) + supports, np.log1p(-shares)
    either = np.logaddexp(matters, idle)
    others = np.log(believed) + passed_over * idle + either.sum(axis=1, keepdims=True) - either
    return logsumexp(others + matters, axis=0) - np.logaddexp(logsumexp(others + idle, axis=0), np.log(_ALL_NOISE))
