"""A model as PMML 4.4: a Scorecard or a TreeModel, whose output fields add the rest of the policy.

Inputs keep their own names. PMML has one namespace for all fields, so a field of ours gives way with an underscore.
"""

import re
import sys
from collections.abc import Iterator, Sequence
from itertools import count
from xml.etree.ElementTree import Element

import numpy as np

from scorecard.export.markup import document, tag
from scorecard.export.names import free, numeral
from scorecard.export.program import REASONS, Program
from scorecard.export.steps import Calculate, DecisionTable, Join, Logistic, Picks, Read, Round, Row, Step, Sum, Test
from scorecard.model import arithmetic
from scorecard.model.card import Characteristic
from scorecard.model.condition import Condition
from scorecard.model.derive import asked
from scorecard.model.inputs import Input
from scorecard.model.model import CardModel, Model, TreeModel
from scorecard.model.policy import ReasonBaseline
from scorecard.model.tree import Leaf, Split
from scorecard.release import VERSION
from scorecard.values.days import ISO_DATE

Term = Element | str | float
UNREADABLE = sys.float_info.max  # stands in for an invalid number, since not every engine reads infinity
OPERATORS = {">=": "greaterOrEqual", ">": "greaterThan", "<": "lessThan", "<=": "lessOrEqual"}
OPERATORS |= {"in": "isIn", "missing": "isMissing"}
TYPES = {"number": ("double", "continuous"), "category": ("string", "categorical")}
TYPES["date"] = TYPES["category"]
# pypmml reads an empty constant as "null", and loses all that comes before one of these characters.
FRAGILE = re.compile(r"^$|[][&<>\r\n\t\U00010000-\U0010ffff]")


def to_pmml(model: Model, *, points: bool = False) -> str:
    printer = PmmlPrinter(Program(model, points=points))
    application = tag("Application", name="scorecard", version=VERSION)
    header = tag("Header", application, description=printer.program.title, modelVersion=model.version)
    fields = [*map(_data_field, printer.asked), _field("DataField", printer.field_name("prediction"), "number")]
    body = printer.scorecard(model) if isinstance(model, CardModel) else printer.tree(model)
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
    return tag("Constant", numeral(term), dataType="integer" if isinstance(term, int) else "double")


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


def _unless_empty(text: Element, then: Element) -> Element:
    return _first([(_apply("notEqual", text, ""), then)])


def _floor(size: Element) -> Element:
    """Of a number that is not negative. PMML's own floor gives an integer, which may have only 32 bits."""
    return _apply("-", size, _apply("modulo", size, 1.0))


def _truth(truth: bool) -> Element:
    return tag("Constant", str(truth).lower(), dataType="boolean")


def _compound(operator: str, predicates: Sequence[Element]) -> Element:
    if len(predicates) > 1:
        return tag("CompoundPredicate", *predicates, booleanOperator=operator)
    return predicates[0] if predicates else tag("False")


