"""Where SQL engines differ: how a raw column of any type is read, and how texts are joined and split.

As in the evaluator, a number is a float64 with NULL for a blank and infinity for an unreadable value, and a category
is its trimmed lower-case text with NULL for a blank. A date is a number: its days since 1970.
Functions that SQLGlot would rewrite are written as they run.
"""

import re
from collections.abc import Iterable, Sequence
from functools import reduce

from sqlglot import exp
from sqlglot.expressions import Expr

from scorecard.errors import InputError, listed
from scorecard.export.names import numeral
from scorecard.values.days import FIRST_DAY, ISO_DATE, LAST_DAY
from scorecard.values.names import key

SPACES = (32, 9, 10, 13, 160)
NUMERAL = r"^[+-]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][+-]?[0-9]+)?$"
_PART = r'"(?:[^"]|"")+"|`(?:[^`]|``)+`|[^."`]+'


def call(name: str, *arguments: object) -> Expr:
    return exp.Anonymous(this=name, expressions=[exp.convert(argument, copy=True) for argument in arguments])


def case(branches: Iterable[tuple[Expr, object]], otherwise: object = None) -> Expr:
    """The value of the first test that is true."""
    ifs = [exp.If(this=test.copy(), true=exp.convert(value, copy=True)) for test, value in branches]
    default = exp.convert(otherwise, copy=True)
    return exp.Case(ifs=ifs, default=None if otherwise is None else default) if ifs else default


def cast(value: Expr, type: str) -> Expr:
    return exp.Cast(this=value.copy(), to=exp.DataType.build(type))


def number(value: float) -> Expr:
    """Engines read a plain numeral as a decimal, and only a short decimal is sure to become the nearest float64."""
    text = numeral(value)
    return exp.Literal(this=text if len(text) <= 15 or "e" in text else f"{text}e0", is_string=False)


