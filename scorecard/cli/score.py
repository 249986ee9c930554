"""`scorecard score`"""

import os
import sys
from pathlib import Path
from typing import Any

import click

from scorecard.cli.options import FILE, PATH, reading_options


@click.command("score")
@click.argument("model_file", metavar="MODEL", type=FILE)
@click.argument("data", type=FILE)
@click.option("--out", type=PATH, metavar="FILE", help="A .csv, .parquet or .xlsx file. [default: standard output]")
@reading_options
def command(model_file: Path, data: Path, out: Path | None, **reading: Any) -> None:
    """Score applicants: one row with a decision and reasons for each row of DATA."""
    from scorecard.files import check_target, replacing
    from scorecard.model.storage import load
    from scorecard.settings.settings import Settings
    from scorecard.table.applicants import read_applicants
    from scorecard.table.write import check_suffix, csv_parts, write_table

    if out is not None:
        check_target(out, (model_file, data))
        check_suffix(out)
    model = load(model_file)
    applicants = read_applicants(data, [model], Settings(**reading))
    scored = model.score(applicants)
    if out is not None:
        with replacing(out, inputs=(model_file, data)) as scratch:
            write_table(scored, scratch)
    else:
        try:
            sys.stdout.buffer.writelines(csv_parts(scored))
            sys.stdout.buffer.flush()
        except BrokenPipeError:  # the reader, such as `head`, has what it wants
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return
    for note in applicants.attrs["notes"]:
        click.echo(note, err=True)
    if len(flags := scored.iloc[:, -1].dropna()):
        commonest = ", ".join(f"{flag} ({rows:,})" for flag, rows in flags.value_counts().head(3).items())
        click.echo(
            f"Flagged: {len(flags):,} of {len(scored):,} rows, first row {flags.index[0] + 1}. Each holds a value that "
            f"is unreadable or that training never saw, and none is approved. Commonest flags: {commonest}.",
            err=True,
        )
