"""`monitor.html` and `monitor.json`."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from scorecard.files import PathName, write_folder
from scorecard.model.baseline import Baseline
from scorecard.model.model import Model
from scorecard.monitor.monitoring import Monitoring, Period
from scorecard.report.charts import FAINT, MUTED, RED, chart
from scorecard.report.figures import to_json
from scorecard.report.render import Site, framed, render
from scorecard.words.conditions import answer

MOST_TICKS = 6


@dataclass(frozen=True, repr=False)
class MonitorReport:
    model: Model
    figures: Monitoring
    inputs: tuple[PathName, ...] = ()

    @property
    def findings(self) -> tuple[str, ...]:
        return self.figures.findings

    @property
    def headline(self) -> str:
        found, overall = self.figures, self.figures.overall
        moved = [self.model.input(name).label for name in found.drifted]
        if any(period.result.drift for period in (overall, *found.periods)):
            moved.append("the score" if self.model.kind == "card" else "the traffic by rule")
        drift = f"Drift in {_and(moved)}." if moved else f"No drift is shown among {overall.rows:,} applicants."
        approvals = f"{overall.approval_rate:.1%} are approved, against {found.baseline.approval_rate:.1%} before."
        return f"{drift} {approvals} {_performance(overall)}"

    def page(self) -> str:
        found, baseline = self.figures, self.figures.baseline
        bins = {s.column: [answer(when, self.model.input(s.column)) for when in s.bins] for s in baseline.spreads}
        bands = _bands(self.model, baseline)
        charts = {"bands": _band_chart(found, bands), **(_period_charts(found) if len(found.periods) > 1 else {})}
        context = {"model": self.model, "found": found, "headline": self.headline, "bins": bins, "bands": bands}
        return render("monitor.html", Site(), charts=charts, **context)

    def save(self, folder: PathName = "output") -> Path:
        write_folder(folder, {"monitor.html": self.page(), "monitor.json": to_json(self.figures)}, inputs=self.inputs)
        return Path(folder)

    def __repr__(self) -> str:
        return f"<MonitorReport: {self.headline}>"

    def _repr_html_(self) -> str:
        return framed(self.page())


def _and(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _performance(overall: Period) -> str:
    if (tested := overall.performance) is None:
        return "There are too few outcomes to test its predictions."
    ranking = f"AUC has fallen to {tested.auc:.3f}" if tested.fallen else f"AUC is {tested.auc:.3f}"
    understated = [grade.grade for grade in tested.grades if grade.understated]
    return ranking + (f", and risk is understated in grade {_and(understated)}." if understated else ".")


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
        axes.set_ylabel(label)
        axes.set_ylim(bottom=0)
        axes.legend()

    def approvals(axes: Axes) -> None:
        axes.plot([period.approval_rate for period in periods], marker="o", markersize=3, label="Each period")
        axes.axhline(found.baseline.approval_rate, color=MUTED, linestyle="--", linewidth=1, label="Development")
        axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
        axes.set_ylim(top=1)
        timeline(axes, "Approved")

    def stability(axes: Axes) -> None:
        axes.plot([period.result.index for period in periods], marker="o", markersize=3, label="Stability index")
        axes.step(
            places,
            [p.result.limit for p in periods],
            where="mid",
            color=RED,
            linestyle="--",
            linewidth=1,
            label="Limit",
        )
        timeline(axes, "Stability index")

    return {
        "approvals": chart(approvals, "Approval rate by period"),
        "stability": chart(stability, "Stability by period"),
    }
