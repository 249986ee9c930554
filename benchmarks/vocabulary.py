"""How many prohibited column names the guard catches, and how many innocent look-alikes it loses.

    python benchmarks/vocabulary.py [LIST.tsv] [--misses]

A list has the columns name, language and label, which is `innocent` or a topic of the vocabulary. The guard is given
the name alone, under US rules. vocabulary.tsv measures names that the vocabulary has not seen, so never mend from it.
"""

import csv
from pathlib import Path

import click
from scipy.stats import binomtest

from scorecard.intake.person import is_age
from scorecard.screen.prohibited import basis_of_name
from scorecard.words.vocabulary import topics_of_name


def recognised(name: str) -> str | None:
    """An innocent name that is taken for an age counts as lost, although an age in years would stay an input."""
    return basis_of_name(name, us=True) or ("age" if is_age(name) or "birth" in topics_of_name(name) else None)


def figure(rows: list[dict[str, str]]) -> str:
    found = sum(recognised(row["name"]) is not None for row in rows)
    low, high = binomtest(found, len(rows)).proportion_ci(method="wilson")
    return f"{found} of {len(rows)}, {found / len(rows):.1%} (95% interval {low:.1%} to {high:.1%})"


@click.command()
@click.argument("names", type=click.Path(exists=True, path_type=Path), default=Path(__file__).with_suffix(".tsv"))
@click.option("--misses", is_flag=True, help="List each name that is judged wrongly.")
def main(names: Path, misses: bool) -> None:
    rows = list(csv.DictReader(names.read_text("utf-8").splitlines(), delimiter="\t"))
    english = [row for row in rows if row["language"] == "en"]
    others = [row for row in rows if row["language"] != "en"]
    for title, some in (("All", rows), ("English", english), ("Other languages", others)):
        print(f"{title}: caught {figure([row for row in some if row['label'] != 'innocent'])}")
        print(f"{title}: lost {figure([row for row in some if row['label'] == 'innocent'])}")
    for row in rows if misses else ():
        if (recognised(row["name"]) is None) != (row["label"] == "innocent"):
            print(*row.values(), recognised(row["name"]), sep="\t")


if __name__ == "__main__":
    main()
