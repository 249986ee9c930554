"""Reading a model file. It is plain JSON, checked in full before use."""

from pathlib import Path

import msgspec

from scorecard.errors import InputError, listed
from scorecard.files import PathName
from scorecard.model.formats import FORMAT, Plain, checksum, from_format_1
from scorecard.model.model import Model
from scorecard.model.old_wording import stale_reasons

MOST_BYTES = 20_000_000
_INSTEAD = "Restore the file. To change a model, add [[overrules]] to its settings and build again."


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
        number = msgspec.json.decode(text, type=_Header).format
        if 1 <= number <= FORMAT:
            plain = msgspec.json.decode(text, type=Plain)
            return _open_format_1(plain, name) if number == 1 else _open(plain, name)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"{name} is damaged or is not a model file: {error}") from error
    advice = "It comes from a newer release: upgrade scorecard" if number > FORMAT else "No release wrote that format"
    raise InputError(f"{name} has model format {number}, and this release reads formats 1 to {FORMAT}. {advice}.")


def _open(plain: Plain, name: str) -> Model:
    stated = plain.pop("checksum", None)
    model: Model = msgspec.convert(plain, Model)
    if stated != checksum(plain):
        raise InputError(f"{name} was edited after it was saved, so its wording may not match its lines. {_INSTEAD}")
    return model


def _open_format_1(plain: Plain, name: str) -> Model:
    model: Model = msgspec.convert(from_format_1(plain), Model)
    for column, text in stale_reasons(model):
        raise InputError(
            f"{name} was edited after it was saved: the reason {listed([text])} no longer matches its line on "
            f"{column!r}. {_INSTEAD}"
        )
    return model
