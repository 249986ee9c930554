"""A card's scores in as few lines as the modeller allows, and in reading order."""

import numpy as np
from msgspec.structs import replace

from scorecard.learn.bins import either
from scorecard.learn.joins import joined
from scorecard.learn.orderings import controls_of, position
from scorecard.model.card import Card, Characteristic, Line
from scorecard.model.inputs import Input
from scorecard.settings.columns import ColumnSettings
from scorecard.settings.settings import Settings


def tidied(card: Card, settings: Settings) -> Card:
    parts = []
    for input, part in zip(card.inputs, card.characteristics, strict=True):
        controls = controls_of(input, settings)
        lines = sorted(part.lines, key=lambda line: _reading_order(line, controls))
        if not (controls.hand_cut or controls.groups):
            merged = _merged(lines, input, controls)
            lines = lines if len(merged) == 1 and controls.forced else merged
        if len(lines) > 1:
            parts.append(Characteristic(input.name, tuple(lines)))
    return replace(card, inputs=tuple(card.input(part.column) for part in parts), characteristics=tuple(parts))


def _merged(lines: list[Line], input: Input, controls: ColumnSettings) -> list[Line]:
    """Lines in reading order, with those of equal points as one. Those that have an order must be neighbours."""
    apart = [held[0] for held, alone in joined([line.when for line in lines], input, controls.joins) if alone]
    merged: list[Line] = []
    for line in lines:
        loose = np.isnan(position(line.when, controls))
        equal = [at for at, other in enumerate(merged) if other.points == line.points and other.when not in apart]
        if equal and line.when not in apart and (loose or equal[-1] == len(merged) - 1):
            other = merged[equal[-1]]
            when = replace(either([other.when, line.when], input), unknown=other.when.unknown or line.when.unknown)
            merged[equal[-1]] = Line(when, line.points, tuple(np.add(other.counts, line.counts).tolist()))
        else:
            merged.append(line)
    return merged


def _reading_order(line: Line, controls: ColumnSettings) -> tuple[int, float]:
    """Ranges and ordered levels as they rise; then other levels, and last special codes and blank, by points."""
    place = position(line.when, controls)
    return (1 if line.when.levels else 2, line.points) if np.isnan(place) else (0, place)
