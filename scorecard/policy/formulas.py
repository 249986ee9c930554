"""Which parts of a formula advice may move."""

from msgspec.structs import replace

from scorecard.model.inputs import Input
from scorecard.policy.changeable import is_changeable
from scorecard.settings.settings import Settings


def with_changeable(input: Input, settings: Settings) -> Input:
    """A formula is changeable through its parts, unless the settings fix it. No date can be changed."""
    if not input.formula:
        return replace(input, changeable=input.kind != "date" and is_changeable(input, settings))
    parts = tuple(with_changeable(part, settings) for part in input.formula.parts)
    changeable = settings.column(input.name).changeable is not False and any(part.changeable for part in parts)
    return replace(input, formula=replace(input.formula, parts=parts), changeable=changeable)
