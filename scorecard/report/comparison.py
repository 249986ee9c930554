"""A comparison of two models as text, as `compare.html` and as `compare.json`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from markupsafe import Markup

from scorecard.monitor.comparison import ModelComparison, Side, Swap
from scorecard.report.palette import BLUE
from scorecard.report.render import Site, render
from scorecard.report.standalone import Report

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False)
class ComparisonReport(Report):
    stem = "compare"
    found: ModelComparison

    @property
    def swaps(self) -> dict[str, Swap]:
        found = self.found
        return {
            "Approved by both": found.approved_by_both,
            "Swapped in": found.swapped_in,
            "Swapped out": found.swapped_out,
            "Approved by neither": found.approved_by_neither,
        }

    def page(self) -> str:
        chart = _bad_rate_chart(self.swaps)
        return render("compare.html", Site(), found=self.found, headline=self.headline, swaps=self.swaps, chart=chart)

    def __repr__(self) -> str:
        found = self.found
        lines = [self.headline, "", f"Old: {_side(found.old)}", f"New: {_side(found.new)}", ""]
        lines += [f"{name:<20}{_swap(swap)}" for name, swap in self.swaps.items()]
        lines += ["", "What changed:" if found.changes else "The two models print the same policy."]
        lines += [
            f"  {change.subject}: {change.old or 'absent'} -> {change.new or 'absent'}" for change in found.changes
        ]
        return "\n".join(lines)


def _bad_rate_chart(swaps: dict[str, Swap]) -> Markup | None:
    from scorecard.report.charts import chart  # the printed comparison need not wait for plotting

    rates = {name: swap.bad for name, swap in swaps.items() if swap.bad}

    def draw(axes: "Axes") -> None:
        for place, rate in enumerate(rates.values()):
            axes.plot([rate.low, rate.high], [place, place], "-", [rate.value], [place], "o", color=BLUE)
        axes.set_yticks(range(len(rates)), list(rates))
        axes.set(xlabel="Bad rate", xlim=(0, None), ylim=(len(rates) - 0.5, -0.5))
        axes.xaxis.set_major_formatter(lambda share, _: f"{100 * share:.4g}%")

    return chart(draw, "Bad rate of each set of applicants", (4.6, 2), left=1.4) if rates else None


def _side(side: Side) -> str:
    parts = [f"{side.kind} {side.version}", f"approves {side.approval_rate:.1%}"]
    parts += [] if side.approved_bad is None else [f"{side.approved_bad.value:.1%} of them bad"]
    parts += [] if side.auc is None else [f"AUC {side.auc.value:.3f}"]
    parts += [
        f"approval ratio by {name} {found.ratio:.2f}" for name, found in side.groups.items() if found.ratio is not None
    ]
    return ", ".join(parts)


def _swap(swap: Swap) -> str:
    rate = "" if swap.bad is None else f"  bad rate {swap.bad.value:6.1%}"
    members = (f"  {group} {rows:,}" for found in swap.groups.values() for group, rows in found.items())
    return f"{swap.rows:>10,}{rate}{''.join(members)}"
