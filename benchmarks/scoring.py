"""Scoring a million rows in memory: our models with reasons, against optbinning's `score` without them.

    python benchmarks/scoring.py DATA_FOLDER [ROWS]

All models are fitted on `taiwan` and score the large input. Each figure is the best of five runs, taken in turns.
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd
from optbinning import BinningProcess, Scorecard
from sklearn.linear_model import LogisticRegression
from suite import data_set, entries, large_input

import scorecard

RUNS = 5
PEER = "optbinning `score`, no reasons"


def scorers(folder: Path) -> dict[str, Callable[[pd.DataFrame], object]]:
    taiwan = data_set(folder, "taiwan")
    peer = Scorecard(
        BinningProcess(list(taiwan.features)),
        LogisticRegression(max_iter=1000),
        scaling_method="pdo_odds",
        scaling_method_params={"pdo": 20, "odds": 50, "scorecard_points": 600},
    ).fit(taiwan.features, taiwan.bad)
    options = {name: value for name, value in entries(folder)["taiwan"].items() if name != "suite"}
    ours = scorecard.build(folder / "taiwan.csv", baselines="none", approval_rate=0.7, refer_band=0.1, **options)
    return {PEER: peer.score, "Card, with reasons": ours.card.score, "Tree, with reasons": ours.tree.score}


def timed(work: Callable[[], object]) -> tuple[float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - wall, time.process_time() - cpu


def main(folder: Path, rows: int) -> None:
    found, frame = scorers(folder), large_input(folder, rows)
    runs = [{name: timed(partial(score, frame)) for name, score in found.items()} for _ in range(RUNS)]
    best = {name: min(run[name] for run in runs) for name in found}
    print(f"| Scoring {rows:,} rows | Seconds | CPU seconds | Times as fast |\n|---|--:|--:|--:|")
    for name, (wall, cpu) in best.items():
        print(f"| {name} | {wall:.2f} | {cpu:.2f} | {best[PEER][0] / wall:.1f} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 1_000_000)
