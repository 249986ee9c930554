"""`[[grades]]`, `[terms]`, `[[knock_outs]]` and `[[overrules]]`: what the lender adds to the fitted model."""

from itertools import pairwise
from typing import Annotated, Literal

from msgspec import Meta

from scorecard.errors import InputError, listed
from scorecard.model.data import Data
from scorecard.model.policy import Action, Decision, Figure
from scorecard.values.names import key

MOST_GRADES = 30
Score = Annotated[int, Meta(ge=-100_000, le=100_000)]
Share = Annotated[float, Meta(gt=0, lt=1)]


class GradeSettings(Data, frozen=True, omit_defaults=True):
    name: str
    from_score: Score | None = None
    max_risk: Share | None = None
    terms: dict[str, Figure | str] = {}


class TermSettings(Data, frozen=True, omit_defaults=True):
    label: str | None = None
    unit: str = ""


class KnockOutSettings(Data, frozen=True, omit_defaults=True):
    when: str  # such as "bankruptcies >= 1"
    reason: str
    action: Action = "decline"
    code: str | None = None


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


def check_grades(grades: tuple[GradeSettings, ...], described: dict[str, TermSettings]) -> None:
    names = [key(grade.name) for grade in grades]
    if "" in names or len(set(names)) < len(names) or len(names) > MOST_GRADES:
        raise InputError(f"Give at most {MOST_GRADES} grades, each with a name of its own.")
    _check_boundaries(grades)
    priced = [grade for grade in grades if grade.terms]
    terms = dict.fromkeys(name for grade in priced for name in grade.terms)
    for name in terms:
        for grade in priced:
            if not str(grade.terms.get(name, "")).strip():
                raise InputError(f"Grade {grade.name!r} lacks the term {name!r}. A grade has all the terms, or none.")
        if len({isinstance(grade.terms[name], str) for grade in priced}) > 1:
            raise InputError(f"The term {name!r} is a number in one grade and text in another. Use one or the other.")
    if unused := [name for name in described if name not in terms]:
        raise InputError(f"No grade has the term {listed(unused)}. Add it under [[grades]], or remove its section.")


def _check_boundaries(grades: tuple[GradeSettings, ...]) -> None:
    scores = [-grade.from_score for grade in grades if grade.from_score is not None]
    risks = [grade.max_risk for grade in grades if grade.max_risk is not None]
    if scores and risks:
        raise InputError("Set the grades' boundaries by from_score or by max_risk, not both.")
    if not (ends := scores or risks):
        return
    way, last = "from_score" if scores else "max_risk", grades[-1]
    if getattr(last, way) is not None:
        raise InputError(f"The last grade, {last.name!r}, takes every applicant who is left. Remove its {way}.")
    if missing := [grade.name for grade in grades[:-1] if getattr(grade, way) is None]:
        raise InputError(f"Every grade but the last needs a {way}. Add one to {listed(missing)}.")
    if any(earlier >= later for earlier, later in pairwise(ends)):
        raise InputError(
            f"List the grades best first: each {way} must be {'under' if scores else 'over'} the one before."
        )
