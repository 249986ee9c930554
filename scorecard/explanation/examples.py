"""Made-up applicants for worked examples, so that no page needs a real one."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from scorecard.explanation.parts import Parts
from scorecard.explanation.values import Value, as_frame, cell_example
from scorecard.model.cells import Grid
from scorecard.model.condition import Condition
from scorecard.model.derive import with_formulas
from scorecard.model.model import CardModel, Model

TRIES = 1000


def made_up(model: Model) -> pd.DataFrame:
    """One ordinary applicant for each decision that the score, the rules or a knock-out can give, best first.

    A formula has a column too, worked out from its parts.
    """
    grids, random = model.grids(), np.random.default_rng(0)
    aims = _aims(model)
    columns, rarities, rows = {}, {}, TRIES + len(aims)
    for name, grid in grids.items():
        values, rarity = zip(*(_value(grid, position) for position in range(len(grid.cells))), strict=True)
        usable = np.array(rarity) < np.inf
        cells = random.choice(np.flatnonzero(usable if usable.any() else ~usable), rows)
        for row, aim in enumerate(aims):
            for condition in (c for c in aim if c.column == name):
                cells[row] = np.where(grid.matches(condition), np.minimum(rarity, 1e6), np.inf).argmin()
        columns[name] = [values[cell] for cell in cells]
        rarities[name] = np.array(rarity)
    frame = with_formulas(as_frame(_raw(columns, Parts(grids), aims, random), model, rows), model.inputs)
    decided = model.decide(frame)
    oddness = sum((rarity[decided.applicants.cells[name]] for name, rarity in rarities.items()), np.zeros(rows))
    order = np.lexsort((oddness, decided.decisions != decided.on_merit, decided.barred))
    order = order[~decided.flagged[order]] if not decided.flagged.all() else order
    return frame.take(order[np.unique(decided.decisions[order], return_index=True)[1]]).reset_index(drop=True)


def _raw(
    columns: dict[str, list[Value]], parts: Parts, aims: list[Sequence[Condition]], random: np.random.Generator
) -> dict[str, list[Value]]:
    """Formulas give way to their parts, which are typical unless the row aims at a formula's value."""
    raw = {name: values for name, values in columns.items() if name not in parts.formulas}
    raw |= parts.typical(random, TRIES + len(aims))
    for row, aim in enumerate(aims):
        if aimed := {c.column: columns[c.column][row] for c in aim if c.column in parts.formulas}:
            for name, value in parts.consistent({name: values[row] for name, values in raw.items()} | aimed).items():
                raw[name][row] = value
    return raw


def _aims(model: Model) -> list[Sequence[Condition]]:
    """Corners that chance might miss, each tried several times: the knock-outs, and the rules or the card's ends."""
    aims: list[Sequence[Condition]] = [knock_out.when for knock_out in model.policy.knock_outs]
    if isinstance(model, CardModel):
        parts = model.card.characteristics
        aims += [[end(part.lines, key=lambda line: line.points).when for part in parts] for end in (max, min)]
    else:
        aims += [rule.conditions for rule in model.tree.rules]
    return aims * 5


def _value(grid: Grid, position: int) -> tuple[Value, float]:
    """A value in a cell, and how unlike a usual applicant's it is."""
    cell, typical = grid.cells[position], grid.input.typical
    value = cell_example(cell, grid.input)
    if cell.state == "range" and isinstance(value, float):
        return value, float(bool(typical) and not typical[0] <= value <= typical[-1])
    return value, np.inf if not cell.known else 0 if cell.state == "level" else 10
