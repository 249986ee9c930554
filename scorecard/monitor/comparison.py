"""Two models on the same applicants: who is swapped in and out, and how those loans turned out."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.errors import InputError
from scorecard.metrics import concordance, effective_rows, wilson
from scorecard.model.model import Decided, Model
from scorecard.model.policy import DECISIONS
from scorecard.monitor.approvals import GroupApprovals, group_approvals
from scorecard.monitor.changes import Change, changes
from scorecard.monitor.labels import Strangers, strangers
from scorecard.monitor.performance import FEWEST_ROWS, can_rank
from scorecard.monitor.roles import read_with_roles
from scorecard.settings.settings import Settings
from scorecard.table.groups import groups
from scorecard.table.outcome import OPEN, to_levels


@dataclass(frozen=True)
class Swap:
    """A set of applicants. Figures that rest on fewer than `FEWEST_ROWS` of them are left out."""

    rows: int
    bad_rate: float | None
    interval: tuple[float, float] | None
    groups: dict[str, dict[str, int]]


@dataclass(frozen=True)
class Side:
    kind: str
    version: str
    approval_rate: float
    approved_bad_rate: float | None
    auc: float | None
    groups: dict[str, GroupApprovals]


@dataclass(frozen=True)
class Comparison:
    rows: int
    old: Side
    new: Side
    decisions: dict[str, dict[str, int]]  # by the old model, then by the new
    approved_by_both: Swap
    swapped_in: Swap
    swapped_out: Swap
    approved_by_neither: Swap
    changes: tuple[Change, ...]
    weight: str | None  # the column that weights every rate; counts are of rows
    other_labels: Strangers


def compare(old: Model, new: Model, data: Any, settings: Settings) -> Comparison:
    """Outcomes are read by the new model's labels."""
    frame, roles = read_with_roles(data, [old, new], settings)
    weights = roles.weights(frame)
    frame, weights = frame[weights > 0], weights[weights > 0]
    if not len(frame):
        raise InputError("There are no applicants to compare the models on.")
    labels = frame[roles.target] if roles.target else pd.Series([None] * len(frame))
    levels, grouped = to_levels(labels, new.outcome), groups(frame[list(roles.protected)])
    known = levels != OPEN

    def swap(rows: NDArray[np.bool_]) -> Swap:
        members, ended = {name: _members(found[rows]) for name, found in grouped.items()}, rows & known
        if ended.sum() < FEWEST_ROWS:
            return Swap(int(rows.sum()), None, None, members)
        rate = float(np.average(levels[ended] < new.outcome.bad_levels, weights=weights[ended]))
        size = effective_rows(weights[ended])
        return Swap(int(rows.sum()), rate, wilson(size * rate, size), members)

    def side(model: Model, decided: Decided) -> Side:
        merit, approved = model.scorer.merit(decided.results), decided.approved
        auc = (
            concordance(levels[known], merit[known], weights[known]) if can_rank(levels[known], known[known]) else None
        )
        approvals = {name: group_approvals(found, approved, weights > 0, weights) for name, found in grouped.items()}
        rate = float(np.average(approved, weights=weights))
        return Side(model.kind, model.version, rate, swap(approved).bad_rate, auc, approvals)

    before, after = old.decide(frame), new.decide(frame)
    crossed = np.bincount(before.decisions * 3 + after.decisions, minlength=9).reshape(3, 3).tolist()
    return Comparison(
        rows=len(frame),
        old=side(old, before),
        new=side(new, after),
        decisions={was: dict(zip(DECISIONS, row, strict=True)) for was, row in zip(DECISIONS, crossed, strict=True)},
        approved_by_both=swap(before.approved & after.approved),
        swapped_in=swap(~before.approved & after.approved),
        swapped_out=swap(before.approved & ~after.approved),
        approved_by_neither=swap(~before.approved & ~after.approved),
        changes=changes(old, new),
        weight=roles.weight,
        other_labels=strangers(labels, np.ones(len(frame)), new.outcome),
    )


def _members(found: pd.Categorical) -> dict[str, int]:
    return {str(name): int(count) for name, count in found.value_counts().items() if count >= FEWEST_ROWS}
