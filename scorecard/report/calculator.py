"""What `templates/officer/calculator.js` needs of a model: the parts that decide, in the model file's own form."""

from typing import Any

import msgspec
import numpy as np
from babel.numbers import get_decimal_symbol, get_group_symbol

from scorecard.model.model import CardModel, Model


def calculator_data(model: Model) -> dict[str, Any]:
    inputs = [
        {"name": i.name, "label": i.label, "kind": i.kind, "levels": i.levels, "specials": i.specials}
        | {"blank_seen": i.blank_seen, "unknown_reason": model.unknown_reason(i)}
        for i in model.inputs
    ]
    shared = {
        "language": model.language,
        "decimal": get_decimal_symbol(model.language),
        "group": get_group_symbol(model.language),
        "inputs": inputs,
        "knock_outs": model.policy.knock_outs,
    }
    if isinstance(model, CardModel):
        return msgspec.to_builtins(shared | _card(model))
    chances = model.tree.probability_bad(np.arange(1, len(model.rulings) + 1)).tolist()
    rules = [
        {"when": rule.conditions, "probability_bad": chance, "ruling": ruling}
        for rule, ruling, chance in zip(model.tree.rules, model.rulings, chances, strict=True)
    ]
    return msgspec.to_builtins(shared | {"rules": rules})


def _card(model: CardModel) -> dict[str, Any]:
    card = model.card
    return {
        "base": card.base,
        "characteristics": [
            [{"when": x.when, "points": x.points} for x in part.lines] for part in card.characteristics
        ],
        "scale": {"even": card.scale.even, "factor": card.scale.factor},
        "cutoffs": model.cutoffs,
        "grades": [{"name": grade.name, "from_score": grade.from_score} for grade in model.policy.grades],
        "reasons": [{"when": r.when, "text": r.text, "reserve": r.reserve} for r in model.ranked_reasons()],
    }
