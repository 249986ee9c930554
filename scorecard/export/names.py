"""Names and numerals that are safe in any format."""

from collections.abc import Iterable

from scorecard.values.names import key


def free(name: str, taken: Iterable[str]) -> str:
    """The name, with as many underscores after it as set it apart from the names that are taken."""
    keys = set(map(key, taken))
    while key(name) in keys:
        name += "_"
    return name


def numeral(value: float) -> str:
    """The shortest text that reads back as exactly this number."""
    return repr(float(value) + 0.0).removesuffix(".0")
