"""What one model does with a book, in the one form that every test reads. Higher merit is better."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.audit.attribution import shap_values
from scorecard.learn.bins import OWN_BINS
from scorecard.model.condition import Condition
from scorecard.model.model import DECLINE, Model, TreeModel
from scorecard.model.policy import KnockOut
from scorecard.policy.predicted import predicted_levels
from scorecard.stats.estimates import Floats, Mask
from scorecard.words.conditions import statement
from scorecard.words.findings import Finding

ClauseKind = Literal["rule", "knock-out"]


@dataclass(frozen=True)
class MetClause:
    """A rule or a knock-out, and who meets it."""

    kind: ClauseKind
    name: Finding
    text: str
    columns: tuple[str, ...]
    met: Mask


@dataclass(frozen=True)
class Predictions:
    labels: dict[str, str]  # of every input; those that the score reads come first
    merit: Floats
    shap: Floats  # a column for each input that the score reads
    approved: Mask
    declined: Mask
    probability_bad: Floats | None
    predicted: NDArray[np.intp]  # an outcome level: the predicted grade or, with two outcomes, good if approved
    clauses: tuple[MetClause, ...] = ()
    cuts: dict[str, int] = field(default_factory=dict)  # by input: how many choices were fitted to the outcomes
    grades: dict[str, Mask] = field(default_factory=dict)  # who is in each grade that has terms, the best first

    @property
    def scored(self) -> list[str]:
        return list(self.labels)[: self.shap.shape[1]]


def read(model: Model, frame: pd.DataFrame, background: pd.DataFrame) -> Predictions:
    decided, scorer = model.decide(frame), model.scorer

    def clause(kind: ClauseKind, number: int, when: tuple[Condition, ...], met: Mask, *tests: str) -> MetClause:
        text = "; ".join([*tests, *(statement(condition, model.input(condition.column)) for condition in when)])
        return MetClause(kind, Finding(f"term.{kind}", number=number), text, tuple(c.column for c in when), met)

    rules = model.tree.rules if isinstance(model, TreeModel) else ()
    clauses = [clause("rule", r.number, r.conditions, decided.results == r.number) for r in rules if r.conditions]
    for number, (knock_out, met) in enumerate(zip(model.policy.knock_outs, decided.knock_outs, strict=True), 1):
        clauses.append(clause("knock-out", number, knock_out.when, met, *_result_tests(knock_out)))
    priced = [(at, grade) for at, grade in enumerate(model.policy.grades) if grade.terms]
    return Predictions(
        labels={input.name: input.label for input in model.inputs},
        merit=scorer.merit(decided.results),
        shap=shap_values(scorer, decided.applicants, scorer.locate(background)),
        approved=decided.approved,
        declined=decided.decisions == DECLINE,
        probability_bad=scorer.probability_bad(decided.results),
        predicted=predicted_levels(model, decided),
        clauses=tuple(clauses),
        cuts=_cuts(model),
        grades={grade.name: decided.grades == at for at, grade in priced},
    )


def _result_tests(knock_out: KnockOut) -> Iterator[str]:
    if knock_out.grades:
        yield str(Finding("test.grades", grades=knock_out.grades))
    if knock_out.scores:
        low, high = knock_out.scores.low, knock_out.scores.high
        if low is not None and np.isfinite(low):
            yield str(Finding("test.score_low", score=low))
        if high is not None and np.isfinite(high):
            yield str(Finding("test.score_high", score=high))


def _cuts(model: Model) -> dict[str, int]:
    """Every category was free to join any line, however few lines are printed."""
    if isinstance(model, TreeModel):
        printed: dict[str, int] = Counter(split.column for split in model.tree.splits)
    else:
        printed = {part.column: len(part.lines) - 1 for part in model.card.characteristics}
    return {name: max(cuts, min(len(model.input(name).levels), OWN_BINS) - 1) for name, cuts in printed.items()}
