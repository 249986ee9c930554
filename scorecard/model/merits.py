"""The reasons that a card or a tree gives by itself, and each applicant's first four of them."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from scorecard.model.card import Card
from scorecard.model.cells import Applicants, Grid
from scorecard.model.condition import Condition
from scorecard.model.names import short_code
from scorecard.model.policy import MOST_REASONS, Policy, ReasonBaseline, Ruling
from scorecard.model.reasons import NONE, CardReason, MeritReason, Ranks, first_four, reason_code
from scorecard.model.tree import Tree


def rank_lines(
    card: Card, baselines: Sequence[ReasonBaseline], method: str, policy: Policy, by_column: dict[str, Grid]
) -> list[CardReason]:
    """Every line that can be a reason, largest shortfall first, ties in the card's order.

    An applicant can be above everyone's mean throughout and still miss a high cut-off. So under that method
    the shortfalls from the applicants near the cut-off follow as a reserve. A knock-out that reads the score can
    stop an applicant who is above both means, so with one the reserve is the shortfall from the best line.
    A line that a knock-out always declines is left out, since it would say the same thing twice.
    """
    outs = policy.knock_outs
    outright = [out for out in outs if out.action == "decline" and not out.reads_result]

    def knocked_out(line: Condition) -> bool:
        grid = by_column[line.column]
        alone = [out.when[0] for out in outright if [c.column for c in out.when] == [line.column]]
        return any(grid.matches(out)[grid.matches(line) & grid.known].all() for out in alone)

    measures = [[getattr(baseline, method) for baseline in baselines]]
    if any(out.reads_result for out in outs):
        measures.append([max(line.points for line in part.lines) for part in card.characteristics])
    elif method == "everyone":
        measures.append([baseline.near_cutoff for baseline in baselines])
    reasons = [
        CardReason(line.when, text, round(mean - line.points, 6), bool(position))
        for position, means in enumerate(measures)
        for part, reason_baseline, mean in zip(card.characteristics, baselines, means, strict=True)
        for line, text in zip(part.lines, reason_baseline.wording, strict=True)
        if not knocked_out(line.when)
    ]
    return sorted((r for r in reasons if r.shortfall > 0), key=lambda r: (r.reserve, -r.shortfall))


def card_ranks(reasons: list[MeritReason], applicants: Applicants) -> Ranks:
    def candidates(reserve: bool) -> Iterator[Ranks]:
        for name, grid in applicants.grids.items():
            by_cell = np.full(len(grid.cells), NONE)
            for rank, reason in enumerate(reasons):
                if (reason.column, reason.reserve) == (name, reserve):
                    by_cell[grid.matches(*reason.when)] = rank
            yield by_cell[applicants.cells[name]]

    ranks = first_four(candidates(False), applicants.rows)
    if any(reason.reserve for reason in reasons):
        ranks = np.where(ranks[0] == NONE, first_four(candidates(True), applicants.rows), ranks)
    return ranks


def rule_reasons(tree: Tree, rulings: Sequence[Ruling], policy: Policy) -> list[MeritReason]:
    """A reason needs a test beside the rule's number only where stand-ins split it."""
    reasons = []
    for rule, ruling in zip(tree.rules, rulings, strict=True):
        conditions: dict[str | None, Condition] = {condition.column: condition for condition in rule.conditions}
        for place, reason in enumerate(ruling.reasons):
            stated = conditions.get(reason.column)
            parts = policy.worded(stated, reason.text) if stated else [(Condition(""), reason.text)]
            for when, text in parts:
                test = (when,) if len(parts) > 1 else ()
                code = reason_code(when, policy) if stated else short_code("ALL", map(str, conditions))
                reasons.append(MeritReason(text, code, reason.column, test, rule=rule.number, place=place))
    return reasons


def tree_ranks(reasons: list[MeritReason], rules: int, applicants: Applicants, results: NDArray[np.int64]) -> Ranks:
    """Each rule starts with the first wording of each reason. The others then replace it on their own rows."""
    by_rule, others = np.full((MOST_REASONS, rules + 1), NONE), []
    for rank, reason in enumerate(reasons):
        if by_rule[reason.place, reason.rule] == NONE:
            by_rule[reason.place, reason.rule] = rank
        else:
            others.append((rank, reason))
    ranks = by_rule.take(results, axis=1)
    meeting = {when: np.flatnonzero(applicants.meet(when)) for when in {r.when for _, r in others}}
    for rank, reason in others:
        rows = meeting[reason.when]
        ranks[reason.place, rows[results[rows] == reason.rule]] = rank
    return ranks
