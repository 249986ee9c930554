"""From a card's lines to its whole points.

The lowest line of each characteristic has 0 points and takes every unknown value; the rest of the score is the base.
"""

from collections.abc import Iterator
from itertools import pairwise, permutations

import numpy as np
from msgspec.structs import replace

from scorecard.intake.book import Book
from scorecard.learn.arrays import Floats, Ints, add_up, count_levels
from scorecard.learn.bins import either
from scorecard.learn.card_search import Layout
from scorecard.learn.counts import Codes, distinct
from scorecard.learn.logit import Logit, Target, chances, make_target
from scorecard.learn.orderings import Protection, as_limits, no_worse, position
from scorecard.learn.sample import Sample
from scorecard.learn.teacher import Teacher
from scorecard.learn.weights import Weighing
from scorecard.model.card import Card, Characteristic, Line, Scale
from scorecard.model.cells import Grid
from scorecard.model.condition import Condition
from scorecard.model.inputs import Input
from scorecard.settings.columns import ColumnSettings
from scorecard.settings.settings import Settings

# The precision of a line's effect. The teacher's expected outcomes are shrunk already; real ones are not.
_RIDGE_ON_EXPECTED, _RIDGE_ON_REAL = 0.01, 0.5
_TO_NEIGHBOUR = 1.0  # the precision of the step from a nearly empty range to the next
_FEW_LOANS = 30  # a range with this many speaks for itself in a book of any size


class Pointing:
    """Gives points to lines, from every row of a book: by the teacher if that saw them all, else by their outcomes."""

    def __init__(self, book: Book, weighing: Weighing, sample: Sample, teacher: Teacher, settings: Settings) -> None:
        self.book, self.weighing, self.settings = book, weighing, settings
        self.scale = Scale(settings.base_score, settings.base_odds, settings.points_to_double)
        self.target = make_target(book.levels, weighing.believed(book.levels), len(book.outcome.names))
        self.ridge, self.few_loans = _RIDGE_ON_REAL, min(sample.least(None), _FEW_LOANS)
        if sample.complete and sample.columns:
            weights, levels = self.target.weights, self.target.levels.copy()
            levels[sample.rows] = teacher.levels
            self.target = Target(weights, levels, teacher.fit.above @ weights[sample.rows])
            self.ridge = _RIDGE_ON_EXPECTED

    def card(self, layout: Layout, gaps: Floats | None = None) -> Card:
        """The card of these lines. Half the square of each of `gaps` @ the rows' scores, if given, is a price."""
        # The last bin of each column holds its unknown values, whose line is not settled until the points are.
        located = [_locate(self.book, input, lines) for input, lines in layout.items()]
        codes, which = distinct(located, [len(lines) + 1 for lines in layout.values()], len(self.book))
        fit = self._fit(layout, codes, which, gaps)
        by_level = count_levels(which, self.book.levels, (len(fit.scores), len(self.book.outcome.names)))
        counts = np.array([codes.totals(rows) for rows in by_level.T], np.intp).T
        points, parts = np.zeros(codes.bins), []
        for (input, lines), span in zip(layout.items(), codes.spans, strict=True):
            exact = (fit.effects[span][:-1] * self.scale.factor).round(6)  # so that tied effects round alike
            points[span.start : span.stop - 1] = np.rint(exact - exact.min())
            parts.append(_characteristic(input, lines, points[span], counts[span], int(exact.argmin())))
        base, shifts = self._base_and_shifts(fit, points, self._to_true_rate(fit, which))
        return Card(tuple(layout), self.book.outcome, base, tuple(parts), self.scale, shifts)

    def _fit(self, layout: Layout, codes: Codes, which: Ints, gaps: Floats | None) -> Logit:
        weights = add_up(which, self.target.weights)
        levels = add_up(which, self.target.weights * self.target.levels) / np.maximum(weights, 1e-300)
        penalty = self.ridge * np.eye(codes.bins)
        thin = list(self._thin_pairs(layout, codes, which))
        if (steps := as_limits(thin, codes.bins)) is not None:
            for _, line in thin:
                penalty[line, line] = 1e-6  # it is drawn toward its neighbours, not toward the average
            penalty += _TO_NEIGHBOUR * steps.T @ steps
        for gap in () if gaps is None else gaps:
            by_line = codes.totals(add_up(which, gap))
            penalty += np.outer(by_line, by_line)
        limits = as_limits([*self._ranked_pairs(layout, codes), *thin], codes.bins)
        return Logit.flat(codes, Target(weights, levels, self.target.above)).converged(penalty, limits)

    def _ranked_pairs(self, layout: Layout, codes: Codes) -> Iterator[tuple[int, int]]:
        """Each two lines of which the first must earn at least the points of the second."""
        for (input, lines), span in zip(layout.items(), codes.spans, strict=True):
            controls, protection = self.settings.column(input.name), Protection.of(self.book, input.name)
            for (first, line), (second, other) in permutations(enumerate(lines, span.start), 2):
                if no_worse(line, other, controls, protection):
                    yield first, second

    def _thin_pairs(self, layout: Layout, codes: Codes, which: Ints) -> Iterator[tuple[int, int]]:
        """Each neighbour of a hand-set range with too few loans to earn more than it, and that range."""
        for (input, lines), span in zip(layout.items(), codes.spans, strict=True):
            if self.settings.column(input.name).cuts:
                loans, protection = (
                    codes.totals(add_up(which, self.weighing.loans)),
                    Protection.of(self.book, input.name),
                )
                ranges = [(place, line) for place, line in enumerate(lines, span.start) if line.range]
                for pair in pairwise(ranges):
                    for (neighbour, _), (place, line) in permutations(pair):
                        if loans[place] < self.few_loans and not protection.covers(line):
                            yield neighbour, place

    def _to_true_rate(self, fit: Logit, which: Ints) -> float:
        """The log odds to add for the weighted bad rate to be met, if the outcomes are weighted differently."""
        if (self.weighing.between == 1).all():
            return 0.0
        weights, good = add_up(which, self.book.weights), self.book.weights @ self.book.levels
        lifts = np.diff(np.log(self.weighing.between))[0] + np.linspace(-3, 3, 61)
        return float(np.interp(good, chances(fit.scores, fit.offsets + lifts) @ weights, lifts))

    def _base_and_shifts(self, fit: Logit, points: Floats, lift: float) -> tuple[int, tuple[int, ...]]:
        """The base also takes up what rounding has added or lost, on average, where every value is known."""
        codes, factor = fit.codes, self.scale.factor
        known = (codes.codes < np.array(codes.sizes)[:, None] - 1).all(axis=0)
        rest = np.average(fit.scores * factor - codes.scores(points), weights=fit.target.weights * known + 1e-12)
        offsets = (np.minimum.accumulate(fit.offsets) + lift) * factor
        at_bad = offsets[self.book.outcome.bad_levels - 1]
        return round(self.scale.even + at_bad + rest), tuple(round(at_bad - offset) for offset in offsets)


