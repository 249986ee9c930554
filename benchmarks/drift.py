"""How often monitoring raises a false alarm, and how often it traces a planted shift to its column.

Each run draws a new sample from the generator of the demo book and monitors it, quarter by quarter or month by month,
with models built on other draws.

    python -m benchmarks.drift
"""

import click

import scorecard
from data.generate import loan_book

SIZES = {200: 200, 1_000: 200, 10_000: 100, 100_000: 40}  # rows -> runs
BOOKS = 5


@click.command()
def main() -> None:
    roles = {"target": "outcome", "bad": "defaulted", "id": "loan_id", "date": "application_date", "special": -1}
    builds = [scorecard.build(loan_book(4000, seed), baselines="none", **roles) for seed in range(BOOKS)]
    print("| Rows | Runs | False alarms, card | False alarms, tree | Incomes cut by a third: traced to income alone |")
    print("|--:|--:|--:|--:|--:|")
    for rows, runs in SIZES.items():
        card = tree = traced = 0
        for run in range(runs):
            built, sample = builds[run % BOOKS], loan_book(rows, 1000 + run)
            card += "drift" in scorecard.monitor_model(built.card, sample).findings
            tree += "drift" in scorecard.monitor_model(built.tree, sample).findings
            poorer = sample.assign(annual_income=sample["annual_income"] * 2 // 3)
            traced += scorecard.monitor_model(built.card, poorer).figures.drifted == ("annual_income",)
        print(f"| {rows:,} | {runs} | {card / runs:.1%} | {tree / runs:.1%} | {traced / runs:.1%} |", flush=True)


if __name__ == "__main__":
    main()
