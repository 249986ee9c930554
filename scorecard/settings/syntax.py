"""The condition language of the settings file: tests on columns, joined by `and`.

    bankruptcies >= 1 and purpose not in (car, 'home, garden') and "Net income" is blank

A name or value with a space or a sign in it stands in quotes, and a quote inside them is doubled. A range is closed
below and open above, so `> x` starts, and `<= x` stops, at the next float64 after x.
"""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from scorecard.errors import InputError, listed
from scorecard.model.condition import Condition, Range
from scorecard.model.inputs import Input
from scorecard.values.names import key

LONGEST = 20_000
MOST_NUMBERS = 100
_WORD = r"""[^\s(),<>=!'"]+"""
_TOKEN = re.compile(rf"""'(?:[^']|'')*'|"(?:[^"]|"")*"|[<>=!]=|<>|{_WORD}|\S""")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.IGNORECASE | re.ASCII)
_KEYWORDS = ("and", "or", "not", "in", "is", "blank")
_SIGNS = {"=": "in", "==": "in", "!=": "not in", "<>": "not in", "<": "<", "<=": "<=", ">": ">", ">=": ">="}


@dataclass(frozen=True)
class Value:
    text: str
    quoted: bool


@dataclass(frozen=True)
class ParsedTest:
    column: str
    operator: str  # <, <=, >, >=, in, not in, is blank or is not blank
    values: tuple[Value, ...] = ()
    quoted: bool = False  # whether the column's name was


class _Reader:
    def __init__(self, text: str) -> None:
        self.tokens = _TOKEN.findall(text)[::-1]

    def take(self, *expected: str) -> str | None:
        return self.tokens.pop().lower() if self.tokens and self.tokens[-1].lower() in expected else None

    def need(self, what: str, *expected: str) -> str:
        if (token := self.take(*expected)) is None:
            raise self.fault(what)
        return token

    def fault(self, what: str) -> InputError:
        token = self.tokens[-1] if self.tokens else ""
        if token in ("'", '"'):
            return InputError("A quote is opened and never closed.")
        hint = " Write one knock-out for each alternative, or use `in (a, b)`." * (token.lower() == "or")
        return InputError(f"Expected {what}, but found {listed([token]) if token else 'the end'}.{hint}")

    def value(self, what: str) -> Value:
        token = self.tokens[-1] if self.tokens else ""
        if len(token) > 1 and token[0] in "'\"":
            return Value(self.tokens.pop()[1:-1].replace(token[0] * 2, token[0]), True)
        if not _is_bare(token):
            raise self.fault(what)
        return Value(self.tokens.pop(), False)

    def test(self) -> ParsedTest:
        name = self.value("a column's name")
        return replace(self._test_on(name.text), quoted=name.quoted)

    def _test_on(self, column: str) -> ParsedTest:
        if sign := self.take(*_SIGNS):
            return ParsedTest(column, _SIGNS[sign], (self.value(f"a value after {sign}"),))
        word = self.need(
            f"<, <=, >, >=, =, !=, in or is after {column!r} (quote a name with spaces)", "is", "not", "in"
        )
        if word == "is":
            operator = "is not blank" if self.take("not") else "is blank"
            self.need("`blank` after `is` (use = for a value)", "blank")
            return ParsedTest(column, operator)
        if word == "not":
            self.need("`in` after `not`", "in")
        self.need("a bracket after `in`", "(")
        values = [self.value("a value")]
        while self.need("a comma or a closing bracket", ",", ")") == ",":
            values.append(self.value("a value"))
        return ParsedTest(column, "in" if word == "in" else "not in", tuple(values))


def parse(text: str) -> list[ParsedTest]:
    if len(text) > LONGEST:
        raise InputError(f"A condition may have {LONGEST:,} characters at most.")
    reader = _Reader(text)
    tests = [reader.test()]
    while reader.tokens:
        reader.need("`and` (quote a value with spaces, and write numbers as 1234.5)", "and")
        tests.append(reader.test())
    return tests


def resolve(text: str, find: Callable[[str], Input]) -> dict[str, list[Condition]]:
    return resolve_tests(parse(text), find)


