"""Categories that spell amounts or ranges, such as "< 1 year", "2 years" and "0 to <200", in rising order."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from scorecard.values.names import loose_key

_NUMERALS = {
    word: str(number)
    for number, word in enumerate("zero one two three four five six seven eight nine ten eleven twelve".split())  # noqa: SIM905
}
_TIMES = {"k": 1e3, "thousand": 1e3, "tsd": 1e3, "m": 1e6, "mn": 1e6, "mio": 1e6, "million": 1e6, "bn": 1e9}
_UNITS = {  # of time, in days
    r"days?|d|tagen?|tage?": 1.0,
    r"weeks?|wks?|wochen?": 7.0,
    r"months?|mos?|mths?|monate?n?": 30.4375,
    r"years?|yrs?|y|jahre?n?": 365.25,
}
_UNDER = r"less|fewer|under|below|up|upto|most|max|lt|lte|le|unter|bis|weniger|younger|lower"
_OVER = r"more|over|above|greater|least|min|plus|from|gt|gte|ge|über|ueber|ab|mehr|older|higher|longer"
_FILLER = r"to|and|or|than|at|but|between|equal|x|inf|und|oder|als|von|zwischen"
_MONEY = r"[$€£¥₹%]|usd|eur|euros?|gbp|chf|dm|dollars?"
_KNOWN = re.compile("|".join([_UNDER, _OVER, _FILLER, _MONEY, *_UNITS, *_TIMES]))
_WORD = re.compile(r"[^\W\d_]+|[$€£¥₹%]")
_AMOUNT = re.compile(
    r"((?:^|(?<=[(\[<>=,] )|(?<=[(\[<>=])|(?<=to ))-)?(\d+(?:[.,' ]\d{3}(?!\d))*(?:[.,]\d+)?) ?([^\W\d_]*)"
)
_ASIDES = re.compile(r"^\w{1,2}[.:)] +| / .*| \(\D*\)$")  # a list's numbering, and a remark


@dataclass(frozen=True)
class _Span:
    low: float
    high: float
    noun: frozenset[str]  # the stems of the words that say what is counted
    measured: bool  # whether it shows a bound, a range or a unit, as a mere code would not


@lru_cache(maxsize=256)
def spelled_order(levels: tuple[str, ...]) -> tuple[str, ...]:
    """The levels that spell amounts, rising; none unless most do and no two overlap. "n/a" is not among them."""
    spans = {level: span for level in levels if (span := _span(level))}
    nouns = Counter(span.noun for span in spans.values() if span.noun)
    noun, times = nouns.most_common(1)[0] if nouns else (frozenset(), 0)
    kept = {level: span for level, span in spans.items() if span.noun <= noun}
    if len(kept) < max(2, len(levels) / 2, len(spans) - 1) or (times == 1 and len(nouns) > 1):
        return ()
    order = sorted(kept, key=lambda level: (kept[level].low, kept[level].high))
    apart = all(kept[first].high <= kept[second].low for first, second in pairwise(order))
    return tuple(order) if apart and any(span.measured for span in kept.values()) else ()


def _span(level: str) -> _Span | None:
    text = _ASIDES.sub("", loose_key(level)).replace("_", " ").replace("≤", "<=").replace("≥", ">=")
    text = _WORD.sub(lambda word: _NUMERALS.get(word[0], word[0]), text)
    text = re.sub(r"^([(\[][^,]*), ?(?=[^,]*[)\]]$)", r"\1, ", text)  # the comma of "(0,100]" is no decimal sign
    if not 1 <= len(amounts := list(_AMOUNT.finditer(text))) <= 2:
        return None
    words = _WORD.findall(text)
    noun = frozenset(word[:3] for word in words if not _KNOWN.fullmatch(word))
    ends = _ends(text, amounts)
    if len(ends) == 1:
        ends = _open_ends(ends[0], text[: amounts[0].start()], text[amounts[0].end(2) :], words)
    counted = re.search(r"\d [^\W\d_]", text) or any(re.fullmatch(_MONEY, word) for word in words)
    measured = ends[0] < ends[1] or bool(counted) or _unit(text[amounts[0].end(2) :]) > 1
    return _Span(ends[0], ends[1], noun, measured) if ends[0] <= ends[1] else None


def _ends(text: str, amounts: list[re.Match[str]]) -> list[float]:
    """The amounts in one unit. The first of two borrows from the second, as in "10-20k" and "1 to 2 years"."""
    numbers = [_number(amount[2]) * (-1 if amount[1] else 1) for amount in amounts]
    times = [_TIMES.get(amount[3], 1.0) for amount in amounts]
    if times[0] == 1 and numbers[0] < numbers[-1]:
        times[0] = times[-1]
    units = [_unit(text[amount.end(2) :]) for amount in amounts]
    return [number * factor * unit for number, factor, unit in zip(numbers, times, units, strict=True)]


def _unit(rest: str) -> float:
    return next((days for word in _WORD.findall(rest) for unit, days in _UNITS.items() if re.fullmatch(unit, word)), 1)


def _number(digits: str) -> float:
    return float(re.sub(r"(?<!^0)[.,](?=\d{3}(?!\d))|[' ]", "", digits).replace(",", ".", 1).replace(",", ""))


def _open_ends(number: float, before: str, after: str, words: list[str]) -> list[float]:
    under = "<" in before or ">" in after or "inf" in before or any(re.fullmatch(_UNDER, word) for word in words)
    over = ">" in before or re.search(r"[<+]|inf|(and|&) up", after) or any(re.fullmatch(_OVER, word) for word in words)
    if re.search(r"\b(no|not) ", before):
        under, over = bool(over), under
    return [number, math.inf] if over else [-math.inf, number] if under else [number, number]
