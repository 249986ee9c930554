"""A comparison of two models as text, as `compare.html` and as `compare.json`."""

from dataclasses import dataclass
from pathlib import Path

from scorecard.files import PathName, write_folder
from scorecard.monitor.comparison import Comparison, Side, Swap
from scorecard.report.figures import to_json
from scorecard.report.render import Site, framed, render


@dataclass(frozen=True, repr=False)
class ComparisonReport:
    figures: Comparison
    inputs: tuple[PathName, ...] = ()

    @property
    def headline(self) -> str:
        found = self.figures
        return (
            f"Of {found.rows:,} applicants, the new model approves {found.swapped_in.rows:,} whom the old one did not, "
            f"and stops approving {found.swapped_out.rows:,}."
        )

    @property
    def swaps(self) -> dict[str, Swap]:
        found = self.figures
        return {
            "Approved by both": found.approved_by_both,
            "Swapped in": found.swapped_in,
            "Swapped out": found.swapped_out,
            "Approved by neither": found.approved_by_neither,
        }

    def page(self) -> str:
        return render("compare.html", Site(), found=self.figures, headline=self.headline, swaps=self.swaps)

    def save(self, folder: PathName = "output") -> Path:
        write_folder(folder, {"compare.html": self.page(), "compare.json": to_json(self.figures)}, inputs=self.inputs)
        return Path(folder)

    def __repr__(self) -> str:
        found = self.figures
        lines = [self.headline, "", f"Old: {_side(found.old)}", f"New: {_side(found.new)}", ""]
        lines += [f"{name:<20}{_swap(swap)}" for name, swap in self.swaps.items()]
        lines += ["", "What changed:" if found.changes else "The two models print the same policy."]
        lines += [
            f"  {change.subject}: {change.old or 'absent'} -> {change.new or 'absent'}" for change in found.changes
        ]
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        return framed(self.page())


def _side(side: Side) -> str:
    parts = [f"{side.kind} {side.version}", f"approves {side.approval_rate:.1%}"]
    parts += [] if side.approved_bad_rate is None else [f"{side.approved_bad_rate:.1%} of them bad"]
    parts += [] if side.auc is None else [f"AUC {side.auc:.3f}"]
    parts += [
        f"approval ratio by {name} {found.ratio:.2f}" for name, found in side.groups.items() if found.ratio is not None
    ]
    return ", ".join(parts)


def _swap(swap: Swap) -> str:
    rate = "" if swap.bad_rate is None else f"  bad rate {swap.bad_rate:6.1%}"
    members = (f"  {group} {rows:,}" for found in swap.groups.values() for group, rows in found.items())
    return f"{swap.rows:>10,}{rate}{''.join(members)}"
