"""A model as an officer reads it: every line, rule and band in words.

Lines and rules name only values that training saw, so on paper a value that fits none of them is unknown. So is a
number outside the valid range, which is printed beside its item.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from msgspec.structs import replace

from scorecard.model.condition import Condition
from scorecard.model.inputs import Input
from scorecard.model.model import CardModel, Model, TreeModel
from scorecard.model.policy import DECISIONS, Decision, Grade, KnockOut, Ruling
from scorecard.words.conditions import answer, in_full, unknown_values
from scorecard.words.language import either, rounded, translations
from scorecard.words.values import category


@dataclass(frozen=True)
class Clause:
    label: str
    answer: str
    takes_unknown: bool = False


@dataclass(frozen=True)
class PrintedKnockOut:
    position: int  # in the policy, which is the order of their reasons
    clauses: tuple[Clause, ...]
    action: Decision
    reason: str
    outright: bool  # it declines on the application alone, so it is checked first


@dataclass(frozen=True)
class PrintedLine:
    clause: Clause
    points: int
    rank: str  # such as "R3", or "(R3)" for a reserve; empty if the line is never a reason


@dataclass(frozen=True)
class PrintedRule:
    number: int
    clauses: tuple[Clause, ...]
    ruling: Ruling
    reasons: tuple[str, ...]
    count: int
    bad_rate: float | None
    probability: float
    average_grade: float  # from 1 for the worst of ordered grades


def decision_words(language: str) -> dict[Decision, str]:
    _ = translations(language).gettext
    return {"approve": _("Approve"), "refer": _("Refer"), "decline": _("Decline")}


def known_part(condition: Condition, input: Input) -> Condition:
    """The condition without the values that training never saw."""
    levels, codes = set(input.levels), {special.code for special in input.specials if special.seen}
    return replace(
        condition,
        range=condition.range if input.numbers_seen else None,
        levels=tuple(level for level in condition.levels if level in levels),
        codes=tuple(code for code in condition.codes if code in codes),
        blank=condition.blank and input.blank_seen,
    )


def knock_outs(model: Model) -> list[PrintedKnockOut]:
    """Their columns are tested before anything is set aside as unknown."""

    def clause(when: Condition) -> Clause:
        input = replace(model.input(when.column), is_count=False)  # a fraction can meet a knock-out
        return Clause(input.label, in_full(when, input, model.language, unknown=True))

    return [
        PrintedKnockOut(
            position,
            (*_result_clauses(out, model), *map(clause, out.when)),
            out.action,
            out.reason,
            out.action == "decline" and not out.reads_result,
        )
        for position, out in enumerate(model.policy.knock_outs)
    ]


def _result_clauses(out: KnockOut, model: Model) -> Iterator[Clause]:
    """A rulebook prints no scores, so it names the rules that stand for them."""
    language = model.language
    _ = translations(language).gettext
    if out.grades:
        yield Clause(_("Grade"), either([category(name, language) for name in out.grades], language))
    if out.scores and isinstance(model, CardModel):
        above, low = (None if end is None else math.ceil(end) for end in (out.scores.high, out.scores.low))
        yield Clause(_("Score"), score_bands([above, low], language)[1])
    elif out.scores:
        yield Clause(_("Rule"), either(list(map(str, out.rules)), language) or _("none"))


def unknown_rows(inputs: Sequence[Input], language: str) -> dict[str, list[str]]:
    """Each description of unknown values, with the labels of the inputs that it holds for."""
    rows: dict[str, list[str]] = {}
    for input in inputs:
        rows.setdefault(unknown_values(input, language), []).append(input.label)
    return rows


def card_reasons(model: CardModel) -> tuple[list[str], dict[Condition, str]]:
    """The reasons in rank order and, for each line that gives one, its printed rank."""
    texts: list[str] = []
    numbers: dict[Condition, str] = {}
    for reason in model.ranked_reasons():
        if reason.when not in numbers:  # whoever is on a line with a reason of its own never needs the reserve
            texts.append(_printed_reason(model, reason.when, reason.text))
            numbers[reason.when] = f"(R{len(texts)})" if reason.reserve else f"R{len(texts)}"
    return texts, numbers


def _printed_reason(model: Model, when: Condition | None, text: str) -> str:
    """An applicant is told of their own category alone, so several that share a reason print as a gap."""
    _ = translations(model.language).gettext
    told = {words for part, words in model.policy.worded(when, text) if part.levels} if when else set()
    if when is None or len(told) < 2:
        return told.pop() if told else text
    return _("%(label)s is %(answer)s") % {
        "label": model.input(when.column).label,
        "answer": _("[the applicant’s category]"),
    }


def stand_ins(model: Model) -> list[tuple[str, str]]:
    """Each blank or code that can be a reason, and its reason with "…" for the label."""
    _ = translations(model.language).gettext
    given = {reason.text for reason in model.merit_reasons()}
    printed = []
    for stand_in in model.policy.stand_ins:
        if stand_in.text in given and not stand_in.when.levels:
            input = model.input(stand_in.when.column)
            value = _("a formula’s blank") if input.formula else answer(stand_in.when, input, model.language)
            printed.append((value, stand_in.text.replace(input.label, "…", 1)))
    return list(dict.fromkeys(printed))


def card_lines(model: CardModel) -> list[list[PrintedLine]]:
    numbers = card_reasons(model)[1]

    def printed(when: Condition, points: int) -> PrintedLine:
        input = model.input(when.column)
        clause = Clause(input.label, in_full(known_part(when, input), input, model.language), when.unknown)
        return PrintedLine(clause, points, numbers.get(when, ""))

    return [[printed(line.when, line.points) for line in part.lines] for part in model.card.characteristics]


def rules(model: TreeModel) -> list[PrintedRule]:
    def clause(when: Condition) -> Clause:
        input = model.input(when.column)
        # The rulebook lists the unknown codes once, before the rules.
        input = replace(input, specials=tuple(special for special in input.specials if special.seen))
        return Clause(input.label, answer(known_part(when, input), input, model.language, literal=True), when.unknown)

    printed = []
    for rule, ruling in zip(model.tree.rules, model.rulings, strict=True):
        count, bads = sum(rule.leaf.counts), sum(rule.leaf.counts[: model.outcome.bad_levels])
        probability = float(model.tree.probability_bad(np.array([rule.number]))[0])
        clauses = tuple(map(clause, rule.conditions))
        by_column: dict[str | None, Condition] = {condition.column: condition for condition in rule.conditions}
        reasons = tuple(_printed_reason(model, by_column.get(r.column), r.text) for r in ruling.reasons)
        bad_rate = _bad_rate(ruling.bad_rate, bads, count)
        average = float(np.dot(rule.leaf.shares, np.arange(1, len(rule.leaf.shares) + 1)))
        printed.append(PrintedRule(rule.number, clauses, ruling, reasons, count, bad_rate, probability, average))
    return printed


def rule_numbers(model: TreeModel) -> dict[Decision, list[str]]:
    """The rules that give each decision that any gives."""
    numbers: dict[Decision, list[str]] = {decision: [] for decision in DECISIONS}
    for number, ruling in enumerate(model.rulings, 1):
        numbers[ruling.decision].append(str(number))
    return {decision: rules for decision, rules in numbers.items() if rules}


def deciding_figure(model: TreeModel) -> Literal["risk", "grade", "average"]:
    """What the cut-off reads. Rules for ordered grades go by the likeliest or the average grade, not by risk."""
    if not model.outcome.graded or model.policy.basis in ("costs", "scores"):
        return "risk"
    pairs = {(ruling.grade, ruling.decision) for ruling in model.rulings}
    return "grade" if model.policy.basis == "default" and len(dict(pairs)) == len(pairs) else "average"


def grade_bad_rate(grade: Grade) -> float | None:
    return _bad_rate(grade.bad_rate, grade.bads, grade.count)


def _bad_rate(weighted: float | None, bads: int, count: int) -> float | None:
    """A model of format 1 kept only the plain counts."""
    return bads / count if weighted is None and count else weighted


def weighting(model: Model) -> Literal["none", "risk", "both"]:
    """Which of the printed bad rate and risk are weighted."""
    grades = [grade for grade in model.policy.grades if grade.count]
    if rates := [(grade.bad_rate, grade.bads / grade.count) for grade in grades if grade.bad_rate is not None]:
        return "both" if any(abs(weighted - plain) > 1e-4 for weighted, plain in rates) else "none"
    # Unequal weights make the training rows worth fewer than they are.
    return "risk" if model.baseline and model.baseline.rows < sum(grade.count for grade in grades) else "none"


def decision_bands(model: CardModel) -> dict[Decision, str]:
    """The scores that earn each decision."""
    approve_from, refer_from = model.cutoffs.approve_from, model.cutoffs.refer_from
    approve, refer, decline = score_bands([approve_from, refer_from, None], model.language)
    if refer_from == approve_from:
        return {"approve": approve, "decline": decline}
    return {"approve": approve, "refer": refer, "decline": decline}


def score_bands(floors: Sequence[int | None], language: str) -> list[str]:
    """The scores from each falling floor up to the one before. Scores are whole, so both ends are included."""
    _ = translations(language).gettext

    def write(score: int) -> str:
        return rounded(score, 0, language)

    def band(low: int | None, above: int | None) -> str:
        if above is None:
            return _("any score") if low is None else _("%s or more") % write(low)
        if low is None:
            return _("%s or less") % write(above - 1)
        ends = {"low": write(low), "high": write(above - 1)}
        return ends["low"] if low == above - 1 else _("%(low)s to %(high)s") % ends

    return [band(low, above) for low, above in zip(floors, [None, *floors], strict=False)]
