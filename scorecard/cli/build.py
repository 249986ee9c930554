"""`scorecard build`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from scorecard.cli.options import FILE, progress_bar, reading_options, stop_on
from scorecard.cli.output import show

if TYPE_CHECKING:
    from scorecard.result import Result


@click.command("build", short_help="Build the rulebook, points card, validation and review.")
@click.argument("data", type=FILE)
@click.option("--target", metavar="COL", help="The column that holds the outcome.")
@click.option("--bad", metavar="LABEL", multiple=True, help="A label of a bad outcome. Repeat for more.")
@click.option("--good", metavar="LABEL", multiple=True, help="A label of a good outcome; needed with over two labels.")
@click.option("--rejected", metavar="LABEL", multiple=True, help="A label of applicants who were turned down.")
@click.option("--reject-inference", metavar="none|fuzzy", help="Infer the outcomes of those.  [default: none]")
@click.option("--reject-odds", type=float, metavar="N", help="How many times worse their odds are.  [default: 2]")
@click.option("--order", metavar="WORST,...,BEST", help="The grades, if the outcome is an ordered grade.")
@click.option("--bad-up-to", metavar="GRADE", help="The best grade that counts as bad.  [default: the worst]")
@click.option(
    "--protected", metavar="COL", multiple=True, help="A column to audit against, such as sex. Never an input."
)
@click.option("--sex-from-name", metavar="COL", help="Audit against sex as estimated from these first names.")
@click.option("--id", metavar="COL", help="Names a loan or borrower, who then stays on one side of every split.")
@click.option("--date", metavar="COL", help="The application date. The latest loans are then the holdout.")
@click.option("--weight", metavar="COL", help="Sample weights.")
@click.option("--input", "inputs", metavar="COL", multiple=True, help="Use only these columns, which you confirm.")
@click.option("--ignore", metavar="COL", multiple=True, help="A column that is no input.")
@click.option("--allow", metavar="COL", multiple=True, help="Keep a column that screening would leave out.")
@click.option("--special", metavar="N,N", help="Codes that are not amounts, as in --special=-7,-8,-9.")
@click.option("--duplicates", metavar="auto|drop|keep", help="What to do with exact duplicates.  [default: auto]")
@click.option("--refit/--no-refit", default=None, help="After validation, re-estimate points and rates on all rows.")
@click.option("--max-lines", type=int, metavar="N", help="The most lines on the card.  [default: 40]")
@click.option("--max-rules", type=int, metavar="N", help="The most rules in the tree.  [default: 12]")
@click.option("--max-depth", type=int, metavar="N", help="The most questions on the way to a rule.  [default: 4]")
@click.option("--base-score", type=int, metavar="N", help="The score at the base odds.  [default: 600]")
@click.option("--base-odds", type=float, metavar="N", help="Good loans to each bad one at that score.  [default: 50]")
@click.option("--points-to-double", type=float, metavar="N", help="Points that double the odds.  [default: 20]")
@click.option("--score-range", metavar="LOW,HIGH", help="Set the scale by its ends instead, such as 300,850.")
@click.option("--baselines", metavar="NAME,...|all|none", help="[default: knn,nn,cart,logistic,boosting]")
@click.option("--balance", metavar="METHOD", help="none, weights, under, over, smote, condensed or both.")
@click.option("--stratify-protected/--no-stratify-protected", default=None, help="Balance the groups across splits.")
@click.option("--approval-rate", type=float, metavar="R", help="Cut off to approve this share, such as 0.7.")
@click.option("--max-bad-rate", type=float, metavar="R", help="Approve as many as this bad rate allows.")
@click.option("--costs", metavar="LOSS:GAIN", help="Cut off for most profit: loss on a bad loan, gain on a good one.")
@click.option("--approve-from", type=int, metavar="SCORE", help="The lowest score that is approved.")
@click.option("--refer-from", type=int, metavar="SCORE", help="The lowest score that is referred.")
@click.option("--refer-band", type=float, metavar="R", help="Refer this share of applicants just under the cut-off.")
@click.option("--jurisdiction", metavar="us|eu", help="Whose lending rules to follow.  [default: us]")
@click.option("--language", metavar="en|de", help="For the officer's pages, reasons and letters.  [default: en]")
@click.option("--fail-on", metavar="VERDICT,...", help="Exit with 3 on proxy, review or inconclusive.")
@click.option("--seed", type=int, metavar="N", help="[default: 0]")
@reading_options
@click.option("--config", type=FILE, help="A TOML settings file. A flag wins over it.")
@click.option("--out", type=click.Path(file_okay=False), metavar="DIR", help="Where to write.  [default: output]")
def command(data: Path, **options: Any) -> None:
    """Turn the past loans in DATA (CSV, Parquet or Excel) into a rulebook and a points card, validated and audited."""
    with progress_bar() as progress:
        from scorecard.pipeline import build

        result = build(data, progress=progress, **{name: value for name, value in options.items() if value != ()})
        progress("Writing the pages")
        folder = result.save()
    announce(result, folder)
    stop_on(result.review.verdicts, result.settings.fail_on, result.review.untested)


def announce(result: "Result", folder: Path) -> None:
    """The models and their accuracy, what was kept out, what needs a decision, and what to open."""
    from scorecard.report.terminal import build_lines

    for notice in result.notices:
        click.echo(notice, err=True)
    stages = result.intake, result.validation, result.review, result.screening
    show("\n".join([*build_lines(result.models, *stages, result.excluded), "", f"Open {folder / 'index.html'}"]))
