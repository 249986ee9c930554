"""`scorecard compare`."""

from pathlib import Path
from typing import Any

import click

from scorecard.cli.options import FILE, PATH, reading_options
from scorecard.cli.output import show


@click.command("compare", short_help="Show what changed between two models, and who is swapped in and out.")
@click.argument("old", type=FILE)
@click.argument("new", type=FILE)
@click.argument("data", type=FILE)
@click.option("--target", metavar="COL", help="The outcome.  [default: the new model's, if DATA has it]")
@click.option("--weight", metavar="COL", help="Each row's weight.  [default: the new model's, if DATA has it]")
@click.option("--protected", metavar="COL", multiple=True, help="[default: the new model's, if DATA has them]")
@reading_options
@click.option("--out", type=PATH, metavar="DIR", help="Also write compare.html and compare.json here.")
def command(old: Path, new: Path, data: Path, out: Path | None, **options: Any) -> None:
    """Apply the models OLD and NEW to the applicants in DATA, and print the differences."""
    from scorecard.api import compare_models

    report = compare_models(old, new, data, **options)
    if out is not None:
        report.save(out)
    for note in report.figures.notes:
        click.echo(note, err=True)
    show(str(report))
