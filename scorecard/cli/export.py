"""`scorecard export`: a model in a form that another system runs, or that a person reads."""

import sys
from pathlib import Path

import click

from scorecard.cli.options import FILE, PATH
from scorecard.cli.output import show

BINARY = ("xlsx", "png", "pdf")


@click.command("export")
@click.argument("model", type=FILE)
@click.option("--to", type=str.lower, metavar="FORMAT", required=True, help="One of the formats above.")
@click.option("--dialect", metavar="NAME", help="For sql: duckdb (the default), sqlite, postgres or spark.")
@click.option("--table", metavar="NAME", help="For sql: the table or schema.table to read.  [default: applicants]")
@click.option("--points", is_flag=True, help="Add each reason's code and each characteristic's points.")
@click.option("--out", type=PATH, metavar="FILE", help="Where to write.  [default: standard output]")
def command(model: Path, to: str, dialect: str | None, table: str | None, points: bool, out: Path | None) -> None:
    """Export a model for a database, a decision engine or a spreadsheet.

    \b
    sql                 one query that returns the columns of `scorecard score`
    pmml, dmn           the whole policy as PMML 4.4, or as DMN 1.3 decision tables
    xlsx                a workbook with the card or rules and a calculator
    tests               a CSV of made-up applicants with expected answers, to check any port
    codes               a CSV of every reason that the model can give, with its code
    svg, png, pdf, dot  the diagram of a tree
    """
    from scorecard.cli.marks import is_export, marked_export
    from scorecard.files import check_own, check_target, write_file
    from scorecard.formats import export
    from scorecard.model.storage import load

    given = {name: value for name, value in (("dialect", dialect), ("table", table)) if value is not None}
    if given and to != "sql":
        raise click.UsageError(f"--{next(iter(given))} applies only to --to sql.")
    if out is None and to in BINARY and sys.stdout.isatty():
        raise click.UsageError(f"A {to} file cannot be shown in a terminal. Add --out {model.stem}.{to}.")
    if out is not None:
        check_target(out, [model])
        check_own(out, is_export, "export")
    content = marked_export(export(load(model), to, points=points, **given), to)
    if out is None:
        show([content])
    else:
        write_file(out, content)
        click.echo(f"Wrote {out}", err=True)
