"""`scorecard audit`."""

from pathlib import Path
from typing import Any

import click

from scorecard.cli.options import FILE, PATH, CommaChoices, progress_bar, reading_options, stop_on
from scorecard.cli.output import show


@click.command("audit", short_help="Test a saved model for proxies and disparity on new data.")
@click.argument("model", type=FILE)
@click.argument("data", type=FILE)
@click.option("--protected", metavar="COL", multiple=True, help="A column to audit against.  [default: the model's]")
@click.option("--sex-from-name", metavar="COL", help="Audit against sex as estimated from these first names.")
@click.option("--target", metavar="COL", help="The outcome.  [default: the model's, if DATA has it]")
@click.option("--weight", metavar="COL", help="Sample weights.  [default: the model's, if DATA has them]")
@click.option("--jurisdiction", metavar="us|eu", help="Whose rules the page maps to.  [default: the model's]")
@click.option("--fail-on", type=CommaChoices("proxy", "review", "inconclusive"), help="Exit with 3 on these verdicts.")
@reading_options
@click.option("--config", type=FILE, help="A TOML settings file, in place of the settings that MODEL records.")
@click.option("--out", type=PATH, metavar="DIR", default="output", show_default=True, help="Where to write.")
def command(model: Path, data: Path, protected: tuple[str, ...], out: Path, **options: Any) -> None:
    """Test MODEL on the applicants in DATA, with or without outcomes. Writes audit.html and audit.json."""
    with progress_bar() as progress:
        from scorecard.api import audit_model
        from scorecard.report.terminal import obstacle_lines

        progress("Auditing")
        report = audit_model(model, data, protected=protected or None, **options)
        report.save(out)
    for note in report.content.notes:
        click.echo(note, err=True)
    show("\n".join([str(report.headline), *obstacle_lines(report.obstacles), f"Open {out / 'audit.html'}"]))
    stop_on(report.verdicts, report.content.settings.fail_on, report.content.review.untested)
