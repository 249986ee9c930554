"""A model as DMN 1.3 decision tables.

One table for each input places its value in a numbered band. Every later table lists bands, so none depends on how an
engine compares null. The expressions keep to the small part of FEEL that all engines share.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from xml.etree.ElementTree import Element

from scorecard.export import plan
from scorecard.export.bands import band_name, in_order
from scorecard.export.markup import document, tag
from scorecard.export.plan import REASONS, Cause, Test
from scorecard.model.cells import Cell, Grid
from scorecard.model.condition import Condition, Range
from scorecard.model.model import CardModel, Model, TreeModel
from scorecard.release import VERSION
from scorecard.values.names import key

Row = tuple[Mapping[str, str], str]  # a test for each variable that matters, and the answer
KEYWORDS = (
    "and|between|date|duration|else|every|external|false|for|function|if|in|instance|not|null|of|or|return|satisfies|"
    "some|then|time|true|count|exp|floor|lower|case|replace|string|substring"
)
PLAIN_NAME = re.compile(rf"(?!({KEYWORDS})$)[A-Za-z][A-Za-z0-9_]*")
EMPTY = '<= ""'  # the test for an empty text, in a form that every engine reads
ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"})


@dataclass(frozen=True)
class Decision:
    """A table, or a formula if it has no rows."""

    name: str
    type: str
    needs: tuple[str, ...]
    rows: tuple[Row, ...] = ()
    hit_policy: str = "FIRST"
    formula: str = ""


def to_dmn(model: Model) -> str:
    writer = _Writer(model)
    decisions = list(writer.decisions())
    ids = {name: f"input_{at}" for at, name in enumerate(writer.variables.values(), 1)}
    ids |= {decision.name: f"decision_{at}" for at, decision in enumerate(decisions, 1)}
    types = {decision.name: decision.type for decision in decisions}
    inputs = [
        tag("inputData", tag("variable", name=name, typeRef="Any"), id=ids[name], name=name, label=column)
        for column, name in writer.variables.items()
    ]
    root = tag(
        "definitions",
        tag("description", plan.title(model)),
        *inputs,
        *(_element(decision, ids, types) for decision in decisions),
        _layout(decisions, ids),
        xmlns="https://www.omg.org/spec/DMN/20191111/MODEL/",
        id=f"policy_{model.version}",
        name=f"Lending policy {model.kind} {model.version}" + " (draft)" * bool(model.draft),
        namespace=f"urn:scorecard:{model.version}",
        exporter="scorecard",
        exporterVersion=VERSION,
    )
    root.set("xmlns:dmndi", "https://www.omg.org/spec/DMN/20191111/DMNDI/")
    root.set("xmlns:dc", "http://www.omg.org/spec/DMN/20180521/DC/")
    root.set("xmlns:di", "http://www.omg.org/spec/DMN/20180521/DI/")
    return document(root)


def _element(decision: Decision, ids: dict[str, str], types: dict[str, str]) -> Element:
    id = ids[decision.name]
    needs = [
        tag(
            "informationRequirement",
            tag("requiredDecision" if name in types else "requiredInput", href=f"#{ids[name]}"),
            id=f"{id}_needs_{ids[name]}",
        )
        for name in decision.needs
    ]
    logic = _table_element(decision, types) if decision.rows else _holding("literalExpression", decision.formula)
    logic.set("id", f"{id}_logic")
    variable = tag("variable", name=decision.name, typeRef=decision.type)
    return tag("decision", variable, *needs, logic, id=id, name=decision.name)


def _table_element(decision: Decision, types: dict[str, str]) -> Element:
    tested = [name for name in decision.needs if any(name in tests for tests, _ in decision.rows)]
    columns = [tag("input", _holding("inputExpression", name, types.get(name)), label=name) for name in tested]
    rules = [
        tag("rule", *(_holding("inputEntry", tests.get(name, "-")) for name in tested), _holding("outputEntry", answer))
        for tests, answer in decision.rows
    ]
    # Camunda 7 passes a result on by its name, and pyDMNrules by its label.
    type = "string" if decision.type == "Any" else decision.type
    output = tag("output", name=decision.name, label=decision.name, typeRef=type)
    return tag("decisionTable", *columns, output, *rules, hitPolicy=decision.hit_policy)


def _holding(element: str, text: str, type: str | None = None) -> Element:
    return tag(element, tag("text", text), typeRef=type)


def _layout(decisions: Sequence[Decision], ids: dict[str, str]) -> Element:
    """Modelling tools show nothing without a diagram. Each decision stands one column right of all that it needs."""
    needs = {decision.name: decision.needs for decision in decisions}
    places: dict[str, tuple[int, int]] = {}
    drawn = []
    for name, id in ids.items():
        x = 260 + max((places[other][0] for other in needs.get(name, ())), default=-220)
        y = 40 + 80 * sum(place[0] == x for place in places.values())
        places[name] = x, y
        drawn.append(tag("dmndi:DMNShape", tag("dc:Bounds", x=x, y=y, width=180, height=56), dmnElementRef=id))
        for other in needs.get(name, ()):
            ends = (
                tag("di:waypoint", x=places[other][0] + 180, y=places[other][1] + 28),
                tag("di:waypoint", x=x, y=y + 28),
            )
            drawn.append(tag("dmndi:DMNEdge", *ends, dmnElementRef=f"{id}_needs_{ids[other]}"))
    return tag("dmndi:DMNDI", tag("dmndi:DMNDiagram", *drawn))


def _feel(value: str | float) -> str:
    """FEEL 1.3 has no exponents."""
    return f'"{value.translate(ESCAPES)}"' if isinstance(value, str) else f"{Decimal(plan.numeral(value)):f}"


def _unary(test: Test) -> str:
    values = ",".join(map(_feel, test.values))
    return values if test.operator == "in" else f"{test.operator} {values}"


def _holds(cell: Cell) -> str:
    """The test for a range, a category or a special code."""
    if not isinstance(cell.value, Range):
        return _feel(key(cell.value) if isinstance(cell.value, str) else cell.value or 0)
    match plan.limits(cell.value):
        case [(above, low), (below, high)]:
            return f"{'[' if above == '>=' else '('}{_feel(low)}..{_feel(high)}{']' if below == '<=' else ')'}"
        case [(operator, end)]:
            return f"{operator} {_feel(end)}"
    return "< 0,>= 0"


def _table(name: str, type: str, rows: Iterable[Row], hit_policy: str = "FIRST", also: Sequence[str] = ()) -> Decision:
    """`also` names the variables that only the answers use. A table that tests nothing is just its first answer."""
    rows = tuple(rows)
    tested = tuple(dict.fromkeys(variable for tests, _ in rows for variable in tests))
    if not tested:
        return Decision(name, type, tuple(also), formula=f"[{rows[0][1]}]" if type == "Any" else rows[0][1])
    return Decision(name, type, (*tested, *also), rows, hit_policy)


class _Writer:
    def __init__(self, model: Model) -> None:
        self.model, self.grids, self.handles = model, model.grids(), plan.handles(model)
        self.bands = {
            name: [f"{at}: {band_name(cell, grid.input, 'en')}" for at, cell in enumerate(grid.cells, 1)]
            for name, grid in self.grids.items()
        }
        self.variables = {
            name: name if PLAIN_NAME.fullmatch(name) else plan.free(f"{self.handles[name]}_input", self.grids)
            for name in self.grids
        }
        self.result = self.own(model.result_name)

    def own(self, name: str) -> str:
        return plan.free(name, self.variables.values())

    def name(self, column: str, role: str) -> str:
        return self.own(f"{self.handles[column]}_{role}")

    def decisions(self) -> Iterator[Decision]:
        model, flags = self.model, self.own("flags")
        for grid in self.grids.values():
            yield from self._bands(grid)
        yield from self._card(model) if isinstance(model, CardModel) else self._tree(model)
        better, worst = plan.grades(model)
        by_grade = [({self.result: _unary(test)}, _feel(grade)) for test, grade in better]
        yield _table(self.own("grade"), "string", [*by_grade, ({}, _feel(worst))])
        yield from self._flags()
        merits = [({flags: "null", self.result: _unary(test)}, _feel(then)) for test, then in plan.merits(model)]
        knock_outs = [
            (self._meets(knock_out.when, as_given=True), '"decline"') for knock_out in model.policy.knock_outs
        ]
        rest = [({flags: "null"}, '"decline"'), ({}, '"refer"')]
        yield _table(self.own("decision"), "string", [*knock_outs, *merits, *rest])
        yield from self._reasons()

    def _meets(self, conditions: Iterable[Condition], as_given: bool = False) -> dict[str, str]:
        held: dict[str, list[str]] = {}
        for condition in conditions:
            name, met = condition.column, self.grids[condition.column].matches(condition, as_given=as_given)
            kept = held.get(name, self.bands[name])
            held[name] = [band for band, meets in zip(self.bands[name], met, strict=True) if meets and band in kept]
        # No band is null, so that test stands for a condition that nothing meets.
        return {self.name(name, "band"): ",".join(map(_feel, bands)) or "null" for name, bands in held.items()}

    def _bands(self, grid: Grid) -> Iterator[Decision]:
        column = grid.input.name
        raw, band = self.variables[column], self.name(column, "band")
        *named, blank, rest = map(_feel, self.bands[column])
        whole = self.name(column, "is_whole")
        rows: list[Row] = [({raw: "null"}, blank)]
        if grid.input.kind == "category":
            value = self.name(column, "value")
            text = f'lower case(replace(string({raw}), "^[ \\t\\r\\n]+|[ \\t\\r\\n]+$", ""))'
            yield _table(value, "string", [({raw: "null"}, "null"), ({}, text)])
            rows.append(({value: EMPTY}, blank))
        else:
            # Some engines would go on to compare a text with a number.
            value, readable = raw, self.name(column, "is_number")
            yield Decision(readable, "boolean", (raw,), formula=f"{raw} instance of number")
            rows.append(({readable: "false"}, rest))
            if any(cell.state == "fraction" for cell in grid.cells):
                yield _table(
                    whole, "boolean", [({readable: "false"}, "false"), ({}, f"floor({raw}) = {raw}")], also=[raw]
                )
        for at, cell in in_order(grid):
            if cell.value is not None:
                rows.append(({value: _holds(cell)} | ({whole: "false"} if cell.state == "fraction" else {}), named[at]))
        yield _table(band, "string", [*rows, ({}, rest)])
        unknown = [(cell, name) for cell, name in zip(grid.cells, self.bands[column], strict=True) if not cell.known]
        flags = [({band: _feel(name)}, _feel(f"; {column}: {cell.flag}")) for cell, name in unknown]
        yield _table(self.name(column, "flag"), "string", [*flags, ({}, '""')])

    def _card(self, model: CardModel) -> Iterator[Decision]:
        card = model.card
        points = tuple(self.name(part.column, "points") for part in card.characteristics)
        for name, part in zip(points, card.characteristics, strict=True):
            yield _table(
                name, "number", [(self._meets([line.when]), str(line.points)) for line in part.lines], "UNIQUE"
            )
        yield Decision(self.result, "number", points, formula=" + ".join([str(card.base), *points]))
        formula = f"1 / (1 + exp(({self.result} - ({_feel(card.scale.even)})) / {_feel(card.scale.factor)}))"
        yield Decision(self.own("probability_bad"), "number", (self.result,), formula=formula)

    def _tree(self, model: TreeModel) -> Iterator[Decision]:
        rules = [(self._meets(rule.conditions), str(rule.number)) for rule in model.tree.rules]
        yield _table(self.result, "number", rules, "UNIQUE")
        shares = [({self.result: str(rule)}, _feel(p)) for rule, p in enumerate(plan.rule_probabilities(model), 1)]
        yield _table(self.own("probability_bad"), "number", shares, "UNIQUE")

    def _flags(self) -> Iterator[Decision]:
        each, joined = tuple(self.name(column, "flag") for column in self.grids), self.own("flag_list")
        yield Decision(joined, "string", each, formula=" + ".join(each) or '""')
        yield _table(self.own("flags"), "string", [({joined: EMPTY}, "null"), ({}, f"substring({joined}, 3)")])

    def _reasons(self) -> Iterator[Decision]:
        """`reason_stage` says which reasons follow the knock-outs'. A last null keeps the list from being empty."""
        every = plan.causes(self.model)
        stage, reasons, clear = self.own("reason_stage"), self.own("reason_list"), {self.own("flags"): "null"}
        approving = [test for test, then in plan.merits(self.model) if then == "approve"]
        stages: list[Row] = [(clear | {self.result: _unary(test)}, '"none"') for test in approving]
        if any(cause.stage == "reserve" for cause in every):
            stages += [(clear | self._applies(cause), '"merit"') for cause in every if cause.stage == "merit"]
            stages.append((clear, '"reserve"'))
        else:
            stages.append((clear, '"merit"'))
        yield _table(stage, "string", [*stages, ({self.own("decision"): '"refer"'}, '"unknown"'), ({}, '"none"')])
        rows = [
            (
                ({} if cause.stage == "knock_out" else {stage: _feel(cause.stage)}) | self._applies(cause),
                _feel(cause.text),
            )
            for cause in every
        ]
        yield _table(reasons, "Any", [*rows, ({}, "null")], "RULE ORDER")
        length = self.own("reason_list_length")
        yield Decision(length, "number", (reasons,), formula=f"count({reasons})")
        for place, name in enumerate(REASONS, 1):
            yield _table(
                self.own(name),
                "string",
                [({length: f"> {place}"}, f"{reasons}[{place}]"), ({}, "null")],
                also=[reasons],
            )

    def _applies(self, cause: Cause) -> dict[str, str]:
        return ({self.result: str(cause.rule)} if cause.rule else {}) | self._meets(cause.when, cause.as_given)
