"""What differs between two models, in the words of their printed pages."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Any

from scorecard.model.arithmetic import written
from scorecard.model.condition import Condition
from scorecard.model.inputs import Input
from scorecard.model.model import CardModel, Model, TreeModel
from scorecard.model.policy import KnockOut
from scorecard.words.conditions import in_full, unknown_values
from scorecard.words.findings import Finding
from scorecard.words.language import either, exact, joined, percent
from scorecard.words.values import amount

Words = str | Finding


@dataclass(frozen=True)
class Change:
    subject: Words
    old: Words | None  # None where the model has no such line, rule or setting
    new: Words | None


def changes(old: Model, new: Model) -> tuple[Change, ...]:
    before, after = _described(old), _described(new)
    if old.kind == new.kind:
        before, after = before | _printed(old, new), after | _printed(new, old)
    subjects = sorted(before | after, key=lambda subject: subject[0])
    differing = [Change(s[1], before.get(s), after.get(s)) for s in subjects if before.get(s) != after.get(s)]
    return (*differing, *(_reasons(old, new) if old.kind == new.kind else ()))


def _reasons(old: Model, new: Model) -> Iterator[Change]:
    before, after = ([reason.text for reason in model.merit_reasons()] for model in (old, new))
    if set(before) != set(after):
        dropped, added = (
            joined(f"“{t}”" for t in dict.fromkeys(a) if t not in b) for a, b in permutations((before, after))
        )
        yield Change(Finding("change.reasons"), dropped or None, added or None)
    elif before != after:
        yield Change(Finding("change.reason_order"), Finding("change.as_before"), Finding("change.changed"))


# The first part of each key keeps related changes together.
Facts = dict[tuple[str, Words], Words]


def _described(model: Model) -> Facts:
    facts: Facts = {
        ("0", Finding("change.kind")): Finding(f"model.{model.kind}"),
        ("0", Finding("change.cutoff")): Finding("change.draft" if "cutoff" in model.draft else "change.chosen"),
    }
    facts |= {
        ("1", Finding("change.input", name=input.name)): Finding(
            "change.used" if input.confirmed else "change.unconfirmed"
        )
        for input in model.inputs
    }
    facts |= {("1", Finding("change.unknown", name=input.name)): unknown_values(input) for input in model.inputs}
    facts |= {
        ("9", Finding("change.overrule", change=edit.change)): Finding("change.by", by=edit.by)
        for edit in model.policy.edits
    }
    for input in model.inputs:
        if formula := input.formula:
            rounded = Finding("change.rounded", formula=written(formula.term), decimals=formula.decimals)
            facts["1", Finding("change.formula", name=input.name)] = rounded
            facts |= {("1", Finding("change.unknown", name=part.name)): unknown_values(part) for part in formula.parts}
    return facts | _policy(model)


def _policy(model: Model) -> Facts:
    policy = model.policy
    facts: Facts = {("4", Finding("change.grades")): ", ".join(grade.name for grade in policy.grades)}
    for grade in policy.grades:
        if grade.from_score is not None:
            facts["4", Finding("change.grade", name=grade.name)] = str(grade.from_score)
        if grade.max_risk is not None:
            facts["4", Finding("change.max_risk", name=grade.name)] = percent(grade.max_risk, 2, "en")
        for term in policy.terms if grade.terms else ():
            value, like = grade.terms[term.name], Input(term.name, "number", term.label, term.unit)
            words = value if isinstance(value, str) else amount(value, like)
            facts["4", Finding("change.term", name=grade.name, term=term.name)] = words
    for out in policy.knock_outs:
        when = _words(model, out.when, _result_words(out))
        subject = Finding("change.knock_out" if out.action == "decline" else "change.referral", when=when)
        facts["2", subject] = (
            Finding("change.coded", reason=out.reason, reason_code=out.code) if out.code else out.reason
        )
    return facts | {("8", Finding("change.code", name=name)): code for name, code in policy.reason_codes.items()}


def _result_words(out: KnockOut) -> list[Finding]:
    words = [Finding("change.is", name="grade", values=either(out.grades, "en"))] if out.grades else []
    if out.scores:
        scores = in_full(Condition("score", out.scores), Input("score", "number", "Score", whole=True))
        words.append(Finding("change.is", name="score", values=scores))
    return words


def _printed(model: Model, other: Any) -> Facts:
    """`other` is a model of the same kind."""
    return _card(model, other) if isinstance(model, CardModel) else _tree(model, other)


def _card(model: CardModel, other: CardModel) -> Facts:
    """Lines are matched by place where only their cuts have moved, and else by their values."""
    scale = model.card.scale
    odds, to_double = exact(scale.odds, "en"), exact(scale.points_to_double, "en")
    facts: Facts = {
        ("3", Finding("change.approve_from")): str(model.cutoffs.approve_from),
        ("3", Finding("change.refer_from")): str(model.cutoffs.refer_from),
        ("3", Finding("change.base")): str(model.card.base),
        ("3", Finding("change.scale")): Finding("change.odds", score=scale.score, odds=odds, to_double=to_double),
        ("3", Finding("change.reason_method")): model.reason_method,
    }
    others = {part.column: [line.when for line in part.lines] for part in other.card.characteristics}
    for part in model.card.characteristics:
        theirs = others.get(part.column, [])
        for place, line in enumerate(part.lines):
            if len(theirs) == len(part.lines) and theirs[place].range != line.when.range:
                subject, fact = (
                    Finding("change.line", name=part.column, number=place + 1),
                    Finding("change.line_points", values=_answer(model, line.when), points=line.points),
                )
            else:
                subject, fact = _words(model, (line.when,)), Finding("change.points", points=line.points)
            facts[f"5{part.column}", subject] = fact
    return facts


def _tree(model: TreeModel, other: TreeModel) -> Facts:
    """Rules are matched by number where both trees ask the same questions, and else by their conditions."""
    asked, theirs = ([[c.column for c in rule.conditions] for rule in m.tree.rules] for m in (model, other))
    facts: Facts = {}
    for rule, ruling in zip(model.tree.rules, model.rulings, strict=True):
        chance = percent(sum(rule.leaf.shares[: model.outcome.bad_levels]), 2, "en")
        name = Finding("term.rule", number=rule.number) if asked == theirs else _words(model, rule.conditions)
        facts["3", name] = Finding("change.ruling", decision=ruling.decision, grade=ruling.grade, risk=chance)
        if asked == theirs:
            facts |= {
                ("3", Finding("change.condition", rule=name, name=c.column)): _answer(model, c) for c in rule.conditions
            }
    return facts


def _words(model: Model, conditions: tuple[Condition, ...], first: Sequence[Finding] = ()) -> Finding:
    ordered = sorted(conditions, key=lambda condition: condition.column)
    parts = [*first, *(Finding("change.is", name=when.column, values=_answer(model, when)) for when in ordered)]
    return Finding("conditions" if parts else "groups.all", parts=parts)


def _answer(model: Model, condition: Condition) -> str:
    """Every category is named, so that equal words mean equal conditions."""
    return in_full(condition, model.input(condition.column), literal=False)
