"""`joins`: the line on which the modeller has put a blank or a special code."""

import math

import numpy as np
from scipy.sparse.csgraph import connected_components

from scorecard.errors import InputError, listed
from scorecard.model.condition import Condition
from scorecard.model.inputs import Input
from scorecard.values.categories import match
from scorecard.values.names import key

ALONE, BLANK = "alone", "blank"


def joined(parts: list[Condition], input: Input, joins: dict[str, str | float]) -> list[tuple[list[Condition], bool]]:
    """The parts in sets that share a line, in their order, and whether each set is to be a line by itself.

    A blank or code that these rows lack is passed over. It stays unknown, so its applicants are referred.
    """
    if not joins:
        return [([part], False) for part in parts]
    links, pinned = np.eye(len(parts), dtype=bool), set()
    for name, value in joins.items():
        if key(name) != BLANK and float(name) not in [special.code for special in input.specials]:
            raise InputError(f"`joins` names {name}, which is no special code of {input.name!r}. Add it to `special`.")
        target = _holder(parts, input, str(value))
        if (source := _holder(parts, input, name, levels=False)) is not None:
            links[source, source if target is None else target] = True
            pinned.add(source)
    labels = connected_components(links, directed=False)[1]
    sets = [np.flatnonzero(labels == label).tolist() for label in dict.fromkeys(labels.tolist())]
    return [
        ([parts[at] for at in held], bool(pinned & set(held)) and not (parts[held[0]].range or parts[held[0]].levels))
        for held in sets
    ]


def _holder(parts: list[Condition], input: Input, text: str, levels: bool = True) -> int | None:
    """The part that holds a value. A category wins over the words "alone" and "blank"."""
    if levels and input.levels and (place := match([text], input.levels)[0]) >= 0:
        holds = [input.levels[place] in part.levels for part in parts]
    elif key(text) in (ALONE, BLANK):
        holds = [part.blank and key(text) == BLANK for part in parts]
    elif (number := _number(text, input)) in [special.code for special in input.specials]:
        holds = [number in part.codes for part in parts]
    else:
        holds = [part.range is not None and part.range.start <= number < part.range.stop for part in parts]
    return holds.index(True) if any(holds) else None


def _number(text: str, input: Input) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if input.kind == "category" or not math.isfinite(number):
        values = f"one of {listed(input.levels)}" if input.kind == "category" else 'a number, "blank"'
        raise InputError(f'`joins` of {input.name!r} names {text!r}. Give {values} or "alone".')
    return number