class Engine:
    """The common ground, which is all that DuckDB needs."""

    dialect = "duckdb"
    fenced = False  # whether the planner would otherwise repeat a step's work wherever its result is used
    float_types: tuple[str, ...] = ("DOUBLE", "FLOAT")  # as the engine names them, the 64-bit one first

    @property
    def infinity(self) -> Expr:
        return cast(exp.convert("Infinity"), "DOUBLE")

    def text(self, text: str) -> Expr:
        return exp.convert(text)

    def table(self, name: str) -> exp.Table:
        """`loans`, `risk.loans` or `db.risk.loans`; a part that holds a dot goes in quotes."""
        if not re.fullmatch(rf"({_PART})(\.({_PART})){{0,2}}", name.strip()):
            raise InputError(f"{name!r} is not a table name. Write it as table, schema.table or db.schema.table.")
        parts = [
            part[1:-1].replace(part[0] * 2, part[0]) if part[0] in '"`' else self._unquoted(part.strip())
            for part in re.findall(_PART, name.strip())
        ]
        names = (exp.to_identifier(part, quoted=True) for part in reversed(parts))
        return exp.Table(**dict(zip(("this", "db", "catalog"), names, strict=False)))

    def read_number(self, column: Expr) -> Expr:
        """A 32-bit float goes through text: widened bit for bit, its 0.7 would fall under a cut at 0.7."""
        narrow = [(self._type(column).eq(type), cast(cast(column, "TEXT"), "DOUBLE")) for type in self.float_types[1:]]
        unreadable = case([(self._trimmed(column).neq(""), self.infinity)])
        return self._not_nan(case(narrow, call("COALESCE", self._parsed(column), unreadable)))

    def read_date(self, column: Expr) -> Expr:
        text = self._trimmed(column)
        days = cast(self._days(call("SUBSTR", text, 1, 10)), "DOUBLE")
        return case([(self._is_date(text), days), (text.neq(""), self.infinity)])

    def read_category(self, column: Expr, levels: Sequence[str]) -> Expr:
        text = call("NULLIF", self._trimmed(column), "")
        branches = self._stored_as_numbers(column, levels)
        return case(branches + self._spellings(text, levels), self._lower(text, levels))

    def join(self, pieces: Sequence[Expr]) -> Expr:
        """The pieces that are not NULL, end to end."""
        return call("CONCAT", *pieces) if pieces else exp.convert("")

    def piece(self, text: Expr, separator: str, place: int) -> Expr:
        return call("SPLIT_PART", text, separator, place)

    def clamp(self, value: Expr, limit: int) -> Expr:
        return call("GREATEST", -limit, call("LEAST", limit, value))

    def whole(self, value: Expr) -> Expr:
        return call("FLOOR", value)

    def _is_date(self, text: Expr) -> Expr:
        return exp.RegexpLike(this=text.copy(), expression=exp.convert(ISO_DATE))

    def _days(self, day: Expr) -> Expr:
        return exp.Sub(this=cast(day, "DATE"), expression=cast(exp.convert("1970-01-01"), "DATE"))

    def _unquoted(self, part: str) -> str:
        return part

    def _parsed(self, column: Expr) -> Expr:
        """The number, or NULL if there is none."""
        return exp.TryCast(this=column.copy(), to=exp.DataType.build("DOUBLE"), safe=True)

    def _not_nan(self, value: Expr) -> Expr:
        return call("NULLIF", value, cast(exp.convert("NaN"), "DOUBLE"))

    def _trimmed(self, column: Expr) -> Expr:
        spaces = call("CONCAT", *(call("CHR", code) for code in SPACES))
        return exp.Trim(this=cast(column, "TEXT"), expression=spaces)

    def _stored_as_numbers(self, column: Expr, levels: Sequence[str]) -> list[tuple[Expr, object]]:
        """Codes are often stored as numbers. Then code 007 reads as '7', and code 7 as '7.0' or '7.00'.

        A column of numbers has no spelling, so its value is the one category that is this number, or else the
        number's shortest form. A text is the category that it spells, or else one that a program has rewritten.
        """
        codes = {level: float(level) for level in levels if re.fullmatch(r"-?[0-9]{1,15}(\.[0-9]+)?", level)}
        if not codes:
            return []
        text, fractional = self._trimmed(column), self._is_fractional(column)
        point = text.like("%.%").and_(call("LOWER", text).like("%e%").not_())
        shortest = case([(point, self._without(self._without(text, "0"), "."))], text)
        rewritten: list[tuple[Expr, object]] = []
        for level, code in codes.items():
            if level != numeral(code) and list(codes.values()).count(code) == 1:
                same = self._parsed(column).eq(number(code))
                rewritten.append((same if code.is_integer() else fractional.and_(same), level))
        padded = (text.like("%.0").or_(text.like("%.00"))).and_(text.isin(*codes).not_())
        return [
            *rewritten,
            (fractional.and_(call("LOWER", text).eq("nan")), exp.null()),
            (fractional.or_(padded.and_(shortest.isin(*codes))), shortest),
        ]

    def _is_fractional(self, column: Expr) -> Expr:
        """Whether the column's type is a float or a decimal."""
        type = self._type(column)
        return type.isin(*self.float_types, "numeric").or_(call("LOWER", type).like("decimal%"))

    def _without(self, text: Expr, last: str) -> Expr:
        return exp.Trim(this=text.copy(), expression=exp.convert(last), position="TRAILING")

    def _type(self, column: Expr) -> Expr:
        return call("TYPEOF", column)

    def _spellings(self, text: Expr, levels: Sequence[str]) -> list[tuple[Expr, object]]:
        """Engines disagree on the lower case of a few letters, such as the dotted İ and a final Σ."""
        return [
            (text.isin(*map(self.text, sorted({level, level.upper(), level.lower()}))), self.text(key(level)))
            for level in levels
            if set(key(level)) & set("ς\N{COMBINING DOT ABOVE}") and key(level.upper()) == key(level)
        ]

    def _lower(self, text: Expr, levels: Sequence[str]) -> Expr:
        return call("LOWER", text)


class Spark(Engine):
    dialect = "spark"
    float_types = ("double", "float")

    def text(self, text: str) -> Expr:
        """Spark replaces ${name} by a setting of its own, even inside quotes."""
        pieces = re.split(r"(?<=\$)(?=\{)", text)
        return call("CONCAT", *pieces) if len(pieces) > 1 else exp.convert(text)

    def join(self, pieces: Sequence[Expr]) -> Expr:
        return call("CONCAT_WS", "", *pieces)

    def whole(self, value: Expr) -> Expr:
        """FLOOR gives a 64-bit integer, which not every whole number fits."""
        return call("RINT", value)

    def _days(self, day: Expr) -> Expr:
        return call("UNIX_DATE", cast(day, "DATE"))

    def _parsed(self, column: Expr) -> Expr:
        """Java would read the text '30d' as 30."""
        suffixed = self._type(column).eq("string").and_(call("RLIKE", cast(column, "TEXT"), "[0-9.][dDfF]"))
        return case([(suffixed, exp.null())], super()._parsed(column))


