"""A model as one SELECT that returns the columns of `score`.

The query is a chain of named steps. Only the first reads the table, so no column of the lender's can collide with a
working name. Tests on NULL are NULL, so a condition is only ever used where NULL counts as false.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import count, pairwise

from sqlglot import TokenType, exp, tokenize
from sqlglot.expressions import Expr

from scorecard.export import plan
from scorecard.export.engines import Engine, call, case, cast, engine, number
from scorecard.export.plan import REASONS, Cause, Stage, Test
from scorecard.model.card import Characteristic
from scorecard.model.cells import Grid
from scorecard.model.condition import Condition
from scorecard.model.model import CardModel, Model, TreeModel
from scorecard.model.tree import Leaf, Split
from scorecard.values.names import key

Columns = dict[str, Expr]
SOURCE = "applicant"
GUIDE = """\
   typed      reads each input: NULL is a blank, and infinity is a number that could not be read
   given      each number that is no special code, as knock-outs read it
   checked    a flag marks a value that the model does not know
   known      an amount is a number with no flag, as the card or rules read it
   scored     the score, from the points of each characteristic, or the rule
   decided    a knock-out declines, then a flag refers, then the score or rule decides
   explained  every reason that applies, in order; the first four are returned"""
COMPARISONS = {">=": exp.GTE, ">": exp.GT, "<": exp.LT, "<=": exp.LTE}


def to_sql(model: Model, dialect: str = "duckdb", table: str = "applicants") -> str:
    name = engine(dialect).dialect
    query = select(model, dialect, table).sql(name, pretty=True, max_text_width=100, copy=False)
    # One line for each branch of a CASE reads like the printed card. Tokens tell the keyword from users' text.
    starts = [token.start for token in tokenize(query, name) if token.token_type == TokenType.THEN]
    query = " ".join(query[start:end].rstrip() for start, end in pairwise([0, *starts, None]))
    return f"/* {plan.title(model)}\n   One row for each applicant.\n{GUIDE} */\n{query}\n"


def select(
    model: Model, dialect: str, table: str | Expr, keep: Sequence[str | Expr] = (), with_id: bool = True
) -> exp.Select:
    """`table` is a name, or anything that can follow FROM. Each of `keep` is a column's name or an expression over
    the table's columns, and is returned last as `kept_1`, `kept_2` and so on."""
    writer = _Writer(model, engine(dialect))
    source = writer.engine.table(table) if isinstance(table, str) else table
    id = model.id_column if with_id else None
    kept = {f"kept_{place}": raw(item) if isinstance(item, str) else item for place, item in enumerate(keep, 1)}
    first = ({"id": raw(id)} if id else {}) | writer.values() | kept
    steps = [("typed", first or {"one": exp.convert(1)}), *writer.steps()]
    taken = [found.name for found in source.find_all(exp.Table)]
    previous = exp.alias_(source, SOURCE, table=True)
    chain: list[tuple[str, exp.Select]] = []
    for name, columns in steps:
        if columns:
            step = exp.Select(expressions=[exp.Star()] * bool(chain) + _aliased(columns)).from_(previous, copy=False)
            previous = exp.to_table(plan.free(name, taken))
            chain.append((previous.name, step.offset(0, copy=False) if writer.engine.fenced else step))
    shown = ([exp.column("id").as_(id, quoted=True)] if id else []) + _aliased(writer.answers())
    query = exp.Select(expressions=[*shown, *map(exp.column, kept)]).from_(previous, copy=False)
    for name, step in chain:
        query.with_(name, step, copy=False)
    return query


def raw(name: str) -> Expr:
    """A column of the table. SQLite would read a missing column as text unless it is qualified."""
    return exp.column(exp.to_identifier(name, quoted=True), SOURCE)


def meets(condition: Condition, model: Model, dialect: str) -> Expr:
    """A test on the raw column, to go in `keep`. It is true where the condition is met, else false or NULL."""
    writer = _Writer(model, engine(dialect))
    test = writer.meets([condition])
    for columns in (writer.amounts(), writer.checks(), writer.givens(), writer.values()):
        for column in list(test.find_all(exp.Column)):
            if not column.table and column.name in columns:
                column.replace(columns[column.name].copy())
    return test


