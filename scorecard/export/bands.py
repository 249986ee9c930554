"""Names for the cells of an input, for the exports that first place each value in a band and then decide on bands."""

from scorecard.model.cells import Cell, Grid
from scorecard.model.condition import Condition, Range
from scorecard.model.inputs import Input
from scorecard.words.conditions import answer
from scorecard.words.language import translations

ORDER = ("blank", "special", "range", "level", "unseen", "unreadable")


def in_order(grid: Grid) -> list[tuple[int, Cell]]:
    """The cells with their positions in the grid. A value's band is the first of these that holds it."""

    def place(cell: Cell) -> tuple[int, float, bool]:
        if isinstance(cell.value, Range):
            return ORDER.index("range"), cell.value.start, cell.state != "fraction"
        return ORDER.index(cell.state), 0, False

    return sorted(enumerate(grid.cells), key=lambda item: place(item[1]))


def band_name(cell: Cell, input: Input, language: str) -> str:
    _ = translations(language).gettext
    value = cell.value
    if isinstance(value, str):
        return value
    if isinstance(value, Range):
        notes = {"fraction": _("%s (not whole)"), "outside": _("%s (out of range)")}
        return notes.get(cell.state, "%s") % answer(Condition(input.name, value), input, language)
    if value is not None:
        return answer(Condition(input.name, codes=(value,)), input, language)
    return {"blank": _("blank"), "unreadable": _("not a number"), "unseen": _("an unknown value")}[cell.state]
