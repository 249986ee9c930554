"""What a monitoring report leads with: first what is wrong and what to do about it, then what is not."""

from collections.abc import Iterator, Sequence

from scorecard.model.baseline import Baseline
from scorecard.model.model import Model
from scorecard.model.units import UnitFinding
from scorecard.monitor.disparity import Shortfall
from scorecard.monitor.performance import Performance
from scorecard.monitor.period import Period
from scorecard.stats.four_fifths import SCREEN, places
from scorecard.stats.psi import LARGE
from scorecard.words.findings import Finding, paragraph
from scorecard.words.obstacle import Obstacle


def alerts(
    model: Model,
    changed: Sequence[UnitFinding],
    shortfalls: Sequence[Shortfall],
    tested: Performance | None,
    drifted: Finding | None,
) -> tuple[Obstacle, ...]:
    """The gravest first. A changed unit leads, because it makes every other figure wrong."""
    told = [("unit", Finding("unit", message=each.message), "unit") for each in changed]
    told += [("disparity", _shortfall(each), "disparity") for each in shortfalls]
    if tested and model.baseline:
        remedy = "ranking" if tested.fallen else "level"
        if tested.fallen:
            told.append(("ranking", Finding("auc.fallen", auc=tested.auc.value, before=model.baseline.auc), remedy))
        if tested.worse:
            told.append(("level", Finding("level.worse", rate=tested.bad_rate, expected=tested.expected), remedy))
        if grades := tested.understated:
            finding = Finding("outcomes.understated", count=len(grades), grades=grades)
            told.append(("grades", finding, "same" if tested.worse else "ranking"))
    told += [("drift", drifted, "drift")] if drifted else []
    return tuple(
        Obstacle(code, code != "drift", (model.kind,), finding, paragraph(()), Finding(f"remedy.{remedy}"))
        for code, finding, remedy in told
    )


def _shortfall(shortfall: Shortfall) -> Finding:
    ratio, before = shortfall.ratio, shortfall.before
    return Finding(
        "disparity.fallen" if shortfall.fallen else "disparity.low" if before is not None else "disparity.new",
        when=Finding("when.period", period=shortfall.period) if shortfall.period else Finding("when.overall"),
        group=(shortfall.protected, shortfall.group),
        reference=(shortfall.protected, shortfall.reference),
        ratio=ratio,
        places=places(ratio.value),
        before=before,
        screen=SCREEN,
        estimated=Finding("groups.are_estimated") if shortfall.estimated else "",
    )


def drift(model: Model, drifted: tuple[str, ...], overall: Period, periods: tuple[Period, ...]) -> Finding | None:
    """`drifted` names the inputs that are past their limit in any period."""
    throughout = {index.name for index in overall.inputs if index.drift}
    moved: dict[str | Finding, bool] = {model.input(name).label: name in throughout for name in drifted}
    if any(period.result.drift for period in (overall, *periods)):
        moved[Finding(f"drift.{model.result_name}")] = overall.result.drift
    always, sometimes = ([name for name in moved if moved[name] == wanted] for wanted in (True, False))
    if always:
        return Finding("drift.both" if sometimes else "drift.always", always=always, sometimes=sometimes)
    return Finding("drift.sometimes", sometimes=sometimes) if sometimes else None


def doubts(overall: Period, shortfalls: Sequence[Shortfall]) -> Iterator[Finding]:
    """Ratios under the screen that are no finding, since they could be chance."""
    for protected, compared in overall.groups.items():
        if (ratio := compared.ratio) is None or ratio >= SCREEN or protected in {each.protected for each in shortfalls}:
            continue
        yield Finding("disparity.unsure", group=(protected, compared.worst), ratio=ratio, places=places(ratio))


def steady(overall: Period) -> Finding:
    return Finding("drift.few_rows" if overall.result.limit > LARGE else "drift.none", count=overall.rows)


def approvals(overall: Period, baseline: Baseline) -> Iterator[Finding]:
    yield Finding("monitor.approved", rate=overall.approval_rate, before=baseline.approval_rate)
    if overall.flagged_share >= 0.01:
        yield Finding("monitor.unknown", share=overall.flagged_share)


def outcomes(tested: Performance | None, baseline: Baseline, has_outcomes: bool) -> Iterator[Finding]:
    """What the outcomes show that is no alert."""
    if tested is None:
        yield Finding("outcomes.too_few" if has_outcomes else "outcomes.none")
        return
    if not tested.fallen:
        yield Finding("auc.alone" if baseline.auc is None else "auc.held", auc=tested.auc.value, before=baseline.auc)
    if not tested.ripe:
        yield Finding("outcomes.open")
    elif not tested.worse:
        yield Finding("level.better" if tested.better else "level.held", rate=tested.bad_rate, expected=tested.expected)
