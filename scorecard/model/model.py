"""A whole decision policy, and the evaluator that applies it.

In order: a declining knock-out declines; an unknown value in any input refers; otherwise the score or rule decides,
and a referring knock-out turns its approval into a referral. An unknown value leaves the score and the grade in doubt,
so no knock-out reads them then, and no terms are offered.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self

import msgspec
import numpy as np
import pandas as pd
from msgspec import UNSET, UnsetType, field
from msgspec.structs import replace
from numpy.typing import NDArray

from scorecard.display import views
from scorecard.errors import InputError
from scorecard.files import PathName, write_file
from scorecard.model.baseline import Baseline
from scorecard.model.card import Card
from scorecard.model.cells import Applicants, Grid, grids
from scorecard.model.condition import Condition
from scorecard.model.data import Data, Language
from scorecard.model.derive import asked, with_formulas
from scorecard.model.formats import FORMAT, file_text, fingerprint
from scorecard.model.inputs import Input, Outcome, with_ranges
from scorecard.model.knock_outs import meeting, passes, with_unknowns
from scorecard.model.merits import card_ranks, rank_lines, rule_reasons, tree_ranks
from scorecard.model.names import stems
from scorecard.model.policy import DECISIONS, Cutoffs, KnockOut, Policy, ReasonBaseline, Ruling
from scorecard.model.reasons import (
    NONE,
    CardReason,
    CodedReason,
    MeritReason,
    Ranks,
    first_four,
    knock_out_reasons,
    reason_code,
)
from scorecard.model.scored import flags, ids, offers, spelt_out, words
from scorecard.model.scorer import Scorer
from scorecard.model.tree import Tree
from scorecard.model.units import frame_findings, refuse

APPROVE, REFER, DECLINE = range(3)
DraftCause = Literal["cutoff", "inputs"]


class Provenance(Data, frozen=True):
    release: str
    data_sha256: str
    settings: dict[str, Any]
    fairer_by: str | UnsetType = UNSET  # of an alternative: the protected column whose gap it narrows


@dataclass(frozen=True)
class Decided:
    """The policy's answer for each row, as arrays."""

    applicants: Applicants
    results: NDArray[np.int64]  # score or rule number
    grades: NDArray[np.intp]  # positions in `policy.grades`
    decisions: NDArray[np.int8]  # positions in DECISIONS
    on_merit: NDArray[np.int8]  # the decision of the score or rule alone
    knock_outs: tuple[NDArray[np.bool_], ...]  # the rows that meet each
    flagged: NDArray[np.bool_]

    @property
    def approved(self) -> NDArray[np.bool_]:
        return self.decisions == APPROVE

    @property
    def offered(self) -> NDArray[np.bool_]:
        """The rows that are given their grade's terms. For a referral they are the terms if a person approves it."""
        return (self.decisions != DECLINE) & ~self.flagged

    @property
    def barred(self) -> NDArray[np.bool_]:
        """The rows that no cut-off can approve."""
        return np.logical_or.reduce([self.flagged, *self.knock_outs])


