"""`[columns.NAME]`: the modeller's control over one column."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Literal

from msgspec import Meta

from scorecard.errors import InputError, listed
from scorecard.model.data import Data
from scorecard.values.names import key

Cut = Annotated[float, Meta(ge=-1e300, le=1e300)]
Levels = Annotated[tuple[str, ...], Meta(max_length=200)]


class ColumnSettings(Data, frozen=True, omit_defaults=True):
    kind: Literal["number", "category", "age"] | None = None  # read from the data if unset
    formula: str | None = None  # such as "100 * loan_amount / annual_income"
    decimals: Annotated[int, Meta(ge=0, le=6)] | None = None  # to which a formula is rounded
    label: str | None = None
    unit: str = ""
    use: Literal["auto", "always", "never", "card", "tree"] = "auto"  # the last two: always, in that model alone
    risk: Literal["auto", "rises", "falls", "free"] = "auto"  # as the value rises, or along `order`
    cuts: Annotated[tuple[Cut, ...], Meta(max_length=100)] = ()  # each is the low end of a range
    one_range: bool = False  # no cuts at all: only blanks and special codes are told from the amounts
    groups: Annotated[tuple[tuple[str, ...], ...], Meta(max_length=100)] = ()
    order: Levels = ()
    valid: tuple[Cut, Cut] | None = None  # the lowest and highest number that the model may judge
    special: dict[str, str] = {}  # code -> meaning
    meanings: dict[str, str] = {}  # category -> the words for it, such as "A11" -> "overdrawn"
    joins: dict[str, str | float] = {}  # "blank" or a special code -> a value whose line it joins, or "alone"
    reason: str | None = None  # the lender's wording when this column counts against an applicant
    reason_any_amount: str | None = None  # and when any amount does, compared with a special code or a blank
    changeable: bool | None = None
    justification: str | None = None  # printed beside a `review` verdict

    def __post_init__(self) -> None:
        if wrong := [code for code in self.special if not _is_number(code)]:
            raise InputError(f"A special code must be a number, unlike {listed(wrong)}")
        if self.holds_numbers and (self.groups or self.order or self.meanings or self.kind == "category"):
            raise InputError(
                "A column holds either numbers, which take cuts and a valid range, or categories, which take groups"
            )
        if wrong := [name for name in self.joins if key(name) != "blank" and not _is_number(name)]:
            raise InputError(f'Only "blank" or a special code can join a line, unlike {listed(wrong)}')
        if self.cuts and self.one_range:
            raise InputError("Choose cuts or one_range, not both")
        if self.valid and not self.valid[0] < self.valid[1]:
            raise InputError("Write valid as [low, high], with low under high")
        if self.valid and (outside := [f"{c:.15g}" for c in self.cuts if not self.valid[0] < c <= self.valid[1]]):
            raise InputError(f"Each cut needs valid numbers on both sides, unlike {listed(outside)}")
        for levels in filter(None, (self.order, [level for group in self.groups for level in group])):
            if twice := _repeated(levels):
                raise InputError(f"List each category once; {listed(twice)} is there twice")

    @property
    def holds_numbers(self) -> bool:
        """Whether these settings make the column one of numbers, whatever the data look like."""
        return bool(self.cuts or self.one_range or self.valid) or self.kind in ("number", "age")

    @property
    def forced(self) -> bool:
        """Whether the modeller has put the column into the card, the tree or both."""
        return self.use in ("always", "card", "tree")

    @property
    def hand_cut(self) -> bool:
        """Whether the modeller has set the ranges."""
        return bool(self.cuts) or self.one_range

    def may_enter(self, model: Literal["card", "tree"]) -> bool:
        return self.use in ("auto", "always", model)


def _is_number(text: str) -> bool:
    try:
        return math.isfinite(float(text))
    except ValueError:
        return False


def _repeated(levels: Iterable[str]) -> list[str]:
    return [level for level, times in Counter(map(key, levels)).items() if times > 1]
