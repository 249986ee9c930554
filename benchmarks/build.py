"""Time a default build on `taiwan` beside the same job put together by hand from open libraries.

    python benchmarks/build.py DATA_FOLDER [--runs 3]

Each side runs as a whole process, imports included, and the two take turns. The hand-built job needs optbinning and
fairlearn. It makes an 80/20 split; cross-validates optbinning's card; runs five-fold grid searches on two cores for
CART, min-max KNN and an early-stopped MLP; explains the tree with shap; and bootstraps fairlearn's metrics by sex.
It writes no report, while our side writes all five pages.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import suite

NAME = "taiwan"


def hand_built(folder: Path) -> dict[str, float]:
    """Holdout AUC by model."""
    import pandas as pd
    import shap
    from fairlearn.metrics import MetricFrame, selection_rate
    from optbinning import BinningProcess, Scorecard
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import accuracy_score, roc_auc_score
    from sklearn.model_selection import GridSearchCV, StratifiedKFold, train_test_split
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.neural_network import MLPClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import MinMaxScaler
    from sklearn.tree import DecisionTreeClassifier

    frame = suite.read(folder, NAME)
    data = suite.data_set(folder, NAME, frame)
    raw, numbers, bad = data.features, pd.get_dummies(data.features, dtype=float), data.bad
    train, test = train_test_split(range(len(bad)), test_size=0.2, stratify=bad, random_state=0)
    folds = StratifiedKFold(5, shuffle=True, random_state=0)

    def card_auc(fitted_on: list[int], scored: list[int]) -> float:
        text = [name for name in raw if not pd.api.types.is_numeric_dtype(raw[name])]
        binning = BinningProcess(list(raw), categorical_variables=text)
        card = Scorecard(binning, LogisticRegression(max_iter=1000)).fit(raw.iloc[fitted_on], bad[fitted_on])
        return roc_auc_score(bad[scored], card.predict_proba(raw.iloc[scored])[:, 1])

    for inside, outside in folds.split(train, bad[train]):
        card_auc([train[row] for row in inside], [train[row] for row in outside])
    grids = {
        "cart": (DecisionTreeClassifier(random_state=0), {"max_depth": [2, 3, 4], "criterion": ["gini", "entropy"]}),
        "knn": (
            make_pipeline(MinMaxScaler(), KNeighborsClassifier()),
            {"kneighborsclassifier__n_neighbors": [15, 50, 150], "kneighborsclassifier__p": [1, 2]},
        ),
        "nn": (
            make_pipeline(MinMaxScaler(), MLPClassifier(early_stopping=True, random_state=0)),
            {"mlpclassifier__hidden_layer_sizes": [(8,), (32,)]},
        ),
    }
    best = {
        name: GridSearchCV(model, grid, scoring="roc_auc", cv=folds, n_jobs=2).fit(numbers.iloc[train], bad[train])
        for name, (model, grid) in grids.items()
    }
    tree, held = best["cart"].best_estimator_, numbers.iloc[test]
    shap.TreeExplainer(tree).shap_values(held)
    MetricFrame(
        metrics={"selection_rate": selection_rate, "accuracy": accuracy_score},
        y_true=bad[test],
        y_pred=tree.predict(held),
        sensitive_features=frame[suite.entries(folder)[NAME]["protected"]].iloc[test],
        n_boot=200,
        ci_quantiles=[0.025, 0.975],
        random_state=0,
    )
    return {"card": card_auc(train, test)} | {name: search.score(held, bad[test]) for name, search in best.items()}


def timed(*arguments: str) -> tuple[float, str]:
    start = time.perf_counter()
    done = subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.PIPE, text=True)
    return time.perf_counter() - start, done.stdout


def theirs(folder: Path) -> tuple[float, dict[str, float]]:
    seconds, printed = timed(__file__, str(folder), "--hand-built")
    return seconds, json.loads(printed.splitlines()[-1])


def ours(folder: Path) -> tuple[float, dict[str, float]]:
    entry = suite.entries(folder)[NAME]
    flags = [f"--{role}={entry[role]}" for role in ("target", "bad", "id", "protected")]
    flags += [f"--ignore={column}" for column in entry["ignore"]]
    with tempfile.TemporaryDirectory() as out:
        seconds, _ = timed("-m", "scorecard", "build", str(folder / f"{NAME}.csv"), *flags, "--out", out)
        models = json.loads((Path(out) / "results.json").read_text())["models"]
    return seconds, {name: figures["holdout"]["auc"] for name, figures in models.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--hand-built", action="store_true", help="run the hand-built job once and print its AUCs")
    arguments = parser.parse_args()
    if arguments.hand_built:
        print(json.dumps(hand_built(arguments.folder)))
        return
    turns = [(theirs(arguments.folder), ours(arguments.folder)) for _ in range(arguments.runs)]
    print("| Job | Median seconds | Range | Holdout AUC, each on its own split |\n|---|--:|--:|---|")
    medians = []
    for name, runs in zip(("Hand-built", "`scorecard build`"), zip(*turns, strict=True), strict=True):
        seconds = [taken for taken, _ in runs]
        medians.append(statistics.median(seconds))
        aucs = ", ".join(f"{model} {auc:.3f}" for model, auc in runs[0][1].items())
        print(f"| {name} | {medians[-1]:.1f} | {min(seconds):.1f} to {max(seconds):.1f} | {aucs} |")
    print(f"\nThe build takes {medians[1] / medians[0]:.0%} of the hand-built job's time.")


if __name__ == "__main__":
    main()
