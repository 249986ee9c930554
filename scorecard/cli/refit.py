"""`scorecard refit`."""

from pathlib import Path
from typing import Any

import click

from scorecard.cli.options import FILE, PATH, progress_bar, reading_options, stop_on
from scorecard.cli.output import show


@click.command("refit", short_help="Keep a model's lines and rules, and estimate its points again on new loans.")
@click.argument("model", type=FILE)
@click.argument("data", type=FILE)
@click.option("--level-only", is_flag=True, help="Change only the level of risk, so that nobody's rank moves.")
@click.option(
    "--keep-gap", metavar="COL", help="Hold a card's score gap by this protected column, as for an alternative."
)
@click.option("--target", metavar="COL", help="The column that holds the outcome.")
@click.option("--bad", metavar="LABEL", multiple=True, help="A label of a bad outcome. Repeat for more.")
@click.option("--good", metavar="LABEL", multiple=True, help="A label of a good outcome.")
@click.option("--rejected", metavar="LABEL", multiple=True, help="A label of applicants who were turned down.")
@click.option("--reject-inference", metavar="none|fuzzy", help="Infer the outcomes of those.")
@click.option("--reject-odds", type=float, metavar="N", help="How many times worse their odds are.")
@click.option("--protected", metavar="COL", multiple=True, help="A column to audit against, such as sex.")
@click.option("--sex-from-name", metavar="COL", help="Audit against sex as estimated from these first names.")
@click.option("--id", metavar="COL", help="Names a loan or borrower.")
@click.option("--date", metavar="COL", help="The application date. The latest loans are then the holdout.")
@click.option("--weight", metavar="COL", help="Sample weights.")
@click.option("--allow", metavar="COL", multiple=True, help="Keep an input to which the guard now objects.")
@click.option("--true-bad-rate", type=float, metavar="R", help="The real bad rate, if bad loans were oversampled.")
@click.option("--all-rows/--no-all-rows", "refit", default=None, help="After the test, estimate on the holdout too.")
@click.option("--approval-rate", type=float, metavar="R", help="Cut off to approve this share, such as 0.7.")
@click.option("--max-bad-rate", type=float, metavar="R", help="Approve as many as this bad rate allows.")
@click.option("--costs", metavar="LOSS:GAIN", help="Cut off for most profit.")
@click.option("--approve-from", type=int, metavar="SCORE", help="The lowest score that is approved.")
@click.option("--fail-on", metavar="VERDICT,...", help="Exit with 3 on proxy, review or inconclusive.")
@reading_options
@click.option("--config", type=FILE, help="A TOML settings file. It wins over the model, and a flag wins over it.")
@click.option("--out", type=PATH, metavar="DIR", help="Where to write.  [default: refit-card or refit-tree]")
def command(model: Path, data: Path, out: Path | None, **options: Any) -> None:
    """Estimate MODEL's points or rates again on the loans in DATA. Every setting defaults to the model's own."""
    with progress_bar() as progress:
        from scorecard.api import refit_model
        from scorecard.report.terminal import obstacle_lines

        refit = refit_model(model, data, progress=progress, **{k: value for k, value in options.items() if value != ()})
        progress("Writing the pages")
        folder = refit.save(out)
    for notice in refit.notices:
        click.echo(notice, err=True)
    lines = [refit.headline, str(refit.comparison.headline), *obstacle_lines(refit.obstacles)]
    show("\n".join([*lines, f"Open {folder / 'index.html'}"]))
    stop_on(refit.review.verdicts, refit.settings.fail_on, refit.review.untested)
