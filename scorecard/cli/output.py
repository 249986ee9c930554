"""Standard output, written in full or not without an error. Messages go to standard error by `click.echo`."""

import codecs
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from io import TextIOWrapper
from pathlib import Path

from scorecard.errors import InputError

_PLAINER = "scorecard.plainer"
_SIGNS = str.maketrans(
    {"−": "-", "–": "-", "≤": "<=", "≥": ">=", "≠": "!=", "→": "->", "×": "x", "\u202f": " ", "\u00a0": " "}
)


def _plainer(error: UnicodeError) -> tuple[bytes, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    return error.object[error.start : error.end].translate(_SIGNS).encode("ascii", "backslashreplace"), error.end


codecs.register_error(_PLAINER, _plainer)


def tolerate_any_text() -> None:
    """Where a log's encoding lacks a character, print a plainer sign or the character's number."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(errors=_PLAINER)


def show(content: str | Iterable[bytes | memoryview]) -> bool:
    """Print a text and a line break in the terminal's encoding, or the parts of a file byte for byte.

    False if the reader, such as `head`, left before the end, which is no error.
    """
    if sys.stdout is None:
        raise InputError("Cannot write to standard output: it is closed.")
    if isinstance(content, str):
        content = [f"{content}\n".replace("\n", os.linesep).encode(sys.stdout.encoding, _PLAINER)]
    return all(map(_delivered, content))


def _delivered(part: bytes | memoryview) -> bool:
    rest = memoryview(part)
    try:
        while rest:  # an unbuffered stream takes what fits, and objects only to the next write
            rest = rest[sys.stdout.buffer.write(rest) :]
        sys.stdout.buffer.flush()
    except OSError as error:
        drop_unwritten()
        if isinstance(error, BrokenPipeError):
            return False
        raise InputError(f"Cannot write to standard output: {error.strerror}. The output is incomplete.") from error
    return True


def drop_unwritten() -> None:
    """Python would otherwise try the same bytes again as it exits, and print a second error."""
    with suppress(OSError), Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), sys.stdout.fileno())
