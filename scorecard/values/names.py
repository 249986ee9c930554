"""Matching headers, categories and labels. Stray spaces and letter case make no difference."""

from collections.abc import Hashable, Iterable

from scorecard.errors import InputError, listed


def key(text: str) -> str:
    """What two spellings of one name have in common."""
    return text.strip().lower()


def find_column(columns: Iterable[Hashable], name: str) -> Hashable:
    """The one header that spells `name`."""
    headers = list(columns)
    found = [header for header in headers if key(str(header)) == key(name)]
    if len(found) > 1:
        found = [header for header in found if str(header) == name] or found
    if not found:
        raise InputError(f"There is no column {name!r}. The columns are {listed(headers, 40)}.")
    if len(found) > 1:
        raise InputError(f"{len(found)} columns are called {name!r}. Rename or remove all but one.")
    return found[0]
