"""New applicants against the baseline in the model file, overall and period by period."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from scorecard.errors import InputError
from scorecard.io.applicants import ApplicantBatches
from scorecard.model.baseline import Baseline
from scorecard.model.model import Model
from scorecard.model.units import UnitFinding
from scorecard.monitor import headline
from scorecard.monitor.counts import Counts, count_batches, count_source
from scorecard.monitor.disparity import Shortfall, is_testable, shortfalls
from scorecard.monitor.performance import is_ripe, performance
from scorecard.monitor.period import Period, measure
from scorecard.monitor.roles import Roles, read_with_roles
from scorecard.monitor.unknown import commonest, other_labels, turned_down
from scorecard.settings.settings import Settings
from scorecard.stats.approvals import SIZEABLE
from scorecard.warehouse.place import lies_elsewhere
from scorecard.warehouse.sources import opened
from scorecard.words.findings import Finding, paragraph
from scorecard.words.obstacle import Obstacle

MOST_MONTHS, FEWEST_ROWS_A_MONTH = 24, 200
"""Beyond either, periods are quarters unless the user chooses."""
GATES = {"drift": ("unit", "drift"), "performance": ("ranking", "level", "grades"), "disparity": ("disparity",)}
"""What `--fail-on` can name, and the alerts that fail each."""


@dataclass(frozen=True)
class Monitoring:
    headline: Finding  # the alerts, then the remarks
    alerts: tuple[Obstacle, ...]
    remarks: Finding
    kind: str
    version: str
    findings: tuple[str, ...]  # the gates that failed
    untested: tuple[str, ...]  # those of them that the data could not have shown
    shortfalls: tuple[Shortfall, ...]
    changed_inputs: tuple[UnitFinding, ...]  # in another unit, or wholly blank, which counts as drift
    notes: tuple[Finding, ...]  # on how the file was read
    drifted: tuple[str, ...]  # the inputs past their limit in any period, furthest first
    baseline: Baseline
    overall: Period
    periods: tuple[Period, ...]
    undated: int
    unseen: dict[str, dict[str, int]]
    weight: str | None  # the column that weights every share
    has_outcomes: bool
    unripe: tuple[str, ...]  # periods left out of the overall test of outcomes, since most of their loans are open


def monitor(model: Model, data: Any, settings: Settings, period: str | None = None) -> Monitoring:
    """`settings` holds the reading options and any of `date`, `target`, `weight` and `protected`."""
    if (baseline := model.baseline) is None:
        raise InputError("This model holds no monitoring baseline. Use a model that `scorecard build` wrote.")
    if period not in (None, "month", "quarter"):
        raise InputError(f"The period is 'month' or 'quarter', not {period!r}.")
    counts, roles, batches = _count(model, baseline, data, settings)
    changed, fewest = batches.findings if batches else (), roles.audit.smallest_cell
    if counts.results.empty:
        raise InputError("There are no applicants to monitor.")
    labels = counts.results["label"]
    levels, refused = roles.levels(labels, model.outcome), turned_down(labels, model.outcome, roles.rejected)
    counts = replace(counts, results=counts.results.assign(level=levels, rejected=refused))
    months = _periods(counts.results, period)
    tests = (len(months) + 1) * (len(baseline.spreads) + 1)
    overall = measure("All", counts, model, baseline, roles, tests)
    periods = tuple(
        measure(name, _within(counts, part), model, baseline, roles, tests) for name, part in months.items()
    )
    results, unripe = counts.results, _unripe(counts.results, months)
    ripe = results[~results["month"].isin([month for name in unripe for month in months[name]])]
    on_ripe = performance(model, baseline, ripe, fewest)
    overall = replace(overall, performance=on_ripe or overall.performance)
    moved = sorted(
        (i for part in (overall, *periods) for i in part.inputs if i.drift), key=lambda i: -i.index / i.limit
    )
    drifted, tested = tuple(dict.fromkeys(index.name for index in moved)), overall.performance
    gaps, drift = shortfalls(overall, periods, baseline), headline.drift(model, drifted, overall, periods)
    alerts, has_outcomes = headline.alerts(model, changed, gaps, tested, drift), bool((results["level"] >= 0).any())
    remarks = [
        other_labels(results["label"], results["rows"].to_numpy(), model.outcome, fewest, roles.rejected),
        *headline.doubts(overall, gaps),
        *headline.outcomes(tested, baseline, has_outcomes),
        None if drift or changed else headline.steady(overall),
        *headline.approvals(overall, baseline),
    ]
    named = Roles.named(settings).group_columns or Roles.recorded(model).group_columns
    compared = bool(named) and all(name in overall.groups and is_testable(overall.groups[name]) for name in named)
    return Monitoring(
        headline=paragraph([*(alert.finding for alert in alerts), *remarks]),
        alerts=alerts,
        remarks=paragraph(remarks),
        kind=model.kind,
        version=model.version,
        findings=tuple(gate for gate, codes in GATES.items() if any(alert.code in codes for alert in alerts)),
        untested=("drift",) * (overall.rows < SIZEABLE)
        + ("performance",) * (not tested)
        + ("disparity",) * (not compared),
        shortfalls=gaps,
        changed_inputs=changed,
        notes=batches.notes if batches else (),
        drifted=drifted,
        baseline=baseline,
        overall=overall,
        periods=periods,
        undated=overall.rows - sum(part.rows for part in periods) if periods else 0,
        unseen={
            name: commonest(table["value"], table["rows"].to_numpy(), fewest) for name, table in counts.unseen.items()
        },
        weight=roles.weight,
        has_outcomes=has_outcomes,
        unripe=unripe if on_ripe else (),
    )


def _count(
    model: Model, baseline: Baseline, data: Any, settings: Settings
) -> tuple[Counts, Roles, ApplicantBatches | None]:
    if lies_elsewhere(data):
        with opened(data) as source:
            roles = Roles.named(settings).completed(model, source.has)
            return count_source(model, baseline, source, roles, settings.date_format), roles, None
    batches, roles = read_with_roles(data, [model], settings)
    return count_batches(model, baseline, batches, roles, settings.date_format), roles, batches


def _periods(results: pd.DataFrame, period: str | None) -> dict[str, list[pd.Timestamp]]:
    """The months of each period, in order."""
    months = sorted(results["month"].dropna().unique())
    if period is None:
        enough = results["rows"].sum() >= FEWEST_ROWS_A_MONTH * len(months)
        period = "month" if len(months) <= MOST_MONTHS and enough else "quarter"
    periods: dict[str, list[pd.Timestamp]] = {}
    for month in months:
        name = f"{month:%Y-%m}" if period == "month" else f"{month.year} Q{month.quarter}"
        periods.setdefault(name, []).append(month)
    return periods


def _unripe(results: pd.DataFrame, periods: dict[str, list[pd.Timestamp]]) -> tuple[str, ...]:
    return tuple(name for name, months in periods.items() if not is_ripe(results[results["month"].isin(months)]))


def _within(counts: Counts, months: list[pd.Timestamp]) -> Counts:
    def part(table: pd.DataFrame) -> pd.DataFrame:
        return table[table["month"].isin(months)]

    groups, bins = ({name: part(table) for name, table in tables.items()} for tables in (counts.groups, counts.bins))
    return replace(counts, results=part(counts.results), groups=groups, bins=bins)
