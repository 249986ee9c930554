"""Prohibited bases, known by name."""

from scorecard.values.names import key


def is_age(name: str) -> bool:
    return key(name) in ("age", "alter")
