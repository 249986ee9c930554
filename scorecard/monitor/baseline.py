"""Taking the baseline that a model file carries for monitoring."""

import numpy as np
from numpy.typing import NDArray

from scorecard.intake.book import Book
from scorecard.model.baseline import Baseline, Spread
from scorecard.model.model import Model
from scorecard.monitor.bins import band_of, bin_of, input_bins, result_cuts
from scorecard.monitor.roles import Roles
from scorecard.stats.approvals import approvals, named_reference
from scorecard.stats.estimates import effective_rows

PLACES = 6


def baseline(model: Model, book: Book, validated: Model, holdout: Book | None) -> Baseline:
    """`validated` is the model as it stood before any refit on the holdout."""
    decided = model.decide(book.frame)
    weights, audit = book.weights / book.weights.mean(), Roles.recorded(model).audit

    def shares(positions: NDArray[np.intp], count: int) -> tuple[float, ...]:
        return tuple((np.bincount(positions, weights, count) / weights.sum()).round(PLACES).tolist())

    cuts = result_cuts(model, decided.results)
    every_bins = [input_bins(model, grid) for grid in decided.applicants.grids.values()]
    ratios = {
        name: approvals(
            groups, decided.approved, weights, audit.smallest_cell, named_reference(audit.reference, name)
        ).ratio
        for name, groups in book.audited.items()
    }
    ranks = holdout and holdout.auc(validated.scorer.merit(validated.scorer.results(holdout.frame)), holdout.known)
    return Baseline(
        rows=max(round(effective_rows(weights)), 1),
        cuts=cuts,
        bands=shares(band_of(decided.results, cuts), len(cuts) + 1),
        spreads=tuple(Spread(bins, shares(bin_of(decided.applicants, bins), len(bins))) for bins in every_bins),
        approval_rate=shares(decided.approved.astype(np.intp), 2)[1],
        approval_ratios={name: round(ratio, PLACES) for name, ratio in ratios.items() if ratio is not None},
        auc=round(ranks.value, PLACES) if ranks else None,
        auc_error=round(ranks.error, PLACES) if ranks else None,
    )
