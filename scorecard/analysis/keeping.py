"""The settings that keep a model's lines, for the page and for `init --from`."""

from typing import Any

import msgspec

from scorecard.learn.pins import pins
from scorecard.model.card import Card
from scorecard.model.tree import Tree
from scorecard.settings.settings import Settings

_SHAPING = ("cuts", "one_range", "groups", "joins")


def column_keys(scorer: Card | Tree, settings: Settings) -> dict[str, dict[str, Any]]:
    """Each input's whole section: what the settings say of it, with its lines and its valid range."""
    sections = {}
    for name, pinned in pins(scorer).items():
        given, valid = msgspec.to_builtins(settings.column(name)), scorer.input(name).valid
        kept = {key: value for key, value in given.items() if key not in _SHAPING or isinstance(scorer, Tree)}
        sections[name] = kept | pinned | ({"valid": valid} if valid and valid[0] < valid[1] else {})
    return sections
