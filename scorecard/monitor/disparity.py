"""Whether a group is approved too seldom, or less often than when the model was built."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from scorecard.model.baseline import Baseline
from scorecard.monitor.period import Period
from scorecard.stats.approvals import SIZEABLE, Approvals
from scorecard.stats.estimates import Estimate
from scorecard.stats.four_fifths import SCREEN, has_fallen, is_under


@dataclass(frozen=True)
class Shortfall:
    protected: str
    group: str
    reference: str
    period: str | None  # None for all applicants together
    ratio: Estimate
    before: float | None  # the lowest ratio in development
    fallen: bool
    estimated: bool


def shortfalls(overall: Period, periods: Sequence[Period], baseline: Baseline) -> tuple[Shortfall, ...]:
    """For each protected column, the lowest ratio that is a finding overall or, failing that, in any one period."""
    lowest = []
    for protected in overall.groups:
        for parts in ([overall], periods):
            flagged = [each for part in parts for each in _flagged(protected, part, overall, len(parts), baseline)]
            if flagged:
                lowest.append(min(flagged, key=lambda each: each.ratio.value))
                break
    return tuple(sorted(lowest, key=lambda each: each.ratio.value))


def _flagged(protected: str, part: Period, overall: Period, parts: int, baseline: Baseline) -> Iterator[Shortfall]:
    """Overall, a ratio under the screen counts if the gap is more than chance, as examiners judge it.

    In a single period it must be clearly under the screen, since a ratio just above it dips below in some periods.
    """
    compared, before = part.groups[protected], baseline.approval_ratios.get(protected)
    tests = parts * sum(len(each.ratios) for each in overall.groups.values())
    for group, ratio in compared.ratios.items():
        if ratio is None:
            continue
        fallen = before is not None and has_fallen(ratio, part.rows, before, baseline.rows, tests)
        if fallen or (ratio.value < SCREEN and is_under(ratio, 1 if part is overall else SCREEN, tests)):
            period, estimated = None if part is overall else part.name, bool(compared.weighted_ratios)
            yield Shortfall(protected, group, str(compared.reference), period, ratio, before, fallen, estimated)


def is_testable(compared: Approvals) -> bool:
    return compared.ratio is not None and sum(rate.total >= SIZEABLE for rate in compared.rates.values()) > 1
