"""A comparison of two models as text, as `compare.html` and as `compare.json`."""

from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

from scorecard.monitor.comparison import ModelComparison, Side, Swap
from scorecard.report.plot import Axis, Series, plot, strokes
from scorecard.report.render import Site, render
from scorecard.report.standalone import Report
from scorecard.stats.four_fifths import places

NAMES = {"card": "points card", "tree": "rulebook"}


@dataclass(frozen=True, repr=False)
class ComparisonReport(Report):
    stem = "compare"

    @property
    def swaps(self) -> dict[str, Swap]:
        return _swaps(self.figures)

    def page(self) -> str:
        return render("compare.html", Site(), names=NAMES, **swap_sections(self.figures))

    def __repr__(self) -> str:
        comparison = self.figures
        lines = [self.headline, "", f"Old: {_side(comparison.old)}", f"New: {_side(comparison.new)}", ""]
        lines += [f"{name:<20}{_swap(swap)}" for name, swap in self.swaps.items()]
        lines += ["", "What changed:" if comparison.changes else "The two models print the same policy."]
        lines += [f"  {each.subject}: {each.old or 'absent'} -> {each.new or 'absent'}" for each in comparison.changes]
        return "\n".join(lines)


def swap_sections(comparison: ModelComparison) -> dict[str, Any]:
    """What `compare/sections.html` reads."""
    swaps = _swaps(comparison)
    return {"comparison": comparison, "swaps": swaps, "chart": _bad_rate_chart(swaps)}


def _swaps(comparison: ModelComparison) -> dict[str, Swap]:
    return {
        "Approved by both": comparison.approved_by_both,
        "Swapped in": comparison.swapped_in,
        "Swapped out": comparison.swapped_out,
        "Approved by neither": comparison.approved_by_neither,
    }


def _bad_rate_chart(swaps: dict[str, Swap]) -> Markup | None:
    rates = {name: swap.bad for name, swap in swaps.items() if swap.bad}
    if not rates:
        return None
    rows = range(len(rates))
    intervals = Series(*strokes([(rate.low, rate.high) for rate in rates.values()], rows))
    dots = Series([rate.value for rate in rates.values()], rows, shape="dots")
    axes = Axis("Bad rate", low=0, percent=True), Axis(names=list(rates))
    return plot("Bad rate of each set of applicants", *axes, [intervals, dots], height=180)


def _side(side: Side) -> str:
    parts = [f"{NAMES[side.kind]} {side.version}", f"approves {side.approval_rate:.1%}"]
    parts += [] if side.approved_bad is None else [f"{side.approved_bad.value:.1%} of them bad"]
    parts += [] if side.auc is None else [f"AUC {side.auc.value:.3f}"]
    parts += [
        f"approval ratio by {name} {each.ratio:.{places(each.ratio)}f}"
        for name, each in side.groups.items()
        if each.ratio is not None
    ]
    return ", ".join(parts)


def _swap(swap: Swap) -> str:
    rate = "" if swap.bad is None else f"  bad rate {swap.bad.value:6.1%}"
    members = (f"  {group} {rows:,}" for sizes in swap.groups.values() for group, rows in sizes.items())
    return f"{swap.rows:>10,}{rate}{''.join(members)}"
