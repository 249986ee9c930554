"""Two models on the same applicants: who is swapped in and out, and how those loans turned out."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from scorecard.errors import InputError
from scorecard.model.model import APPROVE, Model
from scorecard.model.policy import DECISIONS
from scorecard.monitor.changes import Change, changes
from scorecard.monitor.performance import FEWEST_ROWS
from scorecard.monitor.roles import Roles, read_with_roles
from scorecard.monitor.unknown import other_labels
from scorecard.settings.settings import Settings
from scorecard.stats.approvals import Approvals
from scorecard.stats.auc import Auc, auc
from scorecard.stats.estimates import Rate, Weights, rate
from scorecard.stats.membership import members, tallied_groups
from scorecard.stats.small_cells import shown_outcomes
from scorecard.stats.tally import merged, tally
from scorecard.values.categories import to_categories
from scorecard.words.findings import Finding, paragraph


@dataclass(frozen=True)
class Swap:
    """A set of applicants. A figure that would single out a few of them is left out."""

    rows: int
    bad: Rate | None
    groups: dict[str, dict[str, int]]


@dataclass(frozen=True)
class Side:
    kind: str
    version: str
    approval_rate: float
    approved_bad: Rate | None
    auc: Auc | None
    groups: dict[str, Approvals]


@dataclass(frozen=True)
class ModelComparison:
    headline: Finding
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
    notes: tuple[Finding, ...]  # on how the file was read


def compare(old: Model, new: Model, data: Any, settings: Settings) -> ModelComparison:
    """Outcomes are read by the new model's labels."""
    batches, roles = read_with_roles(data, [old, new], settings)
    counts, *by_group = _count(old, new, batches.checked(), roles)
    if counts.empty:
        raise InputError("There are no applicants to compare the models on.")
    levels, weights, fewest = roles.levels(counts["label"], new.outcome), Weights.of(counts), roles.audit.smallest_cell
    known = levels >= 0
    grouped = {name: roles.read_groups(name, t) for name, t in zip(roles.group_columns, by_group, strict=True)}

    def swap(**approved: bool) -> Swap:
        def among(table: pd.DataFrame) -> np.ndarray:
            return np.logical_and.reduce([(table[side] == APPROVE) == wanted for side, wanted in approved.items()])

        bad = shown_outcomes(rate(levels < new.outcome.bad_levels, among(counts) & known, weights), fewest)
        sizes = {name: _sizes(table[among(table)], fewest) for name, table in grouped.items()}
        return Swap(int(weights.rows[among(counts)].sum()), bad, sizes)

    def side(model: Model, name: str) -> Side:
        merit = model.scorer.merit(counts[f"{name}_result"].to_numpy(np.int64))
        return Side(
            model.kind,
            model.version,
            weights.mean(counts[name].to_numpy() == APPROVE),
            swap(**{name: True}).bad,
            auc(levels[known], merit[known], weights[known], fewest=FEWEST_ROWS),
            {
                column: roles.approvals(column, table.assign(approved=table[name] == APPROVE))
                for column, table in grouped.items()
            },
        )

    crossed = np.bincount(counts["old"] * 3 + counts["new"], weights.rows, 9).astype(int).reshape(3, 3).tolist()
    rows, gained, lost = int(weights.rows.sum()), swap(old=False, new=True), swap(old=True, new=False)
    told = [
        Finding("swaps" if gained.rows or lost.rows else "swaps.none", count=rows, gained=gained.rows, lost=lost.rows),
        Finding("swaps.bad", gained=gained.bad.value, lost=lost.bad.value) if gained.bad and lost.bad else None,
    ]
    return ModelComparison(
        headline=paragraph([*told, other_labels(counts["label"], weights.rows, new.outcome, fewest, roles.rejected)]),
        rows=rows,
        old=side(old, "old"),
        new=side(new, "new"),
        decisions={was: dict(zip(DECISIONS, row, strict=True)) for was, row in zip(DECISIONS, crossed, strict=True)},
        approved_by_both=swap(old=True, new=True),
        swapped_in=gained,
        swapped_out=lost,
        approved_by_neither=swap(old=False, new=False),
        changes=changes(old, new),
        weight=roles.weight,
        notes=batches.notes,
    )


def _count(old: Model, new: Model, batches: Iterable[pd.DataFrame], roles: Roles) -> list[pd.DataFrame]:
    """Tallies by both models' decisions: one also by their results and the label, then one by each protected column."""
    totals: list[pd.DataFrame] = []
    for frame in batches:
        before, after, weights = old.decide(frame), new.decide(frame), roles.weights(frame)
        label = to_categories(frame[roles.target]) if roles.target else None
        keys: list[dict[str, Any]] = [{"old_result": before.results, "new_result": after.results, "label": label}]
        keys += roles.group_keys(frame).values()
        tallies = [tally({"old": before.decisions, "new": after.decisions} | key, weights) for key in keys]
        totals = list(map(merged, zip(totals, tallies, strict=True))) if totals else tallies
    return totals


def _sizes(counts: pd.DataFrame, fewest: int) -> dict[str, int]:
    rows = counts["rows"].to_numpy()
    by_group = members(tallied_groups(counts), fewest, rows) if len(counts) else {}
    return {name: round(float(rows @ among)) for name, among in by_group.items()}
