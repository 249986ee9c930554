"""What differs between two models, in the words of their printed pages."""

from dataclasses import dataclass

from scorecard.model.condition import Condition
from scorecard.model.model import CardModel, Model, TreeModel
from scorecard.words.conditions import statement
from scorecard.words.language import exact, percent


@dataclass(frozen=True)
class Change:
    subject: str
    old: str | None  # None where the model has no such line, rule or setting
    new: str | None


def changes(old: Model, new: Model) -> tuple[Change, ...]:
    before, after = _described(old), _described(new)
    if old.kind == new.kind:
        before, after = before | _printed(old), after | _printed(new)
    subjects = sorted(before | after, key=lambda subject: subject[0])
    return tuple(Change(s[1], before.get(s), after.get(s)) for s in subjects if before.get(s) != after.get(s))


# The first part of each key keeps related changes together.
Facts = dict[tuple[str, str], str]


def _described(model: Model) -> Facts:
    facts = {("0", "Kind of model"): model.kind}
    facts |= {("1", f"Input {input.name}"): "used" for input in model.inputs}
    return facts | {("2", f"Knock-out: {_words(model, k.when)}"): k.reason for k in model.policy.knock_outs}


def _printed(model: Model) -> Facts:
    return _card(model) if isinstance(model, CardModel) else _tree(model)


def _card(model: CardModel) -> Facts:
    scale = model.card.scale
    facts = {
        ("3", "Approve from"): str(model.cutoffs.approve_from),
        ("3", "Refer from"): str(model.cutoffs.refer_from),
        ("3", "Starting points"): str(model.card.base),
        (
            "3",
            "Scale",
        ): f"{scale.score} at {exact(scale.odds, 'en')}:1, {exact(scale.points_to_double, 'en')} to double",
        ("3", "Reasons measured against"): model.reason_method,
    }
    facts |= {("4", f"Grade {g.name} from"): str(g.from_score) for g in model.policy.grades if g.from_score is not None}
    for part in model.card.characteristics:
        facts |= {(f"5{part.column}", _words(model, (line.when,))): f"{line.points} points" for line in part.lines}
    return facts


def _tree(model: TreeModel) -> Facts:
    """Rules are matched by their conditions, since their numbers shift."""
    facts = {}
    for rule, ruling in zip(model.tree.rules, model.rulings, strict=True):
        chance = percent(sum(rule.leaf.shares[: model.outcome.bad_levels]), 2, "en")
        facts["3", _words(model, rule.conditions) or "Every applicant"] = (
            f"{ruling.decision}, {ruling.grade}, {chance} bad"
        )
    return facts


def _words(model: Model, conditions: tuple[Condition, ...]) -> str:
    ordered = sorted(conditions, key=lambda condition: condition.column)
    return " and ".join(statement(condition, model.input(condition.column)) for condition in ordered)
