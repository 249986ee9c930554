"""The compliance review of a build."""

from dataclasses import dataclass, field
from typing import Any

from scorecard.model.model import Model


@dataclass(frozen=True)
class Review:
    headline: str = "Not tested."
    audit: dict[str, Any] = field(default_factory=dict)
    proxies: tuple[str, ...] = ()
    alternatives: tuple[Any, ...] = ()
    alternative_models: dict[str, Model] = field(default_factory=dict)
    verdicts: frozenset[str] = frozenset()


def review(*stages: Any, refitted: Any = None) -> Review:
    return Review()