class PmmlPrinter:
    """PMML's own Scorecard or TreeModel gives the result. Earlier steps are derived fields, and later ones outputs."""

    def __init__(self, program: Program) -> None:
        self.program, self.model, self.asked = program, program.model, asked(program.model.inputs)

    def field_name(self, name: str) -> str:
        return free(name, self.program.stems)

    def ref(self, name: str) -> Element:
        return tag("FieldRef", field=self.field_name(name))

    def scorecard(self, model: CardModel) -> Element:
        card = model.card
        parts = [
            self._characteristic(part, reason_baseline, getattr(reason_baseline, model.reason_method))
            for part, reason_baseline in zip(card.characteristics, model.reason_baselines, strict=True)
        ]
        if not parts:
            everyone = tag("Attribute", tag("True"), partialScore=0, reasonCode="none")
            parts = [tag("Characteristic", everyone, name="everyone", baselineScore=0)]
        results = [self._output("score", "integer", feature="predictedValue")]
        codes = [
            self._output(f"reason_code_{rank}", "category", feature="reasonCode", rank=str(rank))
            for rank in range(1, len(REASONS) + 1)
        ]
        return tag(
            "Scorecard",
            *self._preamble(results, "score", codes),
            tag("Characteristics", *parts),
            functionName="regression",
            initialScore=card.base,
            useReasonCodes="true",
            reasonCodeAlgorithm="pointsBelow",
            baselineMethod="mean" if model.reason_method == "everyone" else "other",
        )

    def tree(self, model: TreeModel) -> Element:
        numbers, questions = count(1), count(1)

        def node(at: Split | Leaf, predicate: Element) -> Element:
            if isinstance(at, Leaf):
                probability = model.tree.probability_bad(np.array([number := next(numbers)])).item()
                return tag("Node", predicate, id=number, score=probability, recordCount=sum(at.counts))
            name = f"question_{next(questions)}"
            return tag("Node", predicate, *(node(b.then, self._predicate(b.when)) for b in at.branches), id=name)

        results = [
            self._output("rule", "integer", feature="entityId"),
            self._output("probability_bad", "number", feature="predictedValue"),
        ]
        return tag(
            "TreeModel",
            *self._preamble(results, "probability_bad"),
            node(model.tree.root, tag("True")),
            functionName="regression",
        )

    def _characteristic(self, part: Characteristic, reason_baseline: ReasonBaseline, baseline: float) -> Element:
        """The line for unknown values is repeated as the catch-all that some engines ask for."""
        lines = list(zip(part.lines, reason_baseline.wording, strict=True))
        rows = [
            (self._predicate(when), line.points, text)
            for line, wording in lines
            for when, text in self.model.policy.worded(line.when, wording)
        ]
        rows += [(tag("True"), line.points, text) for line, text in lines if line.when.unknown]
        attributes = (tag("Attribute", test, partialScore=points, reasonCode=text) for test, points, text in rows)
        return tag("Characteristic", *attributes, name=part.column, baselineScore=baseline)

    def _predicate(self, condition: Condition) -> Element:
        """Sets are written as equalities, because engines disagree on how an Array holds quotes."""
        (test,) = self.program.meets([condition])
        field = self.field_name(test.step)
        return _compound("or", [tag("SimplePredicate", field=field, operator="equal", value=v) for v in test.values])

    def _preamble(self, native: list[Element], after: str, last: Sequence[Element] = ()) -> Iterator[Element]:
        """`native` are the outputs that stand for the scoring steps, up to the one called `after`."""
        invalid = {"number": {"invalidValueTreatment": "asValue", "invalidValueReplacement": repr(UNREADABLE)}}
        inputs = [
            tag("MiningField", name=input.name, **invalid.get(input.kind, {"invalidValueTreatment": "asIs"}))
            for input in self.asked
        ]
        yield tag("MiningSchema", *inputs, tag("MiningField", name=self.field_name("prediction"), usageType="target"))
        program, steps = self.program, list(self.program.steps.values())
        before, later = steps[: steps.index(program.stages["score"][0])], steps[list(program.steps).index(after) + 1 :]
        points = [step for step in steps[len(before) : -len(later) - 1] if step.name in set(program.outputs) - {"rule"}]
        outputs = [
            self._output(name, kind, value, isFinalResult=None if name in program.outputs else "false")
            for step in (program.steps["flags"], *points, *later)
            for name, kind, value in self._fields(step)
        ]
        yield tag("Output", *native, *outputs, *last)
        derived = [field for step in before if step.name != "flags" for field in self._fields(step)]
        yield tag(
            "LocalTransformations", *(_field("DerivedField", self.field_name(n), kind, v) for n, kind, v in derived)
        )

    def _output(
        self, name: str, kind: str, *expression: Element, feature: str = "transformedValue", **attributes: str | None
    ) -> Element:
        return _field("OutputField", self.field_name(name), kind, *expression, feature=feature, **attributes)

    def _fields(self, step: Step) -> Iterator[tuple[str, str, Element]]:
        """The name, the kind and the expression of each field that a step takes."""
        match step:
            case Read(name, input) if input.kind == "date":
                yield from self._date(name, tag("FieldRef", field=input.name))
            case Calculate(name, term, when):
                yield name, "number", _first([(self._test(when), self._arithmetic(term))], 0.0)
            case Round(name, value):
                scaled = _apply("+", _apply("*", _apply("abs", self.ref(value)), step.scale), arithmetic.HALF)
                size = _apply("/", _floor(scaled), step.scale)
                yield name, "number", _first([(_apply("lessThan", self.ref(value), 0.0), _apply("-", 0.0, size))], size)
            case Read(name, input):
                raw = tag("FieldRef", field=input.name)
                text = _apply("lowercase", _apply("trimBlanks", raw))
                trimmed = _first([(_apply("isNotMissing", raw), _unless_empty(text, text))])
                yield name, input.kind, trimmed if input.kind == "category" else raw
            case DecisionTable(name, rows):
                branches = [(self._holds(row), row.then) for row in rows if row.tests and row.then is not None]
                otherwise = next((row.then for row in rows if not row.tests), None)
                yield name, "category" if step.is_text else "number", _first(branches, otherwise)
            case Sum(name, start, parts):
                yield name, "number", _over("sum", [_term(start), *map(self.ref, parts)], _term(start))
            case Logistic(name, score, even, factor):
                log_odds = _apply("min", _apply("/", _apply("-", self.ref(score), even), factor), 700.0)
                yield name, "number", _apply("/", 1.0, _apply("+", 1.0, _apply("exp", log_odds)))
            case Join(name, parts):
                joined = _joined(list(map(self.ref, parts)))
                yield name, "category", _unless_empty(joined, _apply("replace", joined, "^; ", ""))
            case Picks(name, names, rows):  # PMML has no lists, so the texts are joined, and then taken apart
                mark = step.separator
                texts = [_first([(self._holds(row), f"{row.then}{mark}")], "") for row in rows]
                yield name, "category", _joined([*texts, _term(mark * len(names))])
                for place, pick in enumerate(names):
                    pattern = f"(?s)^(.*?{re.escape(mark)}){{{place}}}(.*?){re.escape(mark)}.*$"
                    text = _apply("replace", self.ref(name), pattern, "$2")
                    yield pick, "category", _unless_empty(text, text)

    def _arithmetic(self, term: arithmetic.Term) -> Term:
        if not isinstance(term, arithmetic.Operation):
            return self.ref(term) if isinstance(term, str) else float(term)
        left, right = self._arithmetic(term.left), self._arithmetic(term.right)
        return _apply("-", right, left) if term.operator == "days" else _apply(term.operator, left, right)

    def _date(self, name: str, raw: Element) -> Iterator[tuple[str, str, Element]]:
        """Engines differ over date types, so the days are counted from the text. Every fourth year is a leap year."""
        yield f"{name}_text", "category", _first([(_apply("isNotMissing", raw), _apply("trimBlanks", raw))], "")
        text = self.ref(f"{name}_text")
        readable = _apply("matches", text, ISO_DATE)
        for piece, start, length in (("year", 1, 4), ("month", 6, 2), ("day", 9, 2)):
            yield (
                f"{name}_{piece}",
                "number",
                _apply("substring", _first([(readable, text)], "1970-01-01"), start, length),
            )
        year, month, day = (self.ref(f"{name}_{piece}") for piece in ("year", "month", "day"))
        early = _first([(_apply("lessThan", month, 3.0), 1.0)], 0.0)  # counted from March, a leap day ends its year
        years = _floor(_apply("*", _apply("-", year, early), 365.25))
        months = _floor(_apply("*", _apply("sum", month, 1.0, _apply("*", early, 12.0)), 30.6001))
        days = _apply("sum", years, months, day, -719606.0)
        yield name, "number", _first([(readable, days), (_apply("notEqual", text, ""), UNREADABLE)])

    def _holds(self, row: Row) -> Element:
        return _over("and", list(map(self._test, row.tests)), _truth(True))

    def _test(self, test: Test) -> Element:
        field = self.ref(test.step)
        if test.operator == "unreadable":
            return _apply("greaterOrEqual", _apply("abs", field), UNREADABLE)
        if test.operator == "fraction":
            return _apply("greaterThan", _apply("modulo", _apply("abs", field), 1.0), 0.0)
        if test.operator == "in" and not test.values:
            return _truth(False)
        return _apply(OPERATORS[test.operator], field, *test.values)
