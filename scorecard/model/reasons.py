"""Picking each applicant's reasons from one ranked list.

Every reason a model can give has a fixed rank, so an applicant's reasons are the first four that apply. Ranks are
small integers, and the largest value of their type means "none".
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scorecard.model.condition import Condition
from scorecard.model.names import column_code, short_code
from scorecard.model.policy import MOST_REASONS, Policy

Ranks = NDArray[np.uint16]
NONE = np.uint16(np.iinfo(np.uint16).max)


class CodedReason(NamedTuple):
    code: str
    text: str


@dataclass(frozen=True)
class CardReason:
    """A line that falls short of its reason_baseline."""

    when: Condition
    text: str
    shortfall: float
    reserve: bool  # given only to an applicant to whom no other reason applies


@dataclass(frozen=True)
class MeritReason:
    """A text for an applicant who is owed the reasons of the card or tree, and who meets `when` and is on `rule`."""

    text: str
    code: str
    column: str | None
    when: tuple[Condition, ...]
    reserve: bool = False
    rule: int | None = None
    place: int = 0  # among the rule's reasons


def reason_code(when: Condition, policy: Policy) -> str:
    """The column's code. It ends in -B for a blank, in -S for a special code and in -U for an unknown value."""
    code = policy.reason_codes.get(when.column) or column_code(when.column)
    return code + ("" if when.range or when.levels else "-S" if when.codes else "-B" if when.blank else "-U")


def knock_out_reasons(policy: Policy) -> list[CodedReason]:
    """Knock-outs with the same action on the same columns are numbered in their order, from the second."""
    alike: dict[str, list[str]] = {}
    reasons = []
    for out in policy.knock_outs:
        read = [condition.column for condition in out.when] + [""] * out.reads_result
        code = out.code or short_code("KO" if out.action == "decline" else "RF", read)
        texts = alike.setdefault(code, [])
        texts += [out.reason] * (out.reason not in texts)
        place = texts.index(out.reason)
        reasons.append(CodedReason(f"{code}-{place + 1}" if place else code, out.reason))
    return reasons


def first_four(candidates: Iterable[Ranks], rows: int) -> Ranks:
    """The four lowest ranks of each row, in order, as an array of four by rows."""
    best = np.full((MOST_REASONS, rows), NONE)
    for ranks in candidates:
        for place in best:
            displaced = np.maximum(place, ranks)
            np.minimum(place, ranks, out=place)
            ranks = displaced
    return best
