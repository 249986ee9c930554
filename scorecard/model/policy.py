"""The lender's part of a model: what is decided for each result, and how it is explained."""

from typing import Annotated, Literal

from msgspec import Meta
from msgspec.structs import replace

from scorecard.model.card import Points
from scorecard.model.condition import Condition
from scorecard.model.data import Data
from scorecard.model.inputs import Input

Decision = Literal["approve", "refer", "decline"]
DECISIONS: tuple[Decision, ...] = ("approve", "refer", "decline")
MOST_REASONS = 4


class Grade(Data, frozen=True):
    """A risk grade or, for ordered outcomes, a predicted grade. The figures describe training rows."""

    name: str
    count: int
    bads: int
    probability_bad: float
    interval: tuple[float, float]
    from_score: Points | None = None  # cards only; None for the worst grade
    break_even_rate: float | None = None


class KnockOut(Data, frozen=True):
    """Declines whoever meets all its conditions, whatever the score or rule."""

    when: Annotated[tuple[Condition, ...], Meta(min_length=1)]
    reason: str


class StandIn(Data, frozen=True):
    """What an applicant with a blank or a special code is told, in place of the reason of the line or the rule."""

    when: Condition
    text: str


class Edit(Data, frozen=True):
    """A change that a person made to the fitted model."""

    change: str
    by: str
    reason: str


class Policy(Data, frozen=True):
    grades: Annotated[tuple[Grade, ...], Meta(min_length=1)]  # best first
    basis: Literal["default", "approval_rate", "max_bad_rate", "costs", "scores"]  # how the cut-off was set
    approval_rate: float  # reached on training rows
    unknown_reason: str  # why an unknown value is referred; {label} stands for the input
    knock_outs: tuple[KnockOut, ...] = ()
    inputs: tuple[Input, ...] = ()  # columns that only knock-outs read
    edits: tuple[Edit, ...] = ()
    stand_ins: tuple[StandIn, ...] = ()

    def worded(self, when: Condition, text: str) -> list[tuple[Condition, str]]:
        """A condition's reason, split by who is told what: its own text first, then each stand-in."""
        parts = [
            (s.when, s.text) for s in self.stand_ins if s.when.column == when.column and (s.when & when).names_values
        ]
        for part, _ in parts:
            codes = tuple(code for code in when.codes if code not in part.codes)
            when = replace(when, codes=codes, blank=when.blank and not part.blank)
        return [(when, text)] * (when.names_values or not parts) + parts


class Cutoffs(Data, frozen=True):
    """Approve at `approve_from` or more, decline under `refer_from`, and refer in between."""

    approve_from: Points
    refer_from: Points


class ReasonBaseline(Data, frozen=True):
    """What one characteristic is measured against when reasons are ranked, and the reason for each of its lines."""

    near_cutoff: float  # mean points of applicants at or just above the cut-off
    everyone: float  # mean points of all applicants
    wording: tuple[str, ...]


class Reason(Data, frozen=True):
    text: str
    column: str | None = None  # the rule's condition that it states; None for an overruled rule's own reason


class Ruling(Data, frozen=True):
    """What one rule of a tree decides. Its reasons come most harmful first."""

    decision: Decision
    grade: str
    reasons: Annotated[tuple[Reason, ...], Meta(max_length=MOST_REASONS)] = ()
