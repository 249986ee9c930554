"""The figures of one period, or of all applicants together."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from scorecard.model.baseline import Baseline
from scorecard.model.model import Model
from scorecard.monitor.bins import band_of
from scorecard.monitor.counts import Counts
from scorecard.monitor.performance import Performance, performance
from scorecard.monitor.roles import Roles
from scorecard.stats.approvals import Approvals
from scorecard.stats.estimates import Weights
from scorecard.stats.psi import Stability, stability


@dataclass(frozen=True)
class Period:
    name: str
    rows: int
    approval_rate: float
    flagged_share: float
    result: Stability  # of the score, or of the traffic by rule
    inputs: tuple[Stability, ...]
    groups: dict[str, Approvals]
    performance: Performance | None

    @property
    def drifted(self) -> list[Stability]:
        return [index for index in (self.result, *self.inputs) if index.drift]


def measure(name: str, counts: Counts, model: Model, baseline: Baseline, roles: Roles, tests: int) -> Period:
    def stable(name: str, before: tuple[float, ...], bins: Any, table: pd.DataFrame) -> Stability:
        return stability(name, before, baseline.rows, bins, Weights.of(table), tests)

    results = counts.results
    return Period(
        name=name,
        rows=int(results["rows"].sum()),
        approval_rate=float(np.average(results["approved"], weights=results["weight"])),
        flagged_share=float(np.average(results["flagged"], weights=results["weight"])),
        result=stable(model.result_name, baseline.bands, band_of(results["result"], baseline.cuts), results),
        inputs=tuple(
            stable(spread.column, spread.shares, table["bin"], table)
            for spread, table in zip(baseline.spreads, counts.bins.values(), strict=True)
        ),
        groups={name: roles.approvals(name, table) for name, table in counts.groups.items()},
        performance=performance(model, baseline, results, roles.audit.smallest_cell),
    )
