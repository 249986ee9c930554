"""Which lines a card prints: those that keep it closest to the teacher, within the budget and the modeller's controls.

A step's height is counted in its column's own direction, so a negative height runs against that direction. Gains and
prices are in units of log-likelihood.
"""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np

from scorecard.errors import InputError, listed
from scorecard.learn.arrays import Flags, Floats, Ints
from scorecard.learn.bins import Prebins, named
from scorecard.learn.breaches import Breaches
from scorecard.learn.exchange import FORBIDDEN, Choice, Steps, choose
from scorecard.learn.likeness import Likeness
from scorecard.learn.orderings import DIRECTIONS
from scorecard.learn.rows import Rows, line_up, tilt
from scorecard.learn.sample import Sample
from scorecard.learn.sense import CLEARLY
from scorecard.learn.teacher import Teacher
from scorecard.model.condition import Condition
from scorecard.model.inputs import Input
from scorecard.settings.settings import Settings

Layout = dict[Input, list[Condition]]
"""The lines of each characteristic, without points."""

_PLAIN_TURN = CLEARLY**2  # chi-square
_SMALL_RAISE = 0.15  # in log odds; not worth adding a line to those that the modeller has set
_RIDGE = 1e-3  # keeps steps apart that no row tells apart


class CardSearch:
    """The work that all budgets share."""

    def __init__(self, sample: Sample, teacher: Teacher, alike: list[Likeness], settings: Settings) -> None:
        self.sample, self.settings = sample, settings
        self.rows = rows = line_up(sample, teacher.fit.effects, card=True)
        self.effects = _lawful(teacher.fit.effects, sample)
        total, least = sample.loans.sum(), sample.weighing.least(settings.min_bin)
        before = sample.codes.totals(sample.loans)[rows.bins].cumsum() - rows.column * total
        smaller = np.minimum(before, total - before)
        kept, self.at_protected, last_resort = _marked(rows, self.effects, smaller)
        printable = np.array([bins.controls.may_enter("card") for bins in sample.columns])
        by_law = self.at_protected & np.array([bins.controls.hand_cut for bins in sample.columns])[rows.column]
        free = kept | ((smaller >= least) & teacher.matters[rows.column] & ~by_law)
        self.places = places = np.flatnonzero((free | last_resort | self.at_protected) & printable[rows.column])
        by_bin = self._by_step(teacher.hessian)
        pull = by_bin @ self.effects
        price = _line_price(sample, float(self.effects @ teacher.hessian @ self.effects) / 2)
        self.steps = Steps(
            hessian=self._by_step(by_bin.T) + _RIDGE * np.eye(len(pull)),
            pull=pull,
            column=rows.column[places],
            loans=before[places],
            least=least,
            price=np.where(free[places], price, FORBIDDEN),
            contrary_price=np.where(kept, 0, _contrary_prices(rows, self.effects))[places],
            column_price=price,
            kept=kept[places],
            needed=np.array([bins.wanted for bins in sample.columns], bool) & printable,
            breaches=Breaches(rows, places, alike, sample.weighing.few(settings.min_bin)),
        )

    def _by_step(self, by_bin: Floats) -> Floats:
        """Totals by bin as totals by step. Those of each column sum to 0, so one running total serves all."""
        signs = -self.rows.directions[self.rows.column[self.places]]
        return by_bin[self.rows.bins].cumsum(axis=0)[self.places] * signs[:, None]

    def layout(self, budget: int, gaps: Floats | None = None) -> Layout:
        """The best lines found. Half the square of each of `gaps` @ effects, if given, is a further price."""
        steps = self.steps if gaps is None else self._with_gaps(gaps)
        start = _required(steps)
        if start.lines > self.settings.max_lines:
            names = listed(
                bins.input.name for bins in self.sample.columns if bins.wanted and bins.controls.may_enter("card")
            )
            raise InputError(
                f"The settings for {names} take {start.lines} lines, and max_lines is {self.settings.max_lines}. "
                "Raise max_lines, or ask for fewer cuts, groups or columns."
            )
        budget = max(budget, start.lines)
        best = choose(start, budget)
        if (missing := self._protecting_steps(best)).any():
            price, contrary_price = steps.price * ~missing, steps.contrary_price * ~missing
            start = _required(replace(steps, kept=steps.kept | missing, price=price, contrary_price=contrary_price))
            best = choose(start, budget) if start.lines <= budget else best
        places, columns = self.places[best.chosen], steps.column[best.chosen]
        return {
            self.sample.columns[column].input: self.rows.runs(column, places[columns == column])
            for column in np.unique(columns).tolist()
        }

    def _with_gaps(self, gaps: Floats) -> Steps:
        """No step may now run against the teacher, since a column used in reverse would be scoring the group."""
        by_step = self._by_step(gaps.T)
        rises = np.diff(self.effects[self.rows.bins], append=0) * self.rows.directions[self.rows.column]
        contrary_price = np.where((rises[self.places] < 0) | self.steps.kept, self.steps.contrary_price, FORBIDDEN)
        return replace(self.steps, hessian=self.steps.hessian + by_step @ by_step.T, contrary_price=contrary_price)

    def _protecting_steps(self, choice: Choice) -> Flags:
        """The steps that set protected values apart, where the other lines could not otherwise keep their points."""
        columns = self.steps.column[choice.chosen]
        missing = self.at_protected[self.places]
        for step in np.flatnonzero(missing):
            column = self.steps.column[step]
            merits = np.append(0, choice.heights[columns == column].cumsum() * self.rows.directions[column])
            runs = self.rows.runs(column, self.places[choice.chosen[columns == column]])
            bins = self.sample.columns[column]
            missing[step] = (
                bins.protection.raised(runs, merits) > merits + _SMALL_RAISE * bins.controls.hand_cut
            ).any()
        return missing


