"""A model as PMML 4.4: a Scorecard or a TreeModel, whose output fields add the rest of the policy.

Inputs keep their own names. PMML has one namespace for all fields, so a field of ours gives way with an underscore.
"""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from xml.etree.ElementTree import Element

from scorecard.export import plan
from scorecard.export.markup import document, tag
from scorecard.export.plan import REASONS, Cause, Stage, Test
from scorecard.model.card import Characteristic
from scorecard.model.cells import Grid
from scorecard.model.condition import Condition
from scorecard.model.inputs import Input
from scorecard.model.model import CardModel, Model, TreeModel
from scorecard.model.policy import Yardstick
from scorecard.model.tree import Leaf, Split
from scorecard.release import VERSION
from scorecard.values.names import key

Term = Element | str | float
UNREADABLE = sys.float_info.max  # stands in for an invalid number, since not every engine reads infinity
OPERATORS = {">=": "greaterOrEqual", ">": "greaterThan", "<": "lessThan", "<=": "lessOrEqual"}
OPERATORS |= {"missing": "isMissing", "present": "isNotMissing"}
TYPES = {"number": ("double", "continuous"), "category": ("string", "categorical")}
# pypmml reads an empty constant as "null", and loses all that comes before one of these characters.
FRAGILE = re.compile(r"^$|[][&<>\r\n\t\U00010000-\U0010ffff]")


def to_pmml(model: Model) -> str:
    writer = _Writer(model)
    application = tag("Application", name="scorecard", version=VERSION)
    header = tag("Header", application, description=plan.title(model), modelVersion=model.version)
    fields = [*map(_data_field, model.inputs), _field("DataField", writer.own("prediction"), "number")]
    body = writer.scorecard(model) if isinstance(model, CardModel) else writer.tree(model)
    dictionary = tag("DataDictionary", *fields, numberOfFields=len(fields))
    return document(tag("PMML", header, dictionary, body, xmlns="http://www.dmg.org/PMML-4_4", version="4.4"))


def _field(element: str, name: str, kind: str, *children: Element, **attributes: str | None) -> Element:
    data_type, optype = TYPES.get(kind, (kind, "continuous"))
    return tag(element, *children, name=name, optype=optype, dataType=data_type, **attributes)


def _data_field(input: Input) -> Element:
    blanks = [tag("Value", value=text, property="missing") for text in ("", "NaN") if input.kind == "number"]
    return _field("DataField", input.name, input.kind, *blanks, displayName=input.label)


def _term(term: Term) -> Element:
    if isinstance(term, Element):
        return term
    if isinstance(term, str) and FRAGILE.search(term):
        # An attribute is safe: the default of an "if" that never has a value.
        return _apply("if", _truth(False), "never", defaultValue=term)
    if isinstance(term, str):
        return tag("Constant", term, dataType="string")
    return tag("Constant", plan.numeral(term), dataType="integer" if isinstance(term, int) else "double")


def _apply(function: str, *terms: Term, **attributes: str) -> Element:
    return tag("Apply", *map(_term, terms), function=function, **attributes)


def _over(function: str, terms: Sequence[Element], nothing: Element) -> Element:
    """A function of two or more terms, applied to any number of them."""
    return _apply(function, *terms) if len(terms) > 1 else terms[0] if terms else nothing


def _joined(terms: Sequence[Element]) -> Element:
    return _over("concat", terms, _term(""))


def _first(branches: Sequence[tuple[Element, Term]], otherwise: Term | None = None) -> Element:
    """The value of the first test that is true. With no `otherwise`, the rest are missing."""
    result = [] if otherwise is None else [_term(otherwise)]
    for test, value in reversed(branches):
        result = [_apply("if", test, value, *result)]
    return result[0]


def _where(field: Element, then: Term, otherwise: Term | None = None) -> Element:
    """Most functions refuse a missing field, so they are applied only where it is present."""
    return _first([(_apply("isNotMissing", field), then)], otherwise)


def _holds(field: Element, test: Test) -> Element:
    """A test as an expression, which is never missing itself."""
    if test.operator == "fraction":
        return _where(field, _apply("greaterThan", _apply("modulo", _apply("abs", field), 1.0), 0.0), _truth(False))
    if not test.values:
        return _apply(OPERATORS[test.operator], field)
    function = OPERATORS.get(test.operator, "isIn")
    return _where(field, _apply(function, field, *test.values), _truth(False))


def _truth(truth: bool) -> Element:
    return tag("Constant", str(truth).lower(), dataType="boolean")


def _compound(operator: str, predicates: Sequence[Element]) -> Element:
    if len(predicates) > 1:
        return tag("CompoundPredicate", *predicates, booleanOperator=operator)
    return predicates[0] if predicates else tag("False")


