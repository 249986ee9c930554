"""`monitor.html` and `monitor.json`."""

from dataclasses import dataclass, field
from itertools import pairwise
from math import nan
from statistics import median

from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from scorecard.model.baseline import Baseline
from scorecard.model.model import Model
from scorecard.monitor.monitoring import Monitoring, Period
from scorecard.report.charts import chart
from scorecard.report.palette import FAINT, MUTED, RED
from scorecard.report.render import Site, render
from scorecard.report.standalone import Report
from scorecard.stats.psi import Stability
from scorecard.words.conditions import answer

MOST_TICKS = 6


@dataclass(frozen=True, repr=False)
class MonitorReport(Report):
    stem = "monitor"
    found: Monitoring
    model: Model = field(kw_only=True)

    @property
    def findings(self) -> tuple[str, ...]:
        return self.found.findings

    def page(self) -> str:
        found, baseline = self.found, self.found.baseline
        bins = {s.column: [answer(when, self.model.input(s.column)) for when in s.bins] for s in baseline.spreads}
        bands = _bands(self.model, baseline)
        charts = {"bands": _band_chart(found, bands), **(_period_charts(found) if len(found.periods) > 1 else {})}
        return render(
            "monitor.html",
            Site(),
            model=self.model,
            found=found,
            headline=self.headline,
            bins=bins,
            bands=bands,
            charts=charts,
            furthest={name: _furthest(found, name) for name in bins},
        )


def _by_name(period: Period) -> dict[str, Stability]:
    return {found.name: found for found in period.inputs}


def _furthest(found: Monitoring, name: str) -> tuple[str, Stability] | None:
    """The period in which an input is furthest past its limit."""
    moved = [(period.name, own) for period in found.periods if (own := _by_name(period)[name]).drift]
    return max(moved, key=lambda pair: pair[1].index / pair[1].limit, default=None) if found.periods[1:] else None


def _bands(model: Model, baseline: Baseline) -> list[str]:
    if model.kind == "tree":
        return [f"Rule {number}" for number in range(1, len(baseline.bands) + 1)]
    if not (cuts := baseline.cuts):
        return ["Every score"]
    return [f"Under {cuts[0]}", *(f"{low} to {high - 1}" for low, high in pairwise(cuts)), f"{cuts[-1]} or more"]


def _band_chart(found: Monitoring, bands: list[str]) -> Markup:
    def draw(axes: Axes) -> None:
        places = range(len(bands))
        axes.barh(
            [p - 0.2 for p in places], found.baseline.bands, 0.4, color=FAINT, edgecolor=MUTED, label="Development"
        )
        axes.barh([p + 0.2 for p in places], found.overall.result.shares, 0.4, label="Now")
        axes.set_yticks(places, bands)
        axes.set(xlabel="Share of applicants", ylim=(len(bands) - 0.4, -1.8))
        axes.xaxis.set_major_formatter(PercentFormatter(1, 0))
        axes.grid(False, axis="y")
        axes.legend(ncols=2, loc="upper right")

    return chart(draw, "Share of applicants in each band, in development and now", left=0.9)


def _period_charts(found: Monitoring) -> dict[str, Markup]:
    periods, places = found.periods, range(len(found.periods))

    def timeline(axes: Axes, label: str) -> None:
        step = -(-len(periods) // MOST_TICKS)
        axes.set_xticks(places[::step], [period.name for period in periods[::step]])
        axes.set(ylabel=label, xlim=(-0.06 * len(periods), 1.06 * len(periods) - 1))
        axes.set_ylim(bottom=0)
        axes.legend()

    def approvals(axes: Axes) -> None:
        axes.plot([period.approval_rate for period in periods], marker="o", markersize=3, label="Each period")
        axes.axhline(found.baseline.approval_rate, color=MUTED, linestyle="--", linewidth=1, label="Development")
        axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
        axes.set_ylim(top=1)
        timeline(axes, "Approved")

    def stability(axes: Axes) -> None:
        indices, limits = [p.result.index for p in periods], [p.result.limit for p in periods]
        axes.plot(indices, marker="o", markersize=3, label="Stability index")
        axes.step(places, limits, where="mid", color=RED, linestyle="--", linewidth=1, label="Limit")
        # The limit of one thin period would flatten all the others.
        axes.set_ylim(top=1.3 * max(*indices, median(limits)))
        timeline(axes, "Stability index")

    def bad_rates(axes: Axes) -> None:
        tested = [period.performance for period in periods]
        axes.plot([t.bad_rate if t and t.ripe else nan for t in tested], marker="o", markersize=3, label="Actual")
        axes.plot([t.expected if t and t.ripe else nan for t in tested], marker=".", color=MUTED, label="Predicted")
        axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:.4g}%")
        axes.set_ylim(top=1.3 * axes.get_ylim()[1])
        timeline(axes, "Bad rate")

    charts = {
        "approvals": chart(approvals, "Approval rate by period"),
        "stability": chart(stability, "Stability by period"),
    }
    if sum(bool(period.performance and period.performance.ripe) for period in periods) > 1:
        charts["bad_rates"] = chart(bad_rates, "Actual and predicted bad rate by period")
    return charts
