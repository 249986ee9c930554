"""Whether a file's inputs still mean what they meant in training."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class UnitFinding:
    """An input that has plainly changed its unit, or has gone blank for every applicant."""

    code: Literal["unit_changed", "wholly_blank"]
    column: str
    usual: float | None  # in training: a usual value, or the share of blanks if it is known
    found: float  # the same figure in the file
    message: str
