"""`[[knock_outs]]`, `[[overrules]]` and `[lender]`: what the lender adds to the fitted model."""

from typing import Literal

from scorecard.model.data import Data


class KnockOutSettings(Data, frozen=True, omit_defaults=True):
    when: str  # such as "bankruptcies >= 1"
    reason: str


class Overrule(Data, frozen=True, omit_defaults=True):
    model: Literal["card", "tree"]
    by: str
    reason: str


class Lender(Data, frozen=True, omit_defaults=True):
    name: str = ""
    address: str = ""
    agency: str = ""  # the supervising agency that a notice names
    logo: str | None = None  # a path
    templates: str | None = None  # a folder whose templates take the place of ours
