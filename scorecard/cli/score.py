"""`scorecard score`."""

import os
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from scorecard.cli.options import FILE, PATH, reading_options

if TYPE_CHECKING:
    import pandas as pd

    from scorecard.model.model import Model

_PART = 100_000  # rows scored and written at a time


@click.command("score", short_help="Score applicants: a decision and reasons for each row.")
@click.argument("model_file", metavar="MODEL", type=FILE)
@click.argument("data", type=FILE)
@click.option("--out", type=PATH, metavar="FILE", help="A .csv, .parquet or .xlsx file.  [default: standard output]")
@reading_options
def command(model_file: Path, data: Path, out: Path | None, **reading: Any) -> None:
    """Write one scored row for each applicant in DATA (CSV, Parquet or Excel), in the same order."""
    from scorecard.files import check_target, replacing
    from scorecard.model.storage import load
    from scorecard.table.write import check_suffix, csv_parts, write_table

    if out is not None:
        check_target(out, (model_file, data))
        check_suffix(out)
    notes: list[str] = []
    as_csv = out is None or out.suffix.lower() == ".csv"
    parts = _counting_flags(_scored(load(model_file), data, reading, notes, categorical=as_csv), notes)
    if out is not None:
        with replacing(out, inputs=(model_file, data)) as scratch:
            write_table(parts, scratch)
    else:
        try:
            sys.stdout.buffer.writelines(csv_parts(parts))
            sys.stdout.buffer.flush()
        except BrokenPipeError:  # the reader, such as `head`, has what it wants
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return
    for note in notes:
        click.echo(note, err=True)


def _scored(
    model: "Model", data: Path, reading: dict[str, Any], notes: list[str], categorical: bool
) -> Iterator["pd.DataFrame"]:
    from concurrent.futures import ThreadPoolExecutor

    import pandas as pd

    from scorecard.settings.settings import Settings
    from scorecard.table.applicants import read_applicants
    from scorecard.warehouse.size import lies_elsewhere

    if lies_elsewhere(data):
        from scorecard.warehouse.scoring import scored_batches
        from scorecard.warehouse.sources import opened

        with opened(data) as source:
            for batch in scored_batches(model, source):  # type: ignore[arg-type]
                yield batch.to_pandas(types_mapper=pd.ArrowDtype)
        return
    applicants = read_applicants(data, [model], Settings(**reading))
    notes += applicants.attrs["notes"]
    parts = (applicants.iloc[start : start + _PART] for start in range(0, max(len(applicants), 1), _PART))
    with ThreadPoolExecutor(1) as beside:  # the next part is scored while this one is written
        yield from beside.map(lambda part: model.score(part, categorical=categorical), parts)


def _counting_flags(parts: Iterable["pd.DataFrame"], notes: list[str]) -> Iterator["pd.DataFrame"]:
    """Pass the parts on, and after the last add a note on the flagged rows."""
    flags: Counter[str] = Counter()
    rows = flagged = 0
    for part in parts:
        for joined, count in part.iloc[:, -1].value_counts().items():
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
