"""The few kinds of step that a program is made of. An export format has to print these, and nothing else.

A step has a name and one value, a number or a text, which may be missing. It reads only the steps before it.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from scorecard.model.arithmetic import Term, names
from scorecard.model.inputs import Input

Value = str | float
Comparison = Literal[">=", ">", "<", "<="]


@dataclass(frozen=True)
class Test:
    """On the value of a step. Only "missing" is true of a missing value, and "in" with no values is never true.

    "unreadable" and "fraction" (not whole) apply to a number as it was read.
    """

    step: str
    operator: Comparison | Literal["in", "missing", "unreadable", "fraction"]
    values: tuple[Value, ...] = ()


@dataclass(frozen=True)
class Row:
    """It holds if all its tests are true. No two of them compare the same step."""

    tests: tuple[Test, ...]
    then: Value | None  # only the last row of a table may give a missing value


@dataclass(frozen=True)
class Read:
    """A column as a float64, as trimmed lower-case text, or as a date's days since 1970. A blank is missing."""

    name: str
    input: Input
    levels: tuple[str, ...] = ()  # every category that a test names, as spelt


@dataclass(frozen=True)
class DecisionTable:
    """The value of the first row that holds. Some row always does."""

    name: str
    rows: tuple[Row, ...]
    unique: bool = False  # and no other does

    @property
    def is_text(self) -> bool:
        return isinstance(self.rows[0].then, str)


@dataclass(frozen=True)
class Calculate:
    """Arithmetic on the values of steps where the test `when` is true, and 0 elsewhere."""

    name: str
    term: Term
    when: Test


@dataclass(frozen=True)
class Round:
    """sign(value) * floor(abs(value) * scale + HALF) / scale, where scale is 10 to the power of `decimals`"""

    name: str
    value: str
    decimals: int

    @property
    def scale(self) -> float:
        return 10.0**self.decimals


@dataclass(frozen=True)
class Sum:
    name: str
    start: int
    parts: tuple[str, ...]


@dataclass(frozen=True)
class Logistic:
    """1 / (1 + exp((score - even) / factor))"""

    name: str
    score: str
    even: float
    factor: float


@dataclass(frozen=True)
class Join:
    """Texts that are empty or begin with "; ", end to end and without the first "; ". Missing if all are empty."""

    name: str
    parts: tuple[str, ...]


@dataclass(frozen=True)
class Picks:
    """The texts of the first few rows that hold, one for each of `names`. The names left over are missing."""

    name: str
    names: tuple[str, ...]
    rows: tuple[Row, ...]

    @property
    def separator(self) -> str:
        """A character that is in no text, for engines that hold a list as one text."""
        used = set("".join(str(row.then) for row in self.rows))
        return next(mark for mark in ("|", "~", *map(chr, range(0x2500, 0x10000))) if mark not in used)


Step = Read | Calculate | Round | DecisionTable | Sum | Logistic | Join | Picks


def needs(step: Step) -> tuple[str, ...]:
    """The steps that this one reads."""
    match step:
        case DecisionTable() | Picks():
            return tested(step.rows)
        case Calculate():
            return (step.when.step, *names(step.term))
        case Round():
            return (step.value,)
        case Sum() | Join():
            return step.parts
        case Logistic():
            return (step.score,)
    return ()


def tested(rows: Iterable[Row]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(test.step for row in rows for test in row.tests))
