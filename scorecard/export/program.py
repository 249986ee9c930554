"""A model as a program: read, derive, band, score, decide and offer terms, give reasons.

SQL, PMML, DMN, the workbook and the calculator all print this one list of steps, so the order of a decision is written
here and in the evaluator, which they are tested against, and nowhere else.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping

import numpy as np

from scorecard.export.bands import bands
from scorecard.export.derive import derive_steps, read_steps
from scorecard.export.steps import Comparison, DecisionTable, Join, Logistic, Picks, Row, Step, Sum, Test
from scorecard.model.condition import Condition
from scorecard.model.model import CardModel, Model, TreeModel
from scorecard.model.policy import DECISIONS, MOST_REASONS, Decision, KnockOut
from scorecard.words.reasons import draft_note

REASONS = tuple(f"reason_{place}" for place in range(1, MOST_REASONS + 1))
CODES = tuple(f"{name}_code" for name in REASONS)


class Program:
    """`outputs` names the steps that `score` returns, with or without `points`.

    Band names are in `language`, and decisions in `words`.
    """

    def __init__(
        self, model: Model, language: str = "en", words: Mapping[Decision, str] | None = None, points: bool = False
    ) -> None:
        self.model, self.grids, self.stems = model, model.grids(), model.stems
        self.words = words or {decision: decision for decision in DECISIONS}
        self.title = f"Lending policy: {model.kind} {model.version}. {draft_note(model)}".rstrip()
        self.result = model.result_name
        self.merits = model.merit_reasons()
        offers = (term.column for term in model.policy.terms)
        self.outputs = (self.result, "probability_bad", "grade", "decision", *REASONS, "flags", *offers)
        if points:
            scored = model.scorer.inputs if isinstance(model, CardModel) else ()
            self.outputs += (*CODES, *(self.name(input.name, "points") for input in scored))
        told_apart = (*model.conditions(), *dict.fromkeys(when for reason in self.merits for when in reason.when))
        self.bands = {
            column: bands(grid, told_apart, self.name(column, "value"), language) for column, grid in self.grids.items()
        }
        scoring = self._card(model) if isinstance(model, CardModel) else self._tree(model)
        self.stages: dict[str, list[Step]] = {
            "read": [*read_steps(self.grids, self.name)],
            "derive": [*derive_steps(self.grids, self.name)],
            "band": [*self._band()],
            "score": [*scoring],
            "decide": [*self._decide(), *self._offer()],
            "explain": [*self._explain(points)],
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
            Test(
                self.name(column, "band"), "in", tuple(str(b.row.then) for b in self.bands[column] if cells[b.position])
            )
            for column, cells in met.items()
        )

    def _band(self) -> Iterator[Step]:
        for column, column_bands in self.bands.items():
            yield DecisionTable(name := self.name(column, "band"), tuple(band.row for band in column_bands))
            flagged: dict[str, list[str]] = {}
            for band in (band for band in column_bands if not band.cell.known):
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

    def _knocks_out(self, out: KnockOut) -> tuple[Test, ...]:
        tests = self.meets(out.when, as_given=True) + (_KNOWN,) * out.reads_result
        if out.grades:
            tests += (Test("grade", "in", out.grades),)
        if out.scores:
            tests += (Test(_score_test(self.model, out), "in", ("yes",)),)
        return tests

    def _score_tests(self) -> Iterator[Step]:
        """A step for each range of scores that a knock-out reads, since a row may compare a step only once."""
        for name, out in {
            _score_test(self.model, out): out for out in self.model.policy.knock_outs if out.scores
        }.items():
            if out.scores and isinstance(self.model, CardModel):
                ends: dict[Comparison, float | None] = {"<": out.scores.low, ">=": out.scores.high}
                outside = (Row((Test("score", sign, (end,)),), "no") for sign, end in ends.items() if end is not None)
                yield DecisionTable(name, (*outside, Row((), "yes")))
            else:
                yield DecisionTable(name, (Row((Test("rule", "in", out.rules),), "yes"), Row((), "no")))

    def _decide(self) -> Iterator[Step]:
        """A knock-out declines, an unknown value refers, the score or rule declines, a knock-out refers."""
        yield from self._score_tests()

        def knock_outs(action: Decision) -> Iterator[Row]:
            outs = (out for out in self.model.policy.knock_outs if out.action == action)
            return (Row(self._knocks_out(out), self.words[action]) for out in outs)

        def on_merit(decision: Decision) -> Row:
            return Row((_KNOWN, self._is("on_merit", decision)), self.words[decision])

        rows = (*knock_outs("decline"), on_merit("decline"), *knock_outs("refer"), on_merit("approve"))
        yield DecisionTable("decision", (*rows, Row((), self.words["refer"])))

    def _offer(self) -> Iterator[Step]:
        policy = self.model.policy
        offered = (_KNOWN, Test("decision", "in", (self.words["approve"], self.words["refer"])))
        for term in policy.terms:
            values = {grade.name: grade.terms[term.name] for grade in policy.grades if grade.terms}
            rows = (Row((*offered, Test("grade", "in", (name,))), value) for name, value in values.items())
            yield DecisionTable(term.column, (*rows, Row((), None)))

    def _explain(self, coded: bool) -> Iterator[Step]:
        """Knock-outs come first. `reason_stage` says which reasons follow them."""
        model = self.model
        outs = model.policy.knock_outs
        given = [self._knocks_out(out) + (self._is("decision", "refer"),) * (out.action == "refer") for out in outs]
        merits = [
            (reason, (Test("rule", "in", (reason.rule or 0,)),) * bool(reason.rule) + self.meets(reason.when))
            for reason in self.merits
        ]
        unowed = (_KNOWN, self._is("on_merit", "approve"))
        if by_result := [Row(tests, "yes") for out, tests in zip(outs, given, strict=True) if out.reads_result]:
            yield DecisionTable("stopped_by_result", (*by_result, Row((), "no")))
            stages = [Row((*unowed, Test("stopped_by_result", "in", ("no",))), "none")]
        else:
            stages = [Row(unowed, "none")]
        if any(reason.reserve for reason, _ in merits):  # given only where no other reason applies
            stages += [Row((_KNOWN, *tests), "merit") for reason, tests in merits if not reason.reserve]
            stages.append(Row((_KNOWN,), "reserve"))
        else:
            stages.append(Row((_KNOWN,), "merit"))
        yield DecisionTable(
            "reason_stage", (*stages, Row((self._is("decision", "refer"),), "unknown"), Row((), "none"))
        )

        def at(stage: str, tests: tuple[Test, ...]) -> tuple[Test, ...]:
            return (Test("reason_stage", "in", (stage,)), *tests)

        given += [at("unknown", self.meets([Condition(input.name, unknown=True)])) for input in model.inputs]
        given += [at("reserve" if reason.reserve else "merit", tests) for reason, tests in merits]
        reasons = list(zip(given, model.reasons(), strict=True))
        yield Picks("reason_list", REASONS, tuple(Row(tests, reason.text) for tests, reason in reasons))
        if coded:
            yield Picks("code_list", CODES, tuple(Row(tests, reason.code) for tests, reason in reasons))

    def _is(self, step: str, decision: Decision) -> Test:
        return Test(step, "in", (self.words[decision],))


def _score_test(model: Model, out: KnockOut) -> str:
    ranges = list(dict.fromkeys(other.scores for other in model.policy.knock_outs if other.scores))
    return f"in_score_range_{[None, *ranges].index(out.scores)}"


_KNOWN = Test("flags", "missing")
