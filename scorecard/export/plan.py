"""What every export takes from a model: plain working names, and the reasons as one ordered list."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Literal

import numpy as np

from scorecard.model.condition import Condition
from scorecard.model.model import CardModel, Model, TreeModel
from scorecard.model.policy import MOST_REASONS

REASONS = tuple(f"reason_{place}" for place in range(1, MOST_REASONS + 1))
Stage = Literal["knock_out", "unknown", "merit", "reserve"]


@dataclass(frozen=True)
class Cause:
    """A reason, and who can be given it. An applicant's reasons are the first four that apply.

    knock_out  anyone who meets `when`
    unknown    anyone who is referred, and whose value is unknown
    merit      anyone with no unknown value whom the score or rule does not approve, and who meets `when`
    reserve    as merit, but only if no merit reason applies
    """

    stage: Stage
    text: str
    when: tuple[Condition, ...] = ()
    rule: int | None = None  # for a tree's merit reasons, in place of `when`


def causes(model: Model) -> list[Cause]:
    found = [Cause("knock_out", knock_out.reason, knock_out.when) for knock_out in model.policy.knock_outs]
    found += [Cause("unknown", model.unknown_reason(i), (Condition(i.name, unknown=True),)) for i in model.inputs]
    if isinstance(model, CardModel):
        return found + [Cause("reserve" if r.reserve else "merit", r.text, (r.when,)) for r in model.ranked_reasons()]
    for number, ruling in enumerate(model.rulings, 1):
        if ruling.decision != "approve":
            found += [Cause("merit", reason.text, rule=number) for reason in ruling.reasons]
    return found


def separator(model: Model) -> str:
    """A character that is in no reason, for engines that hold a list of reasons as one text."""
    used = set().union(*(cause.text for cause in causes(model)))
    return next(mark for mark in ("|", "~", *map(chr, range(0x2500, 0x10000))) if mark not in used)


def handles(model: Model) -> dict[str, str]:
    """For each input, a short distinct stem that is a name in any language once a suffix is added."""
    found: dict[str, str] = {}
    for input in model.inputs:
        letters = unicodedata.normalize("NFKD", input.name).encode("ascii", "ignore").decode().lower()
        stem = re.sub(r"[^a-z0-9]+", "_", letters)[:40].strip("_")
        handle = stem = stem if stem[:1].isalpha() else f"input_{stem}".rstrip("_")
        copy = 1
        while handle in found.values():
            copy += 1
            handle = f"{stem}_{copy}"
        found[input.name] = handle
    return found


def digits(value: float) -> str:
    """The shortest text that reads back as exactly this number."""
    return repr(float(value) + 0.0).removesuffix(".0")


def rule_probabilities(model: TreeModel) -> list[float]:
    return model.tree.probability_bad(np.arange(1, len(model.rulings) + 1)).tolist()
