"""Reading a model file. It is plain JSON, checked in full before use."""

from pathlib import Path

import msgspec

from scorecard.errors import InputError
from scorecard.files import PathName
from scorecard.model.model import FORMAT, Model

MOST_BYTES = 20_000_000


class _Header(msgspec.Struct):
    format: int


def load(path: PathName) -> Model:
    """Open a `card.json`, a `tree.json` or a saved alternative."""
    try:
        with Path(path).open("rb") as file:
            content = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read the model {path}: {error.strerror}.") from error
    if len(content) > MOST_BYTES:
        raise InputError(f"{path} is over the limit of {MOST_BYTES // 1_000_000} MB for a model file.")
    return from_json(content, str(path))


def from_json(content: bytes, name: str = "The text") -> Model:
    try:
        text = content.decode("utf-8-sig")
        found = msgspec.json.decode(text, type=_Header).format
        if found == FORMAT:
            return msgspec.json.decode(text, type=Model)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"{name} is damaged or is not a model file: {error}") from error
    advice = "It comes from a newer release: upgrade scorecard" if found > FORMAT else "No release wrote that format"
    raise InputError(f"{name} has model format {found}, and this release reads format {FORMAT}. {advice}.")
