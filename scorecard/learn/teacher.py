"""The teacher model: a smooth effect for every bin, too long to print, from which cards and trees are cut.

A short model that is fitted to the outcomes spends lines on their noise. Fitted to the teacher's expected outcomes, it
spends them where the teacher is sure of an effect.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scorecard.learn.arrays import Flags, Floats
from scorecard.learn.counts import Codes
from scorecard.learn.logit import Logit
from scorecard.learn.prior import Likelihood, Prior, learnt, log_odds_of_mattering, support, usual_prior
from scorecard.learn.sample import Sample

_FEWEST_ROUNDS, _MOST_ROUNDS = 3, 15
_SETTLED = 0.004  # of the loss, gained in a round


@dataclass(frozen=True)
class Teacher:
    fit: Logit
    hessian: Floats  # of the loss by the effects, with the offsets following them
    matters: Flags  # for each column, whether it more likely than not has an effect worth printing

    @cached_property
    def levels(self) -> Floats:
        """Each row's expected level."""
        return self.fit.above.sum(axis=0)


def fit_teacher(sample: Sample) -> Teacher:
    """Alternate Newton steps with learning the priors. Pairs of bins are counted in three rounds only."""
    codes, fit = sample.codes, Logit.flat(sample.codes, sample.target)
    if not sample.columns:
        return Teacher(fit, np.zeros((0, 0)), np.zeros(0, bool))
    priors = [usual_prior(bins, sample.weights[span]) for bins, span in zip(sample.columns, codes.spans, strict=True)]
    hessian = fit.hessian()
    alone = [_evidence(fit, hessian, *column) for column in zip(codes.spans, sample.credits, strict=True)]
    penalty = _penalty(priors, codes.spans, sample.credits)
    for rounds in range(1, _MOST_ROUNDS + 1):
        fit, gain = fit.newton_update(hessian, penalty)
        settled = rounds == _MOST_ROUNDS or (rounds >= _FEWEST_ROUNDS and gain < _SETTLED * fit.loss)
        hessian = fit.hessian(like=None if settled or rounds == 2 else hessian)
        if 1 < rounds <= _FEWEST_ROUNDS or settled:
            evidence = [_evidence(fit, hessian, *column) for column in zip(codes.spans, sample.credits, strict=True)]
            priors = learnt(priors, evidence)
            if settled:
                break
            penalty = _penalty(priors, codes.spans, sample.credits)
    log_odds = log_odds_of_mattering(np.array(list(map(support, priors, evidence, alone))), sample.passed_over)
    matters = np.array([bins.wanted or odds > bins.burden for bins, odds in zip(sample.columns, log_odds, strict=True)])
    priors = [prior if kept else prior.silenced() for prior, kept in zip(priors, matters, strict=True)]
    fit, _ = fit.newton_update(hessian, _penalty(priors, codes.spans, sample.credits))
    return Teacher(fit, _offsets_following(hessian, codes), matters)


def _offsets_following(hessian: Floats, codes: Codes) -> Floats:
    """The hessian by effects when the offsets make up for them, so that adding a constant to a column is free."""
    cross = hessian[: codes.bins, codes.bins :]
    by_offset = cross[codes.spans[0]].sum(axis=0).clip(1e-12)
    return hessian[: codes.bins, : codes.bins] - cross / by_offset @ cross.T


def _penalty(priors: list[Prior], spans: list[slice], credits: Floats) -> Floats:
    penalty = np.zeros((spans[-1].stop, spans[-1].stop))
    for prior, span, credit in zip(priors, spans, credits, strict=True):
        penalty[span, span] = np.linalg.inv(prior.covariance()) / credit
    return penalty


def _evidence(fit: Logit, hessian: Floats, span: slice, credit: float) -> Likelihood:
    """About one column, with the other columns held still."""
    spread, gradient = hessian.diagonal()[span] * credit, fit.gradient[span] * credit
    shares = spread / (spread.sum() + 1e-12)
    centred = np.diag(spread) - np.outer(spread, shares)
    return Likelihood(centred, centred @ fit.effects[span] + gradient - shares * gradient.sum())
