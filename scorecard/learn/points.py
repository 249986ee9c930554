"""From a card's lines to its whole points.

The lowest line of each characteristic has 0 points and takes every unknown value; the rest of the score is the base.
"""

from functools import lru_cache, partial

import numpy as np
from msgspec.structs import replace

from scorecard.intake.book import Book
from scorecard.learn.arrays import Floats, Ints, add_up, count_levels
from scorecard.learn.card_search import Layout
from scorecard.learn.counts import Codes, distinct
from scorecard.learn.likeness import Likeness
from scorecard.learn.logit import Logit, Target, chances, make_target
from scorecard.learn.orderings import Protection, as_limits, controls_of
from scorecard.learn.scaling import whole_points
from scorecard.learn.sense import Pair, Sense, sense_of, thin_pairs
from scorecard.learn.weights import Weighing
from scorecard.model.card import Card, Characteristic, Line, Scale
from scorecard.model.cells import Grid
from scorecard.model.condition import Condition
from scorecard.model.inputs import Input
from scorecard.settings.settings import Settings

_LEAST_SPREAD, _MOST_SPREAD = 0.2, 4.0  # the variance that a line's effect is expected to have, in squared log odds
_TO_NEIGHBOUR = 1.0  # the precision of the step from a nearly empty range to the next