def _line_price(sample: Sample, all_gain: float) -> float:
    """What a line must gain.

    The teacher has already discounted its effects for chance, so in a small book almost any gain is worth having. In a
    large one a line must be clear of noise, and must add a visible share to what the card explains.
    """
    return 0.05 + 0.35 * math.log(max(sample.size / 1000, 1)) + all_gain / 5000


def _contrary_prices(rows: Rows, effects: Floats) -> Floats:
    """For each place, what a step must gain besides to run against its column's direction.

    A turn that the printed bad rates will plainly show is cheap. One that appears only once other columns are allowed
    for is forbidden, unless the whole column works that way.
    """
    sample, prices = rows.sample, np.where(rows.turns() > _PLAIN_TURN, 1.0, 3.0)
    for bins, span, direction in zip(sample.columns, sample.codes.spans, rows.directions, strict=True):
        weights = sample.weights[rows.bins[span]]
        if bins.controls.risk != "auto":
            prices[span] = FORBIDDEN * (bins.controls.risk in DIRECTIONS)
        elif direction * tilt(weights, weights * effects[rows.bins[span]]) > 0:
            prices[span] += (prices[span] > 1) * FORBIDDEN
    return prices


def _lawful(effects: Floats, sample: Sample) -> Floats:
    """The effects with those of protected values raised as the law asks, so that no line is spent on a fall."""
    effects = effects.copy()
    for bins, span in zip(sample.columns, sample.codes.spans, strict=True):
        if bins.protection:
            effects[span] = bins.protection.raised(bins.parts, effects[span])
    return effects


def _marked(rows: Rows, effects: Floats, smaller: Floats) -> Flags:
    """Three flags for each place: a hand-set step; the step to protected values; a wanted column's most even one."""
    hand_set, at_protected, most_even = marks = np.zeros((3, len(effects)), bool)
    for column, (bins, span) in enumerate(zip(rows.sample.columns, rows.sample.codes.spans, strict=True)):
        parts = [bins.parts[position] for position in rows.of(column)]
        if bins.wanted:
            hand_set[span] = _hand_set(bins, parts, effects[rows.bins[span]])
            alone = np.isin(rows.of(column), bins.apart)
            hand_set[span][:-1] |= alone[:-1] | alone[1:]
            most_even[span.start + smaller[span][:-1].argmax()] = True
        if bins.protection:
            borders = np.flatnonzero(np.diff([bins.protection.covers(part) for part in parts]))
            at_protected[span.start + borders[:1]] = True
    return marks


def _hand_set(bins: Prebins, parts: list[Condition], effects: Floats) -> Flags:
    """The places in a row at which the modeller's cuts and groups put a step."""
    kept = np.zeros(len(parts), bool)
    grouped = {level for group in bins.controls.groups for level in named(group, bins.input)}
    values = [(place, part) for place, part in enumerate(parts) if part.range or part.levels]
    for (place, part), (next_place, next_part) in pairwise(values):
        if (part.range and part.range.high in bins.controls.cuts) or grouped & {*part.levels, *next_part.levels}:
            # A blank or special code between the two stays with the one it is more like.
            kept[place + abs(np.diff(effects[place : next_place + 1])).argmax()] = True
    return kept


def _required(steps: Steps) -> Choice:
    """The steps that must stay, and the best single step of each other column that must be on the card."""
    chosen: Ints = np.flatnonzero(steps.kept)
    alone = steps.pull**2 / steps.hessian.diagonal() / 2 - steps.price - steps.contrary_price * (steps.pull < 0)
    for column in set(np.flatnonzero(steps.needed)) - set(steps.column[chosen]):
        chosen = np.append(chosen, np.where(steps.column == column, alone, -np.inf).argmax())
    return Choice(steps, np.sort(chosen))
