"""The review's two line charts. Its bars are drawn by the templates, so that they fit a phone."""

from collections.abc import Mapping

from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from scorecard.audit.candidates import KINDS
from scorecard.audit.disparity import APPROVAL_RATES
from scorecard.audit.record import ModelAudit
from scorecard.audit.search import Search
from scorecard.report.charts import BLUE, INK, MUTED, ORANGE, chart

SCREEN = 0.8
"""The customary screen for an approval ratio. It is no safe harbour."""

NAMES = {
    "card": "Points card",
    "tree": "Rulebook",
    "classifier": "Classifier",
    "knn": "Nearest neighbours",
    "nn": "Neural network",
}


def ratio_by_cutoff(audits: Mapping[str, ModelAudit], protected: str) -> Markup:
    def draw(axes: Axes) -> None:
        for name, audit in audits.items():
            worst = audit.disparity.worst
            ratios = worst.ratio_by_cutoff if worst else ()
            points = [(x, r.value, r.low, r.high) for x, r in zip(APPROVAL_RATES, ratios, strict=False) if r]
            if worst and points:
                rates, values, lows, highs = zip(*points, strict=True)
                (line,) = axes.plot(rates, values, label=f"{NAMES[name]}: {worst.group[:18]}")
                axes.fill_between(rates, lows, highs, color=line.get_color(), alpha=0.1, linewidth=0)
        axes.axhline(1, color=INK, linewidth=0.8)
        axes.axhline(SCREEN, color=MUTED, linewidth=0.8, linestyle=":")
        low, high = axes.get_ylim()
        axes.set(xlabel="Share of all applicants approved", ylabel="Approval ratio", ylim=(max(low, 0), min(high, 2)))
        axes.xaxis.set_major_formatter(PercentFormatter(1, 0))
        if axes.get_legend_handles_labels()[0]:
            axes.legend(fontsize=8)

    return chart(draw, f"Approval ratio by {protected} at each cut-off", size=(4.6, 2.7))


def frontier(search: Search) -> Markup:
    def draw(axes: Axes) -> None:
        for kind, colour, style in zip(KINDS, (BLUE, ORANGE), ("-", "--"), strict=True):
            plain, *others = (c for c in search.candidates if c.kind == kind)
            path = [plain, *(c for c in others if c.strength)]
            drops = [c for c in others if not c.strength]
            for found, marker, line, how in ((path, "o", style, "penalised"), (drops, "x", "", "columns dropped")):
                ratios, aucs = [c.approval_ratio for c in found], [c.auc for c in found]
                look = {"color": colour, "marker": marker, "linestyle": line, "markersize": 4, "linewidth": 1}
                axes.plot(ratios, aucs, label=f"{NAMES[kind]}, {how}", **look)  # type: ignore[arg-type]
            for c in (plain, *(c for c in others if c.file)):
                name = c.file.removeprefix("alternatives/").removesuffix(".json") if c.file else "in use"
                axes.plot(c.approval_ratio, c.auc, marker="o", markersize=9, fillstyle="none", color=INK, linestyle="")
                axes.annotate(name, (c.approval_ratio, c.auc), xytext=(0, 8), textcoords="offset points", ha="center")
        axes.margins(0.1, 0.15)
        axes.yaxis.set_major_locator(MaxNLocator(5))
        axes.set(xlabel="Approval ratio, at the main model's approval rate", ylabel="AUC")
        axes.legend(fontsize=8)

    return chart(draw, "AUC against approval ratio for every candidate", size=(6.4, 3.4), left=0.7)
