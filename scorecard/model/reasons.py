"""Picking each applicant's reasons from one ranked list.

Every reason a model can give has a fixed rank, so an applicant's reasons are the first four that apply. Ranks are
small integers, and the largest value of their type means "none".
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scorecard.model.condition import Condition
from scorecard.model.policy import MOST_REASONS

Ranks = NDArray[np.uint16]
NONE = np.uint16(np.iinfo(np.uint16).max)


@dataclass(frozen=True)
class CardReason:
    """A line that falls short of its reason_baseline."""

    when: Condition
    text: str
    shortfall: float
    reserve: bool  # given only to an applicant to whom no other reason applies


@dataclass(frozen=True)
class MeritReason:
    """A text for an applicant whom the score or rule does not approve, and who meets `when` and is on `rule`."""

    text: str
    column: str | None
    when: tuple[Condition, ...]
    reserve: bool = False
    rule: int | None = None
    place: int = 0  # among the rule's reasons


def first_four(candidates: Iterable[Ranks], rows: int) -> Ranks:
    """The four lowest ranks of each row, in order, as an array of four by rows."""
    best = np.full((MOST_REASONS, rows), NONE)
    for ranks in candidates:
        for place in best:
            displaced = np.maximum(place, ranks)
            np.minimum(place, ranks, out=place)
            ranks = displaced
    return best
