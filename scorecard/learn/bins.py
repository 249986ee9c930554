"""One column as a few dozen *bins*, the pieces from which lines and questions are put together.

The bins that have an order come first: ranges, or levels in the modeller's `order`. The rest are *loose*: other
levels, special codes and blank. A loose bin may join any line.
"""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from scorecard.errors import InputError, listed
from scorecard.learn.arrays import Floats, Ints, add_up
from scorecard.learn.cuts import candidate_cuts
from scorecard.learn.inputs import is_judged
from scorecard.learn.joins import joined
from scorecard.learn.orderings import DIRECTIONS, ELDERLY, Protection
from scorecard.model.condition import Condition, Range
from scorecard.model.inputs import Input
from scorecard.settings.columns import ColumnSettings
from scorecard.values.categories import match

OWN_BINS = 60  # the rarer levels of a column share one bin
_EASY_LIST, LONGEST_LIST = 15, 200  # levels that an officer can look through


@dataclass(frozen=True)
class Prebins:
    input: Input
    controls: ColumnSettings
    parts: tuple[Condition, ...]  # one for each bin
    ordered: int  # how many of the first bins have an order
    protection: Protection
    apart: tuple[int, ...] = ()  # loose bins that the modeller has given lines of their own

    def __len__(self) -> int:
        return len(self.parts)

    @property
    def wanted(self) -> bool:
        """Whether the modeller has asked for the column, or for some of its lines."""
        controls = self.controls
        return controls.forced or controls.hand_cut or bool(controls.groups or self.apart)

    @property
    def burden(self) -> float:
        """The log-likelihood that the column must gain to be worth its list of levels."""
        return max(len(self.input.levels) - _EASY_LIST, 0) / 5

    @property
    def shielded(self) -> list[int]:
        """The bins that must fare no worse than any other."""
        return [place for place in range(self.ordered, len(self)) if self.protection.shields(self.parts[place])]

    def condition(self, bins: Iterable[int]) -> Condition:
        return either([self.parts[position] for position in bins], self.input)

    def locate(self, cells: pd.Series, loans: Floats) -> Ints:
        """The bin of each row. While searching, an unknown value goes with the fullest, where it sways the least."""
        unknown, holder = len(self), dict[str | float | None, int]()
        for place, part in enumerate(self.parts):
            holder |= dict.fromkeys([*part.levels, *part.codes, *[None] * part.blank], place)
        if self.input.kind == "category":
            categories = pd.Categorical(cells)
            located = np.array([holder.get(level, unknown) for level in [*categories.categories.tolist(), None]])
            located = located[categories.codes]
        else:
            numbers = cells.to_numpy(np.float64)
            located = np.zeros(len(numbers), np.min_scalar_type(unknown))
            for part in self.parts[1 : self.ordered]:
                located += numbers >= (part.range or Range()).start
            located[~is_judged(numbers, self.input)] = unknown
            for code, place in holder.items():
                located[np.isnan(numbers) if code is None else numbers == code] = place
        if (strays := located == unknown).any():
            located[strays] = add_up(located, loans)[:unknown].argmax()
        return located.astype(np.min_scalar_type(unknown), copy=False)


def either(parts: list[Condition], input: Input) -> Condition:
    """The values that meet any of the conditions, whose ranges must adjoin."""
    if len(parts) == 1 and not parts[0].unknown:
        return parts[0]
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
    cells: pd.Series, loans: Floats, input: Input, controls: ColumnSettings, protection: Protection, cuts: int
) -> Prebins:
    """A number column gets the modeller's cuts, or else about as many as `cuts`."""
    if controls.hand_cut and input.kind == "category":
        raise InputError(f"{input.name!r} holds categories, so it takes groups, not cuts.")
    if (controls.groups or controls.order) and input.kind == "number":
        raise InputError(f"{input.name!r} holds numbers, so it takes cuts, not groups or an order.")
    if controls.risk in DIRECTIONS and input.kind == "category" and not controls.order:
        raise InputError(f"{input.name!r} holds categories, so a direction of risk needs their order too.")
    if input.kind == "number":
        parts = _ranges(cells.to_numpy(np.float64), loans, input, controls, protection.age, cuts)
        ordered = len(parts)
        parts += [Condition(input.name, codes=(special.code,)) for special in input.specials if special.seen]
    else:
        parts, ordered = _groups(pd.Categorical(cells), loans, input, controls)
    parts += [Condition(input.name, blank=True)] * input.blank_seen
    sets = joined(parts, input, controls.joins)
    apart = tuple(place for place, (_, alone) in enumerate(sets) if alone)
    return Prebins(input, controls, tuple(either(held, input) for held, _ in sets), ordered, protection, apart)


def _ranges(
    numbers: Floats, loans: Floats, input: Input, controls: ColumnSettings, age: bool, most: int
) -> list[Condition]:
    if not input.numbers_seen:
        return []
    low, high = input.valid or (-np.inf, np.inf)
    cuts = set(map(float, controls.cuts))
    if not controls.hand_cut:
        cuts = {cut for cut in _cuts(numbers, loans, input, most) if not age or cut < ELDERLY}
    ends = [None, *sorted(cuts | {ELDERLY} if age and low < ELDERLY <= high else cuts), None]
    return [Condition(input.name, Range(*pair)) for pair in pairwise(ends)]


def _cuts(numbers: Floats, loans: Floats, input: Input, most: int) -> list[float]:
    plain = is_judged(numbers, input)
    if (loans == 1).all():
        values, rows = np.unique(numbers[plain], return_counts=True)
        return candidate_cuts(values, rows.astype(np.float64), most).tolist()
    values, which = np.unique(numbers[plain], return_inverse=True)
    return candidate_cuts(values, add_up(which, loans[plain]), most).tolist()


def _groups(
    cells: pd.Categorical, loans: Floats, input: Input, controls: ColumnSettings
) -> tuple[list[Condition], int]:
    """A bin for each hand-set group and each other level, those in `order` first, and how many those are."""
    for texts in (controls.order, tuple(level for group in controls.groups for level in group)):
        _check_spelling(texts, cells.categories.tolist(), input.name)
    totals = np.bincount(cells.codes.astype(np.intp) + 1, loans, len(cells.categories) + 1)[1:]
    common = set(cells.categories[np.argsort(-totals, kind="stable")[:OWN_BINS]].tolist())
    in_order = named(controls.order, input)
    group_of = {level: number for number, group in enumerate(controls.groups) for level in named(group, input)}
    groups: dict[int | str | None, list[str]] = {}
    for level in input.levels:
        alone = level in common or level in in_order
        groups.setdefault(group_of.get(level, level if alone else None), []).append(level)
    ordered = sum(levels[0] in in_order for levels in groups.values())
    return [Condition(input.name, levels=tuple(levels)) for levels in groups.values()], ordered


def _check_spelling(texts: tuple[str, ...], levels: list[str], column: str) -> None:
    """Some rows may lack a rare level, so only what looks like a slip is refused."""
    places = match(texts, levels) if texts else np.zeros(0, np.intp)
    unnamed = np.delete(levels, places[places >= 0]).tolist() if (places < 0).any() else []
    for text in (text for text, place in zip(texts, places, strict=True) if place < 0):
        if places.max() < 0 or difflib.get_close_matches(text, unnamed, 1, 0.8):
            raise InputError(f"The settings name {text!r}, but the categories of {column!r} are {listed(levels)}.")


def named(texts: tuple[str, ...], input: Input) -> set[str]:
    """The levels that the modeller's texts spell. One that these rows happen to lack is passed over."""
    return {input.levels[position] for position in match(texts, input.levels) if position >= 0} if texts else set()
