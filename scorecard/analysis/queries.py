"""What a credit committee would ask about a characteristic, each with the figures that answer it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, permutations

from scorecard.analysis.evidence import WEAK, Bin, Tally
from scorecard.analysis.periods import Period
from scorecard.learn.orderings import Protection
from scorecard.model.card import Characteristic
from scorecard.settings.columns import ColumnSettings
from scorecard.stats.estimates import Rate, difference
from scorecard.words.findings import Finding

FEW_ROWS = 30
_SURPRISING = 20  # loans of the other outcome that a line lacks, at the book's own rate


@dataclass(frozen=True)
class LineEvidence(Bin):
    points: int
    expected_bad_rate: float | None  # from the rest of the card, with this characteristic at its mean points
    holdout_rows: int
    holdout_bad_rate: float | None
    holdout_interval: tuple[float, float] | None


def order_queries(
    part: Characteristic,
    lines: Sequence[LineEvidence],
    tallies: tuple[Tally, Tally],
    column_settings: ColumnSettings,
    protection: Protection,
) -> Iterator[Finding]:
    """Lines that earn more than a safer one, in training or clearly in the holdout. Each is named once."""
    training, holdout = ([tally.bad_rate(place) for place in range(len(lines))] for tally in tallies)
    holdout = [bad if line.holdout_interval else None for bad, line in zip(holdout, lines, strict=True)]
    pairs = [(high, low) for high, low in permutations(range(len(lines)), 2) if lines[high].points > lines[low].points]
    for place, line in enumerate(lines):
        rivals = [low for high, low in pairs if high == place]
        if (low := _safest(place, rivals, training)) is not None:
            other, when = lines[low], part.lines[place].when
            if protection.favours(when, part.lines[low].when):
                why = Finding("query.by_law")
            elif column_settings.risk in ("rises", "falls"):
                why = Finding("query.by_setting", risk=column_settings.risk)
            else:
                why = Finding("query.clear" if _is_worse(training[place], training[low]) else "query.chance")
            yield Finding("query.reversed", line=line, other=other, why=why)
        elif (low := _safest(place, rivals, holdout)) is not None and _is_worse(holdout[place], holdout[low]):
            yield Finding("query.holdout", line=line, other=lines[low])


def _safest(place: int, rivals: list[int], rates: list[Rate | None]) -> int | None:
    """The rival with the lowest bad rate, if that is visibly under this line's."""
    risks = {other: bad.value for other, bad in enumerate(rates) if bad}
    safer = [other for other in rivals if {place, other} <= risks.keys() and risks[other] < risks[place] - 0.001]
    return min(safer, key=risks.__getitem__, default=None)


def _is_worse(first: Rate | None, second: Rate | None) -> bool:
    return first is not None and second is not None and difference(first, second).low > 0


def shape_queries(part: Characteristic, lines: Sequence[LineEvidence]) -> Iterator[Finding]:
    """A number whose points turn, and a blank that earns more than any answer."""
    measured = [(line.when, each) for line, each in zip(part.lines, lines, strict=True) if each.bad_rate is not None]
    ranges = [each for when, each in measured if when.range]
    steps = [next(run) for _, run in groupby(ranges, lambda each: each.points)]
    for before, turn, after in zip(steps, steps[1:], steps[2:], strict=False):
        if (turn.points > before.points) == (turn.points > after.points):
            code = "query.peak" if turn.points > before.points else "query.trough"
            yield Finding(code, before=before, line=turn, after=after)
    answered = [each for when, each in measured if not when.blank]
    for when, each in measured:
        only_blank = when.blank and not (when.range or when.levels)
        if only_blank and answered and each.points > (best := max(answered, key=lambda other: other.points)).points:
            yield Finding("query.blank", line=each, other=best)


def other_queries(
    lines: Sequence[LineEvidence], information_value: float, auc_added: float, periods: Sequence[Period]
) -> Iterator[Finding]:
    bad_rate = sum(line.share * (line.bad_rate or 0) for line in lines)
    for line in lines:
        if line.rows < FEW_ROWS:
            yield Finding("query.thin", line=line, count=line.rows)
        elif line.bad_rate in (0, 1):
            usual = bad_rate if line.bad_rate == 0 else 1 - bad_rate
            if line.rows * usual >= _SURPRISING:
                yield Finding("query.all_bad" if line.bad_rate else "query.none_bad", line=line)
    if information_value < WEAK:
        helps = Finding("query.helps", added=auc_added) if auc_added >= 0.0005 else Finding("query.no_help")
        yield Finding("query.weak", value=information_value, holdout=helps)
    if drifted := [period for period in periods if period.drift]:
        yield Finding("query.drift", periods=[p.name for p in drifted], psi=max(p.psi for p in drifted))
