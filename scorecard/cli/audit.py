"""`scorecard audit`."""

import click


@click.command("audit")
def command() -> None:
    """Test a saved model for proxies and disparity on new applicants."""
