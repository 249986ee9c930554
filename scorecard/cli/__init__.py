"""The command line: each command parses, calls and prints. Heavy imports wait inside the command that needs them."""

import atexit
import gc
import os
import sys
from importlib import import_module
from typing import Any

import click

from scorecard.cli.output import drop_unwritten, tolerate_any_text
from scorecard.errors import InputError
from scorecard.release import VERSION

COMMANDS = ("demo", "init", "build", "score", "explain", "audit", "monitor", "compare", "refit", "export")
FINDING = 3
"""The exit status for a `--fail-on` finding."""


class _BadInput(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"scorecard.cli.{cmd_name}").command if cmd_name in COMMANDS else None

    def main(self, *args: Any, **options: Any) -> Any:
        tolerate_any_text()
        try:
            return super().main(*args, **options)
        except OSError as error:  # such as a full disk under the help text or a library's temporary file
            drop_unwritten()
            place = f" ({error.filename})" if error.filename else ""
            _BadInput(f"Cannot finish: {error.strerror or error}{place}.").show()
            sys.exit(_BadInput.exit_code)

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
    atexit.register(gc.freeze)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # see threads.py; idle ones would spin while the libraries load
