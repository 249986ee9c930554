"""Names and numerals that are safe in any format."""

import re
import unicodedata
from collections.abc import Iterable

from scorecard.model.model import Model
from scorecard.values.names import key


def stems(model: Model) -> dict[str, str]:
    """For each input, a short distinct stem that is a name in any language once a suffix is added."""
    found: dict[str, str] = {}
    for input in model.inputs:
        letters = unicodedata.normalize("NFKD", input.name).encode("ascii", "ignore").decode().lower()
        stem = re.sub(r"[^a-z0-9]+", "_", letters)[:40].strip("_")
        handle = stem = stem if stem[:1].isalpha() else f"input_{stem}".rstrip("_")
        copy = 1
        while handle in found.values():
            copy += 1
            handle = f"{stem}_{copy}"
        found[input.name] = handle
    return found


def free(name: str, taken: Iterable[str]) -> str:
    """The name, with as many underscores after it as set it apart from the names that are taken."""
    keys = set(map(key, taken))
    while key(name) in keys:
        name += "_"
    return name


def numeral(value: float) -> str:
    """The shortest text that reads back as exactly this number."""
    return repr(float(value) + 0.0).removesuffix(".0")
