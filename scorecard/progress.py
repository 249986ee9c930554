"""How long work tells its caller what it is doing."""

from collections.abc import Callable

Progress = Callable[[str], None]
"""Called with a few words as each step begins."""


def silent(step: str) -> None:
    """Report nothing."""
