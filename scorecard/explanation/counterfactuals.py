"""The smallest change to an application that earns a better decision.

Smallest means fewest inputs, then least distance. A number's distance is its move over the spread of typical values;
another category, or a value for a blank, counts as 1. Only changeable inputs move, never from a special code, and only
to a valid number or a known category. Income and savings never fall. The search is exact, except that
the parts of formulas move two at most, and to numbers of three significant digits.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from scorecard.explanation.parts import Parts, Profile, as_number
from scorecard.explanation.values import Value, example, middle, nearest, spread
from scorecard.model.cells import Grid
from scorecard.model.condition import Condition, Range
from scorecard.model.derive import asked
from scorecard.model.inputs import Input
from scorecard.model.model import APPROVE, CardModel, Model
from scorecard.model.policy import DECISIONS, KnockOut
from scorecard.policy.changeable import is_sensible

ONE_INPUT = 1e6  # the cost of changing an input at all, which no sum of distances reaches
FURTHEST = 1e3
MOST_PARTS = 2


@dataclass(frozen=True)
class _Move:
    cell: int
    value: Value
    cost: float  # 0 for staying


@dataclass(frozen=True)
class _PartMove:
    """New values for some parts of formulas, and the cells in which they put the inputs that they touch."""

    values: Profile
    cells: dict[str, int]
    cost: float


@dataclass(frozen=True)
class _Goal:
    decision: int  # this one or a better
    least_score: float = -np.inf
    shunned_rules: frozenset[int] = frozenset()


Moves = dict[str, list[_Move]]
Plan = dict[str, _Move]


class CounterfactualSearch:
    """Holds what the searches for all of one model's applicants share."""

    def __init__(self, model: Model) -> None:
        self.model, self.grids = model, model.grids()
        self.asked, self.parts = {input.name: input for input in asked(model.inputs)}, Parts(self.grids)
        conditions = set(model.conditions())
        self.rules = [] if isinstance(model, CardModel) else [rule.conditions for rule in model.tree.rules]
        conditions.update(condition for rule in self.rules for condition in rule)
        self.matches = {condition: self.grids[condition.column].matches(condition) for condition in conditions}
        self.targets = {name: self._targets(grid) for name, grid in self.grids.items()}

    def smallest(self, values: Mapping[str, Value], cells: Mapping[str, int], goal: int) -> dict[str, Value] | None:
        """New values for the raw columns that must change to reach the decision `goal` or a better one, if any can."""
        linked = {*self.parts.formulas, *self.parts.parts} & set(self.grids)
        free = {
            name: self._moves(self.grids[name], values[name], cells[name]) for name in self.grids if name not in linked
        }
        best, limit = None, np.inf
        level = [_PartMove({}, {name: cells[name] for name in linked}, 0)]
        for moved in range(1, MOST_PARTS + 2):
            for start in sorted(level, key=lambda move: move.cost):
                fixed = {name: [_Move(cell, None, 0)] for name, cell in start.cells.items()}
                if (
                    start.cost < limit
                    and (plan := self._search(free | fixed, _Goal(goal), limit - start.cost)) is not None
                ):
                    best = start.values | {name: move.value for name, move in plan.items() if move.cost}
                    limit = start.cost + _cost(plan)
            if moved > MOST_PARTS or limit <= moved * ONE_INPUT:
                break
            level = [move for start in level for move in self._part_moves(values, start)]
        return best

    def _part_moves(self, values: Mapping[str, Value], start: _PartMove) -> Iterator[_PartMove]:
        """For one more part, its nearest move to each set of known cells that it can reach."""
        profile = dict(values) | start.values
        for name, part in self.parts.parts.items():
            old = as_number(profile[name])
            if name in start.values or not part.changeable or old in (special.code for special in part.specials):
                continue
            numbers = self.parts.tries[name]
            distances = np.abs(numbers - (middle(part) if np.isnan(old) else old)) / spread(part)
            cells = self.parts.cells(self.parts.moved(profile, name, numbers))
            # The cells change at few places along the rising numbers, and the nearest moves lie beside those.
            changes = np.flatnonzero(np.logical_or.reduce([np.diff(each) != 0 for each in cells.values()]))
            places = {*changes, *(changes + 1), *distances.argsort()[:1]}
            seen = {tuple(start.cells[touched] for touched in cells)}
            for at in sorted(places, key=lambda at: (distances[at], at)):
                reached = {touched: int(each[at]) for touched, each in cells.items()}
                new = float(numbers[at])
                if (
                    tuple(reached.values()) not in seen
                    and self._may_reach(reached, start)
                    and is_sensible(part, old, new)
                ):
                    seen.add(tuple(reached.values()))
                    cost = start.cost + ONE_INPUT + (1.0 if np.isnan(old) else min(distances[at], FURTHEST))
                    yield _PartMove(start.values | {name: new}, start.cells | reached, cost)

    def _may_reach(self, cells: Mapping[str, int], start: _PartMove) -> bool:
        """No advice aims at a zero divisor or an unknown value, or moves a formula that the lender has fixed."""
        return all(
            cell == start.cells[name]
            or (self.grids[name].input.changeable and self.grids[name].cells[cell].state == "range")
            for name, cell in cells.items()
        )

    def _targets(self, grid: Grid) -> list[int]:
        """The cells that advice may name. Of categories that no condition tells apart, the first stands for all."""
        tests = [matches for condition, matches in self.matches.items() if condition.column == grid.input.name]
        targets: dict[object, int] = {}
        for position, cell in enumerate(grid.cells if grid.input.changeable else ()):
            if cell.state == "range":
                targets[position] = position
            elif cell.state == "level" and cell.known and is_sensible(grid.input, None, str(cell.value)):
                targets.setdefault(tuple(matches[position] for matches in tests), position)
        return list(targets.values())

    def _moves(self, grid: Grid, value: Value, cell: int) -> list[_Move]:
        moves, state = [_Move(cell, value, 0)], grid.cells[cell].state
        for target in self.targets[grid.input.name] if state != "special" else ():
            new, distance = grid.cells[target].value, 1.0
            if isinstance(new, Range) and isinstance(value, float) and state == "range":
                new = nearest(new, value, grid.input)
                distance = min(abs(new - value) / spread(grid.input), FURTHEST)
            elif isinstance(new, Range):
                new = example(new, grid.input)
            ordinary = isinstance(new, str) or _is_ordinary(new, grid.input)
            if target != cell and ordinary and is_sensible(grid.input, value, new):
                moves.append(_Move(target, new, ONE_INPUT + distance))
        return moves

    def _search(self, moves: Moves, goal: _Goal, limit: float) -> Plan | None:
        """The cheapest plan under `limit`. One that a knock-out stops must find a way round it."""
        model = self.model
        plans = self._by_points(model, moves, goal) if isinstance(model, CardModel) else self._by_rule(moves, goal)
        plan, result = min(plans, key=lambda pair: _cost(pair[0]), default=(None, 0))
        if plan is None or _cost(plan) >= limit:
            return None
        stopping = (
            out
            for out in model.policy.knock_outs
            if DECISIONS.index(out.action) > goal.decision
            and all(self._meets(plan[condition.column], condition) for condition in out.when)
            and (not out.reads_result or model.caught(out, np.array([result]))[0])
        )
        if (out := next(stopping, None)) is None:
            return plan
        best = None
        for way in self._ways_round(out, moves, goal, result):
            other = self._search(*way, limit)
            best, limit = (best, limit) if other is None else (other, _cost(other))
        return best

    def _ways_round(self, out: KnockOut, moves: Moves, goal: _Goal, result: int) -> Iterator[tuple[Moves, _Goal]]:
        """Give up one of its conditions, or reach a score or a rule that it does not catch."""
        for condition in out.when:
            if left := [move for move in moves[condition.column] if not self._meets(move, condition)]:
                yield moves | {condition.column: left}, goal
        if out.reads_result and isinstance(self.model, CardModel):
            card = self.model.card
            top = card.base + sum(max(line.points for line in part.lines) for part in card.characteristics)
            higher = np.arange(result, top + 1)
            yield from (
                (moves, replace(goal, least_score=score)) for score in higher[~self.model.caught(out, higher)][:1]
            )
        elif out.reads_result:
            numbers = np.arange(1, len(self.rules) + 1)
            caught = numbers[self.model.caught(out, numbers)].tolist()
            yield moves, replace(goal, shunned_rules=goal.shunned_rules.union(caught))

    def _meets(self, move: _Move, condition: Condition) -> bool:
        return bool(self.matches[condition][move.cell])

    def _by_rule(self, moves: Moves, goal: _Goal) -> Iterator[tuple[Plan, int]]:
        decisions = self.model.judge(np.arange(1, len(self.rules) + 1))[0]
        for number, (conditions, decision) in enumerate(zip(self.rules, decisions, strict=True), 1):
            if decision > goal.decision or number in goal.shunned_rules:
                continue
            left = moves | {c.column: [move for move in moves[c.column] if self._meets(move, c)] for c in conditions}
            if all(left.values()):
                yield _cheapest(left), number

    def _by_points(self, model: CardModel, moves: Moves, goal: _Goal) -> Iterator[tuple[Plan, int]]:
        """A knapsack: after each characteristic, keep the totals that no cheaper plan matches or beats."""
        plans: list[tuple[float, int, Plan]] = [(0.0, model.card.base, {})]
        for part in model.card.characteristics:
            options = [
                (move, next(line.points for line in part.lines if self._meets(move, line.when)))
                for move in moves[part.column]
            ]
            grown = [
                (c + move.cost, total + points, plan, move) for c, total, plan in plans for move, points in options
            ]
            plans = []
            for cost, total, plan, move in sorted(grown, key=lambda entry: (entry[0], -entry[1])):
                if not plans or total > plans[-1][1]:
                    plans.append((cost, total, plan | {part.column: move}))
        needed = model.cutoffs.approve_from if goal.decision == APPROVE else model.cutoffs.refer_from
        return ((_cheapest(moves) | plan, total) for _, total, plan in plans if total >= max(needed, goal.least_score))


def _is_ordinary(number: float | None, input: Input) -> bool:
    """A narrow range may hold nothing but a special code or, for a count, no whole number."""
    return number is not None and input.accepts(number) and all(special.code != number for special in input.specials)


def _cheapest(moves: Moves) -> Plan:
    return {name: min(options, key=lambda move: move.cost) for name, options in moves.items()}


def _cost(plan: Plan) -> float:
    return sum(move.cost for move in plan.values())
