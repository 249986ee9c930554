"""The review's two line charts. Its bars are drawn by the templates, so that they fit a phone."""

from collections.abc import Mapping
from pathlib import PurePosixPath

from markupsafe import Markup

from scorecard.audit.candidates import KINDS
from scorecard.audit.disparity import APPROVAL_RATES
from scorecard.audit.record import ModelAudit
from scorecard.audit.search import Search
from scorecard.report.plot import GUIDE, LOOKS, Axis, Series, plot
from scorecard.stats.four_fifths import SCREEN

NAMES = {
    "card": "Points card",
    "tree": "Rulebook",
    "classifier": "Classifier",
    "knn": "Nearest neighbours",
    "nn": "Neural network",
}
HIGHEST_RATIO = 2.0


def ratio_by_cutoff(audits: Mapping[str, ModelAudit], protected: str) -> Markup:
    series = [Series([0, 1], [SCREEN, SCREEN], f"Screen of {SCREEN:.2f}", GUIDE)]
    top = 1.0
    for (kind, audit), look in zip(audits.items(), LOOKS, strict=False):
        worst = audit.disparity.worst
        ratios = worst.ratio_by_cutoff if worst else ()
        points = [(x, r.value, r.low, r.high) for x, r in zip(APPROVAL_RATES, ratios, strict=False) if r]
        if worst and points:
            rates, values, lows, highs = zip(*points, strict=True)
            series.append(Series(rates + rates[::-1], lows + highs[::-1], look=look, shape="area"))
            series.append(Series(rates, values, f"{NAMES[kind]}: {worst.group}", look))
            top = max(top, *highs)
    across = Axis("Share approved", 0, 1, percent=True)
    up = Axis("Approval ratio", high=HIGHEST_RATIO if top > HIGHEST_RATIO else None)
    return plot(f"Approval ratio by {protected} at each cut-off", across, up, series, height=250)


def frontier(search: Search) -> Markup:
    series = []
    for kind, look, other in zip(KINDS, LOOKS, LOOKS[2:], strict=False):
        plain, *others = (c for c in search.candidates if c.kind == kind)
        path, drops = [plain, *(c for c in others if c.strength)], [c for c in others if not c.strength]
        name = NAMES[kind]
        series.append(Series([c.approval_ratio for c in path], [c.auc for c in path], name, look, "marked"))
        if drops:
            places = [c.approval_ratio for c in drops], [c.auc for c in drops]
            series.append(Series(*places, f"{name} with columns dropped", other, "dots"))
        for c in (plain, *(c for c in others if c.file)):
            series.append(Series([c.approval_ratio], [c.auc], PurePosixPath(c.file or "").stem, look, "ring"))
    across = Axis("Approval ratio, at the main model's approval rate")
    return plot("AUC against approval ratio for every candidate", across, Axis("AUC"), series)
