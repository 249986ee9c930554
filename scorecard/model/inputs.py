"""What a model knows about the columns it reads and the outcome it predicts."""

import math
from collections.abc import Mapping, Sequence
from typing import Literal

from msgspec.structs import replace

from scorecard.errors import InputError, listed
from scorecard.model.condition import Range
from scorecard.model.data import Data
from scorecard.values.names import key


class Special(Data, frozen=True):
    """A number that stands for a situation, not an amount."""

    code: float
    meaning: str = ""
    seen: bool = True


class Input(Data, frozen=True):
    """One raw column. Values that training never saw are *unknown*: they are flagged and referred."""

    name: str
    kind: Literal["number", "category"]
    label: str
    unit: str = ""
    whole: bool = False  # training held whole numbers only, and every cut is one
    levels: tuple[str, ...] = ()  # every category seen in training, in printing order
    specials: tuple[Special, ...] = ()
    blank_seen: bool = False
    typical: tuple[float, ...] = ()  # rounded low, middle and high values, for made-up applicants
    changeable: bool = True  # whether advice to an applicant may suggest another value
    valid: tuple[float, float] | None = None  # the lowest and highest number that is known; None for any number
    is_count: bool = False  # a number that is not whole is unknown
    numbers_seen: bool = True  # False if training held nothing but blanks and special codes
    confirmed: bool = True  # whether the lender has listed or labelled this input

    def __post_init__(self) -> None:
        if len({key(level) for level in self.levels}) < len(self.levels):
            raise InputError(f"{self.name!r} lists a category twice.")
        if len({special.code for special in self.specials}) < len(self.specials):
            raise InputError(f"{self.name!r} lists a special code twice.")
        if self.kind == "category" and (self.valid or self.is_count):
            raise InputError(f"{self.name!r} holds categories, so it can neither have a valid range nor be a count.")
        if self.valid and not -math.inf < self.valid[0] <= self.valid[1] < math.inf:
            raise InputError(f"The valid range of {self.name!r} must be two finite numbers, the lower first.")

    @property
    def span(self) -> Range:
        """The valid range as a Range, which leaves out its high end and so stops at the next float."""
        return Range(self.valid[0], math.nextafter(self.valid[1], math.inf)) if self.valid else Range()

    def accepts(self, number: float) -> bool:
        """Whether the model can judge a number that is not a special code."""
        return self.numbers_seen and self.span.start <= number < self.span.stop and not (self.is_count and number % 1)


def with_ranges(inputs: Sequence[Input], valid: Mapping[str, Sequence[float]]) -> tuple[Input, ...]:
    found = {input.name: input for input in inputs}
    for name, ends in valid.items():
        if name not in found:
            raise InputError(f"The model does not use {name!r}. It uses {listed(found)}.")
        try:
            low, high = map(float, ends)
        except (TypeError, ValueError) as error:
            raise InputError(f"Give the valid range of {name!r} as two numbers, such as (0, 100).") from error
        found[name] = replace(found[name], valid=(low, high))
    return tuple(found.values())


class Outcome(Data, frozen=True):
    """The target's labels. Outcomes are coded as *levels*, from 0 for the worst.

    A binary outcome has two levels however many labels each holds. Grades have one level a label, worst first.
    """

    column: str
    bad: tuple[str, ...]
    good: tuple[str, ...]
    graded: bool = False

    def __post_init__(self) -> None:
        if not (self.bad and self.good):
            raise InputError("An outcome needs at least one bad and one good label.")

    @property
    def names(self) -> tuple[str, ...]:
        """The name of each level."""
        return self.bad + self.good if self.graded else ("bad", "good")

    @property
    def bad_levels(self) -> int:
        """A level below this number is bad."""
        return len(self.bad) if self.graded else 1
