"""Effects in log odds as whole points, on the scale that the modeller has set by its odds or by its `score_range`."""

import math

import numpy as np
from msgspec.structs import replace

from scorecard.errors import InputError
from scorecard.learn.arrays import Floats
from scorecard.model.card import Card, Scale
from scorecard.settings.settings import Settings

_POINTS_EACH = 5  # the least range for each characteristic, on average, in which whole points can still rank


def whole_points(effects: list[Floats], scale: Scale, ends: tuple[int, int] | None) -> tuple[list[Floats], Scale]:
    """Each characteristic's points, from 0. Given the `ends` of the scores, the highest add up to their distance."""
    effects = [(column - column.min()).round(8) for column in effects]  # so that tied effects round alike
    widths = np.array([column.max() for column in effects])
    if ends is None or widths.sum() < 1e-3:
        return [np.rint(column * scale.factor) for column in effects], scale
    low, high = ends
    if high - low < _POINTS_EACH * np.count_nonzero(widths):
        raise InputError(
            f"score_range = [{low}, {high}] leaves too few whole points for this card. "
            f"Write the lowest score first, and the highest at least {_POINTS_EACH * len(widths)} above it."
        )
    factor = (high - low) / widths.sum()
    tops = np.diff(np.rint(widths.cumsum() * factor), prepend=0)
    points = [np.rint(column * top / max(column.max(), 1e-12)) for column, top in zip(effects, tops, strict=True)]
    return points, replace(scale, points_to_double=float(f"{factor * math.log(2):.4g}"))


def on_scale(settings: Settings, card: Card) -> Settings:
    """The settings with the scale that `score_range` gave the card, so that a tree's scores mean the same."""
    if settings.score_range is None:
        return settings
    scale = card.scale
    return replace(settings, base_score=scale.score, base_odds=scale.odds, points_to_double=scale.points_to_double)
