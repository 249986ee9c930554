"""Why the guard keeps a column out, as a code with its details, and the sentence for each code."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from scorecard.errors import listed

BASES = {
    "sexual_orientation": "sexual orientation",
    "sex": "sex",
    "marital_status": "marital status",
    "race": "race or ethnic origin",
    "religion": "religion",
    "national_origin": "nationality or national origin",
    "childbearing": "childbearing",
    "assistance": "receipt of public assistance",
    "health": "health or disability",
    "genetic": "genetic or biometric data",
    "union": "trade-union membership",
    "politics": "political opinions",
    "social_network": "social-network data",
    "personal_name": "a person's name",
    "postcode": "a postcode or an address",
    "income_kind": "part-time, pension or alimony income",
    "telephone_listing": "a telephone listing",
    "age": "an age of 62 or over",
}
"""Each topic of the vocabulary that the guard acts on. A name with several is given the first."""


@dataclass(frozen=True)
class Cause:
    kind: Literal["name", "values", "category", "age_not_in_years", "flag_set", "states"]
    basis: str | None = None  # a key of BASES, or None where a protected column is stated
    levels: tuple[str, ...] = ()  # the categories that show it, of those that are common enough to print
    column: str = ""  # the other column: one of the same set, or the one that is stated
    share: float = 0.0  # of applicants, who have a value that states it
    purity: float = 0.0  # the share of one group, from which a value states it

    def __str__(self) -> str:
        basis = BASES.get(self.basis or "", "")
        shown = f"{basis} ({listed(self.levels, 4)})" if self.levels else basis
        match self.kind:
            case "name" if self.basis in ("personal_name", "postcode"):
                return f"{basis}, which can stand in for race or origin"
            case "name":
                return f"a prohibited basis by its name: {basis}"
            case "values":
                return f"a prohibited basis by its values: {shown}"
            case "category":
                return f"has a category that may not be scored: {shown}"
            case "age_not_in_years":
                return (
                    "an age that is not given in years, so the rule for applicants of 62 and over cannot be "
                    "enforced on it"
                )
            case "flag_set":
                return f"one of a set of flags with {self.column}, which shows {basis}"
            case "states":
                return (
                    f"all but states {self.column}{f' ({basis})' if basis else ''}: {self.share:.0%} of applicants "
                    f"have a value that is at least {self.purity:.0%} one group"
                )


def shield_notice(name: str, codes: Iterable[float], cause: Cause) -> str:
    return (
        f"In {name}, {code_names(codes)} marks a protected group ({BASES[cause.basis or '']}, as {cause.column} "
        "shows), so it scores no worse than any other value."
    )


def code_names(codes: Iterable[float]) -> str:
    return " or ".join("a blank" if math.isnan(code) else f"the code {code:.15g}" for code in codes)
