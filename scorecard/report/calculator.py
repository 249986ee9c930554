"""What `templates/officer/calculator.js` needs of a model: the parts that decide, in the model file's own form."""

from typing import Any

import msgspec
from babel.numbers import get_decimal_symbol, get_group_symbol

from scorecard.model.model import CardModel, Model, TreeModel
from scorecard.report import paper
from scorecard.words.conditions import valid_values


def calculator_data(model: Model) -> dict[str, Any]:
    inputs = [
        _only(input, "name", "kind", "label", "unit", "levels", "specials", "blank_seen")
        | _only(input, "valid", "is_count", "numbers_seen")
        | {"unknown_reason": model.unknown_reason(input), "valid_values": valid_values(input, model.language)}
        for input in model.inputs
    ]
    shared = {
        "language": model.language,
        "decimal": get_decimal_symbol(model.language),
        "group": get_group_symbol(model.language),
        "inputs": inputs,
        "knock_outs": model.policy.knock_outs,
        "reasons": [_only(reason, "text", "when", "rule", "reserve") for reason in model.merit_reasons()],
    }
    return msgspec.to_builtins(shared | (_card(model) if isinstance(model, CardModel) else _tree(model)))


def _card(model: CardModel) -> dict[str, Any]:
    card = model.card
    return {
        "base": card.base,
        "characteristics": [[_only(line, "when", "points") for line in part.lines] for part in card.characteristics],
        "scale": _only(card.scale, "even", "factor"),
        "cutoffs": model.cutoffs,
        "grades": [_only(grade, "name", "from_score") for grade in model.policy.grades],
    }


def _tree(model: TreeModel) -> dict[str, Any]:
    rules = zip(model.tree.rules, paper.rules(model), strict=True)
    return {
        "rules": [
            {"when": rule.conditions, "risk": printed.probability} | _only(printed.ruling, "decision", "grade")
            for rule, printed in rules
        ]
    }


def _only(source: object, *names: str) -> dict[str, Any]:
    return {name: getattr(source, name) for name in names}
