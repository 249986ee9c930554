"""From a card's lines to its whole points."""

import numpy as np
import pandas as pd
from msgspec.structs import replace

from scorecard.learn.card_search import Layout
from scorecard.learn.counts import Codes
from scorecard.learn.cuts import Floats
from scorecard.learn.logit import Target, fit_logit, make_target
from scorecard.learn.weights import believed, repeats
from scorecard.model.card import Card, Characteristic, Line, Scale
from scorecard.model.cells import Grid
from scorecard.settings.settings import Settings
from scorecard.table.book import Book


def make_card(layout: Layout, book: Book, settings: Settings, levels: Floats | None = None) -> Card:
    scale = Scale(settings.base_score, settings.base_odds, settings.points_to_double)
    n_levels = len(book.outcome.names)
    found = []
    for input, lines in layout.items():
        grid = Grid(input, lines)
        found.append(
            grid.owners([replace(c, unknown=i == 0) for i, c in enumerate(lines)])[grid.locate(book.frame[input.name])]
        )
    codes = Codes(np.array(found, np.intp).reshape(-1, len(book)), tuple(map(len, layout.values())))
    target = make_target(book.levels, believed(book.weights, book.levels, repeats(book.weights)), n_levels)
    if levels is not None and len(levels) == len(book):
        target = Target(target.weights, levels, target.above)
    fit = fit_logit(codes, target, np.eye(codes.bins) * 0.1)
    parts, base = [], scale.even + fit.offsets[book.outcome.bad_levels - 1] * scale.factor
    for (input, lines), span, at in zip(layout.items(), codes.spans, found, strict=True):
        exact = fit.effects[span] * scale.factor
        base += exact.min()
        counts = np.bincount(at * n_levels + book.levels, minlength=len(lines) * n_levels).reshape(-1, n_levels)
        parts.append(
            Characteristic(
                input.name,
                tuple(
                    Line(
                        replace(c, unknown=bool(i == exact.argmin())),
                        round(exact[i] - exact.min()),
                        tuple(counts[i].tolist()),
                    )
                    for i, c in enumerate(lines)
                ),
            )
        )
    shifts = np.maximum.accumulate(np.rint((fit.offsets[book.outcome.bad_levels - 1] - fit.offsets) * scale.factor))
    return Card(tuple(layout), book.outcome, round(base), tuple(parts), scale, tuple(shifts.astype(int).tolist()))
