"""Our cards and trees beside the peers: AUC, lines, senseless characteristics, time and memory.

    python benchmarks/fit.py DATA_FOLDER [--seed N] [--rows N] [--only NAME ...]

AUC and lines are means over five stratified folds, then over the suite's sets. Characteristics, senseless (see
sense.py) and all, are means over the folds, summed over the sets. Suite time is the median fit among the folds, summed
likewise. The large input is fitted in a new process, once, after a fit on 2,000 of its rows; memory is that process's
peak, the input and the libraries included.
"""

import argparse
import resource
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from peers import Cart, Optbinning, Ours, Toad
from sense import senseless
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold
from suite import DataSet, data_set, large_input, suite

CONTENDERS: dict[str, Callable[[], Any]] = {
    "card": partial(Ours, "ScorecardClassifier"),
    "card, 30 lines": partial(Ours, "ScorecardClassifier", max_lines=30),
    "optbinning": Optbinning,
    "toad": Toad,
    "tree": partial(Ours, "RuleTreeClassifier"),
    "tree, 8 rules": partial(Ours, "RuleTreeClassifier", max_rules=8),
    "CART, depth 4": partial(Cart, 4),
    "CART, depth 3": partial(Cart, 3),
}


def timed_fit(name: str, data: DataSet, rows: np.ndarray | slice) -> tuple[Any, float]:
    model, features, bad = CONTENDERS[name](), data.features.iloc[rows], data.bad[rows]
    start = time.perf_counter()
    model.fit(features, bad, data.special)
    return model, time.perf_counter() - start


def cross_validate(name: str, data: DataSet, seed: int) -> tuple[float, ...]:
    """The AUC, the lines, the senseless characteristics, all characteristics and the seconds of a fit."""
    folds, times = [], []
    for train, test in StratifiedKFold(5, shuffle=True, random_state=seed).split(data.features, data.bad):
        model, seconds = timed_fit(name, data, train)
        auc = roc_auc_score(data.bad[test], model.risk(data.features.iloc[test]))
        card = model.card(features := data.features.iloc[train])
        folds.append((auc, model.lines(), len(senseless(card, features, data.bad[train], data.special)), len(card)))
        times.append(seconds)
    return *np.mean(folds, axis=0), float(np.median(times))


def fit_large(name: str, folder: Path, saved: Path) -> tuple[float, float]:
    """The seconds of a fit and the peak memory in GB."""
    warnings.simplefilter("ignore")
    data = data_set(folder, "taiwan", pd.read_parquet(saved))
    timed_fit(name, data, slice(2000))
    _, seconds = timed_fit(name, data, slice(None))
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def save_large(folder: Path, rows: int, saved: Path) -> None:
    large_input(folder, rows).to_parquet(saved)


def print_table(header: list[str], rows: list[list[str]]) -> None:
    for cells in (header, ["---", *["---:"] * (len(header) - 1)], *rows):
        print("| " + " | ".join(cells) + " |")
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0, help="of the folds")
    parser.add_argument("--rows", type=int, default=1_000_000, help="of the large input")
    parser.add_argument("--only", nargs="+", choices=CONTENDERS, default=list(CONTENDERS), metavar="NAME")
    given = parser.parse_args()
    warnings.simplefilter("ignore")  # the peers' deprecation notices
    # A child starts with its parent's peak memory, so the large fits come before this process holds any data.
    with (
        tempfile.TemporaryDirectory() as scratch,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh,
    ):
        saved = Path(scratch) / "large.parquet"
        fresh.submit(save_large, given.folder, given.rows, saved).result()
        large = {name: fresh.submit(fit_large, name, given.folder, saved).result() for name in given.only}
    sets = suite(given.folder)
    figures = {name: np.array([cross_validate(name, data, given.seed) for data in sets]) for name in given.only}
    print_table(
        ["Model", "Suite AUC", "Lines", "Senseless", "Suite fits, s", f"{given.rows:,} rows, s", "Peak memory, GB"],
        [
            [
                name,
                f"{by_set[:, 0].mean():.4f}",
                f"{by_set[:, 1].mean():.1f}",
                f"{by_set[:, 2].sum():.1f} of {by_set[:, 3].sum():.0f}" if by_set[:, 3].any() else "",
                *(f"{x:.2f}" for x in (by_set[:, 4].sum(), *large[name])),
            ]
            for name, by_set in figures.items()
        ],
    )
    print_table(
        ["AUC (lines)", *(data.name for data in sets)],
        [[name, *(f"{auc:.4f} ({lines:.0f})" for auc, lines, *_ in by_set)] for name, by_set in figures.items()],
    )


if __name__ == "__main__":
    main()
