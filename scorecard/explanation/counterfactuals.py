"""The smallest change to an application that earns a better decision.

Smallest means fewest inputs, then least distance. A number's distance is its move over the spread of typical values;
another category, or a value for a blank, counts as 1. Only changeable inputs move, never from a special code, and only
to a valid number or a known category. Income and savings never fall. The search is exact.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from scorecard.explanation.values import Value, example, nearest, spread
from scorecard.model.cells import Grid
from scorecard.model.condition import Condition, Range
from scorecard.model.inputs import Input
from scorecard.model.model import APPROVE, CardModel, Model
from scorecard.policy.changeable import is_means
from scorecard.values.names import key

ONE_INPUT = 1e6  # the cost of changing an input at all, which no sum of distances reaches
FURTHEST = 1e3
NO_ANSWER = {"unknown", "missing", "na", "n/a", "nan", "null", "?", "-", "not provided", "unbekannt", "keine angabe"}


@dataclass(frozen=True)
class _Move:
    cell: int
    value: Value
    cost: float  # 0 for staying


Moves = dict[str, list[_Move]]
Plan = dict[str, _Move]


class CounterfactualSearch:
    """Holds what the searches for all of one model's applicants share."""

    def __init__(self, model: Model) -> None:
        self.model, self.grids = model, model.grids()
        self.knock_outs = [knock_out.when for knock_out in model.policy.knock_outs]
        conditions = set(model.conditions())
        self.rules = [] if isinstance(model, CardModel) else [rule.conditions for rule in model.tree.rules]
        conditions.update(condition for rule in self.rules for condition in rule)
        self.matches = {condition: self.grids[condition.column].matches(condition) for condition in conditions}
        self.means = {input.name for input in model.inputs if is_means(input)}
        self.targets = {name: self._targets(grid) for name, grid in self.grids.items()}

    def smallest(self, values: Mapping[str, Value], cells: Mapping[str, int], goal: int) -> dict[str, Value] | None:
        """New values for the inputs that must change to reach the decision `goal` or a better one, if any can."""
        moves = {name: self._moves(grid, values[name], cells[name]) for name, grid in self.grids.items()}
        plan = self._search(moves, goal, np.inf)
        return None if plan is None else {name: move.value for name, move in plan.items() if move.cost}

    def _targets(self, grid: Grid) -> list[int]:
        """The cells that advice may name. Of categories that no condition tells apart, the first stands for all."""
        tests = [matches for condition, matches in self.matches.items() if condition.column == grid.input.name]
        targets: dict[object, int] = {}
        for position, cell in enumerate(grid.cells if grid.input.changeable else ()):
            if cell.state == "range":
                targets[position] = position
            elif cell.state == "level" and cell.known and key(str(cell.value)) not in NO_ANSWER:
                targets.setdefault(tuple(matches[position] for matches in tests), position)
        return list(targets.values())

    def _moves(self, grid: Grid, value: Value, cell: int) -> list[_Move]:
        moves, state = [_Move(cell, value, 0)], grid.cells[cell].state
        for target in self.targets[grid.input.name] if state != "special" else ():
            new, distance = grid.cells[target].value, 1.0
            if isinstance(new, Range) and isinstance(value, float) and state == "range":
                if target < cell and grid.input.name in self.means:
                    continue
                new = nearest(new, value, grid.input)
                distance = min(abs(new - value) / spread(grid.input), FURTHEST)
            elif isinstance(new, Range):
                new = example(new, grid.input)
            if target != cell and (isinstance(new, str) or _is_ordinary(new, grid.input)):
                moves.append(_Move(target, new, ONE_INPUT + distance))
        return moves

    def _search(self, moves: Moves, goal: int, limit: float) -> Plan | None:
        """The cheapest plan under `limit`. One that meets a knock-out must give up one of its conditions."""
        plans = (
            self._by_points(self.model, moves, goal)
            if isinstance(self.model, CardModel)
            else self._by_rule(moves, goal)
        )
        plan = min(plans, key=_cost, default=None)
        if plan is None or _cost(plan) >= limit:
            return None
        met = next((when for when in self.knock_outs if all(self._meets(plan[c.column], c) for c in when)), None)
        if met is None:
            return plan
        best = None
        for condition in met:
            if left := [move for move in moves[condition.column] if not self._meets(move, condition)]:
                other = self._search(moves | {condition.column: left}, goal, limit)
                best, limit = (best, limit) if other is None else (other, _cost(other))
        return best

    def _meets(self, move: _Move, condition: Condition) -> bool:
        return bool(self.matches[condition][move.cell])

    def _by_rule(self, moves: Moves, goal: int) -> Iterator[Plan]:
        decisions = self.model.judge(np.arange(1, len(self.rules) + 1))[0]
        for conditions in (rule for rule, decision in zip(self.rules, decisions, strict=True) if decision <= goal):
            left = moves | {c.column: [move for move in moves[c.column] if self._meets(move, c)] for c in conditions}
            if all(left.values()):
                yield _cheapest(left)

    def _by_points(self, model: CardModel, moves: Moves, goal: int) -> Iterator[Plan]:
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
        needed = model.cutoffs.approve_from if goal == APPROVE else model.cutoffs.refer_from
        return (_cheapest(moves) | plan for _, total, plan in plans if total >= needed)


def _is_ordinary(number: float | None, input: Input) -> bool:
    """A narrow range may hold nothing but a special code or, for a count, no whole number."""
    return number is not None and input.accepts(number) and all(special.code != number for special in input.specials)


def _cheapest(moves: Moves) -> Plan:
    return {name: min(options, key=lambda move: move.cost) for name, options in moves.items()}


def _cost(plan: Plan) -> float:
    return sum(move.cost for move in plan.values())
