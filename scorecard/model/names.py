"""Names for other systems: the stems of scored columns, and the short codes of reasons.

A code is made from the names of columns and from nothing that is estimated or worded. So it is the same in the card
and the tree, and after a refit, a new cut or a new sentence.
"""

import base64
import hashlib
import re
import unicodedata
from collections.abc import Iterable

from scorecard.values.names import loose_key


def stem(name: str) -> str:
    """Lower-case ASCII letters, digits and underscores. It may be empty."""
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    return re.sub(r"[^a-z0-9]+", "_", letters)[:40].strip("_")


def stems(names: Iterable[str], taken: Iterable[str] = ()) -> dict[str, str]:
    """For each name, a distinct stem that is a name in any language once a suffix is added, and not one of `taken`."""
    used = {name.rpartition("_")[0] for name in taken if name.endswith(("_value", "_band", "_flag", "_points"))}
    by_name: dict[str, str] = {}
    for name in names:
        handle = first = stem(name) if stem(name)[:1].isalpha() else f"input_{stem(name)}".rstrip("_")
        copy = 1
        while handle in used:
            copy += 1
            handle = f"{first}_{copy}"
        used.add(handle)
        by_name[name] = handle
    return by_name


def column_code(column: str) -> str:
    """Such as INC-ADHR for `income`."""
    return short_code(stem(column).replace("_", "")[:3].upper() or "COL", [column])


def short_code(prefix: str, names: Iterable[str]) -> str:
    digest = hashlib.sha256("\n".join(sorted(set(map(loose_key, names)))).encode()).digest()
    return f"{prefix}-{base64.b32encode(digest)[:4].decode()}"