def resolve_tests(tests: Iterable[ParsedTest], find: Callable[[str], Input]) -> dict[str, list[Condition]]:
    """For each column tested, the disjoint conditions of which a value must meet one. Only numbers have several."""
    by_column: dict[str, list[Condition]] = {}
    for test in tests:
        input = find(test.column)
        conditions = _conditions(test, input)
        if len(conditions) + len(by_column.get(input.name, ())) > MOST_NUMBERS:
            raise InputError(f"The limit is {MOST_NUMBERS} single numbers. Use a range.")
        if input.name in by_column:
            conditions = [earlier & later for earlier in by_column[input.name] for later in conditions]
        by_column[input.name] = [c for c in conditions if c.range or c.levels or c.codes or c.blank]
        if not by_column[input.name]:
            raise InputError(f"No value of {input.name!r} can meet it.")
    return by_column


def _conditions(test: ParsedTest, input: Input) -> list[Condition]:
    name, codes = input.name, tuple(special.code for special in input.specials)
    if test.operator == "is blank":
        return [Condition(name, blank=True)]
    if test.operator == "is not blank":
        return [Condition(name, Range() if input.kind == "number" else None, input.levels, codes)]
    if input.kind == "category":
        return [Condition(name, levels=_levels(test, input))]
    numbers = sorted({_number(value, input) for value in test.values})
    plain = [(number, math.nextafter(number, math.inf)) for number in numbers if number not in codes]
    if test.operator == "in":
        named = tuple(code for code in codes if code in numbers)
        return [*(Condition(name, Range(*ends)) for ends in plain), Condition(name, codes=named)]
    if test.operator == "not in":
        ends = [None, *(end for pair in plain for end in pair), None]
        gaps = [(low, high) for low, high in zip(ends[::2], ends[1::2], strict=True) if low is None or low != high]
        first, *rest = (Range(*gap) for gap in gaps)
        others = tuple(code for code in codes if code not in numbers)
        return [Condition(name, first, codes=others), *(Condition(name, range) for range in rest)]
    end = math.nextafter(numbers[0], math.inf) if test.operator in (">", "<=") else numbers[0]
    return [Condition(name, Range(end, None) if test.operator.startswith(">") else Range(None, end))]


def _number(value: Value, input: Input) -> float:
    if not _NUMBER.fullmatch(value.text) or abs(float(value.text)) > 1e300:
        raise InputError(f"{input.name!r} holds numbers, and {listed([value.text])} is not a number such as 1234.5.")
    return float(value.text) + 0.0


def _levels(test: ParsedTest, input: Input) -> tuple[str, ...]:
    """A misspelt category would match nobody in silence, so only one in quotes may be new."""
    if test.operator not in ("in", "not in"):
        raise InputError(f"{input.name!r} holds categories, which have no order. Use =, != or in (a, b).")
    spelling = {key(level): level for level in input.levels}
    for value in test.values:
        if not key(value.text):
            raise InputError(f"To test for an empty cell, write: {_quoted(input.name)} is blank")
        if key(value.text) not in spelling and not (value.quoted and test.operator == "in"):
            hint = " Put it in quotes if you mean one that the data lacks." * (test.operator == "in")
            raise InputError(f"{input.name!r} has no category {value.text!r}, only {listed(input.levels)}.{hint}")
    named = {key(value.text): spelling.get(key(value.text), value.text.strip()) for value in test.values}
    return tuple(named.values() if test.operator == "in" else (v for k, v in spelling.items() if k not in named))


def spell(condition: Condition) -> str:
    """The text that names a line or a rule's condition: its range or categories, or failing those its other values."""
    name = _quoted(condition.column)
    if range := condition.range:
        ends = [
            f"{name} {sign} {_digits(end)}" for sign, end in ((">=", range.low), ("<", range.high)) if end is not None
        ]
        return " and ".join(ends) or f"{name} is not blank"
    values = [*map(_quoted, sorted(condition.levels)), *map(_digits, sorted(condition.codes))]
    if not values:
        return f"{name} is blank"
    return f"{name} = {values[0]}" if len(values) == 1 else f"{name} in ({', '.join(values)})"


def _digits(number: float) -> str:
    return repr(float(number) + 0.0).removesuffix(".0")


def _is_bare(text: str) -> bool:
    return bool(re.fullmatch(_WORD, text)) and text.lower() not in _KEYWORDS


def _quoted(text: str) -> str:
    return text if _is_bare(text) else "'" + text.replace("'", "''") + "'"
