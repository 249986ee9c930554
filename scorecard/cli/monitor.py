"""`scorecard monitor`."""

from pathlib import Path
from typing import Any

import click

from scorecard.cli.options import FILE, PATH, CommaChoices, progress_bar, reading_options, stop_on
from scorecard.cli.output import show


@click.command("monitor", short_help="Check new applicants for drift and disparity, and their outcomes.")
@click.argument("model", type=FILE)
@click.argument("data", type=FILE)
@click.option("--date", metavar="COL", help="The application date.  [default: the model's, if DATA has it]")
@click.option("--target", metavar="COL", help="The outcome.  [default: the model's, if DATA has it]")
@click.option("--weight", metavar="COL", help="Each row's weight.  [default: the model's, if DATA has it]")
@click.option("--protected", metavar="COL", multiple=True, help="[default: the model's, if DATA has them]")
@click.option("--sex-from-name", metavar="COL", help="First names, to estimate sex from.  [default: the model's]")
@click.option("--period", type=click.Choice(["month", "quarter"]), help="[default: by the number of applicants]")
@click.option(
    "--fail-on",
    type=CommaChoices("drift", "performance", "disparity"),
    default="",
    help="Exit with 3 on these findings.",
)
@reading_options
@click.option("--out", type=PATH, metavar="DIR", default="output", show_default=True, help="Where to write.")
def command(model: Path, data: Path, fail_on: tuple[str, ...], out: Path, **options: Any) -> None:
    """Compare the applicants in DATA with those that MODEL was built on. Writes monitor.html and monitor.json."""
    with progress_bar() as progress:
        from scorecard.api import monitor_model

        progress("Counting")
        report = monitor_model(model, data, **options)
        report.save(out)
    for note in report.figures.notes:
        click.echo(note, err=True)
    alerts = [f"{alert.finding}\n  Next: {alert.step}" for alert in report.figures.alerts]
    show("\n".join([*alerts, str(report.figures.remarks), f"Open {out / 'monitor.html'}"]))
    stop_on(report.findings, fail_on, report.figures.untested)
