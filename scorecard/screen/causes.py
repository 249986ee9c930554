"""Why the guard keeps a column out."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from scorecard.words.findings import Finding

BASES = (
    "sexual_orientation",
    "sex",
    "marital_status",
    "race",
    "religion",
    "national_origin",
    "childbearing",
    "assistance",
    "health",
    "genetic",
    "union",
    "politics",
    "social_network",
    "personal_name",
    "postcode",
    "income_kind",
    "telephone_listing",
    "age",
)
"""Each topic of the vocabulary that the guard acts on. A name with several is given the first."""


@dataclass(frozen=True)
class Cause:
    kind: Literal[
        "name", "values", "category", "age_not_in_years", "flag_set", "household", "states", "reads", "reads_age"
    ]
    basis: str | None = None  # one of BASES, or None where a protected column is stated
    levels: tuple[str, ...] = ()  # the categories that show it, of those that are common enough to print
    column: str = ""  # the other column: one of the same set, the one that is stated, or a formula's part
    share: float = 0.0  # of applicants, who have a value that states it
    purity: float = 0.0  # the share of one group, from which a value states it
    of_part: "Cause | None" = None  # why the guard keeps that part out

    @property
    def finding(self) -> Finding:
        if self.of_part:
            return Finding("formula.reads", part=self.column, why=self.of_part.finding)
        if self.kind == "reads_age":
            return Finding("formula.age", part=self.column)
        basis = Finding(f"basis.{self.basis}") if self.basis else None
        shown = Finding("guard.with_levels", basis=basis, levels=self.levels[:4]) if self.levels else basis
        kind: str = self.kind
        if kind == "name" and self.basis in ("personal_name", "postcode"):
            kind = "stand_in"
        elif kind == "states" and basis is None:
            kind = "states_protected"
        return Finding(f"guard.{kind}", basis=shown, column=self.column, share=self.share, purity=self.purity)


def shield_notice(name: str, codes: Iterable[float], cause: Cause) -> Finding:
    return Finding(
        "guard.shield", name=name, codes=code_names(codes), basis=Finding(f"basis.{cause.basis}"), column=cause.column
    )


def code_names(codes: Iterable[float]) -> Finding:
    return Finding(
        "either", parts=[Finding("code.blank" if math.isnan(code) else "code", value=code) for code in codes]
    )
