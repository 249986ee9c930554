"""Line and dot charts as inline SVG, styled by `templates/style.css`.

They are written directly, because a plotting library takes longer to import than all of a build's pages take to write.
Each look has a colour, a dash and a mark of its own, so a chart can be read in black and white.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from markupsafe import Markup

from scorecard.report.palette import BLUE, GREEN, INK, MUTED, ORANGE, PURPLE, RED

WIDTH, LETTER = 440, 6.4  # in pixels: a chart, and an average character of its labels
MOST_TICKS, LONGEST_NAME = 6, 24
_CIRCLE, _SQUARE = "m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0", "m-3-3h6v6h-6z"
_TRIANGLE, _DIAMOND, _CROSS = "m0-4l4 7h-8z", "m0-4l4 4l-4 4l-4-4z", "m-3-3l6 6m0-6l-6 6"
_RING = "m-7 0a7 7 0 1 0 14 0a7 7 0 1 0-14 0"


@dataclass(frozen=True)
class Look:
    colour: str
    dashes: str = "none"
    mark: str = _CIRCLE
    width: float = 1.8


LOOKS = (
    Look(BLUE),
    Look(ORANGE, "7 4", _SQUARE),
    Look(GREEN, "2 3", _TRIANGLE, 1.4),
    Look(PURPLE, "9 3 2 3", _DIAMOND, 1.4),
    Look(RED, "4 2", _CROSS, 1.4),
    Look(INK, "12 3 2 3 2 3", _CROSS, 1.1),
)
GUIDE = Look(MUTED, width=0.8)


@dataclass(frozen=True)
class Axis:
    """An end that is not given follows the data. With `names`, the values 0, 1, 2… are those, from the left or top."""

    title: str = ""
    low: float | None = None
    high: float | None = None
    percent: bool = False
    whole: bool = False
    names: Sequence[str] = ()


@dataclass(frozen=True)
class Series:
    """A point with a missing value breaks a line. `marked` is a line with dots, and a `ring` is named where it is."""

    xs: Sequence[float | None]
    ys: Sequence[float | None]
    name: str = ""
    look: Look = LOOKS[0]
    shape: Literal["line", "marked", "dots", "ring", "area"] = "line"


def strokes(ends: Sequence[tuple[float, float]], places: Sequence[float]) -> tuple[list, list]:
    """The two coordinates of separate strokes, such as intervals or bars: first along them, then across."""
    return [x for pair in ends for x in (*pair, None)], [x for place in places for x in (place, place, None)]


def plot(description: str, x: Axis, y: Axis, series: Sequence[Series], height: int = 290) -> Markup:
    across = _scale(x, [value for each in series for value in each.xs])
    up = _scale(y, [value for each in series for value in each.ys], every_name=True)
    left = LETTER * max(map(len, up.ticks.values())) + 12 + 18 * bool(y.title)
    right, top, bottom = WIDTH - 18, 10, height - 24 - 18 * bool(x.title)
    sideways, upwards = (left, right), (top, bottom) if y.names else (bottom, top)
    parts = []
    for value, label in across.ticks.items():
        at = across.place(value, *sideways)
        parts += [_grid(f"M{at} {top}V{bottom}"), _text(label, at, bottom + 16)]
    for value, label in up.ticks.items():
        at = up.place(value, *upwards)
        parts += [_grid(f"M{left:.1f} {at}H{right}"), _text(label, left - 6, at + 4, "end")]
    parts.append(_text(x.title, (left + right) / 2, height - 6))
    parts.append(Markup('<g transform="rotate(-90)">{}</g>').format(_text(y.title, -(top + bottom) / 2, 12)))
    for each in series:
        runs = [[(across.place(a, *sideways), up.place(b, *upwards)) for a, b in run] for run in _runs(each)]
        parts.append(_drawn(each, runs))
    picture = Markup('<svg class="chart" role="img" aria-label="{}" viewBox="0 0 {} {}">{}</svg>')
    return picture.format(description, WIDTH, height, Markup().join(parts)) + _legend(series)


@dataclass(frozen=True)
class _Scale:
    low: float
    high: float
    ticks: dict[float, str]

    def place(self, value: float, start: float, end: float) -> float:
        share = min(max((value - self.low) / (self.high - self.low), 0), 1)
        return round(start + share * (end - start), 1)


def _scale(axis: Axis, values: Sequence[float | None], every_name: bool = False) -> _Scale:
    """Ticks are 1, 2 or 5 times a power of ten apart, and each label has the digits to be exact."""
    if axis.names:
        apart = 1 if every_name else math.ceil(len(axis.names) / (MOST_TICKS - 1))
        names = [name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 1] + "…" for name in axis.names]
        return _Scale(-0.5, len(names) - 0.5, dict(list(enumerate(names))[::apart]))
    known = [value for value in (*values, axis.low, axis.high) if value is not None and math.isfinite(value)] or [0]
    low, high = min(known) if axis.low is None else axis.low, max(known) if axis.high is None else axis.high
    if high - low < 1e-9:
        low, high = low - 0.05 * (axis.low is None), low + 0.05
    least = max((high - low) / MOST_TICKS, axis.whole)
    power = 10.0 ** math.floor(math.log10(least))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least * (1 - 1e-9))
    first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
    low, high = first * step if axis.low is None else low, last * step if axis.high is None else high
    places = max(-math.floor(math.log10(step) + 1e-9) - 2 * axis.percent, 0)
    ticks = [count * step for count in range(first, last + 1) if low - step / 1e6 <= count * step <= high + step / 1e6]
    form = f",.{places}{'%' if axis.percent else 'f'}"
    return _Scale(low, high, {tick: format(tick, form).replace("-", "−") for tick in ticks})


def _runs(series: Series) -> Iterator[list]:
    points = zip(series.xs, series.ys, strict=True)
    for whole, run in groupby(points, lambda point: all(v is not None and math.isfinite(v) for v in point)):
        if whole:
            yield list(run)


def _drawn(series: Series, runs: Sequence[Sequence[tuple[float, float]]]) -> Markup:
    look, shape, points = series.look, series.shape, [point for run in runs for point in run]
    path = "".join("M" + "L".join(f"{x} {y}" for x, y in run) for run in runs)
    if shape == "area":
        return Markup('<path d="{}z" fill="{}" opacity=".12"/>').format(path, look.colour) if path else Markup()
    if shape == "ring":
        rings = _path("".join(f"M{x} {y}{_RING}" for x, y in points), Look(look.colour))
        return rings + Markup().join(_text(series.name, x, y + (21 if y < 30 else -11)) for x, y in points)
    marks = "".join(f"M{x} {y}{look.mark}" for x, y in points if shape != "line")
    return _path(path * (shape != "dots"), look) + _path(marks, Look(look.colour, width=1), look.colour)


def _path(path: str, look: Look, fill: str = "none") -> Markup:
    element = Markup('<path d="{}" fill="{}" stroke="{}" stroke-width="{}" stroke-dasharray="{}"/>')
    return element.format(path, fill, look.colour, look.width, look.dashes) if path else Markup()


def _grid(path: str) -> Markup:
    return Markup('<path class="grid" d="{}"/>').format(path)


def _text(text: str, x: float, y: float, anchor: str = "middle") -> Markup:
    element = Markup('<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>')
    return element.format(x, y, anchor, text) if text else Markup()


def _legend(series: Sequence[Series]) -> Markup:
    key = Markup('<span><svg viewBox="0 0 32 12" aria-hidden="true">{}</svg>{}</span>')
    keys = [
        key.format(_drawn(each, [[(16, 6)] if each.shape == "dots" else [(3, 6), (29, 6)]]), each.name)
        for each in series
        if each.name and each.shape != "ring"
    ]
    return Markup('<p class="legend">{}</p>').format(Markup().join(keys)) if keys else Markup()
