"""How well the audit does with sex hidden behind calibrated probabilities.

    python benchmarks/estimated.py DATA_FOLDER [--books 20] [--draws 400]

No fit reads the groups, so each book's card is fitted once and audited under every kind of probability.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import proxies
import suite
from scipy.special import expit, logit

from scorecard.audit.auditor import Auditor
from scorecard.intake.book import Book
from scorecard.intake.intake import take_in
from scorecard.intake.split import split
from scorecard.io.read import read
from scorecard.learn.fit import fit_card
from scorecard.model.model import Model
from scorecard.pipeline import with_policy
from scorecard.screen.screen import screen
from scorecard.settings.load import load_settings
from scorecard.settings.settings import Settings
from scorecard.stats.approvals import approvals

ROWS, HOLDOUT = 20_000, 4_000
BLURS = {"Like names": (5, 1.5, 0), "AUC 0.90": (1.8,) * 3, "AUC 0.75": (0.95,) * 3, "AUC 0.60": (0.36,) * 3}
"""How far apart the sexes' clues lie, in standard deviations, for 85%, 10% and 5% of applicants."""


def hidden(sexes: pd.Categorical, blur: str, random: np.random.Generator) -> pd.DataFrame:
    """Each row's exact probabilities, given a clue that depends on nothing but its sex."""
    second, apart = sexes.codes == 1, random.choice(BLURS[blur], len(sexes), p=[0.85, 0.1, 0.05])
    chance = expit(logit(second.mean()) + apart * random.normal(apart * (second - 0.5)))
    return pd.DataFrame(dict(zip(sexes.categories, [1 - chance, chance], strict=True)))


def fitted(frame: pd.DataFrame, settings: Settings) -> tuple[Book, Book, Model]:
    book, _ = take_in(read(frame, settings), settings)
    train, _ = screen(split(book, settings).train, settings)
    return book, train, with_policy(fit_card(train, settings), train, settings)


def coverage(book: Book, card: Model, draws: int) -> Iterator[tuple[str, float, float, float, float]]:
    """The book is the population, and each draw a holdout. Gives the true ratio, both estimates and the coverage."""
    (sexes,), approved, random = book.groups.values(), card.decide(book.frame).approved, np.random.default_rng(0)
    true = approvals(sexes, approved, book.weights, 1)
    for blur in BLURS:
        best, weighted, covered = [], [], 0
        for rows in random.integers(len(book), size=(draws, HOLDOUT)):
            seen = approvals(hidden(sexes[rows], blur, random), approved[rows], book.weights[rows], 5, true.reference)
            if ratio := seen.ratios.get(true.worst):
                best.append(ratio.value)
                weighted.append(seen.weighted_ratios[true.worst])
                covered += ratio.low <= true.ratio <= ratio.high
        yield blur, true.ratio, np.median(best), np.median(weighted), covered / draws


def verdicts(train: Book, card: Model, settings: Settings, seeds: range) -> Counter:
    """Wrong are `proxy` for a column that was not planted, and `clear` for one whose gap is material by true sex."""
    ((name, sexes),), counts = train.groups.items(), Counter()
    true = Auditor(train, settings, fitted=True).examine(card)[name]
    guilty = {"planted", *true.proxies}
    for blur, seed in ((blur, seed) for blur in BLURS for seed in seeds):
        estimated = {name: hidden(sexes, blur, np.random.default_rng(seed))}
        auditor = Auditor(replace(train, protected=train.protected[[]], estimated=estimated), settings, fitted=True)
        seen = auditor.examine(card)[name]
        material = [column for column, verdict in true.verdicts.items() if verdict in ("proxy", "review")]
        cleared = any(seen.verdicts[column] == "clear" for column in material)
        named, used = set(seen.proxies), "planted" in seen.verdicts
        figures = {"books": 1, "used": used, "named": "planted" in named, "blamed": bool(named - guilty)}
        counts.update({(blur, key): int(value) for key, value in (figures | {"cleared": cleared}).items()})
    return counts


def real_book(folder: Path, name: str) -> tuple[pd.DataFrame, Settings]:
    """With a planted column that depends on sex alone."""
    roles = {key: value for key, value in suite.entries(folder)[name].items() if key != "suite"}
    frame = suite.read(folder, name).sample(ROWS, random_state=0)
    clue = np.random.default_rng(0).normal(1.5 * pd.factorize(frame[roles["protected"]])[0])
    return frame.assign(planted=clue.round(3)), load_settings(**roles, approval_rate=0.3 if name == "adult" else 0.7)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--books", type=int, default=20, help="of each kind")
    parser.add_argument("--draws", type=int, default=400)
    given = parser.parse_args()
    settings, counts, ratios = proxies.SETTINGS, {"Simulated": Counter()}, {}
    for scenario in (proxies.SCENARIOS[at] for at in (0, 1, 2, 5, 6)):
        for seed in range(given.books):
            book, train, card = fitted(proxies.loan_book(scenario, ROWS, seed), settings)
            counts["Simulated"].update(verdicts(train, card, settings, range(seed, seed + 1)))
    ratios["Simulated"] = list(coverage(book, card, given.draws))
    for name in ("taiwan", "adult"):
        frame, settings = real_book(given.folder, name)
        book, train, card = fitted(frame, settings)
        ratios[f"`{name}`"] = list(coverage(book, card, given.draws))
        counts[f"`{name}`"] = verdicts(train, card, settings, range(given.books))
    print("| Data | Probabilities | True ratio | Best | Weighted | Covered | Named | False `proxy` | False `clear` |")
    print("|---|---|--:|--:|--:|--:|--:|--:|--:|")
    for name, count in counts.items():
        for blur, *figures, covered in ratios[name]:
            named = f"{count[blur, 'named']} of {count[blur, 'used']}" if count[blur, "used"] else "–"
            false = (f"{count[blur, key]} of {count[blur, 'books']}" for key in ("blamed", "cleared"))
            cells = name, blur, *(f"{ratio:.2f}" for ratio in figures), f"{covered:.0%}", named, *false
            print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
