"""Names for the cells of an input, for the exports that first place each value in a band and then decide on bands."""

from scorecard.export.plan import free
from scorecard.model.cells import Cell, Grid
from scorecard.model.condition import Condition, Range
from scorecard.words.conditions import answer
from scorecard.words.language import translations


def band_names(grid: Grid, language: str) -> list[str]:
    """One for each cell, and no two alike."""
    names = [_name(cell, grid, language) for cell in grid.cells]
    return [
        name if cell.state == "level" else free(name, names[:at])
        for at, (cell, name) in enumerate(zip(grid.cells, names, strict=True))
    ]


def _name(cell: Cell, grid: Grid, language: str) -> str:
    _ = translations(language).gettext
    input, value = grid.input, cell.value
    if isinstance(value, str):
        return value
    if isinstance(value, Range):
        return answer(Condition(input.name, value), input, language)
    if value is not None:
        return answer(Condition(input.name, codes=(value,)), input, language)
    return {"blank": _("blank"), "unreadable": _("not a number"), "unseen": _("an unknown value")}[cell.state]
