"""From the answers to the three questions to a verdict, told in one sentence.

A yes needs both an estimate past its threshold and a test that survives false-discovery control. `clear` needs an
interval that rules out a material gap. Whatever has neither is `inconclusive`, never `clear`.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr

from scorecard.audit.questions import Effect
from scorecard.settings.audit import AuditSettings
from scorecard.settings.settings import Verdict
from scorecard.stats.estimates import Estimate, Mask, Z
from scorecard.words.findings import Finding

Kind = Literal["input", "blank", "pair", "rule", "knock-out"]
GRAVITY: tuple[Verdict, ...] = ("proxy", "review", "inconclusive", "clear")

FEWEST_TO_CLEAR = 100
"""A smaller group may hold nobody on a rare line, and an interval cannot allow for what it never saw."""

SPARE = 1.0
"""Standard errors by which a proxy's share must fall short, since an honest input's often lies not far above.

What clearly predicts within each group must fall short with its whole interval.
"""


@dataclass(frozen=True)
class Term:
    """What is tested."""

    kind: Kind
    name: str | Finding
    columns: tuple[str, ...]
    text: str = ""  # the conditions of a rule or a knock-out


@dataclass(frozen=True)
class Sides:
    protected: str
    group: str
    against: str
    rows: int  # on both sides
    smaller: int  # effective rows on the smaller side


@dataclass(frozen=True)
class Answers:
    term: Term
    sides: Sides
    reveals: Estimate
    reveals_p: float
    gap: float  # in standard deviations of the score
    gap_error: float
    effect: Effect | None  # None without outcomes
    blamed: tuple[str, ...]  # the columns that a `proxy` verdict would fall on


@dataclass(frozen=True)
class ProxyFinding:
    term: Term
    sides: Sides
    verdict: Verdict
    sentence: Finding
    reveals: Estimate  # AUC
    gap: Estimate  # the group minus the other, in standard deviations of the score
    left: Estimate | None  # the share of its effect that is left with the group held fixed
    rows_needed: int | None
    blamed: tuple[str, ...]  # the columns that this finding speaks for
    suspect: bool  # inconclusive, though every estimate is that of a proxy

    @property
    def speaks(self) -> bool:
        """Whether it counts towards its columns' verdicts. A rule repeats them, as does a pair that is no proxy."""
        return self.term.kind != "rule" and (self.term.kind != "pair" or self.verdict == "proxy")


def by_gravity(finding: ProxyFinding) -> tuple[int, float]:
    """What may be a proxy comes before what needs review, so that a reassuring finding never hides it."""
    return 1 if finding.suspect else 2 * GRAVITY.index(finding.verdict), -abs(finding.gap.value)


def deciding(columns: Iterable[str], findings: Iterable[ProxyFinding]) -> dict[str, ProxyFinding | None]:
    """For each column, the finding that gives it its verdict, the gravest first. None if it went untested."""
    gravest: dict[str, ProxyFinding | None] = {}
    for finding in sorted((finding for finding in findings if finding.speaks), key=by_gravity):
        gravest |= {name: finding for name in finding.blamed if name not in gravest}
    return gravest | {name: None for name in columns if name not in gravest}


def verdicts(columns: Iterable[str], findings: Iterable[ProxyFinding]) -> dict[str, Verdict]:
    return {
        name: finding.verdict if finding else "inconclusive" for name, finding in deciding(columns, findings).items()
    }


def judge(family: Sequence[Answers], limits: AuditSettings) -> list[ProxyFinding]:
    """Verdicts for answers whose false discoveries are controlled together (Benjamini and Hochberg)."""
    if not family:
        return []
    honest = (1 + limits.own_share) / 2
    moving = [2 * ndtr(-abs(a.gap) / max(a.gap_error, 1e-12)) for a in family]
    borrowing = [a.effect.p_value(honest) if a.effect else 1.0 for a in family]
    all_three = np.max([[a.reveals_p for a in family], moving, borrowing], axis=0)
    # Only what reveals a group can be called a proxy. No outcome bears on that, so the rest need not count as tests.
    revealing = np.array([a.reveals.value >= limits.reveals_auc and bool(a.blamed) for a in family])
    moves, proven = discoveries(moving, limits.false_discovery_rate), np.zeros(len(family), bool)
    proven[revealing] = discoveries(all_three[revealing], limits.false_discovery_rate)
    return [_finding(*row, limits) for row in zip(family, moves, proven, strict=True)]


def discoveries(p_values: ArrayLike, false_discovery_rate: float) -> Mask:
    """Benjamini and Hochberg's rule. scipy.stats has it too, but takes half a second to import."""
    rising = np.sort(p_values)
    passing = rising[rising <= false_discovery_rate * np.arange(1, len(rising) + 1) / len(rising)]
    return np.asarray(p_values) <= passing.max(initial=-1)


