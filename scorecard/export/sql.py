"""A model as one SELECT that returns the columns of `score`.

The query is a chain of named steps. Only the first reads the table, so no column of the lender's can collide with a
working name. Each input becomes `<stem>_value` (see `engines`), `<stem>_flag` (NULL unless the value is unknown) and,
for a number, `<stem>_amount`: the value if it is an ordinary number, and NULL if it is anything else.
"""

from collections.abc import Iterable, Sequence
from functools import reduce

from sqlglot import exp
from sqlglot.expressions import Expression

from scorecard.export.engines import Engine, call, case, cast, engine, number
from scorecard.export.plan import REASONS, Cause, Stage, causes, handles, rule_probabilities, separator
from scorecard.model.card import Characteristic
from scorecard.model.cells import Grid
from scorecard.model.condition import Condition
from scorecard.model.model import CardModel, Model, TreeModel
from scorecard.values.names import key

Columns = dict[str, Expression]
SOURCE = "applicant"


def to_sql(model: Model, dialect: str = "duckdb", table: str = "applicants") -> str:
    query = select(model, dialect, table).sql(engine(dialect).dialect, pretty=True, max_text_width=110, copy=False)
    return f"/* Lending policy: {model.kind} {model.version}. One row for each applicant. */\n{query}\n"


def select(
    model: Model, dialect: str, table: str | Expression, keep: Sequence[str | Expression] = (), with_id: bool = True
) -> exp.Select:
    """`table` is a name, or anything that can follow FROM. Each of `keep` is a column's name or an expression over
    the table's columns, and is returned last as `kept_1`, `kept_2` and so on."""
    writer = _Writer(model, engine(dialect))
    source = writer.engine.table(table) if isinstance(table, str) else table
    ids = [model.id_column] if with_id and model.id_column is not None else []
    kept = {f"kept_{place}": raw(item) if isinstance(item, str) else item for place, item in enumerate(keep, 1)}
    first = {"id": raw(name) for name in ids} | writer.values() | kept
    steps = [("typed", first or {"one": exp.convert(1)}), *writer.steps()]
    taken = {key(found.name) for found in source.find_all(exp.Table)}
    previous, chain = exp.alias_(source, SOURCE, table=True), []
    for name, columns in steps:
        if columns:
            step = exp.Select(expressions=[exp.Star()] * bool(chain) + _aliased(columns)).from_(previous, copy=False)
            previous = exp.to_table(name + "_" * (name in taken))
            chain.append((previous.name, step.offset(0, copy=False) if writer.engine.fenced else step))
    shown = [exp.column("id").as_(name, quoted=True) for name in ids] + _aliased(writer.answers())
    query = exp.Select(expressions=[*shown, *map(exp.column, kept)]).from_(previous, copy=False)
    for name, step in chain:
        query.with_(name, step, copy=False)
    return query


def raw(name: str) -> Expression:
    """A column of the table. SQLite would read a missing column as text unless it is qualified."""
    return exp.column(exp.to_identifier(name, quoted=True), SOURCE)


def meets(condition: Condition, model: Model, dialect: str) -> Expression:
    """A test on the raw column, to go in `keep`. It is true where the condition is met, else false or NULL."""
    writer = _Writer(model, engine(dialect))
    test = writer.meets([condition])
    for columns in (writer.checks(), writer.values()):
        for column in list(test.find_all(exp.Column)):
            if not column.table and column.name in columns:
                column.replace(columns[column.name].copy())
    return test


def _aliased(columns: Columns) -> list[Expression]:
    return [value if value == exp.column(name) else value.as_(name) for name, value in columns.items()]


def _present(value: Expression) -> Expression:
    return value.is_(exp.null()).not_()


