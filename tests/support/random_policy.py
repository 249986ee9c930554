"""Terms, referring knock-outs, and knock-outs on the score and the grade, for any random model."""

import random

import numpy as np
from msgspec.structs import replace

from scorecard.model.condition import Condition, Range
from scorecard.model.policy import KnockOut, Reason, Term

TERMS = (Term("rate", "Interest rate", "%"), Term("limit", "Limit", "$"), Term("Security needed", "Security"))


def with_policy(model, seed):
    """With an odd seed the worst grade has no terms."""
    rng, policy = random.Random(seed), model.policy
    security = ["none", 'a "guarantor" & <co>', "=O'Neil's | home"]
    grades = tuple(
        replace(
            grade, terms={"rate": 6.9 + 2.5 * at, "limit": 25000.0 - 10000 * at, "Security needed": security[at % 3]}
        )
        for at, grade in enumerate(policy.grades)
    )
    grades = (*grades[:-1], policy.grades[-1]) if seed % 2 else grades
    first, second = (replace(c, unknown=False) for c in rng.choices(_named(model), k=2))
    if model.kind == "card":
        cut = float(model.cutoffs.approve_from)
        near, low = {"scores": Range(cut - 5, cut + 15)}, {"scores": Range(None, cut + 5)}
    else:
        numbers = np.arange(1, len(model.rulings) + 1).tolist()
        near = {"scores": Range(540.0, 560.0), "rules": tuple(numbers[::2])}
        low = {"scores": Range(None, 550.0), "rules": tuple(numbers[1::3])}
    outs = (
        KnockOut((first,), "Referred on a column and the grade", "refer", grades=(grades[0].name, grades[1].name)),
        *policy.knock_outs,
        KnockOut((), "Referred on the score", "refer", **near, code="R9"),
        KnockOut((second,), "Declined on a column and the score", **low),
        KnockOut((first, second)[: 1 + (first.column != second.column)], "Referred on columns", "refer"),
    )
    policy = replace(policy, grades=grades, terms=TERMS, knock_outs=outs, reason_codes={first.column: "R1"})
    if model.kind == "card":
        return replace(model, policy=policy)
    rulings = tuple(
        replace(
            ruling,
            reasons=ruling.reasons or tuple(Reason(f"{c.column}: held back", c.column) for c in rule.conditions[:2]),
        )
        for rule, ruling in zip(model.tree.rules, model.rulings, strict=True)
    )
    return replace(model, policy=policy, rulings=rulings)


def _named(model):
    return [c for c in model.scorer.conditions() if c.names_values] or [Condition(model.inputs[0].name, blank=True)]
