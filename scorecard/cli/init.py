"""`scorecard init`."""

from os.path import lexists
from pathlib import Path
from shlex import join
from typing import Any

import click

from scorecard.cli.options import FILE, PATH, reading_options


@click.command("init", short_help="Write a commented settings file from the data's columns.")
@click.argument("data", type=FILE)
@click.option("--from", "model", type=FILE, metavar="MODEL", help="Hold this model's inputs, lines and settings.")
@click.option("--target", metavar="COL", help="The column that holds the outcome.")
@click.option("--bad", metavar="LABEL", multiple=True, help="A label of a bad outcome. Repeat for more.")
@click.option("--good", metavar="LABEL", multiple=True, help="A label of a good outcome; needed with over two labels.")
@click.option("--rejected", metavar="LABEL", multiple=True, help="A label of applicants who were turned down.")
@click.option("--order", metavar="WORST,...,BEST", help="The grades, if the outcome is an ordered grade.")
@click.option("--protected", metavar="COL", multiple=True, help="A column to audit against, such as sex.")
@click.option("--id", metavar="COL", help="Names a loan or borrower.")
@click.option("--date", metavar="COL", help="The application date.")
@click.option("--weight", metavar="COL", help="Sample weights.")
@reading_options
@click.option("--out", type=PATH, default="scorecard.toml", show_default=True, metavar="FILE", help="Must not exist.")
def command(data: Path, model: Path | None, out: Path, **options: Any) -> None:
    """Write a settings file for DATA, with every setting explained and a section for each column.

    With --from, write the settings that build MODEL again, so that one edit changes one thing.
    """
    from scorecard.api import init_settings
    from scorecard.errors import InputError
    from scorecard.files import write_file

    if lexists(out):
        raise InputError(f"{out} exists already, and init never overwrites. Choose another name with --out.")
    starter = init_settings(data, model, **{name: value for name, value in options.items() if value != ()})
    write_file(out, starter.text)
    for notice in starter.notices:
        click.echo(notice, err=True)
    build = f"scorecard build {join([str(data), '--config', str(out)])}"
    click.echo(f"Wrote {out}. Edit it and confirm its list of inputs, then run: {build}", err=True)
