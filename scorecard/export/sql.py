"""A model as one SELECT that returns the columns of `score`.

The query is a chain of named steps. Only the first reads the table, so no column of the lender's can collide with a
working name. Tests on NULL are NULL, so a condition is only ever used where NULL counts as false.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import pairwise

from sqlglot import TokenType, exp, tokenize
from sqlglot.expressions import Expr

from scorecard.export.engines import Engine, call, case, cast, engine, number
from scorecard.export.names import free
from scorecard.export.program import Program
from scorecard.export.steps import (
    Calculate,
    DecisionTable,
    Join,
    Logistic,
    Picks,
    Read,
    Round,
    Row,
    Step,
    Sum,
    Test,
    needs,
)
from scorecard.model.arithmetic import HALF, Operation, Term
from scorecard.model.condition import Condition
from scorecard.model.model import Model

Columns = dict[str, Expr]
SOURCE = "applicant"
GUIDE = """\
   read     each input: NULL is a blank, and infinity is a number that could not be read
   derive   each formula, if there are any: whether its parts and divisors are usable, and then its rounded value
   band     the band that each value falls in, and a flag if the model does not know it
   score    the points of each band and their sum, or the rule; then the risk and the grade
   decide   a knock-out declines, a flag refers, the score or rule declines, a knock-out refers; then the terms
   explain  every reason that applies, in order; the first four are returned"""
COMPARISONS = {">=": exp.GTE, ">": exp.GT, "<": exp.LT, "<=": exp.LTE}
OPERATORS = {"+": exp.Add, "-": exp.Sub, "*": exp.Mul}


def to_sql(model: Model, dialect: str = "duckdb", table: str = "applicants", *, points: bool = False) -> str:
    name = engine(dialect).dialect
    query = select(model, dialect, table, points=points).sql(name, pretty=True, max_text_width=100, copy=False)
    # One line for each branch of a CASE reads like the printed card. Tokens tell the keyword from users' text.
    starts = [token.start for token in tokenize(query, name) if token.token_type == TokenType.THEN]
    query = " ".join(query[start:end].rstrip() for start, end in pairwise([0, *starts, None]))
    return f"/* {Program(model).title}\n   One row for each applicant.\n{GUIDE} */\n{query}\n"


def select(
    model: Model,
    dialect: str,
    table: str | Expr,
    keep: Sequence[str | Expr] = (),
    with_id: bool = True,
    *,
    points: bool = False,
) -> exp.Select:
    """`table` is a name, or anything that can follow FROM. Each of `keep` is a column's name or an expression over
    the table's columns, and is returned last as `kept_1`, `kept_2` and so on."""
    printer = SqlPrinter(Program(model, points=points), engine(dialect))
    source = printer.engine.table(table) if isinstance(table, str) else table
    id = model.id_column if with_id else None
    kept = {f"kept_{place}": raw(item) if isinstance(item, str) else item for place, item in enumerate(keep, 1)}
    steps = list(printer.layers())
    steps[0] = steps[0][0], ({"id": raw(id)} if id else {}) | steps[0][1] | kept or {"one": exp.convert(1)}
    taken = [each.name for each in source.find_all(exp.Table)]
    previous = exp.alias_(source, SOURCE, table=True)
    chain: list[tuple[str, exp.Select]] = []
    for name, columns in steps:
        if columns:
            step = exp.Select(expressions=[exp.Star()] * bool(chain) + _aliased(columns)).from_(previous, copy=False)
            previous = exp.to_table(free(name, taken))
            chain.append((previous.name, step.offset(0, copy=False) if printer.engine.fenced else step))
    shown = ([exp.column("id").as_(id, quoted=True)] if id else []) + _aliased(printer.answers())
    query = exp.Select(expressions=[*shown, *map(exp.column, kept)]).from_(previous, copy=False)
    for name, step in chain:
        query.with_(name, step, copy=False)
    return query


def raw(name: str) -> Expr:
    """A column of the table. SQLite would read a missing column as text unless it is qualified."""
    return exp.column(exp.to_identifier(name, quoted=True), SOURCE)


def bin_of(bins: Sequence[Condition], program: Program, dialect: str) -> Expr:
    """The position of the one condition that a raw column meets, to go in `keep`."""
    printer, column = SqlPrinter(program, engine(dialect)), bins[0].column
    owners = program.grids[column].owners(bins)
    rows = (Row(band.row.tests, int(owners[band.position])) for band in program.bands[column])
    return printer.written_out(DecisionTable("bin", tuple(rows)))


def _aliased(columns: Columns) -> list[Expr]:
    return [value if value == exp.column(name) else value.as_(name) for name, value in columns.items()]