def _predicate(field: str, test: Test) -> Element:
    """Sets are written as equalities, because engines disagree on how an Array holds quotes."""
    operator = OPERATORS.get(test.operator, "equal")
    values = test.values or (None,)
    return _compound("or", [tag("SimplePredicate", field=field, operator=operator, value=value) for value in values])


class _Writer:
    def __init__(self, model: Model) -> None:
        self.model, self.grids, self.handles = model, model.grids(), plan.handles(model)
        self.separator = plan.separator(model)
        self.result = self.ref(model.result_name)

    def own(self, name: str) -> str:
        return plan.free(name, self.grids)

    def name(self, column: str, role: str) -> str:
        return self.own(f"{self.handles[column]}_{role}")

    def ref(self, name: str) -> Element:
        return tag("FieldRef", field=self.own(name))

    def scorecard(self, model: CardModel) -> Element:
        card = model.card
        parts = [
            self._characteristic(part, yardstick, getattr(yardstick, model.reason_method))
            for part, yardstick in zip(card.characteristics, model.yardsticks, strict=True)
        ]
        if not parts:
            everyone = tag("Attribute", tag("True"), partialScore=0, reasonCode="none")
            parts = [tag("Characteristic", everyone, name="everyone", baselineScore=0)]
        log_odds = _apply("/", _apply("-", self.result, card.scale.even), card.scale.factor)
        probability = _apply("/", 1.0, _apply("+", 1.0, _apply("exp", _apply("min", log_odds, 700.0))))
        results = [
            self._output("score", "integer", feature="predictedValue"),
            self._output("probability_bad", "number", probability),
        ]
        codes = [
            self._output(f"reason_code_{rank}", "category", feature="reasonCode", rank=str(rank))
            for rank in range(1, len(REASONS) + 1)
        ]
        return tag(
            "Scorecard",
            *self._preamble(results, codes),
            tag("Characteristics", *parts),
            functionName="regression",
            initialScore=card.base,
            useReasonCodes="true",
            reasonCodeAlgorithm="pointsBelow",
            baselineMethod="mean" if model.reason_method == "everyone" else "other",
        )

    def tree(self, model: TreeModel) -> Element:
        rules, questions = enumerate(plan.rule_probabilities(model), 1), count(1)

        def node(at: Split | Leaf, predicate: Element) -> Element:
            if isinstance(at, Leaf):
                number, probability = next(rules)
                return tag("Node", predicate, id=number, score=probability, recordCount=sum(at.counts))
            name = f"question_{next(questions)}"
            return tag("Node", predicate, *(node(b.then, self._predicate(b.when)) for b in at.branches), id=name)

        results = [
            self._output("rule", "integer", feature="entityId"),
            self._output("probability_bad", "number", feature="predictedValue"),
        ]
        return tag("TreeModel", *self._preamble(results), node(model.tree.root, tag("True")), functionName="regression")

    def _characteristic(self, part: Characteristic, yardstick: Yardstick, baseline: float) -> Element:
        """The line for unknown values is repeated as the catch-all that some engines ask for."""
        lines = list(zip(part.lines, yardstick.wording, strict=True))
        rows = [
            (self._predicate(when), line.points, text)
            for line, wording in lines
            for when, text in self.model.policy.worded(line.when, wording)
        ]
        rows += [(tag("True"), line.points, text) for line, text in lines if line.when.unknown]
        attributes = (tag("Attribute", test, partialScore=points, reasonCode=text) for test, points, text in rows)
        return tag("Characteristic", *attributes, name=part.column, baselineScore=baseline)

    def _predicate(self, condition: Condition) -> Element:
        ways = [[_predicate(self.name(condition.column, t.field), t) for t in way] for way in plan.ways(condition)]
        return _compound("or", [_compound("and", way) for way in ways])

    def _meets(self, conditions: Iterable[Condition], as_given: bool = False) -> Element:
        def way(column: str, tests: list[Test]) -> Element:
            return _over("and", [_holds(self._working(column, test.field), test) for test in tests], _truth(True))

        each = [
            _over("or", [way(c.column, tests) for tests in plan.ways(c, as_given)], _truth(False)) for c in conditions
        ]
        return _over("and", each, _truth(True))

    def _working(self, column: str, role: str) -> Element:
        return tag("FieldRef", field=self.name(column, role))

    def _preamble(self, first: list[Element], last: Sequence[Element] = ()) -> Iterator[Element]:
        invalid = {"number": {"invalidValueTreatment": "asValue", "invalidValueReplacement": repr(UNREADABLE)}}
        inputs = [
            tag("MiningField", name=input.name, **invalid.get(input.kind, {"invalidValueTreatment": "asIs"}))
            for input in self.model.inputs
        ]
        yield tag("MiningSchema", *inputs, tag("MiningField", name=self.own("prediction"), usageType="target"))
        yield tag("Output", *first, *self._policy(), *last)
        derived = [field for grid in self.grids.values() for field in self._derived(grid)]
        yield tag("LocalTransformations", *derived, *self._flags())

    def _derived(self, grid: Grid) -> Iterator[Element]:
        input, (blank, rest) = grid.input, grid.cells[-2:]
        value, raw = self._working(input.name, "value"), tag("FieldRef", field=input.name)

        def field(role: str, kind: str, expression: Element) -> Element:
            return _field("DerivedField", self.name(input.name, role), kind, expression)

        if input.kind == "category":
            text = _apply("lowercase", _apply("trimBlanks", raw))
            yield field("value", "category", _where(raw, _first([(_apply("notEqual", text, ""), text)])))
            odd = [(_apply("isNotIn", value, *map(key, input.levels)) if input.levels else _truth(True), rest.flag)]
        else:
            yield field("value", "number", raw)
            tests = [_apply("lessThan", _apply("abs", value), UNREADABLE)]
            tests += [_apply("notEqual", value, float(special.code)) for special in input.specials]
            yield field("given", "number", _where(value, _first([(_over("and", tests, _truth(True)), value)])))
            odd = [(_holds(self._working(input.name, t.field), t), flag) for t, flag in plan.number_flags(grid)]
            odd.append((_apply("greaterOrEqual", _apply("abs", value), UNREADABLE), rest.flag))
        yield field("flag", "category", _where(value, _first(odd), None if blank.known else blank.flag))
        if input.kind == "number":
            unflagged = _apply("isMissing", self._working(input.name, "flag"))
            yield field("amount", "number", _first([(unflagged, self._working(input.name, "given"))]))

    def _flags(self) -> Iterator[Element]:
        flags = {name: self._working(name, "flag") for name in self.grids}
        pieces = [_where(flag, _apply("concat", f"; {name}: ", flag), "") for name, flag in flags.items()]
        yield _field("DerivedField", self.own("flag_list"), "category", _joined(pieces))

    def _output(
        self, name: str, kind: str, *expression: Element, feature: str = "transformedValue", **attributes: str
    ) -> Element:
        return _field("OutputField", self.own(name), kind, *expression, feature=feature, **attributes)

    def _policy(self) -> Iterator[Element]:
        model, flagged = self.model, _apply("notEqual", self.ref("flag_list"), "")
        better, worst = plan.grades(model)
        yield self._output("grade", "category", _first([(_holds(self.result, t), g) for t, g in better], worst))
        branches = [(self._meets(knock_out.when, as_given=True), "decline") for knock_out in model.policy.knock_outs]
        branches += [(flagged, "refer"), *((_holds(self.result, test), then) for test, then in plan.merits(model))]
        yield self._output("decision", "category", _first(branches, "decline"))
        yield from self._reasons(flagged)
        flags = _apply("replace", self.ref("flag_list"), "^; ", "")
        yield self._output("flags", "category", _first([(flagged, flags)]))

    def _reasons(self, flagged: Element) -> Iterator[Element]:
        """PMML has no lists, so all the reasons that apply are joined into one text, and then taken apart."""
        every, mark = plan.causes(self.model), self.separator

        def stage(name: Stage) -> Element:
            return _joined([self._reason(cause) for cause in every if cause.stage == name])

        yield self._output("merit_list", "category", stage("merit"), isFinalResult="false")
        merit = self.ref("merit_list")
        referred = _apply("equal", self.ref("decision"), "refer")
        branches: list[tuple[Element, Term]] = [(flagged, _first([(referred, stage("unknown"))], ""))]
        branches += [(_holds(self.result, test), "") for test, then in plan.merits(self.model) if then == "approve"]
        own = _first([*branches, (_apply("notEqual", merit, ""), merit)], stage("reserve"))
        padded = _apply("concat", stage("knock_out"), own, mark * len(REASONS))
        yield self._output("reason_list", "category", padded, isFinalResult="false")
        for place, name in enumerate(REASONS):
            pattern = f"(?s)^(.*?{re.escape(mark)}){{{place}}}(.*?){re.escape(mark)}.*$"
            reason = _apply("replace", self.ref("reason_list"), pattern, "$2")
            yield self._output(name, "category", _first([(_apply("notEqual", reason, ""), reason)]))

    def _reason(self, cause: Cause) -> Element:
        tests = [_apply("equal", self.result, cause.rule)] if cause.rule else []
        tests += [self._meets(cause.when, cause.as_given)] if cause.when else []
        return _first([(_over("and", tests, _truth(True)), cause.text + self.separator)], "")
