"""What a credit committee asks of a characteristic's points, given the bad rates printed beside them.

No line earns more than one whose bad rate is clearly lower, and good loans earn more than bad ones on average. Along a
number, points turn at most once, and only where the bad rates plainly do. The law and the modeller's direction of
risk come first.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise, permutations

import numpy as np

from scorecard.learn.arrays import Flags, Floats
from scorecard.learn.orderings import Protection, no_worse, position, positions
from scorecard.learn.spelled import spelled_order
from scorecard.model.condition import Condition
from scorecard.settings.columns import ColumnSettings

CLEARLY = 2.5  # standard errors between two bad rates

Pair = tuple[int, int]
"""Two lines, of which the first must earn at least the points of the second."""

Shape = tuple[int, ...]
"""For each two neighbouring lines, 1 if points may only rise and -1 if they may only fall."""


@dataclass(frozen=True)
class Sense:
    """The limits on one characteristic's points. Lines are named by their positions."""

    laid_down: list[Pair]  # by the law and the modeller
    by_rate: list[Pair]
    chain: list[int]  # the lines along a number, rising
    shapes: list[Shape]  # the chain must take one of these, if there are any
    loans: list[tuple[float, float]]  # each line's bad loans and all its loans; none if the direction is laid down

    def support(self, points: Sequence[float]) -> float:
        """By how many standard errors good loans earn more points than bad ones: the Cochran-Armitage test."""
        bads = total = earned = earned_by_bad = squares = 0.0
        for (bad, rows), worth in zip(self.loans, points, strict=False):
            bads, total, earned_by_bad = bads + bad, total + rows, earned_by_bad + bad * worth
            earned, squares = earned + rows * worth, squares + rows * worth * worth
        if not 0 < bads < total or (spread := squares - earned * earned / total) <= 1e-9 * squares:
            return math.inf
        rate = bads / total
        return (rate * earned - earned_by_bad) / math.sqrt(rate * (1 - rate) * spread)

    def along(self, shape: Shape) -> list[Pair]:
        return [pair[::-1] if sign > 0 else pair for pair, sign in zip(pairwise(self.chain), shape, strict=True)]

    def course(self, points: Sequence[float]) -> tuple[int, ...]:
        """The ways that points go along the chain, such as (1, -1) for a peak."""
        steps = [points[second] - points[first] for first, second in pairwise(self.chain)]
        return tuple(1 if rises else -1 for rises, _ in groupby(step > 0 for step in steps if step))

    def reversal(self, points: Sequence[float]) -> list[Pair]:
        """No pair unless bad loans earn more than good ones, and then limits that rank the lines by bad rate."""
        rates = {at: bad / rows for at, (bad, rows) in enumerate(self.loans) if rows}
        return list(pairwise(sorted(rates, key=rates.__getitem__))) if self.support(points) < -1e-6 else []

    def mends(self, points: Sequence[float]) -> list[Pair]:
        """No pair if the points make sense, and otherwise limits under which they would with little change."""
        for better, worse in self.by_rate:
            if points[better] < points[worse]:
                return self.by_rate
        steps = [points[second] - points[first] for first, second in pairwise(self.chain)] if self.shapes else [0]
        if min(steps) >= 0 or max(steps) <= 0:
            return []
        breach, nearest = min(
            (sum(step**2 for step, way in zip(steps, shape, strict=True) if step * way < 0), shape)
            for shape in self.shapes
        )
        return self.along(nearest) if breach else []


