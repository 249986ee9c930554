"""Arithmetic as a small tree of data. A term is a number, the name of a column, or an operation on two terms.

Every engine works a term out in the tree's own order, and rounds it by the one rule of `rounded`.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Literal

import numpy as np

from scorecard.model.data import Data
from scorecard.values.numbers import Numbers

Operator = Literal["+", "-", "*", "/", "days"]

HALF = 0.5000001
"""Binary arithmetic makes 100.49999999999999 of 1.005 * 100. The excess lets that round up, as it does on paper."""

LEAST_DIVISOR = 1e-9
"""Anything nearer to zero is zero: in binary, 0.3 - 0.1 - 0.2 leaves a trace."""

_FUNCTIONS = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "days": lambda start, end: end - start}
_BINDING = {"+": 1, "-": 1, "*": 2, "/": 2, "days": 3}


class Operation(Data, frozen=True):
    """`days` counts from the date on the left to the date on the right."""

    operator: Operator
    left: "float | str | Operation"
    right: "float | str | Operation"


Term = float | str | Operation


def operations(term: Term) -> Iterator[Operation]:
    """In the order in which they are worked out."""
    if isinstance(term, Operation):
        yield from operations(term.left)
        yield from operations(term.right)
        yield term


def names(term: Term) -> tuple[str, ...]:
    """The columns that a term reads, from left to right."""
    if isinstance(term, Operation):
        return tuple(dict.fromkeys(names(term.left) + names(term.right)))
    return (term,) if isinstance(term, str) else ()


def dates(term: Term) -> set[str]:
    return {name for each in operations(term) if each.operator == "days" for name in names(each)}


def divisors(term: Term) -> list[Term]:
    """Those that depend on the applicant, each before any that contains it."""
    return list(dict.fromkeys(each.right for each in operations(term) if each.operator == "/" and names(each.right)))


def renamed(term: Term, name: Callable[[str], str]) -> Term:
    if isinstance(term, Operation):
        return Operation(term.operator, renamed(term.left, name), renamed(term.right, name))
    return name(term) if isinstance(term, str) else term


def evaluate(term: Term, columns: Mapping[str, Numbers]) -> Numbers:
    """Unrounded, and with no regard to what the values stand for. A date is its number of days since 1970."""
    if not isinstance(term, Operation):
        return columns[term] if isinstance(term, str) else np.array(term, np.float64)
    with np.errstate(all="ignore"):
        return _FUNCTIONS[term.operator](evaluate(term.left, columns), evaluate(term.right, columns))  # type: ignore[operator]


def rounded(numbers: Numbers, decimals: int) -> Numbers:
    """A half goes away from zero."""
    scale = 10.0**decimals
    with np.errstate(over="ignore"):
        return np.sign(numbers) * np.floor(np.abs(numbers) * scale + HALF) / scale + 0.0


def written(
    term: Term,
    name: Callable[[str], str] = str,
    number: Callable[[float], str] = "{:.15g}".format,
    signs: Mapping[str, str] | None = None,
    days: str = "days({}, {})",
) -> str:
    """As text, with the brackets that keep the tree's order. `signs` may respell an operator, such as "*"."""

    def text(term: Term, least: int) -> str:
        if not isinstance(term, Operation):
            return name(term) if isinstance(term, str) else f"({number(term)})" if term < 0 else number(term)
        if term.operator == "days":
            return days.format(text(term.left, 0), text(term.right, 0))
        binding, sign = _BINDING[term.operator], (signs or {}).get(term.operator, term.operator)
        plain = f"{text(term.left, binding)} {sign} {text(term.right, binding + 1)}"
        return f"({plain})" if binding < least else plain

    return text(term, 0)
