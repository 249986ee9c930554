"""What differs between two models, in the words of their printed pages."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations
from typing import Any

from scorecard.model.condition import Condition
from scorecard.model.model import CardModel, Model, TreeModel
from scorecard.words.conditions import in_full, unknown_values
from scorecard.words.language import exact, joined, percent


@dataclass(frozen=True)
class Change:
    subject: str
    old: str | None  # None where the model has no such line, rule or setting
    new: str | None


def changes(old: Model, new: Model) -> tuple[Change, ...]:
    before, after = _described(old), _described(new)
    if old.kind == new.kind:
        before, after = before | _printed(old, new), after | _printed(new, old)
    subjects = sorted(before | after, key=lambda subject: subject[0])
    found = [Change(s[1], before.get(s), after.get(s)) for s in subjects if before.get(s) != after.get(s)]
    return (*found, *(_reasons(old, new) if old.kind == new.kind else ()))


def _reasons(old: Model, new: Model) -> Iterator[Change]:
    before, after = ([reason.text for reason in model.merit_reasons()] for model in (old, new))
    if set(before) != set(after):
        dropped, added = (
            joined(f"“{t}”" for t in dict.fromkeys(a) if t not in b) for a, b in permutations((before, after))
        )
        yield Change("Reasons that only one model gives", dropped or None, added or None)
    elif before != after:
        yield Change("Order of the reasons", "as before", "changed")


# The first part of each key keeps related changes together.
Facts = dict[tuple[str, str], str]


def _described(model: Model) -> Facts:
    facts = {("0", "Kind of model"): model.kind, ("0", "Cut-off"): "draft" if "cutoff" in model.draft else "chosen"}
    facts |= {("1", f"Input {input.name}"): "used" if input.confirmed else "unconfirmed" for input in model.inputs}
    facts |= {("1", f"Unknown values of {input.name}"): unknown_values(input) for input in model.inputs}
    facts |= {("9", f"Overrule: {edit.change}"): f"by {edit.by}" for edit in model.policy.edits}
    return facts | {("2", f"Knock-out: {_words(model, k.when)}"): k.reason for k in model.policy.knock_outs}


def _printed(model: Model, other: Any) -> Facts:
    """`other` is a model of the same kind."""
    return _card(model, other) if isinstance(model, CardModel) else _tree(model, other)


def _card(model: CardModel, other: CardModel) -> Facts:
    """Lines are matched by place where only their cuts have moved, and else by their values."""
    scale = model.card.scale
    odds, to_double = exact(scale.odds, "en"), exact(scale.points_to_double, "en")
    facts = {
        ("3", "Approve from"): str(model.cutoffs.approve_from),
        ("3", "Refer from"): str(model.cutoffs.refer_from),
        ("3", "Starting points"): str(model.card.base),
        ("3", "Scale"): f"{scale.score} at {odds}:1, {to_double} to double",
        ("3", "Reasons measured against"): model.reason_method,
    }
    facts |= {("4", f"Grade {g.name} from"): str(g.from_score) for g in model.policy.grades if g.from_score is not None}
    others = {part.column: [line.when for line in part.lines] for part in other.card.characteristics}
    for part in model.card.characteristics:
        theirs = others.get(part.column, [])
        for place, line in enumerate(part.lines):
            if len(theirs) == len(part.lines) and theirs[place].range != line.when.range:
                subject, fact = f"{part.column}, line {place + 1}", f"{_answer(model, line.when)}: {line.points} points"
            else:
                subject, fact = _words(model, (line.when,)), f"{line.points} points"
            facts[f"5{part.column}", subject] = fact
    return facts


def _tree(model: TreeModel, other: TreeModel) -> Facts:
    """Rules are matched by number where both trees ask the same questions, and else by their conditions."""
    own, theirs = ([[c.column for c in rule.conditions] for rule in m.tree.rules] for m in (model, other))
    facts = {}
    for rule, ruling in zip(model.tree.rules, model.rulings, strict=True):
        chance = percent(sum(rule.leaf.shares[: model.outcome.bad_levels]), 2, "en")
        name = f"Rule {rule.number}" if own == theirs else _words(model, rule.conditions) or "Every applicant"
        facts["3", name] = f"{ruling.decision}, grade {ruling.grade}, risk {chance}"
        if own == theirs:
            facts |= {("3", f"{name}, {c.column}"): _answer(model, c) for c in rule.conditions}
    return facts


def _words(model: Model, conditions: tuple[Condition, ...]) -> str:
    ordered = sorted(conditions, key=lambda condition: condition.column)
    return "; ".join(f"{condition.column} is {_answer(model, condition)}" for condition in ordered)


def _answer(model: Model, condition: Condition) -> str:
    """Every category is named, so that equal words mean equal conditions."""
    return in_full(condition, model.input(condition.column), literal=False)
