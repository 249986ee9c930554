"""Two models on the same applicants: who is swapped in and out, and how those loans turned out."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.errors import InputError
from scorecard.metrics import concordance, wilson
from scorecard.model.model import Decided, Model
from scorecard.model.policy import DECISIONS
from scorecard.monitor.approvals import GroupApprovals, group_approvals
from scorecard.monitor.changes import Change, changes
from scorecard.monitor.performance import FEWEST_ROWS
from scorecard.monitor.roles import Roles
from scorecard.settings.settings import Settings
from scorecard.table.applicants import read_applicants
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


def compare(old: Model, new: Model, data: Any, settings: Settings) -> Comparison:
    """Outcomes are read by the new model's labels."""
    named = Roles.named(settings)
    frame = read_applicants(data, [old, new], settings, named.columns, Roles.recorded(new).columns)
    if not len(frame):
        raise InputError("There are no applicants to compare the models on.")
    roles = named.completed(new, frame.__contains__)
    levels = to_levels(frame[roles.target], new.outcome) if roles.target else np.full(len(frame), OPEN)
    grouped, known = groups(frame[list(roles.protected)]), levels != OPEN

    def swap(rows: NDArray[np.bool_]) -> Swap:
        total, bads = int((rows & known).sum()), int((rows & known & (levels < new.outcome.bad_levels)).sum())
        rate, interval = (bads / total, wilson(bads, total)) if total >= FEWEST_ROWS else (None, None)
        return Swap(int(rows.sum()), rate, interval, {name: _members(found[rows]) for name, found in grouped.items()})

    def side(model: Model, decided: Decided) -> Side:
        auc = concordance(levels[known], model.scorer.merit(decided.results)[known])
        approvals = {name: group_approvals(g, decided.approved, np.ones(len(frame))) for name, g in grouped.items()}
        rate, bad_rate = float(decided.approved.mean()), swap(decided.approved).bad_rate
        return Side(model.kind, model.version, rate, bad_rate, None if math.isnan(auc) else auc, approvals)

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
    )


def _members(found: pd.Categorical) -> dict[str, int]:
    return {str(name): int(count) for name, count in found.value_counts().items() if count >= FEWEST_ROWS}
