"""`scorecard demo`."""

from pathlib import Path

import click

from scorecard.cli.build import announce
from scorecard.cli.options import PATH, progress_bar


@click.command("demo", short_help="Build on the bundled synthetic loan book.")
@click.option("--out", type=PATH, metavar="DIR", default="output", show_default=True, help="Where to write.")
@click.option("--data", type=PATH, metavar="DIR", help="Also put the book and its settings here, to try things on.")
def command(out: Path, data: Path | None) -> None:
    """Build on a synthetic loan book that holds one planted gender proxy."""
    if data is not None:
        _copy_book(data)
    with progress_bar() as progress:
        from scorecard.pipeline import build_demo

        result = build_demo(progress)
        progress("Writing the pages")
        result.save(out)
    announce(result, out)


def _copy_book(folder: Path) -> None:
    from scorecard.errors import InputError
    from scorecard.files import write_folder
    from scorecard.resources import bundled

    files = {name: (bundled("data") / name).read_bytes() for name in ("loans.csv", "later.csv", "loans.toml")}
    for name, content in files.items():
        if (folder / name).is_file() and (folder / name).read_bytes() != content:
            raise InputError(f"{folder / name} exists already. Choose another folder for --data.")
    write_folder(folder, files)
