"""The *guide*: a smooth model with an effect for every bin, too long to print, which cards and trees are cut from."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag

from scorecard.learn.bins import Bins
from scorecard.learn.cuts import Floats
from scorecard.learn.logit import Logit, chances, curvature, fit_logit
from scorecard.learn.sample import Sample


@dataclass(frozen=True)
class Guide:
    fit: Logit
    levels: Floats  # each row's expected level
    curvature: Floats  # of the loss by the effects, with the offsets following


def fit_guide(sample: Sample) -> Guide:
    penalty = block_diag(np.zeros((0, 0)), *(np.linalg.inv(_prior(bins)) for bins in sample.columns))
    fit = fit_logit(sample.codes, sample.target, penalty)
    above = chances(sample.codes.scores(fit.effects), fit.offsets)
    bend, bins = curvature(sample.codes, sample.target, above), sample.codes.bins
    cross = bend[:bins, bins:]
    return Guide(fit, above.sum(axis=0), bend[:bins, :bins] - cross / bend.diagonal()[bins:] @ cross.T)


def _prior(bins: Bins) -> Floats:
    prior = np.eye(len(bins)) * 0.15
    if bins.ordered:
        place = np.linspace(-0.5, 0.5, bins.ordered)
        prior[: bins.ordered, : bins.ordered] = 0.3 * np.exp(-abs(place[:, None] - place)) + np.outer(place, place)
    return prior
