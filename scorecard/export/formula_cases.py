"""Test applicants for a formula: on its cuts, on the rounding ties beside them, and on each of its routes."""

from collections.abc import Callable, Iterator
from itertools import product

import numpy as np
from numpy.typing import NDArray

from scorecard.explanation.parts import Parts, Profile, as_value
from scorecard.explanation.values import Value
from scorecard.export.names import numeral
from scorecard.model.arithmetic import Term, divisors, evaluate, names, rounded
from scorecard.model.derive import route
from scorecard.model.inputs import Formula, Input
from scorecard.values.days import FIRST_DAY, LAST_DAY
from scorecard.values.numbers import Numbers

Probe = tuple[str, Profile]  # what it tests, and the parts that it changes
DATES = {
    "a leap day": "2000-02-29",
    "given with a time": "2001-03-01 23:59:59",
    "a day that the calendar lacks": "2023-02-29",
    "a placeholder": "1900-01-01",
}


def formula_probes(parts: Parts, name: str, raw: Profile) -> Iterator[Probe]:
    """A value that no short numbers give exactly, as a tie seldom is among dates, has no case."""
    formula, grid = parts.formulas[name], parts.grids[name]
    scale = 10**formula.decimals

    def aimed(what: str, term: Term, target: float, exactly: bool) -> Iterator[Probe]:
        def hits(values: Numbers) -> NDArray[np.bool_]:
            reached = values if exactly else rounded(values, formula.decimals)
            return np.abs(reached - target) <= 1e-14 * max(abs(target), 1)

        if changes := _solved(parts, raw, term, target, hits):
            yield what, changes

    for edge in grid.edges:
        first = np.ceil(round(edge * scale, 6))
        first += first / scale < edge
        where = "a cut" if edge in grid.cuts else "an end of the valid range"
        for units in (first, first - 1):
            yield from aimed(f"{numeral(units / scale)}, at {where}", formula.term, units / scale, False)
        yield from aimed(f"{numeral((first - 0.5) / scale)}, a tie", formula.term, (first - 0.5) / scale, True)
    for divisor in divisors(formula.term):
        yield from aimed("divided by zero", divisor, 0.0, True)
        yield from aimed("divided by a negative number", divisor, -1.0, True)
    for part in formula.parts:
        yield from ((f"worked out where {part.name} is {what}", {part.name: value}) for what, value in _routes(part))
    yield from _negatives(formula, raw)


def _routes(part: Input) -> Iterator[tuple[str, Value]]:
    yield from (("blank", None), ("unreadable", "unreadable"))
    yield from DATES.items() if part.kind == "date" else ()
    yield from ((f"the special code {numeral(special.code)}", float(special.code)) for special in part.specials)
    if part.valid:
        low, high = map(float, part.valid)
        yield from (("lowest", low), ("highest", high), ("too low", low - 1), ("too high", high + 1))


def _negatives(formula: Formula, raw: Profile) -> Iterator[Probe]:
    amounts = {part.name: value for part in formula.parts if isinstance(value := raw[part.name], float)}
    if len(amounts) > 1:
        yield "worked out from negative parts", {name: -abs(value) for name, value in amounts.items()}


def _solved(
    parts: Parts, raw: Profile, term: Term, target: float, hits: Callable[[Numbers], NDArray[np.bool_]]
) -> Profile:
    """Short values for a term's parts that give the target: one is solved for, and the others may turn typical."""
    read = sorted((parts.parts[name] for name in names(term)), key=lambda part: part.name in parts.grids)
    given = parts.numbers(raw)
    for attempt, part in product(range(4), read):
        typical = {p.name: np.array(p.typical[attempt - 1 : attempt]) for p in read if len(p.typical) >= attempt > 0}
        columns = given | typical

        def values(numbers: Numbers, part: Input = part, columns: dict[str, Numbers] = columns) -> Numbers:
            return evaluate(term, columns | {part.name: numbers})

        roots = _roots(lambda numbers: values(numbers) - target, _span(part, parts))
        places = range(1) if part.kind == "date" or part.is_count else range(-9, 10)
        short = np.array([round(float(root), place) + 0.0 for place in places for root in roots])
        for number in short[hits(values(short)) & (route(part, short) == 0)][:1]:
            changed = {name: numbers[0] for name, numbers in typical.items()} | {part.name: number}
            return {name: as_value(each, parts.parts[name]) for name, each in changed.items()}
    return {}


def _span(part: Input, parts: Parts) -> Numbers:
    return np.array([FIRST_DAY, LAST_DAY], float) if part.kind == "date" else parts.tries[part.name]


def _roots(excess: Callable[[Numbers], Numbers], numbers: Numbers) -> Numbers:
    """By halving each gap between rising numbers over which the sign changes."""
    signs = np.sign(excess(numbers))
    gaps = np.flatnonzero(signs[:-1] * signs[1:] <= 0)[:4]
    low, high = numbers[gaps], numbers[gaps + 1]
    for _ in range(60 * bool(len(gaps))):
        middle = low / 2 + high / 2
        beyond = (np.sign(excess(middle)) == signs[gaps]) & (signs[gaps] != 0)
        low, high = np.where(beyond, middle, low), np.where(beyond, high, middle)
    return high