def _finding(answers: Answers, moves: bool, proven: bool, limits: AuditSettings) -> ProxyFinding:
    gap, effect = Estimate.around(answers.gap, answers.gap_error), answers.effect
    left = effect.left if effect else None
    moves = moves and abs(gap.value) >= limits.material_gap
    reveals = answers.reveals.value >= limits.reveals_auc
    shortfall = effect.shortfall(limits.own_share) if effect and left else 0.0
    borrowed = shortfall > 0
    verdict: Verdict
    if moves and reveals and borrowed and answers.blamed:
        stands = effect and effect.stands and answers.term.kind != "pair"  # a half that does is never blamed
        verdict = "proxy" if proven and shortfall > (Z if stands else SPARE) else "inconclusive"
    elif moves and reveals and left and effect and not (effect.stands or borrowed):
        verdict = "inconclusive"
    elif moves:
        verdict = "review"
    elif max(-gap.low, gap.high) < limits.material_gap and answers.sides.smaller >= FEWEST_TO_CLEAR:
        verdict = "clear"
    else:
        verdict = "inconclusive"
    needed = _rows_needed(answers, moves, limits) if verdict == "inconclusive" else None
    story = _story(answers, verdict, moves, reveals, borrowed, limits)
    sentence = Finding("verdict.open" if needed else "verdict", name=answers.term.name, story=story, rows=needed)
    blamed = answers.blamed if verdict == "proxy" else answers.term.columns
    suspect = verdict == "inconclusive" and bool(moves) and borrowed
    return ProxyFinding(
        answers.term, answers.sides, verdict, sentence, answers.reveals, gap, left, needed, blamed, suspect
    )


def _rows_needed(answers: Answers, moves: bool, limits: AuditSettings) -> int:
    """Rows in the same mix of groups at which the open question's interval is narrow enough, rounded up."""
    if moves and answers.effect and (left := answers.effect.left):
        width = Z * answers.effect.share_error(left.value)
        wanted = min(max(limits.own_share - left.value, 0.05), (1 - limits.own_share) / 2)
        if left.value >= limits.own_share:  # the doubt is whether it has an effect at all
            width, wanted = Z * answers.effect.error(0), max(answers.effect.held, 1e-9) / 1.4
    else:
        width, room = Z * answers.gap_error, limits.material_gap - abs(answers.gap)
        wanted = limits.material_gap / 2
        if width < 1.4 * wanted:  # already precise, but close to the threshold
            wanted = max(room, limits.material_gap / 10)
    growth = max((width / wanted) ** 2, FEWEST_TO_CLEAR / max(answers.sides.smaller, 1), 1.25)
    step = 10 ** max(int(math.log10(answers.sides.rows * growth)) - 1, 0)
    return int(math.ceil(answers.sides.rows * growth / step) * step)


def _story(
    answers: Answers, verdict: Verdict, moves: bool, reveals: bool, borrowed: bool, limits: AuditSettings
) -> Finding:
    sides, effect = answers.sides, answers.effect
    reach = abs(answers.gap) + Z * answers.gap_error
    details: dict[str, object] = {
        "protected": sides.protected,
        "group": (sides.protected, sides.group),
        "other": (sides.protected, sides.against),
        "measure": Finding("measure.approvals" if answers.term.kind == "knock-out" else "measure.scores"),
    }
    if verdict == "clear":
        return Finding("story.clear", reach=reach, **details)
    if not moves and reach < limits.material_gap:
        return Finding("story.too_few", rows=sides.smaller)
    if not moves:
        return Finding("story.could_move", reach=reach, places=2 + (reach < 0.1), rows=sides.rows, **details)
    both = Finding(
        "story.reveals" if reveals else "story.says_little",
        auc=answers.reveals.value,
        direction=Finding("story.lowers" if answers.gap < 0 else "story.raises"),
        gap=abs(answers.gap),
        **details,
    )
    if effect is None or effect.left is None:
        return Finding("story.not_predicting" if effect else "story.no_outcomes", both=both)
    amount = "some" if 0.005 < effect.left.value < 0.995 else "none" if borrowed else "all"
    kept = Finding(f"kept.{amount}", share=effect.left.value, protected=sides.protected)
    if verdict == "proxy":
        code = "story.proxy"
    elif verdict == "inconclusive":
        code = "story.may_be_proxy" if borrowed else "story.unsure"
    elif borrowed:
        code = "story.borrowed" if answers.blamed else "story.borrowed_unblamed"
    else:
        code = "story.honest" if reveals else "story.plain"
    return Finding(code, both=both, kept=kept)
