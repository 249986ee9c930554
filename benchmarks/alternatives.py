"""What the search for alternatives gains on real data, as means over five outer folds.

    python benchmarks/alternatives.py DATA_FOLDER

In each fold the whole search runs on the other four. Every card is then cut off to approve the same share of the fold.
Dropping columns is tried more widely here than in the search, so that it is a strong rival.
"""

import argparse
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import suite

from scorecard.audit.search import search
from scorecard.intake.book import Book
from scorecard.intake.intake import take_in
from scorecard.intake.split import folds
from scorecard.io.read import read
from scorecard.learn.fit import fit_card
from scorecard.model.card import Card
from scorecard.pipeline import fit_without_proxies
from scorecard.screen.screen import screen
from scorecard.settings.load import load_settings
from scorecard.settings.settings import Settings
from scorecard.stats.approvals import Queue, approvals
from scorecard.stats.auc import concordance

APPROVAL_RATES = {"taiwan": 0.7, "adult": 0.3}
DROPPABLE = {
    "taiwan": ("PAY_0", "PAY_3", "LIMIT_BAL", "AGE"),
    "adult": ("age", "hours_per_week", "occupation", "capital_gain"),
}
"""The inputs that open the gap most, or reveal sex most. Every subset of them is dropped in turn."""


def one_fold(train: Book, test: Book, droppable: tuple[str, ...], settings: Settings) -> dict[str, tuple[float, float]]:
    """The AUC and the approval ratio of each card on the test rows."""

    def figures(card: Card) -> tuple[float, float]:
        merit, sexes = card.merit(card.results(test.frame)), pd.Categorical(test.protected.iloc[:, 0])
        approved = Queue(merit, test.weights).approved(settings.approval_rate)
        return concordance(test.levels, merit), approvals(sexes, approved, test.weights, 1).ratio or 0.0

    removal = fit_without_proxies(screen(train, settings)[0], settings)
    _, kept = search(removal.book, removal.models, removal.auditor, (), settings)
    cards = [removal.models["card"].scorer, *(model.scorer for model in kept.values() if model.kind == "card")]
    by_card = {
        "Main card": figures(cards[0]),
        "First alternative": figures(cards[min(1, len(cards) - 1)]),
        "Last alternative": figures(cards[-1]),
    }
    for dropped in (some for count in range(1, len(droppable) + 1) for some in combinations(droppable, count)):
        by_card[f"without {', '.join(dropped)}"] = figures(fit_card(removal.book.without(dropped), settings))
    return by_card


def by_dropping(means: pd.DataFrame, ratio: float) -> float:
    """The best AUC that dropping columns gives at this ratio, allowing any point between two of its cards."""
    points = means[means.index.str.match("without|Main")].to_numpy()
    between = [np.interp(ratio, [a[1], b[1]], [a[0], b[0]]) for a in points for b in points if a[1] < ratio <= b[1]]
    return max([*between, *points[points[:, 1] >= ratio, 0]], default=np.nan)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    print("| Set (approval rate) | Card | AUC | Approval ratio | Gap closed | AUC by dropping columns, at that ratio |")
    print("|---|---|--:|--:|--:|--:|")
    for name, rate in APPROVAL_RATES.items():
        roles = {key: value for key, value in suite.entries(folder)[name].items() if key != "suite"}
        settings = load_settings(**roles, approval_rate=rate)
        book, _ = take_in(read(folder / f"{name}.csv", settings), settings)
        by_fold = [one_fold(book.take(a), book.take(b), DROPPABLE[name], settings) for a, b in folds(book, settings)]
        means = sum(pd.DataFrame(fold, index=["auc", "ratio"]).T for fold in by_fold) / len(by_fold)
        start = means.ratio.iloc[0]
        for card, (auc, ratio) in means[:3].iterrows():
            rival = by_dropping(means, ratio)
            cells = f"{auc:.4f}", f"{ratio:.3f}", f"{(ratio - start) / (1 - start):.0%}"
            print(
                f"| `{name}` ({rate:.0%})",
                card,
                *cells,
                "out of reach |" if np.isnan(rival) else f"{rival:.4f} |",
                sep=" | ",
            )


if __name__ == "__main__":
    main()