class _Writer:
    def __init__(self, model: Model, engine: Engine) -> None:
        self.model, self.engine = model, engine
        self.grids, self.handles, self.separator = model.grids(), handles(model), separator(model)
        self.result = exp.column(model.result_name)

    def field(self, name: str, role: str) -> Expression:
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

    def checks(self) -> Columns:
        columns = {}
        for name, grid in self.grids.items():
            value = self.field(name, "value")
            if grid.input.kind == "number":
                ordinary = call("ABS", value) < self.engine.infinity
                if grid.input.specials:
                    ordinary = ordinary.and_(value.isin(*(number(s.code) for s in grid.input.specials)).not_())
                columns[self.field(name, "amount").name] = case([(ordinary, value)])
            columns[self.field(name, "flag").name] = self._flag(value, grid)
        return columns

    def steps(self) -> list[tuple[str, Columns]]:
        model = self.model
        if isinstance(model, CardModel):
            points = {self.field(p.column, "points").name: self._points(p) for p in model.card.characteristics}
            result = reduce(
                lambda total, name: exp.Add(this=total, expression=exp.column(name)), points, number(model.card.base)
            )
        else:
            *rules, last = model.tree.rules
            points, result = {}, case([(self.meets(rule.conditions), rule.number) for rule in rules], last.number)
        return [
            ("checked", self.checks()),
            ("pointed", points),
            ("scored", {model.result_name: result, "flags": self._flags()}),
            ("decided", {"decision": self._decision()}),
            ("explained", {"reasons": self._reasons()}),
        ]

    def answers(self) -> Columns:
        model = self.model
        probability, grade = self._by_score(model) if isinstance(model, CardModel) else self._by_rule(model)
        reasons = {
            name: call("NULLIF", self.engine.piece(exp.column("reasons"), self.separator, place), "")
            for place, name in enumerate(REASONS, 1)
        }
        first = {model.result_name: self.result, "probability_bad": probability, "grade": grade}
        return first | {"decision": exp.column("decision")} | reasons | {"flags": exp.column("flags")}

    def meets(self, conditions: Iterable[Condition]) -> Expression:
        return exp.and_(*map(self._meets, conditions))

    def _meets(self, condition: Condition) -> Expression:
        value, amount, flag = (self.field(condition.column, role) for role in ("value", "amount", "flag"))
        tests: list[Expression] = []
        if span := condition.range:
            ends = [amount >= number(span.low)] if span.low is not None else []
            ends += [amount < number(span.high)] if span.high is not None else []
            tests.append(exp.and_(*ends) if ends else _present(amount))
        if listed := [*map(number, condition.codes), *(self.engine.text(key(level)) for level in condition.levels)]:
            tests.append(value.isin(*listed))
        tests += [value.is_(exp.null())] * condition.blank + [_present(flag)] * condition.unknown
        return exp.or_(*tests) if tests else exp.false()

    def _flag(self, value: Expression, grid: Grid) -> Expression:
        *cells, blank, rest = grid.cells
        branches = [(value.is_(exp.null()), exp.null() if blank.known else blank.flag)]
        if grid.input.kind == "category":
            known = [self.engine.text(key(level)) for level in grid.input.levels]
            return case(branches + [(value.isin(*known), exp.null())] * bool(known), rest.flag)
        branches += [(value.eq(number(c.value)), c.flag) for c in cells if isinstance(c.value, float) and not c.known]
        return case([*branches[blank.known :], (call("ABS", value).eq(self.engine.infinity), rest.flag)])

    def _points(self, part: Characteristic) -> Expression:
        others = [(self.meets([line.when]), line.points) for line in part.lines if not line.when.unknown]
        return case(others, next(line.points for line in part.lines if line.when.unknown))

    def _flags(self) -> Expression:
        flags = {name: self.field(name, "flag") for name in self.grids}
        pieces = [
            case([(_present(flag), exp.DPipe(this=self.engine.text(f"; {name}: "), expression=flag))])
            for name, flag in flags.items()
        ]
        if not pieces:
            return cast(exp.null(), "TEXT")
        return case([(exp.or_(*map(_present, flags.values())), call("SUBSTR", self.engine.join(pieces), 3))])

    def _decision(self) -> Expression:
        model = self.model
        branches = [(self.meets(knock_out.when), "decline") for knock_out in model.policy.knock_outs]
        branches.append((_present(exp.column("flags")), "refer"))
        if isinstance(model, CardModel):
            branches.append((self.result >= model.cutoffs.approve_from, "approve"))
            if model.cutoffs.refer_from < model.cutoffs.approve_from:
                branches.append((self.result >= model.cutoffs.refer_from, "refer"))
        else:
            for decision in ("approve", "refer"):
                if rules := [n for n, ruling in enumerate(model.rulings, 1) if ruling.decision == decision]:
                    branches.append((self.result.isin(*rules), decision))
        return case(branches, "decline")

    def _reasons(self) -> Expression:
        """Every reason that applies, in order, each followed by the separator."""
        every = causes(self.model)

        def pieces(stage: Stage) -> list[Expression]:
            return [self._reason(cause) for cause in every if cause.stage == stage]

        merit = self.engine.join(pieces("merit"))
        if reserve := pieces("reserve"):
            merit = call("COALESCE", call("NULLIF", merit, ""), self.engine.join(reserve))
        unflagged, decision = exp.column("flags").is_(exp.null()), exp.column("decision")
        short = unflagged
        if isinstance(self.model, CardModel):
            short = unflagged.and_(self.result < self.model.cutoffs.approve_from)
        own = case([(short, merit), (decision.eq("refer"), self.engine.join(pieces("unknown")))])
        return case([(decision.neq("approve"), self.engine.join([*pieces("knock_out"), own]))], "")

    def _reason(self, cause: Cause) -> Expression:
        test = self.meets(cause.when) if cause.rule is None else self.result.eq(cause.rule)
        return case([(test, self.engine.text(cause.text + self.separator))])

    def _by_score(self, model: CardModel) -> tuple[Expression, Expression]:
        scale = model.card.scale
        above = exp.paren(cast(self.result, "DOUBLE") - exp.paren(number(scale.even)))
        log_odds = self.engine.clamp(exp.Div(this=above, expression=number(scale.factor), typed=True), 700)
        probability = exp.Div(this=number(1), expression=exp.paren(1 + call("EXP", log_odds)), typed=True)
        *grades, worst = model.policy.grades
        floors = [(self.result >= grade.from_score, self.engine.text(grade.name)) for grade in grades]
        return probability, case(floors, self.engine.text(worst.name))

    def _by_rule(self, model: TreeModel) -> tuple[Expression, Expression]:
        tests = [self.result.eq(rule.number) for rule in model.tree.rules]
        grades = [self.engine.text(ruling.grade) for ruling in model.rulings]
        probability = case(zip(tests, map(number, rule_probabilities(model)), strict=True))
        return cast(probability, "DOUBLE"), case(zip(tests, grades, strict=True))
