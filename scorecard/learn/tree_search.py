"""Which questions a tree asks."""

import numpy as np
from msgspec.structs import replace

from scorecard.learn.guide import Guide
from scorecard.learn.ranking import in_a_row, trend
from scorecard.learn.sample import Sample
from scorecard.model.tree import Branch, Leaf, Split, Tree
from scorecard.settings.settings import Settings
from scorecard.table.book import Book


def search_tree(sample: Sample, guide: Guide, book: Book, settings: Settings, budget: int) -> Tree:
    w, t = sample.target.weights, (guide.levels + sample.target.levels) / 2
    n = len(book.outcome.names)
    used = {}

    def grow(mask, depth, rules):
        best = (t.var() * 3, None)
        if depth < settings.max_depth and rules > 1:
            sums, weights = sample.codes.totals(w * t * mask), sample.codes.totals(w * mask)
            for j, (bins, span) in enumerate(zip(sample.columns, sample.codes.spans, strict=True)):
                row = in_a_row(bins, guide.fit.effects[span], weights[span], trend(bins, sums[span], weights[span]))
                s, m = sums[span][row].cumsum(), weights[span][row].cumsum()
                gap = s - m * s[-1] / m[-1]
                gain = gap**2 * m[-1] / (m * (m[-1] - m) + 1e-9) * (m >= 3) * (m[-1] - m >= 3)
                if gain.max() > best[0]:
                    best = (gain.max(), (j, np.split(row, [gain.argmax() + 1]), int(gap[gain.argmax()] > 0)))
        if best[1] is None:
            return Leaf((0,) * n, (1.0,) + (0.0,) * (n - 1))
        j, sides, risky = best[1]
        bins = used[j] = sample.columns[j]
        return Split(
            tuple(
                Branch(
                    replace(bins.condition(side), unknown=i == risky),
                    grow(mask & np.isin(sample.codes.codes[j], side), depth + 1, (rules + i) // 2),
                )
                for i, side in enumerate(sides)
            )
        )

    root = grow(np.ones(len(w), bool), 0, budget)
    return Tree(tuple(bins.input for bins in used.values()), book.outcome, root)