def _aliased(columns: Columns) -> list[Expr]:
    return [value if value == exp.column(name) else value.as_(name) for name, value in columns.items()]


def _present(value: Expr) -> Expr:
    return value.is_(exp.Not(this=exp.null()))


class _Writer:
    def __init__(self, model: Model, engine: Engine) -> None:
        self.model, self.engine = model, engine
        self.grids, self.handles, self.separator = model.grids(), plan.handles(model), plan.separator(model)
        self.result = exp.column(model.result_name)

    def field(self, name: str, role: str) -> Expr:
        return exp.column(f"{self.handles[name]}_{role}")

    def values(self) -> Columns:
        columns = {}
        for name, grid in self.grids.items():
            levels = [str(cell.value) for cell in grid.cells if cell.state == "level"]
            columns[self.field(name, "value").name] = (
                self.engine.read_number(raw(name))
                if grid.input.kind == "number"
                else self.engine.read_category(raw(name), levels)
            )
        return columns

    def givens(self) -> Columns:
        columns = {}
        for name, grid in self.grids.items():
            value = self.field(name, "value")
            if grid.input.kind == "number":
                ordinary: Expr = call("ABS", value) < self.engine.infinity
                if grid.input.specials:
                    ordinary = ordinary.and_(value.isin(*(number(s.code) for s in grid.input.specials)).not_())
                columns[self.field(name, "given").name] = case([(ordinary, value)])
        return columns

    def checks(self) -> Columns:
        return {self.field(name, "flag").name: self._flag(grid) for name, grid in self.grids.items()}

    def amounts(self) -> Columns:
        columns = {}
        for name in (input.name for input in self.model.inputs if input.kind == "number"):
            unflagged = self.field(name, "flag").is_(exp.null())
            columns[self.field(name, "amount").name] = case([(unflagged, self.field(name, "given"))])
        return columns

    def steps(self) -> list[tuple[str, Columns]]:
        model = self.model
        if isinstance(model, CardModel):
            points = {self.field(p.column, "points").name: self._points(p) for p in model.card.characteristics}
            result = reduce(
                lambda total, name: exp.Add(this=total, expression=exp.column(name)), points, number(model.card.base)
            )
        else:
            points, result = {}, self._rule(model.tree.root, count(1))
        return [
            ("given", self.givens()),
            ("checked", self.checks()),
            ("known", self.amounts()),
            ("pointed", points),
            ("scored", {model.result_name: result, "flags": self._flags()}),
            ("decided", {"decision": self._decision()}),
            ("explained", {"reasons": self._reasons()}),
        ]

    def answers(self) -> Columns:
        model = self.model
        better, worst = plan.grades(model)
        grade = case([(self._test(self.result, t), self.engine.text(g)) for t, g in better], self.engine.text(worst))
        reasons = {
            name: call("NULLIF", self.engine.piece(exp.column("reasons"), self.separator, place), "")
            for place, name in enumerate(REASONS, 1)
        }
        first = {model.result_name: self.result, "probability_bad": self._probability(), "grade": grade}
        return first | {"decision": exp.column("decision")} | reasons | {"flags": exp.column("flags")}

    def meets(self, conditions: Iterable[Condition], as_given: bool = False) -> Expr:
        return exp.and_(*(self._meets(condition, as_given) for condition in conditions))

    def _meets(self, condition: Condition, as_given: bool) -> Expr:
        column = condition.column
        ways = [[self._test(self.field(column, t.field), t) for t in way] for way in plan.ways(condition, as_given)]
        return exp.or_(*(exp.and_(*way) for way in ways), wrap=False) if ways else exp.false()

    def _test(self, field: Expr, test: Test) -> Expr:
        values = [self.engine.text(value) if isinstance(value, str) else number(value) for value in test.values]
        if test.operator in COMPARISONS:
            return COMPARISONS[test.operator](this=field.copy(), expression=values[0])
        if test.operator == "in":
            return field.isin(*values) if len(values) > 1 else field.eq(values[0])
        if test.operator == "fraction":
            return field.neq(self.engine.whole(field))
        return field.is_(exp.null()) if test.operator == "missing" else _present(field)

    def _flag(self, grid: Grid) -> Expr:
        name, (blank, rest) = grid.input.name, grid.cells[-2:]
        value = self.field(name, "value")
        branches: list[tuple[Expr, object]] = [(value.is_(exp.null()), exp.null() if blank.known else blank.flag)]
        if grid.input.kind == "category":
            known = [self.engine.text(key(level)) for level in grid.input.levels]
            return case(branches + [(value.isin(*known), exp.null())] * bool(known), rest.flag)
        branches += [(self._test(self.field(name, test.field), test), flag) for test, flag in plan.number_flags(grid)]
        return case([*branches[blank.known :], (call("ABS", value).eq(self.engine.infinity), rest.flag)])

    def _points(self, part: Characteristic) -> Expr:
        lines = [(self.meets([when]), line.points) for line in part.lines if (when := plan.known_part(line.when))]
        return case(lines, next(line.points for line in part.lines if line.when.unknown))

    def _rule(self, node: Split | Leaf, numbers: Iterator[int]) -> Expr:
        if isinstance(node, Leaf):
            return number(next(numbers))
        return case([(self.meets([branch.when]), self._rule(branch.then, numbers)) for branch in node.branches])

    def _flags(self) -> Expr:
        flags = {name: self.field(name, "flag") for name in self.grids}
        pieces = [
            case([(_present(flag), exp.DPipe(this=self.engine.text(f"; {name}: "), expression=flag))])
            for name, flag in flags.items()
        ]
        if not pieces:
            return cast(exp.null(), "TEXT")
        return case([(exp.or_(*map(_present, flags.values())), call("SUBSTR", self.engine.join(pieces), 3))])

    def _decision(self) -> Expr:
        model = self.model
        branches = [(self.meets(knock_out.when, as_given=True), "decline") for knock_out in model.policy.knock_outs]
        branches.append((_present(exp.column("flags")), "refer"))
        branches += [(self._test(self.result, test), decision) for test, decision in plan.merits(model)]
        return case(branches, "decline")

    def _reasons(self) -> Expr:
        """Every reason that applies, in order, each followed by the separator."""
        every = plan.causes(self.model)

        def pieces(stage: Stage) -> list[Expr]:
            return [self._reason(cause) for cause in every if cause.stage == stage]

        merit = self.engine.join(pieces("merit"))
        if reserve := pieces("reserve"):
            merit = call("COALESCE", call("NULLIF", merit, ""), self.engine.join(reserve))
        unflagged, decision = exp.column("flags").is_(exp.null()), exp.column("decision")
        short: Expr = unflagged
        if isinstance(self.model, CardModel):
            short = unflagged.and_(self.result < self.model.cutoffs.approve_from)
        own = case([(short, merit), (decision.eq("refer"), self.engine.join(pieces("unknown")))])
        return case([(decision.neq("approve"), self.engine.join([*pieces("knock_out"), own]))], "")

    def _reason(self, cause: Cause) -> Expr:
        tests: list[Expr] = [self.result.eq(cause.rule)] if cause.rule else []
        tests += [self._meets(condition, cause.as_given) for condition in cause.when]
        return case([(exp.and_(*tests), self.engine.text(cause.text + self.separator))])

    def _probability(self) -> Expr:
        if isinstance(self.model, TreeModel):
            by_rule = enumerate(plan.rule_probabilities(self.model), 1)
            return cast(case((self.result.eq(rule), number(share)) for rule, share in by_rule), "DOUBLE")
        scale = self.model.card.scale
        above = exp.paren(exp.Sub(this=cast(self.result, "DOUBLE"), expression=number(scale.even)))
        log_odds = self.engine.clamp(exp.Div(this=above, expression=number(scale.factor), typed=True), 700)
        return exp.Div(this=number(1), expression=exp.paren(1 + call("EXP", log_odds)), typed=True)
