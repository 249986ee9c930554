"""Faults of a policy that show only once its cut-offs, grades and knock-outs stand together."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from scorecard.errors import InputError, listed
from scorecard.intake.book import Book
from scorecard.learn.orderings import Protection
from scorecard.model.condition import Condition
from scorecard.model.model import APPROVE, CardModel, Model
from scorecard.model.policy import DECISIONS
from scorecard.policy.grades import possible_results
from scorecard.policy.protected import protected_twins
from scorecard.settings.settings import Settings


def check_policy(model: Model, book: Book, settings: Settings) -> None:
    results = possible_results(model.card if isinstance(model, CardModel) else model.tree)
    _check_terms(model, results, settings)
    _check_protected(model, results, book)


def _at_best(model: Model, results: NDArray[np.int64], when: tuple[Condition, ...]) -> NDArray[np.int8]:
    """The best decision that each result can bring to an applicant who meets `when`."""
    decisions = model.judge(results)[0]
    for out in model.policy.knock_outs:
        if set(out.when) <= set(when):
            decisions = np.maximum(decisions, model.caught(out, results) * np.int8(DECISIONS.index(out.action)))
    return decisions


def _check_terms(model: Model, results: NDArray[np.int64], settings: Settings) -> None:
    approved = np.unique(model.judge(results)[1][_at_best(model, results, ()) == APPROVE])
    unpriced = [grade.name for grade in (model.policy.grades[at] for at in approved) if not grade.terms]
    if unpriced and any(grade.terms for grade in settings.grades):
        raise InputError(
            f"The {model.kind} approves applicants in grade {listed(unpriced)}, which has no terms. Give it terms, "
            "raise the cut-off, or add a knock-out on that grade."
        )


def _check_protected(model: Model, results: NDArray[np.int64], book: Book) -> None:
    """A protected value can only improve a result. So a knock-out must not stop a result and pass a worse one."""
    for out in (out for out in model.policy.knock_outs if out.reads_result):
        decisions, stopped = _at_best(model, results, out.when), model.caught(out, results)
        for column, better, worse in _twins(model, len(results), book):
            if (slighted := stopped[better] & (decisions[worse] < DECISIONS.index(out.action))).any():
                passed = results[worse[slighted][:1]]
                grade = model.policy.grades[model.judge(passed)[1][0]].name
                raise InputError(
                    f"The knock-out {listed([out.reason])} passes the {model.kind}'s {model.result_name} {passed[0]} "
                    f"(grade {grade}) and stops a better one. An applicant could be stopped because of an age of 62 or "
                    f"over, or a protected code, in {column!r}. Make it cover the worse grades or scores too, as in "
                    "grade in (C, D, E) or score < 600."
                )


def _twins(model: Model, count: int, book: Book) -> Iterator[tuple[str, NDArray[np.intp], NDArray[np.intp]]]:
    """Positions among the possible results: an applicant's with a protected value in a column, and with another."""
    if isinstance(model, CardModel):
        for part in model.card.characteristics:
            protection = Protection.of(book, part.column)
            for gap in {
                a.points - b.points for a in part.lines for b in part.lines if protection.favours(a.when, b.when)
            }:
                if gap > 0:
                    yield part.column, np.arange(count - gap), np.arange(gap, count)
    else:
        for column, rule, twin in protected_twins(model.tree, book):
            yield column, np.array([rule.number - 1]), np.array([twin.number - 1])
