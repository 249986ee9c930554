"""Matching headers, categories and labels. Stray spaces and letter case make no difference."""

import unicodedata
from collections.abc import Hashable, Iterable
from difflib import get_close_matches
from functools import lru_cache

from scorecard.errors import InputError, listed


def key(text: str) -> str:
    """What two spellings of one name have in common. It is simple enough for SQL and PMML to do the same."""
    return text.strip().lower()


@lru_cache(4096)
def loose_key(text: str) -> str:
    """Also overlooks what the eye cannot see: doubled or no-break spaces, and how an accent is stored."""
    return " ".join(unicodedata.normalize("NFKC", text).replace("\u200b", "").replace("\0", "").lower().split())


def find_column(columns: Iterable[Hashable], name: str) -> Hashable:
    """The one header that spells `name`."""
    headers, wanted = list(columns), loose_key(name)
    matching = [header for header in headers if loose_key(str(header)) == wanted]
    if len(matching) > 1:
        matching = [header for header in matching if str(header) == name] or matching
    if not matching:
        spelling = {loose_key(str(header)): str(header) for header in headers}
        hint = "".join(f" Did you mean {spelling[near]!r}?" for near in get_close_matches(wanted, spelling, 1, 0.75))
        raise InputError(f"There is no column {name!r}.{hint} The columns are {listed(headers, 40)}.")
    if len(matching) > 1:
        raise InputError(f"{len(matching)} columns are called {name!r}. Rename or remove all but one.")
    return matching[0]


def has_column(columns: Iterable[Hashable], name: str) -> bool:
    return loose_key(name) in {loose_key(str(header)) for header in columns}
