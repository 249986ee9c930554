"""Names for the cells of an input, for the exports that first place each value in a band and then decide on bands."""

from scorecard.model.cells import Cell
from scorecard.model.condition import Condition, Range
from scorecard.model.inputs import Input
from scorecard.words.conditions import answer
from scorecard.words.language import translations


def band_name(cell: Cell, input: Input, language: str) -> str:
    _ = translations(language).gettext
    value = cell.value
    if isinstance(value, str):
        return value
    if isinstance(value, Range):
        return answer(Condition(input.name, value), input, language)
    if value is not None:
        return answer(Condition(input.name, codes=(value,)), input, language)
    return {"blank": _("blank"), "unreadable": _("not a number"), "unseen": _("an unknown value")}[cell.state]
