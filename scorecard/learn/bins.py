"""One column as a few dozen *bins*, the pieces from which lines and questions are put together.

The bins that have an order come first: ranges, or levels in the modeller's `order`. The rest are *loose*: other
levels, special codes and blank. A loose bin may join any line.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.errors import InputError
from scorecard.learn.cuts import Floats, candidate_cuts
from scorecard.learn.inputs import is_amount
from scorecard.model.cells import Grid
from scorecard.model.condition import Condition, Range
from scorecard.model.inputs import Input
from scorecard.settings.columns import ColumnSettings
from scorecard.values.names import key

Ints = NDArray[np.intp]

ELDERLY = 62.0
MOST_LEVELS = 60  # the rarer levels of a column share one bin


@dataclass(frozen=True)
class Bins:
    input: Input
    own: ColumnSettings
    parts: tuple[Condition, ...]  # one for each bin
    ordered: int  # how many of the first bins have an order
    age: bool  # under the rule for 62 and over

    def __len__(self) -> int:
        return len(self.parts)

    def condition(self, bins: Iterable[int]) -> Condition:
        return either([self.parts[position] for position in bins], self.input)


def either(parts: list[Condition], input: Input) -> Condition:
    """The values that meet any of the conditions, whose ranges must adjoin."""
    ranges = sorted((part.range for part in parts if part.range), key=lambda range: range.start)
    levels = {level for part in parts for level in part.levels}
    return Condition(
        input.name,
        Range(ranges[0].low, ranges[-1].high) if ranges else None,
        tuple(level for level in input.levels if level in levels),
        tuple(sorted(code for part in parts for code in part.codes)),
        any(part.blank for part in parts),
    )


def bin_column(
    cells: pd.Series, loans: Floats, input: Input, own: ColumnSettings, age: bool, most: int
) -> tuple[Bins, Ints]:
    """The bins of a column, and the bin of each row."""
    if own.cuts and input.kind == "category":
        raise InputError(f"{input.name!r} holds categories, so it takes `groups`, not `cuts`.")
    if (own.groups or own.order) and input.kind == "number":
        raise InputError(f'{input.name!r} holds numbers. To group or order them, set kind = "category" as well.')
    if input.kind == "number":
        parts = _ranges(cells.to_numpy(np.float64), loans, input, own, age, most)
        ordered = len(parts)
        parts += [Condition(input.name, codes=(special.code,)) for special in input.specials if special.seen]
    else:
        parts, ordered = _groups(cells.array, loans, input, own)
    parts += [Condition(input.name, blank=True)] * input.blank_seen
    bins = Bins(input, own, tuple(parts), ordered, age and input.kind == "number")
    return bins, _locate(cells, loans, bins)


def _ranges(numbers: Floats, loans: Floats, input: Input, own: ColumnSettings, age: bool, most: int) -> list[Condition]:
    cuts = set(map(float, own.cuts))
    if not cuts:
        plain = is_amount(numbers, [special.code for special in input.specials])
        amounts = numbers[plain] if loans.max() == 1 else np.repeat(numbers[plain], loans[plain].astype(int))
        values, rows = np.unique(amounts, return_counts=True)
        cuts = {cut for cut in candidate_cuts(values, rows, most).tolist() if not age or cut < ELDERLY}
    ends = [None, *sorted(cuts | {ELDERLY} if age else cuts), None]
    return [Condition(input.name, Range(low, high)) for low, high in pairwise(ends)]


def _groups(cells: pd.Categorical, loans: Floats, input: Input, own: ColumnSettings) -> tuple[list[Condition], int]:
    """A bin for each hand-set group and each other level, those in `order` first, and how many those are."""
    if own.risk in ("rises", "falls") and not own.order:
        raise InputError(f"{input.name!r} holds categories, so a direction of risk needs their `order` too.")
    group_of = {key(level): position for position, group in enumerate(own.groups) for level in group}
    in_order = {key(level) for level in own.order}
    totals = np.bincount(cells.codes.astype(np.intp) + 1, loans, len(cells.categories) + 1)[1:]
    common = np.argsort(-totals, kind="stable")[:MOST_LEVELS]
    alone = in_order | {key(level) for level in cells.categories[common]}
    groups: dict[object, list[str]] = {}
    for level in input.levels:
        name = key(level)
        groups.setdefault(group_of.get(name, name if name in alone else None), []).append(level)
    ordered = sum(key(levels[0]) in in_order for levels in groups.values())
    return [Condition(input.name, levels=tuple(levels)) for levels in groups.values()], ordered


def _locate(cells: pd.Series, loans: Floats, bins: Bins) -> Ints:
    """While searching, an unreadable value goes with the fullest bin, where it sways the least."""
    grid = Grid(bins.input, bins.parts)
    found = grid.locate(cells)
    if bins.input.kind == "number":
        lookup = np.cumsum(grid.known) - 1
    else:
        holder = {level: position for position, part in enumerate(bins.parts) for level in part.levels}
        lookup = np.array([*(holder[level] for level in bins.input.levels), len(bins) - 1, 0])
    if found.max() == len(lookup) - 1:
        lookup[-1] = lookup[np.bincount(found, loans)[:-1].argmax()]
    return lookup[found]
