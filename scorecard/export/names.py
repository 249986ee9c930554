"""Names and numerals that are safe in any format."""

import re
import unicodedata
from collections.abc import Iterable

from scorecard.model.derive import asked
from scorecard.model.model import Model
from scorecard.values.names import key


def stems(model: Model) -> dict[str, str]:
    """For each input and part, a short distinct stem that is a name in any language once a suffix is added."""
    by_column: dict[str, str] = {}
    for input in {each.name: each for each in (*model.inputs, *asked(model.inputs))}.values():
        letters = unicodedata.normalize("NFKD", input.name).encode("ascii", "ignore").decode().lower()
        stem = re.sub(r"[^a-z0-9]+", "_", letters)[:40].strip("_")
        handle = stem = stem if stem[:1].isalpha() else f"input_{stem}".rstrip("_")
        copy = 1
        while handle in by_column.values():
            copy += 1
            handle = f"{stem}_{copy}"
        by_column[input.name] = handle
    return by_column


def free(name: str, taken: Iterable[str]) -> str:
    """The name, with as many underscores after it as set it apart from the names that are taken."""
    keys = set(map(key, taken))
    while key(name) in keys:
        name += "_"
    return name


def numeral(value: float) -> str:
    """The shortest text that reads back as exactly this number."""
    return repr(float(value) + 0.0).removesuffix(".0")
