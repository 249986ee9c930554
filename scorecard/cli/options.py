"""What several commands share: arguments, reading options and the progress bar."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import click

from scorecard.progress import Progress

Command = TypeVar("Command", bound=Callable[..., Any])
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
PATH = click.Path(path_type=Path)


def reading_options(command: Command) -> Command:
    """Adds the keywords `sheet`, `encoding`, `decimal` and `date_format`."""
    for option in (
        click.option("--date-format", metavar="FORMAT", help="How dates are written, such as %d/%m/%Y, if in doubt."),
        click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark, if in doubt."),
        click.option("--encoding", metavar="NAME", help="The text encoding, if in doubt."),
        click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    ):
        command = option(command)
    return command


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on a terminal's standard error, and nothing in a log."""
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    columns = (
        progress.BarColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.description}", markup=False),
    )
    with progress.Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Starting", total=None)
        yield lambda step: bar.update(task, description=step)