class _Model(Data, frozen=True, kw_only=True, tag_field="kind"):
    kind: ClassVar[str]
    result_name: ClassVar[str]

    format: int = FORMAT
    first_format: int = FORMAT  # the format in which it was first saved
    id_column: str | None = None
    language: Language = "en"
    policy: Policy
    baseline: Baseline | None = None
    provenance: Provenance | None = None

    @property
    def scorer(self) -> Scorer:
        raise NotImplementedError

    def judge(self, results: NDArray[np.int64]) -> tuple[NDArray[np.int8], NDArray[np.intp]]:
        """The decision and the grade that each result earns by itself."""
        raise NotImplementedError

    def merit_reasons(self) -> list[MeritReason]:
        """Every text that a score or rule can give as a reason, in rank order."""
        raise NotImplementedError

    def _merit_ranks(self, reasons: list[MeritReason], decided: Decided) -> Ranks:
        """Each row's first four of them."""
        raise NotImplementedError

    def _points(self, applicants: Applicants) -> dict[str, NDArray[np.int64]]:
        return {}

    def caught(self, knock_out: KnockOut, results: NDArray[np.int64]) -> NDArray[np.bool_]:
        """Which scores or rule numbers pass a knock-out's tests on the score and the grade."""
        return passes(knock_out, self.scorer, results, self.policy.grades, self.judge(results)[1])

    @property
    def outcome(self) -> Outcome:
        return self.scorer.outcome

    @property
    def inputs(self) -> tuple[Input, ...]:
        """Every column that the policy reads."""
        return self.scorer.inputs + self.policy.inputs

    @property
    def unconfirmed(self) -> tuple[Input, ...]:
        """The inputs that nobody has confirmed. To write a knock-out on a column is to confirm it for that use."""
        return tuple(input for input in self.scorer.inputs if not input.confirmed)

    @property
    def draft(self) -> tuple[DraftCause, ...]:
        """What the lender has yet to settle before the model may be used. Empty unless it is a draft."""
        unsettled: dict[DraftCause, bool] = {"cutoff": self.policy.basis == "default", "inputs": bool(self.unconfirmed)}
        return tuple(cause for cause, applies in unsettled.items() if applies)

    @property
    def version(self) -> str:
        """A short fingerprint of the model file, printed on its pages."""
        return fingerprint(msgspec.to_builtins(self))

    @property
    def stems(self) -> dict[str, str]:
        """For each input and each part of a formula, the start of its names in scored columns and exports."""
        names = dict.fromkeys(input.name for input in (*self.inputs, *asked(self.inputs)))
        return stems(names, (term.column for term in self.policy.terms))

    def input(self, name: str) -> Input:
        return next(input for input in self.inputs if input.name == name)

    def with_ranges(self, valid: Mapping[str, Sequence[float]]) -> Self:
        """A copy with these valid ranges, such as `{"income": (0, 500_000)}`. Nothing is fitted again."""
        ranges = with_ranges(self.inputs, valid)
        scorer = replace(self.scorer, inputs=ranges[: len(self.scorer.inputs)])
        return replace(self, policy=replace(self.policy, inputs=ranges[len(scorer.inputs) :]), **{self.kind: scorer})

    def conditions(self) -> tuple[Condition, ...]:
        knock_outs = (condition for knock_out in self.policy.knock_outs for condition in knock_out.when)
        return (*self.scorer.conditions(), *knock_outs)

    def grids(self) -> dict[str, Grid]:
        return grids(self.inputs, self.conditions())

    def unknown_reason(self, input: Input) -> str:
        return self.policy.unknown_reason.replace("{label}", input.label)

    def decide(self, frame: pd.DataFrame) -> Decided:
        applicants = Applicants(frame, self.grids())
        results = self.scorer.evaluate(applicants)
        on_merit, grades = self.judge(results)
        flagged = with_unknowns(applicants)
        decisions = np.where(flagged, np.int8(REFER), on_merit)
        knock_outs = tuple(
            meeting(out, applicants, flagged, passes(out, self.scorer, results, self.policy.grades, grades))
            for out in self.policy.knock_outs
        )
        for out, met in zip(self.policy.knock_outs, knock_outs, strict=True):
            decisions[met] = np.maximum(decisions[met], DECISIONS.index(out.action))
        return Decided(applicants, results, grades, decisions, on_merit, knock_outs, flagged)

    def offers(self, decided: Decided) -> dict[str, Any]:
        return offers(self.policy, decided.grades, decided.offered) if self.policy.terms else {}

    def score(
        self, frame: pd.DataFrame, *, points: bool = False, categorical: bool = False, check_units: bool = True
    ) -> pd.DataFrame:
        """One scored row for each applicant, under the frame's own index. An absent reason or flag is missing.

        `points` adds each reason's code and, for a card, each characteristic's points. With `categorical` the text
        columns are pandas categoricals, which is smaller and quicker. The frame is refused if an input has plainly
        changed its unit or gone blank, unless `check_units` is off. The id column is left out if the frame has none.
        """
        if not isinstance(frame, pd.DataFrame):
            raise InputError(
                "This takes a pandas DataFrame. For a file or a warehouse, use scorecard.score(model, data)."
            )
        if check_units:
            refuse(frame_findings(frame, self.inputs, self.baseline))
        decided = self.decide(with_formulas(frame, self.inputs))  # a result supplied in place of its parts is refused
        merits = self.merit_reasons()
        reasons, ranks = self._listed(merits), self._ranks(merits, decided)
        codes, texts = [reason.code for reason in reasons], [reason.text for reason in reasons]
        columns = {
            self.result_name: decided.results,
            "probability_bad": self.scorer.probability_bad(decided.results),
            "grade": words([grade.name for grade in self.policy.grades], decided.grades),
            "decision": words(list(DECISIONS), decided.decisions),
            **{f"reason_{place}": words(texts, row) for place, row in enumerate(ranks, 1)},
            "flags": flags(decided.applicants, decided.flagged),
            **self.offers(decided),
        }
        if points:
            columns |= {f"reason_{place}_code": words(codes, row) for place, row in enumerate(ranks, 1)}
            columns |= self._points(decided.applicants)
        columns = columns if categorical else {name: spelt_out(column) for name, column in columns.items()}
        scored = pd.DataFrame(columns, index=frame.index, copy=False)
        if self.id_column is not None and (given_ids := ids(frame, self.id_column)) is not None:
            scored.insert(0, self.id_column, given_ids, allow_duplicates=True)
        return scored

    def reasons(self) -> list[CodedReason]:
        """Every reason that the model can give, in rank order: knock-outs, unknown values, then the rest."""
        return self._listed(self.merit_reasons())

    def _listed(self, merits: list[MeritReason]) -> list[CodedReason]:
        unknown = (
            CodedReason(reason_code(Condition(input.name, unknown=True), self.policy), self.unknown_reason(input))
            for input in self.inputs
        )
        return [*knock_out_reasons(self.policy), *unknown, *(CodedReason(r.code, r.text) for r in merits)]

    def _ranks(self, merits: list[MeritReason], decided: Decided) -> Ranks:
        """A knock-out or an unknown value is a reason only where the decision is the one that it calls for."""
        rows, owed, leading = np.flatnonzero(decided.barred), decided.on_merit != APPROVE, []
        for out, met in zip(self.policy.knock_outs, decided.knock_outs, strict=True):
            leading.append(met[rows] & (decided.decisions[rows] == DECISIONS.index(out.action)))
            owed[rows] |= leading[-1] & out.reads_result
        by_merit = np.where(owed & ~decided.flagged, self._merit_ranks(merits, decided), NONE)
        referred = decided.decisions[rows] == REFER
        for name, grid in decided.applicants.grids.items():
            leading.append(referred & ~grid.known[decided.applicants.cells[name][rows]])
        ranks = np.where(by_merit == NONE, NONE, by_merit + np.uint16(len(leading)))
        candidates = [np.where(met, np.uint16(rank), NONE) for rank, met in enumerate(leading)]
        ranks[:, rows] = first_four([*candidates, *ranks[:, rows]], len(rows))
        return ranks

    def to_json(self) -> bytes:
        return file_text(msgspec.to_builtins(self))

    def save(self, path: PathName) -> None:
        write_file(path, self.to_json())

    def _repr_html_(self) -> str:
        return views["text/html"](self)


