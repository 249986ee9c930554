"""Which lines a card prints: those that keep it closest to the guide."""

from dataclasses import dataclass

import numpy as np

from scorecard.learn.bins import Ints
from scorecard.learn.exchange import FORBIDDEN, Choice, Steps, choose
from scorecard.learn.guide import Guide
from scorecard.learn.ranking import DIRECTIONS, in_a_row, trend
from scorecard.learn.sample import Sample
from scorecard.model.condition import Condition
from scorecard.model.inputs import Input
from scorecard.settings.settings import Settings

Layout = dict[Input, list[Condition]]


def search_card(sample: Sample, guide: Guide, settings: Settings, budget: int) -> Layout:
    if not sample.columns:
        return {}
    codes, target = sample.codes, sample.target
    sums, weights, loans = (
        codes.totals(target.weights * target.levels),
        codes.totals(target.weights),
        codes.totals(sample.loans),
    )
    rows, signs, before, contrary = [], [], [], []
    for bins, span in zip(sample.columns, codes.spans, strict=True):
        direction = trend(bins, sums[span], weights[span])
        row = in_a_row(bins, guide.fit.effects[span], weights[span], direction)
        rows.append(row + span.start)
        signs.append(-direction)
        before.append(loans[rows[-1]].cumsum())
        contrary.append(FORBIDDEN if bins.own.risk in DIRECTIONS or bins.ordered < 2 else 3.0)
    order, column, below = np.concatenate(rows), np.repeat(np.arange(len(rows)), codes.sizes), np.concatenate(before)
    total = sample.loans.sum()
    least = sample.least(settings.min_bin, total**0.5 / 2)
    at = np.flatnonzero((below >= least) & (total - below >= least))
    sign = np.array(signs)[column[at]]
    bend = guide.curvature[order].cumsum(axis=0)[at]
    pull = bend @ guide.fit.effects * sign
    bend = bend.T[order].cumsum(axis=0)[at] * sign * sign[:, None] + np.eye(len(at)) * 1e-3
    steps = Steps(
        bend,
        pull,
        column[at],
        below[at],
        least,
        np.full(len(at), 0.5),
        np.array(contrary)[column[at]],
        np.full(len(rows), 0.5),
        np.zeros(len(at), bool),
        np.zeros(len(rows), bool),
    )
    chosen = at[choose(Choice(steps, np.zeros(0, np.intp)), budget).chosen]
    layout = {}
    for j, (bins, span) in enumerate(zip(sample.columns, codes.spans, strict=True)):
        if len(own := chosen[column[chosen] == j]):
            layout[bins.input] = [bins.condition(run) for run in np.split(rows[j] - span.start, own - span.start + 1)]
    return layout
