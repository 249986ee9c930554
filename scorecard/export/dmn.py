"""A model as DMN 1.3 decision tables.

One table for each input places its value in a numbered band. Every later table lists bands, so none depends on how an
engine compares null. The expressions keep to the small part of FEEL that all engines share.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from xml.etree.ElementTree import Element

from scorecard.export.markup import document, tag
from scorecard.export.names import free, numeral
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
from scorecard.model.derive import asked
from scorecard.model.model import Model
from scorecard.release import VERSION
from scorecard.values.days import ISO_DATE

DmnRule = tuple[Mapping[str, str], str]  # a test for each variable that matters, and the answer
KEYWORDS = (
    "and|between|date|duration|else|every|external|false|for|function|if|in|instance|not|null|of|or|return|satisfies|"
    "some|then|time|true|count|exp|floor|lower|case|replace|string|substring|matches|days"
)
PLAIN_NAME = re.compile(rf"(?!({KEYWORDS})$)[A-Za-z][A-Za-z0-9_]*")
EMPTY = '<= ""'  # the test for an empty text, in a form that every engine reads
CHECKS = {"unreadable": "is_number", "fraction": "is_whole"}
ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"})


@dataclass(frozen=True)
class DmnDecision:
    """A table, or a formula if it has no rows."""

    name: str
    type: str
    needs: tuple[str, ...]
    rows: tuple[DmnRule, ...] = ()
    hit_policy: str = "FIRST"
    formula: str = ""


def to_dmn(model: Model, *, points: bool = False) -> str:
    printer = DmnPrinter(Program(model, points=points))
    decisions = list(printer.decisions())
    ids = {name: f"input_{at}" for at, name in enumerate(printer.variables.values(), 1)}
    ids |= {decision.name: f"decision_{at}" for at, decision in enumerate(decisions, 1)}
    types = {decision.name: decision.type for decision in decisions}
    inputs = [
        tag("inputData", tag("variable", name=name, typeRef="Any"), id=ids[name], name=name, label=column)
        for column, name in printer.variables.items()
    ]
    root = tag(
        "definitions",
        tag("description", printer.program.title),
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


def _element(decision: DmnDecision, ids: dict[str, str], types: dict[str, str]) -> Element:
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


def _table_element(decision: DmnDecision, types: dict[str, str]) -> Element:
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


def _layout(decisions: Sequence[DmnDecision], ids: dict[str, str]) -> Element:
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


def _feel(value: str | float | None) -> str:
    """FEEL 1.3 has no exponents."""
    if value is None:
        return "null"
    return f'"{value.translate(ESCAPES)}"' if isinstance(value, str) else f"{Decimal(numeral(value)):f}"


def _trimmed(variable: str) -> str:
    return f'replace(string({variable}), "^[ \\t\\r\\n]+|[ \\t\\r\\n]+$", "")'


def _table(
    name: str, type: str, rows: Iterable[DmnRule], hit_policy: str = "FIRST", also: Sequence[str] = ()
) -> DmnDecision:
    """`also` names the variables that only the answers use. A table that tests nothing is just its first answer."""
    rows = tuple(rows)
    tested = tuple(dict.fromkeys(variable for tests, _ in rows for variable in tests))
    if not tested:
        return DmnDecision(name, type, tuple(also), formula=f"[{rows[0][1]}]" if type == "Any" else rows[0][1])
    return DmnDecision(name, type, (*tested, *also), rows, hit_policy)


class DmnPrinter:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.variables = {
            name: name if PLAIN_NAME.fullmatch(name) else free(f"{program.stems[name]}_input", program.stems)
            for name in (input.name for input in asked(program.model.inputs))
        }

    def variable(self, name: str) -> str:
        """A number is tested as it is given, with no decision to read it."""
        step = self.program.steps.get(name)
        if isinstance(step, Read) and step.input.kind == "number":
            return self.variables[step.input.name]
        return free(name, self.variables.values())

    def decisions(self) -> Iterator[DmnDecision]:
        for step in self.program.steps.values():
            yield from self._decisions(step, self.variable(step.name), tuple(map(self.variable, needs(step))))

    def _decisions(self, step: Step, name: str, needed: tuple[str, ...]) -> Iterator[DmnDecision]:
        match step:
            case Read():
                yield from self._read(step, name)
            case Calculate(_, term, when):
                worked: list[DmnRule] = [(dict([self._entry(when)]), self._arithmetic(term)), ({}, "0")]
                yield _table(name, "number", worked, also=needed[1:])
            case Round():
                exact, scale = needed[0], _feel(step.scale)
                up, down = (f"floor({_feel(HALF)} {sign} {exact} * {scale}) / {scale}" for sign in "+-")
                yield _table(name, "number", [({exact: "< 0"}, f"0 - {down}"), ({}, up)])
            case DecisionTable(_, rows, unique):
                kind = "string" if step.is_text else "number"
                yield _table(name, kind, map(self._rule, rows), "UNIQUE" if unique else "FIRST")
            case Sum(_, start):
                yield DmnDecision(name, "number", needed, formula=" + ".join([str(start), *needed]))
            case Logistic(_, _, even, factor):
                formula = f"1 / (1 + exp(({needed[0]} - ({_feel(even)})) / {_feel(factor)}))"
                yield DmnDecision(name, "number", needed, formula=formula)
            case Join():
                joined = self.variable(f"{step.name}_joined")
                yield DmnDecision(joined, "string", needed, formula=" + ".join(needed) or '""')
                yield _table(name, "string", [({joined: EMPTY}, "null"), ({}, f"substring({joined}, 3)")])
            case Picks(_, names, rows):  # a last null keeps the list from being empty
                yield _table(name, "Any", [*map(self._rule, rows), ({}, "null")], "RULE ORDER")
                yield DmnDecision(
                    length := self.variable(f"{step.name}_length"), "number", (name,), formula=f"count({name})"
                )
                for place, pick in enumerate(names, 1):
                    picked: list[DmnRule] = [({length: f"> {place}"}, f"{name}[{place}]"), ({}, "null")]
                    yield _table(self.variable(pick), "string", picked, also=[name])

    def _read(self, step: Read, name: str) -> Iterator[DmnDecision]:
        raw = self.variables[step.input.name]
        if step.input.kind == "category":
            trimmed = f"lower case({_trimmed(raw)})"
            yield _table(text := self.variable(f"{step.name}_text"), "string", [({raw: "null"}, '""'), ({}, trimmed)])
            yield _table(name, "string", [({text: EMPTY}, "null"), ({}, text)])
            return
        if step.input.kind == "date":
            yield from self._date(step, name, raw)
            return
        # Some engines would go on to compare a text with a number.
        readable, whole = (self.variable(f"{step.name}_{check}") for check in CHECKS.values())
        yield DmnDecision(readable, "boolean", (raw,), formula=f"{raw} instance of number")
        if step.input.is_count:
            yield _table(whole, "boolean", [({readable: "false"}, "false"), ({}, f"floor({raw}) = {raw}")], also=[raw])

    def _date(self, step: Read, name: str, raw: str) -> Iterator[DmnDecision]:
        text, readable = self.variable(f"{step.name}_text"), self.variable(f"{step.name}_{CHECKS['unreadable']}")
        yield _table(text, "string", [({raw: "null"}, '""'), ({}, _trimmed(raw))])
        yield DmnDecision(readable, "boolean", (text,), formula=f"matches({text}, {_feel(ISO_DATE)})")
        days = f'(date(substring({text}, 1, 10)) - date("1970-01-01")).days'
        yield _table(name, "number", [({text: EMPTY}, "null"), ({readable: "false"}, "0"), ({}, days)])

    def _arithmetic(self, term: Term) -> str:
        if not isinstance(term, Operation):
            return self.variable(term) if isinstance(term, str) else f"({_feel(term)})" if term < 0 else _feel(term)
        left, right = self._arithmetic(term.left), self._arithmetic(term.right)
        return f"({right} - {left})" if term.operator == "days" else f"({left} {term.operator} {right})"

    def _rule(self, row: Row) -> DmnRule:
        return dict(map(self._entry, row.tests)), _feel(row.then)

    def _entry(self, test: Test) -> tuple[str, str]:
        if test.operator in CHECKS:
            return self.variable(f"{test.step}_{CHECKS[test.operator]}"), "false"
        # No band is null, so that test also stands for a condition that nothing meets.
        values = ",".join(map(_feel, test.values)) or "null"
        return self.variable(test.step), values if test.operator in ("in", "missing") else f"{test.operator} {values}"