class CardModel(_Model, frozen=True, kw_only=True, tag="card"):
    kind: ClassVar[str] = "card"
    result_name: ClassVar[str] = "score"

    card: Card
    cutoffs: Cutoffs
    reason_baselines: tuple[ReasonBaseline, ...] = field(name="yardsticks")  # one for each characteristic
    reason_method: Literal["near_cutoff", "everyone"] = "near_cutoff"

    def __post_init__(self) -> None:
        self.grids()
        if self.cutoffs.refer_from > self.cutoffs.approve_from:
            raise InputError("The score that refers is above the score that approves.")
        if [len(part.lines) for part in self.card.characteristics] != [len(y.wording) for y in self.reason_baselines]:
            raise InputError("Each line of the card needs the wording of its reason.")
        *floors, last = (grade.from_score for grade in self.policy.grades)
        if last is not None or floors != sorted({floor for floor in floors if floor is not None}, reverse=True):
            raise InputError("Grades must start at falling scores, and the worst must have no lowest score.")

    @property
    def scorer(self) -> Card:
        return self.card

    def judge(self, results: NDArray[np.int64]) -> tuple[NDArray[np.int8], NDArray[np.intp]]:
        decisions = (results < self.cutoffs.approve_from).astype(np.int8) + (results < self.cutoffs.refer_from)
        grades = np.zeros(len(results), np.intp)
        for grade in self.policy.grades:
            if grade.from_score is not None:
                grades += results < grade.from_score
        return decisions, grades

    def ranked_reasons(self) -> list[CardReason]:
        return rank_lines(self.card, self.reason_baselines, self.reason_method, self.policy, self.grids())

    def merit_reasons(self) -> list[MeritReason]:
        return [
            MeritReason(text, reason_code(when, self.policy), when.column, (when,), reason.reserve)
            for reason in self.ranked_reasons()
            for when, text in self.policy.worded(reason.when, reason.text)
            if when.names_values
        ]

    def _merit_ranks(self, reasons: list[MeritReason], decided: Decided) -> Ranks:
        return card_ranks(reasons, decided.applicants)

    def _points(self, applicants: Applicants) -> dict[str, NDArray[np.int64]]:
        names = self.stems
        return {f"{names[part.column]}_points": part.points(applicants) for part in self.card.characteristics}


class TreeModel(_Model, frozen=True, kw_only=True, tag="tree"):
    kind: ClassVar[str] = "tree"
    result_name: ClassVar[str] = "rule"

    tree: Tree
    rulings: tuple[Ruling, ...]  # one for each rule

    def __post_init__(self) -> None:
        self.grids()
        if len(self.rulings) != len(self.tree.rules):
            raise InputError("Each rule of the tree needs one ruling.")
        if not {ruling.grade for ruling in self.rulings} <= {grade.name for grade in self.policy.grades}:
            raise InputError("A rule gives a grade that the policy does not list.")

    @property
    def scorer(self) -> Tree:
        return self.tree

    def judge(self, results: NDArray[np.int64]) -> tuple[NDArray[np.int8], NDArray[np.intp]]:
        names = [grade.name for grade in self.policy.grades]
        decisions = np.array([DECISIONS.index(ruling.decision) for ruling in self.rulings], np.int8)
        return decisions[results - 1], np.array([names.index(ruling.grade) for ruling in self.rulings])[results - 1]

    def merit_reasons(self) -> list[MeritReason]:
        return rule_reasons(self.tree, self.rulings, self.policy)

    def _merit_ranks(self, reasons: list[MeritReason], decided: Decided) -> Ranks:
        return tree_ranks(reasons, len(self.rulings), decided.applicants, decided.results)


Model = CardModel | TreeModel
