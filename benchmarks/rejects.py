"""Does reject inference help? Outcomes are hidden for those whom an older card would have turned down.

    python -m benchmarks.rejects DATA_FOLDER

Each suite set is sampled and cut in three: rows for the older card, training applicants and test applicants. The older
card turns down the lowest 30%. In the `seen` case the new model has every column. In the `unseen` case the older card's
strongest characteristic is missing from the file, as an underwriter's judgement would be. Test outcomes are all known.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace as changed
from pathlib import Path

import numpy as np
import pandas as pd
from msgspec.structs import replace
from sklearn.metrics import roc_auc_score

from benchmarks.suite import DataSet, suite
from scorecard.intake.book import Book
from scorecard.intake.intake import take_in
from scorecard.io.read import read
from scorecard.learn.fit import fit_both, fit_card
from scorecard.policy.inference import for_all_applicants
from scorecard.screen.screen import screen
from scorecard.settings.load import load_settings
from scorecard.settings.settings import Settings

MOST_ROWS = 9_000
SEEDS = range(3)
REJECTED = 0.3
ODDS = (1, 2, 4)


def trials(data: DataSet, seed: int) -> Iterator[dict]:
    random = np.random.default_rng(seed)
    settings = load_settings(target="is_bad", bad="1", special=data.special, seed=seed)
    frame = data.features.assign(is_bad=data.bad).take(random.permutation(len(data.bad))[:MOST_ROWS])
    book = screen(take_in(read(frame, settings), settings)[0], settings)[0]
    older, train, test = map(book.take, np.split(np.arange(len(book)), [len(book) // 5, len(book) * 2 // 3]))
    card = fit_card(older, replace(settings, max_lines=15))
    scores = card.results(train.frame) + random.random(len(train))
    rejected = scores < np.quantile(scores, REJECTED)
    hidden = changed(train, levels=np.where(rejected, -1, train.levels), rejected=rejected)
    located = card.locate(train.frame)
    strongest = max(card.characteristics, key=lambda part: part.points(located).std()).column
    for case, lost in {"seen": [], "unseen": [strongest]}.items():
        for method, scorers in _fits(hidden.without(lost), train.without(lost), settings):
            for kind, scorer in zip(("card", "tree"), scorers, strict=True):
                risks = scorer.probability_bad(scorer.results(test.frame))
                figures = {"auc": roc_auc_score(test.bad, risks), "error": 100 * (risks.mean() - test.bad.mean())}
                yield {"case": case, "kind": kind, "method": method, "set": data.name, **figures}


def _fits(hidden: Book, whole: Book, settings: Settings) -> Iterator[tuple[str, list]]:
    scorers = fit_both(hidden.booked, settings)
    yield "booked loans only", [for_all_applicants(scorer, hidden, settings) for scorer in scorers]
    for odds in ODDS:
        fuzzy = replace(settings, reject_inference="fuzzy", reject_odds=odds)
        yield f"fuzzy, odds {odds}", [for_all_applicants(scorer, hidden, fuzzy) for scorer in scorers]
    yield "every outcome known", list(fit_both(whole, settings))


def main(folder: Path) -> None:
    rows = pd.DataFrame(row for data in suite(folder) for seed in SEEDS for row in trials(data, seed))
    rows["size_of_error"] = rows["error"].abs()
    print("The error is the predicted bad rate of all test applicants less the true one, in percentage points.")
    means = rows.groupby(["kind", "case", "method"], sort=False)[["auc", "error", "size_of_error"]].mean()
    print(means.sort_index(level=[0, 1], sort_remaining=False).round(3).to_string())
    cards = rows[rows["kind"] == "card"]
    print(cards.pivot_table("error", ["case", "set"], "method", sort=False).round(1).to_string())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
