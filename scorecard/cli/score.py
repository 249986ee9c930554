"""`scorecard score`."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from scorecard.cli.options import FILE, PATH, reading_options
from scorecard.cli.output import show

if TYPE_CHECKING:
    import pandas as pd


@click.command("score", short_help="Score applicants: a decision and reasons for each row.")
@click.argument("model_file", metavar="MODEL", type=FILE)
@click.argument("data", type=FILE)
@click.option("--out", type=PATH, metavar="FILE", help="A .csv, .parquet or .xlsx file.  [default: standard output]")
@click.option("--points", is_flag=True, help="Add each reason's code and each characteristic's points.")
@click.option("--no-unit-check", is_flag=True, help="Score even if an input seems to have changed unit or gone blank.")
@reading_options
def command(model_file: Path, data: Path, out: Path | None, points: bool, no_unit_check: bool, **reading: Any) -> None:
    """Write one scored row for each applicant in DATA, in the same order."""
    # Arrow's own allocator keeps much of what each batch frees. It reads this setting when it is first used.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    from scorecard.files import check_target, replacing
    from scorecard.io.applicants import applicant_batches
    from scorecard.io.parts import ahead
    from scorecard.io.write import check_suffix, csv_parts, write_table
    from scorecard.model.storage import load
    from scorecard.settings.settings import Settings
    from scorecard.words.reasons import draft_note

    if out is not None:
        check_target(out, (model_file, data))
        check_suffix(out)
    model = load(model_file)
    batches = applicant_batches(data, [model], Settings(**reading)).checked(not no_unit_check)
    notes = [*map(str, batches.notes), *(finding.message for finding in batches.findings)]
    if model.id_column is not None and model.id_column not in batches.columns:
        notes.append(f"{data.name} has no id column {model.id_column!r}. Match the scored rows to it by order.")
    if model.draft:
        notes.append(f"{draft_note(model)} Do not decide real applications with it.")
    as_csv = out is None or out.suffix.lower() == ".csv"
    scored = (model.score(batch, points=points, categorical=as_csv, check_units=False) for batch in batches)
    parts = _counting_flags(ahead(scored), notes)
    if out is not None:
        with replacing(out, inputs=(model_file, data)) as scratch:
            write_table(parts, scratch)
    elif not show(csv_parts(parts)):  # the reader, such as `head`, has what it wants
        return
    for note in notes:
        click.echo(note, err=True)


def _counting_flags(parts: Iterable["pd.DataFrame"], notes: list[str]) -> Iterator["pd.DataFrame"]:
    """Pass the parts on, and after the last add a note on the flagged rows."""
    flags: Counter[str] = Counter()
    rows = flagged = 0
    for part in parts:
        for joined, count in part[["flags"]].iloc[:, -1].value_counts().items():
            flags.update(dict.fromkeys(str(joined).split("; "), count))
            flagged += count
        rows += len(part)
        yield part
    if flagged:
        ranked = sorted(flags, key=lambda flag: (-flags[flag], flag))
        commonest = ", ".join(f"{flag} ({flags[flag]:,})" for flag in ranked[:3])
        notes.append(
            f"{flagged:,} of {rows:,} rows flagged, and so not approved, for a value that is unreadable or that "
            f"training never saw. Commonest in the flags column: {commonest}."
        )
