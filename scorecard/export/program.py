"""A model as a program: read, band, score, decide, give reasons.

SQL, PMML, DMN, the workbook and the calculator all print this one list of steps, so the order of a decision is written
here and in the evaluator, which they are tested against, and nowhere else.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping

import numpy as np

from scorecard.export.bands import bands
from scorecard.export.names import stems
from scorecard.export.steps import DecisionTable, Join, Logistic, Picks, Read, Row, Step, Sum, Test
from scorecard.model.condition import Condition
from scorecard.model.model import CardModel, Model, TreeModel
from scorecard.model.policy import DECISIONS, MOST_REASONS, Decision
from scorecard.words.reasons import draft_note

REASONS = tuple(f"reason_{place}" for place in range(1, MOST_REASONS + 1))


class Program:
    """`outputs` names the steps that `score` returns. Band names are in `language`, and decisions in `words`."""

    def __init__(self, model: Model, language: str = "en", words: Mapping[Decision, str] | None = None) -> None:
        self.model, self.grids, self.stems = model, model.grids(), stems(model)
        self.words = words or {decision: decision for decision in DECISIONS}
        self.title = f"Lending policy: {model.kind} {model.version}. {draft_note(model)}".rstrip()
        self.result = model.result_name
        self.outputs = (self.result, "probability_bad", "grade", "decision", *REASONS, "flags")
        self.bands = {
            column: bands(grid, model.conditions(), self.name(column, "value"), language)
            for column, grid in self.grids.items()
        }
        scoring = self._card(model) if isinstance(model, CardModel) else self._tree(model)
        self.stages: dict[str, list[Step]] = {
            "read": [*self._read()],
            "band": [*self._band()],
            "score": [*scoring],
            "decide": [*self._decide()],
            "explain": [*self._explain()],
        }
        self.steps = {step.name: step for steps in self.stages.values() for step in steps}

    def name(self, column: str, role: str) -> str:
        """Of an input's `value`, `band`, `flag` or `points`."""
        return f"{self.stems[column]}_{role}"

    def meets(self, conditions: Iterable[Condition], as_given: bool = False) -> tuple[Test, ...]:
        """A test on the band of each column. A knock-out reads a number `as_given`, even outside its valid range."""
        met: dict[str, np.ndarray] = {}
        for condition in conditions:
            matches = self.grids[condition.column].matches(condition, as_given=as_given)
            met[condition.column] = met.get(condition.column, True) & matches
        return tuple(
            Test(self.name(column, "band"), "in", tuple(str(b.row.then) for b in self.bands[column] if own[b.position]))
            for column, own in met.items()
        )

    def _read(self) -> Iterator[Step]:
        for column, grid in self.grids.items():
            levels = tuple(str(cell.value) for cell in grid.cells if cell.state == "level")
            yield Read(self.name(column, "value"), grid.input, levels)

    def _band(self) -> Iterator[Step]:
        for column, own in self.bands.items():
            yield DecisionTable(name := self.name(column, "band"), tuple(band.row for band in own))
            flagged: dict[str, list[str]] = {}
            for band in (band for band in own if not band.cell.known):
                flagged.setdefault(f"; {column}: {band.cell.flag}", []).append(str(band.row.then))
            rows = (Row((Test(name, "in", tuple(names)),), flag) for flag, names in flagged.items())
            yield DecisionTable(self.name(column, "flag"), (*rows, Row((), "")))
        yield Join("flags", tuple(self.name(column, "flag") for column in self.bands))

    def _card(self, model: CardModel) -> Iterator[Step]:
        card, cutoffs = model.card, model.cutoffs
        for part in card.characteristics:
            rows = tuple(Row(self.meets([line.when]), line.points) for line in part.lines)
            yield DecisionTable(self.name(part.column, "points"), rows, unique=True)
        yield Sum("score", card.base, tuple(self.name(part.column, "points") for part in card.characteristics))
        yield Logistic("probability_bad", "score", card.scale.even, card.scale.factor)

        def by_floor(name: str, floors: Iterable[tuple[int | None, str]]) -> DecisionTable:
            rows = (Row(() if floor is None else (Test("score", ">=", (floor,)),), then) for floor, then in floors)
            return DecisionTable(name, tuple(rows))

        yield by_floor("grade", ((grade.from_score, grade.name) for grade in model.policy.grades))
        referring = [(cutoffs.refer_from, self.words["refer"])] * (cutoffs.refer_from < cutoffs.approve_from)
        yield by_floor(
            "on_merit", [(cutoffs.approve_from, self.words["approve"]), *referring, (None, self.words["decline"])]
        )

    def _tree(self, model: TreeModel) -> Iterator[Step]:
        rules = model.tree.rules
        yield DecisionTable("rule", tuple(Row(self.meets(rule.conditions), rule.number) for rule in rules), unique=True)

        def by_rule(name: str, value: Callable[[int], str | float]) -> DecisionTable:
            rows = (Row((Test("rule", "in", (rule.number,)),), value(rule.number - 1)) for rule in rules)
            return DecisionTable(name, tuple(rows), unique=True)

        yield by_rule("probability_bad", model.tree.probability_bad(np.arange(1, len(rules) + 1)).tolist().__getitem__)
        yield by_rule("grade", lambda at: model.rulings[at].grade)
        yield by_rule("on_merit", lambda at: self.words[model.rulings[at].decision])

    def _decide(self) -> Iterator[Step]:
        """A knock-out declines, then an unknown value refers, then the score or rule decides."""
        rows = [Row(self.meets(out.when, as_given=True), self.words["decline"]) for out in self.model.policy.knock_outs]
        rows += [Row((_KNOWN, self._is("on_merit", merit)), self.words[merit]) for merit in ("approve", "decline")]
        yield DecisionTable("decision", (*rows, Row((), self.words["refer"])))

    def _explain(self) -> Iterator[Step]:
        """Knock-outs come first. `reason_stage` says which reasons follow them."""
        model = self.model
        merits = [
            (reason, (Test("rule", "in", (reason.rule or 0,)),) * bool(reason.rule) + self.meets(reason.when))
            for reason in model.merit_reasons()
        ]
        stages = [Row((_KNOWN, self._is("on_merit", "approve")), "none")]
        if any(reason.reserve for reason, _ in merits):  # given only where no other reason applies
            stages += [Row((_KNOWN, *tests), "merit") for reason, tests in merits if not reason.reserve]
            stages.append(Row((_KNOWN,), "reserve"))
        else:
            stages.append(Row((_KNOWN,), "merit"))
        yield DecisionTable(
            "reason_stage", (*stages, Row((self._is("decision", "refer"),), "unknown"), Row((), "none"))
        )

        def at(stage: str, tests: tuple[Test, ...], text: str) -> Row:
            return Row((Test("reason_stage", "in", (stage,)), *tests), text)

        rows = [Row(self.meets(out.when, as_given=True), out.reason) for out in model.policy.knock_outs]
        rows += [
            at("unknown", self.meets([Condition(i.name, unknown=True)]), model.unknown_reason(i)) for i in model.inputs
        ]
        rows += [at("reserve" if reason.reserve else "merit", tests, reason.text) for reason, tests in merits]
        yield Picks("reason_list", REASONS, tuple(rows))

    def _is(self, step: str, decision: Decision) -> Test:
        return Test(step, "in", (self.words[decision],))


_KNOWN = Test("flags", "missing")
