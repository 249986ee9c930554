"""The lender's part of a model: what is decided for each result, and how it is explained."""

from typing import Annotated, Literal

from msgspec import Meta
from msgspec.structs import replace

from scorecard.errors import InputError
from scorecard.model.baseline import Share
from scorecard.model.card import Points
from scorecard.model.condition import Condition, Range
from scorecard.model.data import Data
from scorecard.model.inputs import Input
from scorecard.model.names import stem

Decision = Literal["approve", "refer", "decline"]
DECISIONS: tuple[Decision, ...] = ("approve", "refer", "decline")
Action = Literal["decline", "refer"]
Figure = Annotated[float, Meta(ge=-1e15, le=1e15)]
MOST_REASONS = 4


class Term(Data, frozen=True):
    """Something that is offered with a loan and depends on the grade, such as a rate or a limit."""

    name: str
    label: str
    unit: str = ""

    @property
    def column(self) -> str:
        """Its name among the scored columns."""
        return f"offer_{stem(self.name)}"


class Grade(Data, frozen=True):
    """A risk grade or, for ordered outcomes, a predicted grade.

    The figures describe the training loans that have an outcome. The two counts are plain, and the rates are weighted.
    """

    name: str
    count: int
    bads: int
    probability_bad: Share
    interval: tuple[Share, Share]
    from_score: Points | None = None  # cards only; None for the worst grade
    break_even_rate: Figure | None = None
    bad_rate: Share | None = None  # observed; None if the grade held no loans
    share: Share | None = None  # of all applicants, with or without an outcome
    max_risk: Share | None = None  # trees only: the highest risk of a rule in this grade; None for the worst
    terms: dict[str, Figure | str] = {}  # every term of the policy, or none


class KnockOut(Data, frozen=True):
    """A policy rule: it declines or refers whoever meets all its tests, on columns and on the score or grade."""

    when: tuple[Condition, ...]
    reason: str
    action: Action = "decline"
    grades: tuple[str, ...] = ()  # empty for any grade
    scores: Range | None = None
    rules: tuple[int, ...] = ()  # trees only: the rules whose risk is that of one of `scores`
    code: str | None = None  # the lender's own code for the reason

    def __post_init__(self) -> None:
        if not (self.when or self.reads_result):
            raise InputError("A knock-out needs a condition.")

    @property
    def reads_result(self) -> bool:
        return bool(self.grades or self.scores)


class StandIn(Data, frozen=True):
    """What an applicant with a blank, a special code or a category is told, in place of the line's or rule's reason."""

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
    approval_rate: Share  # reached on training rows
    unknown_reason: str  # why an unknown value is referred; {label} stands for the input
    knock_outs: tuple[KnockOut, ...] = ()
    inputs: tuple[Input, ...] = ()  # columns that only knock-outs read
    edits: tuple[Edit, ...] = ()
    stand_ins: tuple[StandIn, ...] = ()
    terms: tuple[Term, ...] = ()
    with_rejects: bool = False  # whether the approval rate counts rejected applicants too
    reason_codes: dict[str, str] = {}  # the lender's own, by column

    def __post_init__(self) -> None:
        if len({term.column for term in self.terms}) < len(self.terms):
            raise InputError("Two terms have names that differ only in case or punctuation. Rename one.")
        priced = [grade for grade in self.grades if grade.terms]
        if any(set(grade.terms) != {term.name for term in self.terms} for grade in priced) or (
            self.terms and not priced
        ):
            raise InputError("A grade needs all of the policy's terms, or none.")

    def worded(self, when: Condition, text: str) -> list[tuple[Condition, str]]:
        """A condition's reason, split by who is told what: its own text first, then each stand-in."""
        parts = [
            (s.when, s.text) for s in self.stand_ins if s.when.column == when.column and (s.when & when).names_values
        ]
        for part, _ in parts:
            codes = tuple(code for code in when.codes if code not in part.codes)
            levels = tuple(level for level in when.levels if level not in part.levels)
            when = replace(when, levels=levels, codes=codes, blank=when.blank and not part.blank)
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
    """What one rule of a tree decides. Its reasons come most harmful first.

    A rule that approves has reasons only if a knock-out that reads the score or grade can stop its applicants.
    """

    decision: Decision
    grade: str
    reasons: Annotated[tuple[Reason, ...], Meta(max_length=MOST_REASONS)] = ()
    bad_rate: Share | None = None  # observed and weighted; None if the rule held no loans
