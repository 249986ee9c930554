"""`[[knock_outs]]` and `[[overrules]]`: what the lender adds to the fitted model."""

from typing import Annotated, Literal

from msgspec import Meta

from scorecard.model.data import Data
from scorecard.model.policy import Decision


class KnockOutSettings(Data, frozen=True, omit_defaults=True):
    when: str  # such as "bankruptcies >= 1"
    reason: str


class Overrule(Data, frozen=True, omit_defaults=True):
    """One edit. Its first key says which kind it is."""

    model: Literal["card", "tree"]
    by: str
    reason: str  # why the edit was made, for the record

    threshold: str | None = None  # such as "income < 20000"
    move_to: Annotated[float, Meta(ge=-1e300, le=1e300)] | None = None

    line: str | None = None  # such as "income >= 20000 and income < 35000"
    points: Annotated[int, Meta(ge=-10_000, le=10_000)] | None = None
    values: str | None = None  # the line's new range or categories

    rule: int | None = None
    when: str | None = None  # the rule's conditions, since a refit can give its number to another rule
    decision: Decision | None = None
    applicant_reason: str | None = None
