"""The one error a user is meant to see."""

from collections.abc import Iterable


class InputError(ValueError):
    """Bad input or usage. The message names the cause and the fix; the command line exits with status 2."""


def listed(names: Iterable[object], most: int = 12) -> str:
    """Quote names for a message, cutting a long list short."""
    quoted = [repr(str(name)[:60]) for name in names]
    more = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + more
