"""`monitor.html` and `monitor.json`."""

from dataclasses import dataclass, field
from itertools import cycle, pairwise
from statistics import median

from markupsafe import Markup

from scorecard.model.baseline import Baseline
from scorecard.model.model import Model
from scorecard.monitor.monitoring import Monitoring, Period
from scorecard.report.palette import BLUE, MUTED, RED
from scorecard.report.plot import GUIDE, LOOKS, Axis, Look, Series, plot, strokes
from scorecard.report.render import Site, render
from scorecard.report.standalone import Report
from scorecard.stats.four_fifths import SCREEN
from scorecard.stats.psi import Stability
from scorecard.words.conditions import answer

LIMIT = Look(RED, "4 2", width=1)


@dataclass(frozen=True, repr=False)
class MonitorReport(Report):
    stem = "monitor"
    content: Monitoring
    model: Model = field(kw_only=True)

    @property
    def findings(self) -> tuple[str, ...]:
        return self.content.findings

    def page(self) -> str:
        monitoring, baseline = self.content, self.content.baseline
        bins = {s.column: [answer(when, self.model.input(s.column)) for when in s.bins] for s in baseline.spreads}
        bands = _bands(self.model, baseline)
        charts = {
            "bands": _band_chart(monitoring, bands),
            **(_period_charts(monitoring) if len(monitoring.periods) > 1 else {}),
        }
        return render(
            "monitor.html",
            Site(),
            model=self.model,
            monitoring=monitoring,
            screen=SCREEN,
            bins=bins,
            bands=bands,
            charts=charts,
            furthest={name: _furthest(monitoring, name) for name in bins},
        )


def _by_name(period: Period) -> dict[str, Stability]:
    return {index.name: index for index in period.inputs}


def _furthest(monitoring: Monitoring, name: str) -> tuple[str, Stability] | None:
    """The period in which an input is furthest past its limit."""
    moved = [(period.name, index) for period in monitoring.periods if (index := _by_name(period)[name]).drift]
    return max(moved, key=lambda pair: pair[1].index / pair[1].limit, default=None) if monitoring.periods[1:] else None


def _bands(model: Model, baseline: Baseline) -> list[str]:
    if model.kind == "tree":
        return [f"Rule {number}" for number in range(1, len(baseline.bands) + 1)]
    if not (cuts := baseline.cuts):
        return ["Every score"]
    return [f"Under {cuts[0]}", *(f"{low} to {high - 1}" for low, high in pairwise(cuts)), f"{cuts[-1]} or more"]


def _band_chart(monitoring: Monitoring, bands: list[str]) -> Markup:
    series = [
        Series(*strokes([(0, share) for share in shares], [place + shift for place in range(len(bands))]), name, look)
        for name, shares, shift, look in (
            ("Development", monitoring.baseline.bands, -0.18, Look(MUTED, "2 1.5", width=8)),
            ("Now", monitoring.overall.result.shares, 0.18, Look(BLUE, width=8)),
        )
    ]
    axes = Axis("Share of applicants", 0, percent=True), Axis(names=bands)
    return plot("Share of applicants in each band, in development and now", *axes, series, 60 + 26 * len(bands))


def _period_charts(monitoring: Monitoring) -> dict[str, Markup]:
    periods = monitoring.periods

    def line(name: str, values: list, look: Look = LOOKS[0]) -> Series:
        return Series(range(len(periods)), values, name, look, "marked")

    def level(name: str, value: float) -> Series:
        return Series([-1, len(periods)], [value, value], name, GUIDE)

    def timeline(axis: Axis, *series: Series) -> Markup:
        return plot(f"{axis.title} by period", Axis(names=[period.name for period in periods]), axis, series)

    indices, limits = [p.result.index for p in periods], [p.result.limit for p in periods]
    charts = {
        "approvals": timeline(
            Axis("Approval rate", 0, 1, percent=True),
            line("Each period", [period.approval_rate for period in periods]),
            level("Development", monitoring.baseline.approval_rate),
        ),
        # The limit of one thin period would flatten all the others.
        "stability": timeline(
            Axis("Stability index", 0, 1.3 * max(*indices, median(limits))),
            line("Stability index", indices),
            Series(range(len(periods)), limits, "Limit", LIMIT),
        ),
    }
    columns = zip(monitoring.overall.groups, cycle(LOOKS))
    if ratios := [line(f"By {name}", [p.groups[name].ratio for p in periods], look) for name, look in columns]:
        screen = Series([-1, len(periods)], [SCREEN] * 2, f"Screen of {SCREEN:.2f}", LIMIT)
        charts["ratios"] = timeline(Axis("Lowest approval ratio"), *ratios, level("", 1), screen)
    tested = [period.performance if period.performance and period.performance.ripe else None for period in periods]
    if sum(map(bool, tested)) > 1:
        charts["bad_rates"] = timeline(
            Axis("Bad rate", 0, percent=True),
            line("Actual", [each and each.bad_rate for each in tested]),
            line("Predicted", [each and each.expected for each in tested], LOOKS[1]),
        )
    return charts
