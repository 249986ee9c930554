"""Rerun the published study of `credit_score_164.csv`, and print the tables of docs/study.md.

    python benchmarks/study.py DATA_FOLDER [--seed 0]

The first table repeats five folds ten times over all the distinct rows, without gender or marital status. The second
is a default build: one holdout, and folds of the training rows.
"""

import argparse
from pathlib import Path

import numpy as np
import suite

import scorecard
from scorecard.intake.intake import take_in
from scorecard.intake.split import Partition
from scorecard.io.read import read
from scorecard.progress import silent
from scorecard.settings.load import load_settings
from scorecard.validate.plan import Effort
from scorecard.validate.validation import validate

NAME = "credit_score_164"
REPEATED = Effort(repeats=10, searches=5, inner=3)
"""A search of its own inside every fold."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    path = arguments.folder / f"{NAME}.csv"
    options = suite.entries(arguments.folder)[NAME] | {"seed": arguments.seed}
    result = scorecard.build(path, **options)

    settings = load_settings(None, **options, ignore="Marital Status")
    book, _ = take_in(read(path, settings), settings)
    # Only the folds are reported, so the book may stand in for its own holdout.
    everything = Partition(book, book, "")
    repeated = validate(everything, result.models, settings, silent, {}, REPEATED)
    print(f"Ten repeats of five folds on {len(book)} rows. Inputs: {', '.join(book.inputs)}.\n")
    print("| Model | Macro-F1 | Its deviation over folds | Accuracy | AUC |\n|---|--:|--:|--:|--:|")
    for model in repeated.models.values():
        cv, deviation = model.cv, np.std([fold.validation.macro_f1 for fold in model.folds], ddof=1)
        print(f"| {model.label} | {cv.macro_f1:.3f} | {deviation:.3f} | {cv.accuracy:.3f} | {cv.auc:.3f} |")

    method = result.validation.method
    print(f"\nA default build: {method.training_rows} training rows and {method.holdout_rows} held out.\n")
    print("| Model | Cross-validated macro-F1 | Holdout accuracy |\n|---|--:|--:|")
    for model in result.validation.models.values():
        print(f"| {model.label} | {model.cv.macro_f1:.3f} | {model.holdout.accuracy:.3f} |")
    print("\nThe rulebook:\n")
    for rule, ruling in zip(result.validation.rules, result.tree.rulings, strict=True):
        print(f"{rule.number}. {rule.text}: {ruling.grade} (recurs in {rule.share:.0%} of resamples)")


if __name__ == "__main__":
    main()
