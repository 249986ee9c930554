"""A column in plain bins that owe nothing to the outcome, and that can be shown without singling anybody out."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from scorecard.analysis.evidence import Bin, Codes, Tally, bins_of
from scorecard.intake.book import Book
from scorecard.learn.cuts import roundest
from scorecard.model.condition import Condition, Range
from scorecard.model.inputs import Input
from scorecard.stats.bins import Bins
from scorecard.stats.estimates import Mask
from scorecard.words.conditions import answer
from scorecard.words.findings import Finding

MOST_CATEGORIES = 25
SMALLEST_RANGE = 0.01  # as a share of the rows


@dataclass(frozen=True)
class Classing:
    codes: Codes  # each row's bin
    tally: Tally
    bins: tuple[Bin, ...]  # those that hold enough rows to be shown


def classing(input: Input, book: Book, fewest: int) -> Classing:
    """Numbers go in about ten ranges. Rare categories and codes share the last bin."""
    plain = book.bins(input.name)
    rows = np.bincount(plain.codes, minlength=plain.size)
    groups = _ranges(input, plain, rows, book, fewest) | _values(input, plain, rows, fewest)
    codes = _regrouped(plain, groups)
    tally = Tally.of(codes, len(groups) + 1, book)
    names = [*(answer(condition, input) for condition in groups), str(Finding("analysis.other"))]
    return Classing(codes, tally, tuple(each for each in bins_of(names, tally) if each.rows >= fewest))


def members(input: Input, line: Condition, book: Book, rows: Mask, fewest: int) -> tuple[Bin, ...]:
    """The categories, codes, blank and range that share a line, each by itself. `rows` are those that fit the line."""
    plain = book.bins(input.name)
    parts = {
        Condition(input.name, levels=(value,)) if isinstance(value, str) else Condition(input.name, codes=(value,)): [
            at
        ]
        for at, value in enumerate(plain.values[:-1], plain.ranges)
        if value in line.levels or value in line.codes
    }
    ranges = {Condition(input.name, line.range): list(range(plain.ranges))} if line.range else {}
    parts = ranges | parts | ({Condition(input.name, blank=True): [plain.size - 1]} if line.blank else {})
    if len(parts) < 2:
        return ()
    codes = np.where(rows, _regrouped(plain, parts), len(parts))
    bins = bins_of([answer(part, input) for part in parts], Tally.of(codes, len(parts) + 1, book))
    common = sorted(bins, key=lambda each: -each.rows)[:MOST_CATEGORIES]
    return tuple(each for each in bins if each.rows >= fewest and each in common)


def _regrouped(plain: Bins, groups: dict[Condition, list[int]]) -> Codes:
    """Each row's group, or one past the last if it has none."""
    lookup = np.full(plain.size, len(groups))
    for place, held in enumerate(groups.values()):
        lookup[held] = place
    return lookup[plain.codes]


def _ranges(input: Input, plain: Bins, rows: Codes, book: Book, fewest: int) -> dict[Condition, list[int]]:
    """A thin range joins its neighbour. Each cut is the roundest number that parts the same rows."""
    if not plain.ranges:
        return {}
    rows, least, starts = rows[: plain.ranges], max(fewest, SMALLEST_RANGE * len(book)), [0]
    for place in range(1, plain.ranges):
        if min(rows[starts[-1] : place].sum(), rows[place:].sum()) >= least:
            starts.append(place)
    highest, below = np.full(plain.size, -np.inf), np.array(starts[1:], np.intp) - 1
    np.fmax.at(highest, plain.codes, book.frame[input.name].to_numpy(float))
    cuts = roundest(np.nextafter(highest[below], np.inf), plain.cuts[below]).tolist() if len(below) else []
    spans = zip(pairwise([None, *cuts, None]), pairwise([*starts, plain.ranges]), strict=True)
    return {Condition(input.name, Range(*ends)): list(range(*places)) for ends, places in spans}


def _values(input: Input, plain: Bins, rows: Codes, fewest: int) -> dict[Condition, list[int]]:
    """Categories in the input's own order, or special codes; then blank."""
    places = {value: place for place, value in enumerate(plain.values[:-1], plain.ranges) if rows[place] >= fewest}
    levels = [level for level in input.levels if level in places]
    common = sorted(levels, key=lambda level: -rows[places[level]])[:MOST_CATEGORIES]
    groups = {Condition(input.name, levels=(level,)): [places[level]] for level in levels if level in common}
    groups |= {Condition(input.name, codes=(s.code,)): [places[s.code]] for s in input.specials if s.code in places}
    return groups | ({Condition(input.name, blank=True): [plain.size - 1]} if rows[-1] >= fewest else {})
