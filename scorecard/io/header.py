"""Which row of a sheet that was laid out for people is the header, and what it calls each column."""

import re
from collections.abc import Collection, Iterable, Sequence

from scorecard.errors import InputError, listed
from scorecard.values.names import loose_key

HEAD = 50
"""The header is among this many first rows."""

Rows = Sequence[Sequence[str]]
_NUMBER = re.compile(r"[-+($€£]*\d[\d.,' ]*[%)€]?")
_NUMBERED = re.compile(r"([a-z]|var|col|column|field|spalte)[ _]?\d+", re.I)


def find_header(rows: Rows, expected: Collection[str]) -> tuple[int, list[str]]:
    """The header's position among the first rows, and its names: the row that names most of the expected columns."""
    named = count_named(rows, expected)
    at = _best_named(rows, named) if any(named) else _likely_header(rows)
    if at + 2 < len(rows) and _continues_header(rows[at], rows[at + 1], rows[at + 2 :]):
        at += 1
    names = [name.strip() for name in rows[at]]
    if at and len(rows[at - 1]) == len(names) and _filled(rows[at - 1]) > 1:
        # Under two header rows a column goes by its lower name, unless it has none or the user gave the upper one.
        unmet = set(map(loose_key, expected)) - set(map(loose_key, names))
        for position, above in enumerate(rows[at - 1]):
            asked = loose_key(above) in unmet
            if asked or not names[position]:
                names[position] = above.strip()
    return at, names


def check_header(rows: Rows, at: int, expected: Collection[str], name: str) -> None:
    """Refuse a header that is the first loan: it has numbers where the rows under it do."""
    header, below = [cell.strip() for cell in rows[at]], [row for row in rows[at + 1 :] if len(row) == len(rows[at])]
    columns = list(zip(*below, strict=True))
    numbers = [cell for cell in header if has_number([cell])]
    if not below or len(numbers) <= sum(map(has_number, columns)) / 2:
        return
    whole = [int(cell) for cell in numbers if cell.isdecimal() and len(cell) < 10]
    counted = len(whole) == len(numbers) > 1 and whole == list(range(whole[0], whole[0] + len(whole)))  # or years
    names = [cell for cell, column in zip(header, columns, strict=True) if cell not in (*numbers, *column)]
    if not counted and not any(count_named([names], expected)):
        raise InputError(
            f"{name} has no header row: it starts with the values {listed(header, 4)}. "
            "Add a first row that names each column."
        )


def count_named(rows: Iterable[Sequence[str]], expected: Collection[str]) -> list[int]:
    wanted = {loose_key(name) for name in expected}
    return [len(wanted.intersection(map(loose_key, row))) for row in rows]


def _best_named(rows: Rows, named: list[int]) -> int:
    """A line above the table, such as a report's filter, may name a column too. It is narrow or stands apart."""
    filled = [*map(_filled, rows), 0]

    def likeness(at: int) -> tuple[int, bool, bool, bool]:
        return named[at], not has_number(rows[at]), filled[at] > max(filled) / 2, filled[at + 1] > 0

    return max(range(len(rows)), key=likeness)


def _likely_header(rows: Rows) -> int:
    widest = max(map(_filled, rows))
    at = next(index for index, row in enumerate(rows) if _filled(row) > widest / 2 or not widest)
    second = at + 2 < len(rows) and not has_number(rows[at + 1]) and has_number(rows[at + 2])
    return at + (second and _filled(rows[at + 1]) > _filled(rows[at]))


def _continues_header(upper: Sequence[str], lower: Sequence[str], data: Rows) -> bool:
    """Whether the lower row names the columns that the upper row only groups, or only numbers as X1, X2."""
    gaps = [below for above, below in zip(upper, lower, strict=False) if not above.strip()]
    grouped = bool(gaps) and all(gaps) and _filled(lower) < len(lower)
    numbered = sum(bool(_NUMBERED.fullmatch(name.strip())) for name in upper) > len(upper) / 2
    filled = [cell for cell in lower if cell]
    recurs = any(set(filled).intersection(row) for row in data)
    names = len(set(filled)) == len(filled) >= len(lower) / 2 and not recurs and not has_number(lower)
    return names and has_number(data[0]) and (grouped or (numbered and len(filled) == len(lower) > 3))


def _filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def has_number(row: Sequence[str]) -> bool:
    return any(_NUMBER.fullmatch(cell.strip()) for cell in row)
