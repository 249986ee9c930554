"""The stages "read" and "derive" of a program: the raw columns, and then each formula by the rules of model/derive.py.

A formula ends in two steps. `<stem>_value_state` is "number", "blank" or "unknown", and `<stem>_value` is the rounded
result, which means something only in the first state.
"""

from collections.abc import Callable, Iterator, Mapping

from scorecard.export.steps import Calculate, DecisionTable, Read, Round, Row, Step, Test
from scorecard.model.arithmetic import LEAST_DIVISOR, Term, divisors, renamed
from scorecard.model.cells import Grid
from scorecard.model.derive import asked
from scorecard.model.inputs import Formula, Input

NUMBER, BLANK, UNKNOWN = "number", "blank", "unknown"
Namer = Callable[[str, str], str]  # from a column and a role to the name of a step


def state_of(value: str) -> str:
    return f"{value}_state"


def read_steps(grids: Mapping[str, Grid], name: Namer) -> Iterator[Step]:
    for input in asked(grid.input for grid in grids.values()):
        cells = grids[input.name].cells if input.name in grids else ()
        yield Read(name(input.name, "value"), input, tuple(str(cell.value) for cell in cells if cell.state == "level"))


def derive_steps(grids: Mapping[str, Grid], name: Namer) -> Iterator[Step]:
    for column, grid in grids.items():
        if grid.input.formula:
            yield from _steps(grid.input.formula, name(column, "value"), lambda part: name(part, "value"))


def _steps(formula: Formula, value: str, read: Callable[[str], str]) -> Iterator[Step]:
    parts = [
        DecisionTable(f"{value}_part{place}", tuple(_part_rows(part, read(part.name))))
        for place, part in enumerate(formula.parts, 1)
    ]
    yield from parts
    dividing = divisors(formula.term)
    states = [*(f"{value}_check{place}" for place in range(1, len(dividing) + 1)), state_of(value)]
    yield DecisionTable(states[0], (*_passed_on(*(part.name for part in parts)), Row((), NUMBER)))

    def calculate(name: str, term: Term, state: str) -> Calculate:
        return Calculate(name, renamed(term, read), Test(state, "in", (NUMBER,)))

    for place, divisor in enumerate(dividing, 1):
        yield calculate(size := f"{value}_divisor{place}", divisor, states[place - 1])
        negative = Row((Test(size, "<=", (-LEAST_DIVISOR,)),), _instead(formula.negative_seen))
        zero = Row((Test(size, "<", (LEAST_DIVISOR,)),), _instead(formula.zero_seen))
        yield DecisionTable(states[place], (*_passed_on(states[place - 1]), negative, zero, Row((), NUMBER)))
    yield calculate(exact := f"{value}_exact", formula.term, states[-1])
    yield Round(value, exact, formula.decimals)


def _part_rows(part: Input, value: str) -> Iterator[Row]:
    yield Row((Test(value, "missing"),), _instead(part.blank_seen))
    yield Row((Test(value, "unreadable"),), UNKNOWN)
    for special in part.specials:
        yield Row((Test(value, "in", (float(special.code),)),), _instead(special.seen))
    if part.valid:
        yield Row((Test(value, "<", (float(part.valid[0]),)),), UNKNOWN)
        yield Row((Test(value, ">", (float(part.valid[1]),)),), UNKNOWN)
    yield Row((), NUMBER if part.numbers_seen else UNKNOWN)


def _passed_on(*steps: str) -> Iterator[Row]:
    return (Row((Test(step, "in", (state,)),), state) for state in (UNKNOWN, BLANK) for step in steps)


def _instead(seen: bool) -> str:
    return BLANK if seen else UNKNOWN