def _locate(book: Book, input: Input, lines: list[Condition]) -> Ints:
    grid = Grid(input, lines)
    owners = grid.owners([*(replace(line, unknown=False) for line in lines), Condition(input.name, unknown=True)])
    return owners.astype(np.min_scalar_type(len(lines)))[grid.locate(book.frame[input.name])]


def _characteristic(input: Input, lines: list[Condition], points: Floats, counts: Ints, lowest: int) -> Characteristic:
    counts[lowest] += counts[-1]
    return Characteristic(
        input.name,
        tuple(
            Line(replace(when, unknown=bool(place == lowest)), int(points[place]), tuple(counts[place].tolist()))
            for place, when in enumerate(lines)
        ),
    )


def tidied(card: Card, settings: Settings) -> Card:
    """The same scores in as few lines as the modeller allows, and in reading order."""
    parts = []
    for input, part in zip(card.inputs, card.characteristics, strict=True):
        controls = settings.column(input.name)
        lines = list(part.lines) if controls.cuts or controls.groups else _merged(part.lines, input)
        if len(lines) == 1 and controls.use == "always":
            lines = list(part.lines)
        if len(lines) > 1:
            parts.append(
                Characteristic(input.name, tuple(sorted(lines, key=lambda line: _reading_order(line, controls))))
            )
    return replace(card, inputs=tuple(card.input(part.column) for part in parts), characteristics=tuple(parts))


def _merged(lines: tuple[Line, ...], input: Input) -> list[Line]:
    """Neighbours with equal points as one line."""
    merged = [lines[0]]
    for line in lines[1:]:
        if line.points == (last := merged[-1]).points:
            when = replace(either([last.when, line.when], input), unknown=last.when.unknown or line.when.unknown)
            merged[-1] = Line(when, line.points, tuple(np.add(last.counts, line.counts).tolist()))
        else:
            merged.append(line)
    return merged


def _reading_order(line: Line, controls: ColumnSettings) -> tuple[int, float]:
    """Ranges and ordered levels as they rise; then other levels, and last special codes and blank, by points."""
    place = position(line.when, controls)
    return (1 if line.when.levels else 2, line.points) if np.isnan(place) else (0, place)
