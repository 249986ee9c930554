"""What a monitoring report leads with."""

from collections.abc import Iterator

from scorecard.model.baseline import Baseline
from scorecard.model.model import Model
from scorecard.monitor.performance import Performance
from scorecard.monitor.period import Period
from scorecard.stats.psi import LARGE
from scorecard.words.findings import Finding


def drift(model: Model, drifted: tuple[str, ...], overall: Period, periods: tuple[Period, ...]) -> Finding:
    """`drifted` names the inputs that are past their limit in any period."""
    throughout = {found.name for found in overall.inputs if found.drift}
    moved: dict[str | Finding, bool] = {model.input(name).label: name in throughout for name in drifted}
    if any(period.result.drift for period in (overall, *periods)):
        moved[Finding(f"drift.{model.result_name}")] = overall.result.drift
    always, sometimes = ([name for name in moved if moved[name] == wanted] for wanted in (True, False))
    if always:
        return Finding("drift.both" if sometimes else "drift.always", always=always, sometimes=sometimes)
    if sometimes:
        return Finding("drift.sometimes", sometimes=sometimes)
    return Finding("drift.few_rows" if overall.result.limit > LARGE else "drift.none", count=overall.rows)


def approvals(overall: Period, baseline: Baseline) -> Iterator[Finding]:
    yield Finding("monitor.approved", rate=overall.approval_rate, before=baseline.approval_rate)
    if overall.flagged_share >= 0.01:
        yield Finding("monitor.unknown", share=overall.flagged_share)


def outcomes(tested: Performance | None, baseline: Baseline, has_outcomes: bool) -> Iterator[Finding]:
    if tested is None:
        yield Finding("outcomes.too_few" if has_outcomes else "outcomes.none")
        return
    code = "auc.alone" if baseline.auc is None else "auc.fallen" if tested.fallen else "auc.held"
    yield Finding(code, auc=tested.auc.value, before=baseline.auc)
    if tested.understated:
        yield Finding("outcomes.understated", count=len(tested.understated), grades=tested.understated)
    if not tested.ripe:
        yield Finding("outcomes.open")
