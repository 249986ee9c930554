"""What differs between two models, in the words of their printed pages."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations
from typing import Any

from scorecard.model.condition import Condition
from scorecard.model.model import CardModel, Model, TreeModel
from scorecard.words.conditions import in_full, unknown_values
from scorecard.words.findings import Finding
from scorecard.words.language import exact, joined, percent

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
        ("0", Finding("change.kind")): model.kind,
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
    return facts | {
        ("2", Finding("change.knock_out", when=_words(model, k.when))): k.reason for k in model.policy.knock_outs
    }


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
    facts |= {
        ("4", Finding("change.grade", name=g.name)): str(g.from_score)
        for g in model.policy.grades
        if g.from_score is not None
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


def _words(model: Model, conditions: tuple[Condition, ...]) -> Finding:
    ordered = sorted(conditions, key=lambda condition: condition.column)
    parts = [Finding("change.is", name=when.column, values=_answer(model, when)) for when in ordered]
    return Finding("conditions" if parts else "groups.all", parts=parts)


def _answer(model: Model, condition: Condition) -> str:
    """Every category is named, so that equal words mean equal conditions."""
    return in_full(condition, model.input(condition.column), literal=False)