class Pointing:
    """Gives points to lines by the real outcomes of every row. So the same lines get the same points, however found."""

    def __init__(self, book: Book, weighing: Weighing, alike: list[Likeness], settings: Settings) -> None:
        self.book, self.weighing, self.settings = book, weighing, settings
        self.scale = Scale(settings.base_score, settings.base_odds, settings.points_to_double)
        self.target = make_target(book.levels, weighing.believed(book.levels), len(book.outcome.names))
        self.few, self.alike = weighing.few(settings.min_bin), alike
        self._locate = lru_cache(32)(partial(_locate, book))  # cards of other sizes share most characteristics

    def card(self, layout: Layout, gaps: Floats | None = None, scale: Scale | None = None) -> Card:
        """The card of these lines. Half the square of each of `gaps` @ the rows' scores, if given, is a price.

        Whether points make sense shows only once they are rounded and the unknown values have their line. So they are
        fitted again under more limits until they do.
        """
        codes, which = self._located(layout)
        by_level = count_levels(which, self.book.levels, (codes.codes.shape[1], len(self.book.outcome.names)))
        counts = np.array([codes.totals(rows) for rows in by_level.T], np.intp).T
        loans, spans = self._loans(codes, which), dict(zip(layout, codes.spans, strict=True))
        weights = add_up(which, self.target.weights)
        levels = add_up(which, self.target.weights * self.target.levels) / np.maximum(weights, 1e-300)
        flat = Logit.flat(codes, Target(weights, levels, self.target.above))
        penalty = self._penalty(layout, flat, which, loans[1], gaps)
        senses = {input: self._sense(input, layout[input], loans[:, span][:, :-1]) for input, span in spans.items()}
        more, limits = {input: sense.laid_down + sense.by_rate for input, sense in senses.items()}, set[Pair]()
        while True:
            limits |= _among_all(more, spans)
            fit = flat.converged(penalty, as_limits(sorted(limits), codes.bins))
            card = self._rounded(layout, fit, counts, self._to_true_rate(fit, which), scale or self.scale)
            if _among_all(more := self._mends(card, [loans[:, span] for span in codes.spans]), spans) <= limits:
                return card

    def _located(self, layout: Layout) -> tuple[Codes, Ints]:
        """The last bin of each column holds its unknown values, whose line is not settled until the points are."""
        located = [self._locate(input, tuple(lines)) for input, lines in layout.items()]
        return distinct(located, [len(lines) + 1 for lines in layout.values()], len(self.book))

    def _loans(self, codes: Codes, which: Ints) -> Floats:
        """The bad loans in each bin, and all its loans."""
        return np.array([codes.totals(add_up(which, self.weighing.repeats * rows)) for rows in (self.book.bad, 1)])

    def _sense(self, input: Input, lines: list[Condition], loans: Floats) -> Sense:
        controls, protection = controls_of(input, self.settings), Protection.of(self.book, input.name)
        return sense_of(lines, loans[0], loans[1], controls, protection, self.few)

    def _mends(self, card: Card, loans: list[Floats]) -> dict[Input, list[Pair]]:
        senses, points = {}, {}
        for (input, lines), part, held in zip(layout_of(card).items(), card.characteristics, loans, strict=True):
            printed = held[:, :-1] + held[:, -1:] * [line.unknown for line in lines]
            senses[input.name], points[input.name] = (
                self._sense(input, lines, printed),
                [line.points for line in part.lines],
            )
        mends = {
            name: pairs
            for name, sense in senses.items()
            if (pairs := sense.mends(points[name]) or sense.reversal(points[name]))
        }
        return {card.input(name): pairs for name, pairs in (mends or self._unopposed(senses, points)).items()}

    def _unopposed(self, senses: dict[str, Sense], points: dict[str, list[int]]) -> dict[str, list[Pair]]:
        """Of two like columns that pull opposite ways, the one with the fewer points follows the other or goes flat."""
        for each in (each for each in self.alike if each.first in senses and each.second in senses):
            courses = {name: senses[name].course(points[name]) for name in (each.first, each.second)}
            yielding = [name for name in courses if self.settings.column(name).risk == "auto"]
            if yielding and each.opposed(*courses.values()):
                weaker = min(yielding, key=lambda name: max(points[name]))
                lead, sense = next(course for name, course in courses.items() if name != weaker), senses[weaker]
                shapes = [(way,) * (len(sense.chain) - 1) for way in each.mirrored(lead)]
                return {weaker: [pair for shape in shapes for pair in sense.along(shape)]}
        return {}

    def _penalty(self, layout: Layout, flat: Logit, which: Ints, loans: Floats, gaps: Floats | None) -> Floats:
        codes, penalty = flat.codes, np.diag(_precisions(flat))
        spans = dict(zip(layout, codes.spans, strict=True))
        thin = {
            input: thin_pairs(lines, loans[spans[input]] < self.few, Protection.of(self.book, input.name))
            for input, lines in layout.items()
            if self.settings.column(input.name).cuts
        }
        if (steps := as_limits(pairs := sorted(_among_all(thin, spans)), codes.bins)) is not None:
            for _, line in pairs:
                penalty[line, line] = 1e-6  # it is drawn toward its neighbours, not toward the average
            penalty += _TO_NEIGHBOUR * steps.T @ steps
        for gap in () if gaps is None else gaps:
            by_line = codes.totals(add_up(which, gap))
            penalty += np.outer(by_line, by_line)
        return penalty

    def _rounded(self, layout: Layout, fit: Logit, counts: Ints, lift: float, scale: Scale) -> Card:
        spans, ends = fit.codes.spans, self.settings.score_range
        effects = [fit.effects[span][:-1] for span in spans]
        whole, scale = whole_points(effects, scale, ends)
        points, parts = np.zeros(fit.codes.bins), []
        for (input, lines), span, exact, rounded in zip(layout.items(), spans, effects, whole, strict=True):
            points[span.start : span.stop - 1] = rounded
            parts.append(_characteristic(input, lines, rounded, counts[span].copy(), int(exact.round(8).argmin())))
        base, shifts = self._base_and_shifts(fit, points, lift, scale)
        if ends:
            lowest = ends[0] if points.any() else sum(ends) // 2
            base, scale = lowest, replace(scale, score=scale.score + lowest - base)
        return Card(tuple(layout), self.book.outcome, base, tuple(parts), scale, shifts)

    def _to_true_rate(self, fit: Logit, which: Ints) -> float:
        """The log odds to add for the weighted bad rate to be met, if the outcomes are weighted differently."""
        if (self.weighing.between == 1).all():
            return 0.0
        weights, good = add_up(which, self.book.weights), self.book.weights @ self.book.levels
        lifts = np.diff(np.log(self.weighing.between))[0] + np.linspace(-3, 3, 61)
        return float(np.interp(good, chances(fit.scores, fit.offsets + lifts) @ weights, lifts))

    def _base_and_shifts(self, fit: Logit, points: Floats, lift: float, scale: Scale) -> tuple[int, tuple[int, ...]]:
        """The base also takes up what rounding has added or lost, on average, where every value is known."""
        codes, factor = fit.codes, scale.factor
        known = (codes.codes < np.array(codes.sizes)[:, None] - 1).all(axis=0)
        rest = np.average(fit.scores * factor - codes.scores(points), weights=fit.target.weights * known + 1e-12)
        offsets = (np.minimum.accumulate(fit.offsets) + lift) * factor
        at_bad = offsets[self.book.outcome.bad_levels - 1]
        return round(scale.even + at_bad + rest), tuple(round(at_bad - offset) for offset in offsets)


def _precisions(flat: Logit) -> Floats:
    """How hard each line is drawn toward the average: the harder, the less its characteristic tells by itself."""
    codes, precisions = flat.codes, np.zeros(flat.codes.bins)
    information = codes.totals(flat.target.weights * (flat.above * (1 - flat.above)).sum(axis=0))
    squares = (flat.gradient[: codes.bins] / (information + 1)) ** 2
    for span in codes.spans:
        precisions[span] = 1 / np.clip(squares[span][:-1].mean(), _LEAST_SPREAD, _MOST_SPREAD)
    return precisions


def layout_of(card: Card) -> Layout:
    return {card.input(part.column): [line.when for line in part.lines] for part in card.characteristics}


def _among_all(pairs: dict[Input, list[Pair]], spans: dict[Input, slice]) -> set[Pair]:
    """Pairs of one characteristic's lines, by their positions among all the card's."""
    return {(spans[input].start + i, spans[input].start + j) for input, held in pairs.items() for i, j in held}


def _locate(book: Book, input: Input, lines: tuple[Condition, ...]) -> Ints:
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
