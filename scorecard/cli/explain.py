"""`scorecard explain`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from scorecard.cli.options import FILE, PATH, reading_options
from scorecard.cli.output import show

if TYPE_CHECKING:
    import pandas as pd

    from scorecard.model.model import Model


@click.command("explain", short_help="Explain one decision, or write letters to applicants.")
@click.argument("model_file", metavar="MODEL", type=FILE)
@click.argument("data", type=FILE)
@click.option("--row", type=click.IntRange(min=1), metavar="N", help="The applicant's row, counting from 1.")
@click.option("--id", "id_value", metavar="VALUE", help="The applicant's value in the model's id column.")
@click.option("--declined", is_flag=True, help="Every declined applicant; needs --letter.")
@click.option("--letter", type=PATH, metavar="FILE", help="Write the notice as HTML, a new page for each applicant.")
@click.option("--config", type=FILE, help="Settings with the lender's details, logo and template folder.")
@click.option("--no-unit-check", is_flag=True, help="Go on even if an input seems to have changed unit or gone blank.")
@reading_options
def command(
    model_file: Path,
    data: Path,
    row: int | None,
    id_value: str | None,
    declined: bool,
    letter: Path | None,
    config: Path | None,
    no_unit_check: bool,
    **reading: Any,
) -> None:
    """Show an applicant's points or rule, the reasons, and the smallest change that would alter the decision."""
    if (row is not None) + (id_value is not None) + declined != 1:
        raise click.UsageError("Give one of --row, --id and --declined.")
    if declined and letter is None:
        raise click.UsageError("--declined writes letters, so it needs --letter FILE. For a table, use `score`.")

    from scorecard.explanation.explain import explain
    from scorecard.io.applicants import applicant_batches
    from scorecard.model.model import DECLINE
    from scorecard.model.storage import load
    from scorecard.report.addressee import letter_columns
    from scorecard.report.letter import sender
    from scorecard.settings.load import load_settings

    model = load(model_file)
    printed = letter_columns(sender(model, config).lender) if letter else ()
    batches = applicant_batches(data, [model], load_settings(config, **reading), optional=printed)
    frame = (batches if no_unit_check else batches.checked()).whole()
    for note in (*batches.notes, *(finding.message for finding in batches.findings)):
        click.echo(note, err=True)
    if declined:
        chosen = frame[model.decide(frame).decisions == DECLINE]
    else:
        chosen = frame.iloc[[_position(frame, model, row, id_value)]]
        show(str(explain(model, chosen)))
    if letter is not None:
        _write_letters(letter, model, chosen, config, [model_file, data])


def _position(frame: "pd.DataFrame", model: "Model", row: int | None, id_value: str | None) -> int:
    from scorecard.errors import InputError
    from scorecard.values.categories import to_categories
    from scorecard.values.names import find_column, key

    if row is not None:
        if row > len(frame):
            raise InputError(f"There is no row {row:,}. The file has {len(frame):,}, not counting its header.")
        return row - 1
    if model.id_column is None:
        raise InputError("This model has no id column. Use --row, or build it with --id.")
    ids = to_categories(frame[find_column(frame.columns, model.id_column)])
    rows = ids.isin([id for id in ids.categories.tolist() if key(id) == key(id_value or "")]).nonzero()[0]
    if len(rows) != 1:
        numbers = ", ".join(str(row + 1) for row in rows[:10]) + " and more" * (len(rows) > 10)
        problem = f"Rows {numbers} have" if len(rows) else "No row has"
        raise InputError(f"{problem} {model.id_column} {id_value!r}. Pick one with --row.")
    return int(rows[0])


def _write_letters(path: Path, model: "Model", chosen: "pd.DataFrame", config: Path | None, inputs: list[Path]) -> None:
    from scorecard.cli.marks import is_letter, marked_letter
    from scorecard.files import check_own, check_target, write_file
    from scorecard.report.letter import letter, letter_notes, sender
    from scorecard.words.language import counted

    if path.suffix.lower() in (".pdf", ".doc", ".docx"):
        raise click.UsageError(
            f"A letter is HTML. Name it {path.with_suffix('.html').name} and print it from a browser."
        )
    if not len(chosen) and not model.draft:
        click.echo(f"No applicant is declined, so {path} was not written.", err=True)
        return
    signer = sender(model, config)
    check_target(path, [*inputs, *filter(None, [config, signer.lender.logo])])
    check_own(path, is_letter, "explain --letter")
    write_file(path, marked_letter(letter(model, chosen, config=config)))
    click.echo(f"Wrote {counted(len(chosen), 'letter')} to {path}.", err=True)
    for note in letter_notes(model, signer, list(chosen.columns)):
        click.echo(note, err=True)
