"""The command line: each command parses, calls and prints. Heavy imports wait inside the command that needs them."""

import gc
from importlib import import_module
from typing import Any

import click

from scorecard.errors import InputError
from scorecard.release import VERSION

COMMANDS = ("demo", "init", "build", "score", "explain", "audit", "monitor", "compare", "export")
FINDING = 3
"""The exit status for a `--fail-on` finding."""


class _BadInput(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"scorecard.cli.{cmd_name}").command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise _BadInput(str(error)) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(VERSION, prog_name="scorecard")
def main() -> None:
    """Turn past loans into an audited rulebook that a credit officer can apply by hand."""
    # The libraries make a few hundred thousand objects as they load, which the collector would visit over and over.
    gc.set_threshold(100_000)
