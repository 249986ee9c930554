"""What several commands share: arguments, reading options, the progress bar and `--fail-on`."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import click

from scorecard.cli import FINDING
from scorecard.progress import Progress

Command = TypeVar("Command", bound=Callable[..., Any])
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
PATH = click.Path(path_type=Path)


class CommaChoices(click.ParamType):
    """Any of a few words, joined by commas."""

    def __init__(self, *choices: str) -> None:
        self.name, self.choice = ",".join(choices), click.Choice(choices, case_sensitive=False)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> tuple[str, ...]:
        return tuple(self.choice.convert(word.strip(), param, ctx) for word in value.split(",") if word.strip())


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


def stop_on(findings: Iterable[str], fail_on: Collection[str], untested: Iterable[str] = ()) -> None:
    """Exit with status 3 if anything that `--fail-on` names was found, or could not be tested."""
    faults = {"found": findings, "this data could not be tested for": untested}
    told = [
        f"{fault} {', '.join(named)}" for fault, names in faults.items() if (named := sorted({*names} & {*fail_on}))
    ]
    if told:
        click.echo(f"--fail-on: {'; '.join(told)}.", err=True)
        raise click.exceptions.Exit(FINDING)