class Postgres(Engine):
    dialect = "postgres"
    fenced = True
    float_types = ("double precision", "real")

    def join(self, pieces: Sequence[Expr]) -> Expr:
        """A function takes 100 arguments at most."""
        if len(pieces) > 100:
            return self.join([self.join(pieces[:100]), *pieces[100:]])
        return super().join(pieces)

    def _unquoted(self, part: str) -> str:
        return part.lower() if part.isascii() and part.isidentifier() else part

    def _parsed(self, column: Expr) -> Expr:
        text = cast(column, "TEXT")
        readable = exp.RegexpLike(this=call("BTRIM", text), expression=exp.convert(f"{NUMERAL}|^NaN$"))
        return case([(readable, cast(column, "DOUBLE"))])

    def _type(self, column: Expr) -> Expr:
        return cast(call("PG_TYPEOF", column), "TEXT")

    def _lower(self, text: Expr, levels: Sequence[str]) -> Expr:
        """LOWER knows only ASCII in the C locale."""
        pairs = _capitals(levels)
        return call("LOWER", call("TRANSLATE", text, "".join(pairs.values()), "".join(pairs)) if pairs else text)


class SQLite(Engine):
    dialect = "sqlite"
    fenced = True
    float_types = ("real",)

    @property
    def infinity(self) -> Expr:
        return exp.Literal(this="9e999", is_string=False)

    def join(self, pieces: Sequence[Expr]) -> Expr:
        filled = [call("IFNULL", piece, "") for piece in pieces] or [exp.convert("")]
        return reduce(lambda left, right: exp.DPipe(this=left, expression=right), filled)

    def piece(self, text: Expr, separator: str, place: int) -> Expr:
        items = call("REPLACE", call("JSON_QUOTE", text), separator, '","')
        return call("JSON_EXTRACT", call("PRINTF", "[%s]", items), f"$[{place - 1}]")

    def clamp(self, value: Expr, limit: int) -> Expr:
        return call("MAX", -limit, call("MIN", limit, value))

    def _parsed(self, column: Expr) -> Expr:
        """CAST makes 0 of any text. The comparison holds only if the whole text is a number."""
        numeric = exp.Cast(this=column.copy(), to=exp.DataType(this=exp.DataType.Type.USERDEFINED, kind="NUMERIC"))
        return case([(numeric.eq(column), cast(column, "DOUBLE"))])

    def _is_date(self, text: Expr) -> Expr:
        """There are no regular expressions. A day that the calendar lacks comes back as another."""
        day = call("SUBSTR", text, 1, 10)
        real = call("DATE", call("JULIANDAY", day)).eq(day)
        return exp.and_(
            real, self._days(day).between(FIRST_DAY, LAST_DAY), call("SUBSTR", text, 11, 1).isin("", " ", "T")
        )

    def _days(self, day: Expr) -> Expr:
        return exp.Sub(this=call("JULIANDAY", day), expression=number(2440587.5))

    def _not_nan(self, value: Expr) -> Expr:
        return value  # SQLite stores NaN as NULL

    def _trimmed(self, column: Expr) -> Expr:
        return call("TRIM", column, call("CHAR", *SPACES))

    def _stored_as_numbers(self, column: Expr, levels: Sequence[str]) -> list[tuple[Expr, object]]:
        """SQLite also stores true and false as 1 and 0."""
        truths = [(word, code) for code, word in enumerate(("false", "true")) if word in map(key, levels)]
        whole = self._type(column).eq("integer")
        return [(whole.and_(column.eq(code)), word) for word, code in truths] + super()._stored_as_numbers(
            column, levels
        )

    def _spellings(self, text: Expr, levels: Sequence[str]) -> list[tuple[Expr, object]]:
        """LOWER knows only ASCII, so other letters are matched in both cases by a pattern."""
        pairs = _capitals(levels)
        classes = {ord(sign): f"[{sign}{pairs.get(sign, '')}]" for sign in (*pairs, *"*?[")}
        return super()._spellings(text, levels) + [
            (exp.Glob(this=call("LOWER", text), expression=exp.convert(name.translate(classes))), name)
            for name in map(key, levels)
            if set(name) & set(pairs)
        ]


def _capitals(levels: Iterable[str]) -> dict[str, str]:
    """The capital of each small letter outside ASCII that the levels use."""
    letters = sorted({letter for level in levels for letter in key(level) if not letter.isascii()})
    return {small: small.upper() for small in letters if small.upper() != small == small.upper().lower()}


ENGINES = {"duckdb": Engine(), "sqlite": SQLite(), "postgres": Postgres(), "spark": Spark()}


def engine(dialect: str) -> Engine:
    name = key(dialect).replace("postgresql", "postgres")
    if name not in ENGINES:
        raise InputError(f"There is no SQL dialect {dialect!r}. Choose from {listed(ENGINES)}.")
    return ENGINES[name]
