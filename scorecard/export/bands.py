"""An input's bands: the parts of its values that a model treats differently, and the tests that tell them apart."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from scorecard.export.derive import BLANK, UNKNOWN, state_of
from scorecard.export.steps import Comparison, Row, Test
from scorecard.model.cells import Cell, Grid
from scorecard.model.condition import Condition, Range, just_over
from scorecard.values.names import key
from scorecard.words.conditions import answer
from scorecard.words.language import translations

ORDER = ("blank", "unreadable", "special", "range", "level", "unseen")
LONGEST_NAME = 60


@dataclass(frozen=True)
class Band:
    cell: Cell  # the first of the grid's cells that it holds; the others are categories that are treated alike
    position: int  # of that cell in the grid
    name: str
    row: Row  # its tests, given that no earlier band holds the value, and its name with a number in front


def bands(grid: Grid, conditions: Sequence[Condition], value: str, language: str) -> list[Band]:
    """In the order in which they are tried on the step `value`. The last has no test."""
    treatment = [grid.matches(condition) for condition in conditions if condition.column == grid.input.name]
    alike: dict[object, list[int]] = {}
    for position, cell in sorted(enumerate(grid.cells), key=lambda item: _place(item[1])):
        same = (cell.known, *(met[position] for met in treatment)) if cell.state == "level" else position
        alike.setdefault(same, []).append(position)
    in_order = []
    for number, positions in enumerate(alike.values(), 1):
        cells = [grid.cells[position] for position in positions]
        name = _name(cells, grid, language)
        in_order.append(
            Band(cells[0], positions[0], name, Row(_tests(cells, value, bool(grid.input.formula)), f"{number}: {name}"))
        )
    return in_order


def limits(span: Range) -> list[tuple[Comparison, float]]:
    """A knock-out's "over 0" is stored as "from 5e-324", which few engines can read, so it is turned back."""
    ends: list[tuple[Comparison, float]] = []
    if span.low is not None:
        ends.append((">=", span.low) if (over := just_over(span.low)) is None else (">", over))
    if span.high is not None:
        ends.append(("<", span.high) if (over := just_over(span.high)) is None else ("<=", over))
    return ends


def _place(cell: Cell) -> tuple[int, float, bool]:
    if isinstance(cell.value, Range):
        return ORDER.index("range"), cell.value.start, cell.state != "fraction"
    return ORDER.index(cell.state), 0, False


def _tests(cells: list[Cell], value: str, derived: bool) -> tuple[Test, ...]:
    match cells[0]:
        case Cell("blank" | "unreadable" as state) if derived:
            return (Test(state_of(value), "in", (BLANK if state == "blank" else UNKNOWN,)),)
        case Cell(state, Range(high=high)):
            under = [Test(value, operator, (float(end),)) for operator, end in limits(Range(high=high))]
            return (*under, *[Test(value, "fraction")] * (state == "fraction"))
        case Cell("level"):
            return (Test(value, "in", tuple(key(str(cell.value)) for cell in cells)),)
        case Cell("special", code):
            return (Test(value, "in", (float(str(code)),)),)
        case Cell("blank"):
            return (Test(value, "missing"),)
    return (Test(value, "unreadable"),) * (cells[0].state == "unreadable")


def _name(cells: list[Cell], grid: Grid, language: str) -> str:
    _, input, cell = translations(language).gettext, grid.input, cells[0]
    if isinstance(cell.value, str):
        names = ", ".join(str(each.value) for each in cells)
        return names if len(names) <= LONGEST_NAME else names[: LONGEST_NAME - 1] + "…"
    if isinstance(cell.value, Range):
        shown = input if cell.state == "range" else replace(input, is_count=False)
        notes = {"fraction": _("%s (not whole)"), "outside": _("%s (out of range)")}
        return notes.get(cell.state, "%s") % answer(Condition(input.name, cell.value), shown, language)
    if cell.value is not None:
        return answer(Condition(input.name, codes=(cell.value,)), input, language)
    return {"blank": _("blank"), "unreadable": _("not a number"), "unseen": _("an unknown value")}[cell.state]