def sense_of(
    lines: Sequence[Condition], bad: Floats, rows: Floats, controls: ColumnSettings, protection: Protection, few: float
) -> Sense:
    """The limits for lines with so many `bad` loans among their `rows`. A hand-set range of under `few` is thin."""
    maybe, surely = _safer(bad, rows)
    chain = sorted((place, at) for at, line in enumerate(lines) if not math.isnan(place := position(line, controls)))
    ordered, laid_down = [at for _, at in chain], []
    if protection or controls.risk != "auto":
        laid_down = [
            (i, j)
            for (i, one), (j, other) in permutations(enumerate(lines), 2)
            if no_worse(one, other, controls, protection)
        ]
    thin = thin_pairs(lines, rows < few, protection) if controls.cuts else []
    by_rate = [(i, j) for i, j in np.argwhere(_giving_way(maybe, laid_down + thin)).tolist()]
    if protection:  # a line that the law lifts above its bad rate may turn the points
        rates = np.where(rows < few, 1, bad / np.maximum(rows, 1e-9))
        ordered = [at for at in ordered if not protection.covers(lines[at]) or rates[at] <= rates[ordered].min()]
    loans = [] if laid_down else list(zip(bad.tolist(), rows.tolist(), strict=True))
    if not _is_amount([lines[at] for at in ordered], controls):
        return Sense(laid_down + thin, by_rate, [], [], loans)
    if len(ordered) < 3:
        return Sense(laid_down + thin, by_rate, ordered, [], loans)
    plain = surely[ordered][:, ordered]
    free = controls.risk != "auto" or (bool(controls.cuts or controls.groups) and _zigzags(plain))
    return Sense(laid_down + thin, by_rate, ordered, [] if free else _shapes(plain), loans)


def thin_pairs(lines: Sequence[Condition], thin: Flags, protection: Protection) -> list[Pair]:
    """Each neighbour of a hand-set range with too few loans to earn more than it, and that range."""
    ranges = [at for at, line in enumerate(lines) if line.range]
    pairs = (pair for neighbours in pairwise(ranges) for pair in permutations(neighbours))
    return [(neighbour, at) for neighbour, at in pairs if thin[at] and not protection.covers(lines[at])]


def _safer(bad: Floats, rows: Floats) -> tuple[Flags, Flags]:
    """Lines by lines: whether the first has the clearly lower bad rate, by either usual standard error and by both."""
    held = np.maximum(rows, 1e-9)
    rates, pooled = bad / held, (bad + bad[:, None]) / (held + held[:, None])
    spread, gap = rates * (1 - rates) / held, (rates - rates[:, None]) / CLEARLY
    lead = gap * abs(gap) * (rows * rows[:, None] > 1e-9)
    apart, together = (
        lead > spread + spread[:, None] + 1e-15,
        lead > pooled * (1 - pooled) * (1 / held + 1 / held[:, None]) + 1e-15,
    )
    return apart | together, apart & together


def _giving_way(safer: Flags, laid_down: list[Pair]) -> Flags:
    """Without the pairs that contradict those laid down: first outright, and then by way of other lines."""
    if not laid_down:
        return safer
    fixed = np.zeros_like(safer)
    fixed[tuple(np.transpose(laid_down))] = True
    safer = safer & ~_implied(fixed).T
    return safer & ~_implied(fixed | safer).T


def _implied(no_less: Flags) -> Flags:
    for _ in range(len(no_less).bit_length()):
        no_less = no_less | no_less @ no_less
    return no_less


def _is_amount(chain: list[Condition], controls: ColumnSettings) -> bool:
    """Whether the lines are ranges, or runs of categories that spell amounts."""
    if not controls.order:
        return True
    places = [place for line in chain for place in positions(line.levels, controls.order)]
    return places == sorted(places) and bool(spelled_order(controls.order))


def _shapes(safer: Flags) -> list[Shape]:
    """Rising, falling, and a turn at each line that is clearly safer, or clearly riskier, than one on each side."""
    steps = len(safer) - 1
    shapes = [(1,) * steps, (-1,) * steps]
    for sign, beats in ((1, safer.tolist()), (-1, safer.T.tolist())):
        turns = (at for at in range(1, steps) if any(beats[at][:at]) and any(beats[at][at + 1 :]))
        shapes += [(sign,) * at + (-sign,) * (steps - at) for at in turns]
    return shapes


def _zigzags(safer: Flags) -> bool:
    """Whether the bad rates plainly turn twice."""
    falls, rises = np.triu(safer.T), np.triu(safer)
    return bool((falls @ rises @ falls).any() or (rises @ falls @ rises).any())
