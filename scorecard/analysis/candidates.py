"""The columns that the card leaves out, and why.

The search weighs all columns together and keeps no reason for any one. So the reason is worked out afterwards, from
the column's information value and the part of it that the card already foresees.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from scorecard.analysis.classing import Classing, classing
from scorecard.analysis.evidence import WEAK, Bin, Codes, Tally
from scorecard.intake.book import Book
from scorecard.intake.unfit import unfit_cause
from scorecard.learn.inputs import describe
from scorecard.model.card import Card
from scorecard.screen.screen import Screening
from scorecard.settings.settings import Settings
from scorecard.stats.estimates import Floats
from scorecard.words.findings import Finding

Cause = Literal["weak", "overlap", "budget", "slight", "tree", "refit", "screened"]

_NEVER_INPUTS = ("excluded.date", "excluded.borrower")
_BARRED = ("excluded.proxy", *_NEVER_INPUTS)  # before or after screening


@dataclass(frozen=True)
class Candidate:
    """A column that may not be looked at has no figures and no bins."""

    label: str
    cause: Cause
    why: Finding
    information_value: float | None = None
    added_value: float | None = None  # the part of it that the card does not foresee
    overlaps: str | None = None  # the characteristic that says the most of it
    bins: tuple[Bin, ...] = ()


@dataclass(frozen=True)
class OnCard:
    """What the card makes of each training row."""

    card: Card
    risks: Floats
    lines: dict[str, Codes]
    tallies: dict[str, Tally]
    searched: bool  # false if its inputs were kept from an earlier model


def candidates(
    on_card: OnCard, train: Book, excluded: Mapping[str, Finding], screening: Screening, settings: Settings
) -> dict[str, Candidate]:
    """The most informative first. Only a column that has passed the guard is put in bins."""
    screened = [name for name, cause in excluded.items() if name in screening.excluded or cause.code in _BARRED]
    unbinned = {*screening.guarded, *(name for name in screened if excluded[name].code in _NEVER_INPUTS)}
    lawful = [name for name in screened if name not in unbinned and not unfit_cause(train.frame[name])]
    judged = {
        name: _candidate(name, on_card, train, excluded.get(name), settings)
        for name in (*train.inputs, *lawful)
        if name not in on_card.lines
    }
    ranked = dict(sorted(judged.items(), key=lambda item: -(item[1].information_value or 0)))
    unseen = (name for name in screened if name not in ranked and name not in on_card.lines)
    return ranked | {
        name: Candidate(name, "screened", Finding("candidate.screened", cause=excluded[name])) for name in unseen
    }


def _candidate(name: str, on_card: OnCard, train: Book, screened: Finding | None, settings: Settings) -> Candidate:
    input = describe(train, name, settings)
    classed = classing(input, train, settings.audit.smallest_cell)
    tally, closest = classed.tally, None
    value, noise = tally.information_value, tally.by_chance(0.05)
    said = min(max(tally.explained_by(classed.codes, on_card.risks, train.weights), 0.0), value)
    closed = not on_card.searched or on_card.card.n_lines + 2 > settings.max_lines
    cause: Cause
    if screened:
        cause = "screened"
    elif settings.column(name).use == "tree":
        cause = "tree"
    elif value < max(WEAK, noise):
        cause = "weak"
    elif (
        on_card.lines
        and said >= (value - tally.by_chance(0.5)) / 2
        and not (closed and value - said > max(WEAK, noise))
    ):
        cause, closest = "overlap", _closest(classed, on_card, train)
    else:
        cause = "refit" if not on_card.searched else "budget" if closed else "slight"
    code = f"candidate.{cause}"
    if cause == "weak" and tally.is_misjudged(classed.codes, on_card.risks, train.weights):
        code = "candidate.corrects"
    elif cause == "weak" and value >= WEAK:
        code = "candidate.noise"
    why = Finding(
        code,
        cause=screened,
        noise=noise,
        share=said / (value or 1),
        input=closest and on_card.card.input(closest).label,
        lines=settings.max_lines,
    )
    return Candidate(input.label, cause, why, value, value - said, closest, classed.bins)


def _closest(classed: Classing, on_card: OnCard, train: Book) -> str:
    """The characteristic whose own bad rates foresee the most of a column's."""

    def foreseen(column: str) -> float:
        sums = on_card.tallies[column].sums
        risks = sums[1] / sums.sum(axis=0).clip(1e-300)
        return classed.tally.explained_by(classed.codes, risks[on_card.lines[column]], train.weights)

    return max(on_card.lines, key=foreseen)