def _arithmetic(term: Term) -> Expr:
    """Every number is a float64, so that no engine divides as whole numbers or decimals do."""
    if not isinstance(term, Operation):
        return exp.column(term) if isinstance(term, str) else cast(number(term), "DOUBLE")
    left, right = (
        exp.paren(_arithmetic(side)) if isinstance(side, Operation) else _arithmetic(side)
        for side in (term.left, term.right)
    )
    if term.operator == "/":
        return exp.Div(this=left, expression=right, typed=True)
    if term.operator == "days":
        return exp.Sub(this=right, expression=left)
    return OPERATORS[term.operator](this=left, expression=right)


class SqlPrinter:
    def __init__(self, program: Program, engine: Engine) -> None:
        self.program, self.engine = program, engine

    def layers(self) -> Iterator[tuple[str, Columns]]:
        """Each stage's steps in as few SELECTs as will do, since a column cannot read another of the same SELECT."""
        for stage, steps in self.program.stages.items():
            depths: dict[str, int] = {}
            for step in steps:
                depths[step.name] = 1 + max((depths.get(name, 0) for name in needs(step)), default=0)
            for depth in range(1, max(depths.values(), default=1) + 1):
                yield f"{stage}_{depth}", {step.name: self.value(step) for step in steps if depths[step.name] == depth}

    def answers(self) -> Columns:
        picked = {
            name: call("NULLIF", self.engine.piece(exp.column(step.name), step.separator, place), "")
            for step in self.program.steps.values()
            if isinstance(step, Picks)
            for place, name in enumerate(step.names, 1)
        }
        return {name: picked.get(name, exp.column(name)) for name in self.program.outputs}

    def written_out(self, step: Step) -> Expr:
        """A step's value in terms of the table's own columns.

        A calculation needs no test of its own here, since a table reaches it only after the rows that make that test.
        """
        value = _arithmetic(step.term) if isinstance(step, Calculate) else self.value(step)
        if isinstance(step, Read):
            return value
        value = exp.paren(value, copy=False)
        references = list(value.find_all(exp.Column))
        earlier = {name: self.written_out(self.program.steps[name]) for name in {each.name for each in references}}
        for reference in references:
            reference.replace(earlier[reference.name].copy())
        return value

    def value(self, step: Step) -> Expr:
        engine = self.engine
        match step:
            case Read(_, input, levels):
                column = raw(input.name)
                if input.kind == "date":
                    return engine.read_date(column)
                return engine.read_number(column) if input.kind == "number" else engine.read_category(column, levels)
            case Calculate(_, term, when):
                return case([(self._test(when), _arithmetic(term))], 0)
            case Round(_, value):
                units = cast(
                    call("FLOOR", call("ABS", exp.column(value)) * number(step.scale) + number(HALF)), "DOUBLE"
                )
                return exp.Div(this=call("SIGN", exp.column(value)) * units, expression=number(step.scale), typed=True)
            case DecisionTable(_, rows):
                branches = [(self._holds(row), self._constant(row.then)) for row in rows if row.tests]
                chosen = case(branches, next((self._constant(row.then) for row in rows if not row.tests), None))
                return cast(chosen, "DOUBLE") if any(isinstance(row.then, float) for row in rows) else chosen
            case Sum(_, start, parts):
                return reduce(
                    lambda total, part: exp.Add(this=total, expression=exp.column(part)), parts, number(start)
                )
            case Logistic(_, score, even, factor):
                above = exp.paren(exp.Sub(this=cast(exp.column(score), "DOUBLE"), expression=number(even)))
                log_odds = engine.clamp(exp.Div(this=above, expression=number(factor), typed=True), 700)
                return exp.Div(this=number(1), expression=exp.paren(1 + call("EXP", log_odds)), typed=True)
            case Join(_, parts):
                return call("NULLIF", call("SUBSTR", engine.join([exp.column(part) for part in parts]), 3), "")
        mark = step.separator
        return engine.join([case([(self._holds(row), engine.text(f"{row.then}{mark}"))]) for row in step.rows])

    def _constant(self, value: str | float | None) -> Expr:
        if value is None:
            return exp.null()
        return self.engine.text(value) if isinstance(value, str) else number(value)

    def _holds(self, row: Row) -> Expr:
        return exp.and_(*map(self._test, row.tests), copy=False)

    def _test(self, test: Test) -> Expr:
        field, values = exp.column(test.step), list(map(self._constant, test.values))
        match test.operator:
            case "in":
                return exp.false() if not values else field.isin(*values) if values[1:] else field.eq(values[0])
            case "missing":
                return field.is_(exp.null())
            case "unreadable":
                return call("ABS", field).eq(self.engine.infinity)
            case "fraction":
                return field.neq(self.engine.whole(field))
        return COMPARISONS[test.operator](this=field, expression=values[0])
