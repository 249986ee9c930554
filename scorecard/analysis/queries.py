"""What a credit committee would ask about a characteristic, each with the figures that answer it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, permutations

import numpy as np

from scorecard.analysis.evidence import WEAK, Bin, Tally
from scorecard.analysis.periods import Period
from scorecard.learn.orderings import Protection
from scorecard.model.card import Characteristic
from scorecard.settings.columns import ColumnSettings
from scorecard.stats.estimates import Floats, Rate, difference
from scorecard.words.findings import Finding, paragraph

FEW_ROWS = 30
_SURPRISING = 20  # loans of the other outcome that a line lacks, at the book's own rate
_VERY_STRONG = 1.0  # an information value that even a bureau score seldom reaches
_STRETCHED = 2.0  # times the points that a characteristic's own bad rates would give
_FADED = 0.25  # of the lead that good loans had in training


@dataclass(frozen=True)
class LineEvidence(Bin):
    points: int
    expected_bad_rate: float | None  # from the rest of the card, with this characteristic at its mean points
    holdout_rows: int
    holdout_bad_rate: float | None
    holdout_interval: tuple[float, float] | None
    members: tuple[Bin, ...]  # the values that share the line, if there are several


def order_queries(
    part: Characteristic,
    lines: Sequence[LineEvidence],
    tallies: tuple[Tally, Tally],
    column_settings: ColumnSettings,
    protection: Protection,
) -> Iterator[Finding]:
    """Lines that earn more than a safer one, in training or clearly in the holdout.

    Those that neither the law nor the settings explain share one note, which quotes the clearest of them.
    """
    training, holdout = ([tally.bad_rate(place) for place in range(len(lines))] for tally in tallies)
    holdout = [bad if line.holdout_interval else None for bad, line in zip(holdout, lines, strict=True)]
    pairs = [(high, low) for high, low in permutations(range(len(lines)), 2) if lines[high].points > lines[low].points]
    reversals = {}
    for place, line in enumerate(lines):
        rivals = [low for high, low in pairs if high == place]
        if (low := _safest(place, rivals, training)) is None:
            if (low := _safest(place, rivals, holdout)) is not None and _excess(holdout[place], holdout[low]) > 0:
                yield Finding("query.holdout", line=line, other=lines[low])
        elif protection.favours(part.lines[place].when, part.lines[low].when):
            yield Finding("query.reversed", line=line, other=lines[low], why=Finding("query.by_law"))
        elif column_settings.risk in ("rises", "falls"):
            why = Finding("query.by_setting", risk=column_settings.risk)
            yield Finding("query.reversed", line=line, other=lines[low], why=why)
        else:
            reversals[place, low] = _excess(training[place], training[low])
    if reversals:
        high, low = clearest = max(reversals, key=reversals.__getitem__)
        others = [lines[place].quoted for place, _ in reversals if place != high]
        why = paragraph(
            [
                Finding("query.clear" if reversals[clearest] > 0 else "query.chance"),
                Finding("query.expected", line=lines[high], other=lines[low]),
                Finding("query.likewise", lines=others) if others else None,
            ]
        )
        yield Finding("query.reversed", line=lines[high], other=lines[low], why=why)


def _safest(place: int, rivals: list[int], rates: list[Rate | None]) -> int | None:
    """The rival with the lowest bad rate, if that is visibly under this line's."""
    risks = {other: bad.value for other, bad in enumerate(rates) if bad}
    safer = [other for other in rivals if {place, other} <= risks.keys() and risks[other] < risks[place] - 0.001]
    return min(safer, key=risks.__getitem__, default=None)


def _excess(first: Rate | None, second: Rate | None) -> float:
    """The least by which the first rate may be taken to exceed the second."""
    return difference(first, second).low if first and second else -1.0


def offset_queries(
    lines: Sequence[LineEvidence], tally: Tally, factor: float, elsewhere: Mapping[str, Floats]
) -> Iterator[Finding]:
    """Points that spread much further than the bad rates beside them, because they offset another characteristic's.

    `elsewhere` holds, for the label of each other characteristic, the mean points that each line's loans earn there.
    """
    points = np.array([line.points for line in lines])
    centred = tally.shares * (points - tally.shares @ points)
    if not elsewhere or centred @ points <= _STRETCHED * factor * (centred @ tally.woe):
        return
    label = min(elsewhere, key=lambda other: centred @ elsewhere[other])
    full = [place for place, line in enumerate(lines) if line.rows >= FEW_ROWS] or [0]
    best, worst = (pick(full, key=points.__getitem__) for pick in (max, min))
    if (fewer := round(elsewhere[label][worst] - elsewhere[label][best])) > 0:
        yield Finding("query.offset", line=lines[best], other=lines[worst], input=label, count=fewer)


def pooling_queries(lines: Sequence[LineEvidence]) -> Iterator[Finding]:
    """A value whose own bad rate is clearly not its line's, and is nearer to that of a line with other points."""
    rates = {place: line.bad_rate for place, line in enumerate(lines) if line.bad_rate is not None}
    for place, pooled in rates.items():
        for member in lines[place].members:
            if member.bad_rate is None or not member.interval or member.interval[0] <= pooled <= member.interval[1]:
                continue
            _, nearest = min((abs(rate - member.bad_rate), other) for other, rate in rates.items())
            if lines[nearest].points != lines[place].points:
                yield Finding("query.pooled", member=member, line=lines[place], other=lines[nearest])


def holdout_queries(lines: Sequence[LineEvidence], tallies: tuple[Tally, Tally]) -> Iterator[Finding]:
    """A characteristic that told good loans from bad in training, and hardly does in the holdout."""
    points = np.array([line.points for line in lines], float)
    training, holdout = (tally.lead(points) for tally in tallies)
    if training and holdout and training.low > 0 and holdout.value < _FADED * training.value:
        why = Finding("query.fall_clear" if difference(training, holdout).low > 0 else "query.fall_chance")
        yield Finding("query.faded", training=training.value, holdout=round(holdout.value, 1) + 0.0, why=why)


def shape_queries(part: Characteristic, lines: Sequence[LineEvidence]) -> Iterator[Finding]:
    """Points that are all equal or that turn, and a blank that earns more than any answer."""
    if len({line.points for line in lines}) == 1:
        yield Finding("query.flat")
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
    if information_value >= _VERY_STRONG:
        yield Finding("query.strong", value=information_value)
    if information_value < WEAK:
        helps = Finding("query.helps", added=auc_added) if auc_added >= 0.0005 else Finding("query.no_help")
        yield Finding("query.weak", value=information_value, holdout=helps)
    if drifted := [period for period in periods if period.drift]:
        yield Finding("query.drift", periods=[p.name for p in drifted], psi=max(p.psi for p in drifted))
