"""Models in the shapes that the officer's pages must handle."""

import math

from msgspec.structs import replace

from scorecard.model.condition import Condition, Range
from scorecard.model.model import CardModel
from scorecard.model.policy import Cutoffs, KnockOut, Ruling
from scorecard.model.tree import Leaf
from tests.support.random_models import random_model
from tests.support.stand_ins import with_stand_ins

FILES = {"card": "scorecard.html", "tree": "rulebook.html"}


def varied(seed, kind):
    """Binary and graded, plain and awkward, English and German, with every form that a knock-out's range takes."""
    model = random_model(seed, kind, graded=seed % 2 == 1, awkward=seed % 5 == 3)
    policy = model.policy
    if seed % 3 == 1:
        name, over = policy.inputs[0].name, lambda number: math.nextafter(number, math.inf)
        ranges = [Range(over(9.0)), Range(None, over(-2.0)), Range(3.0, over(3.0)), Range(over(0.0), 1.0)]
        knock_outs = tuple(KnockOut((Condition(name, range),), f"Bar {n}") for n, range in enumerate(ranges))
        policy = replace(policy, knock_outs=knock_outs)
    if kind == "tree":
        model = replace(model, rulings=tuple(_labelled(ruling, model) for ruling in model.rulings))
    return with_stand_ins(replace(model, policy=policy, language="de" if seed % 4 in (1, 2) else "en"))


def _labelled(ruling, model):
    """On paper, a reason shows by its label which item it is about."""
    reasons = (replace(r, text=r.text.replace(r.column, model.input(r.column).label, 1)) for r in ruling.reasons)
    return replace(ruling, reasons=tuple(reasons))


def bare(kind):
    """A card with no characteristic, or a tree of one rule."""
    model = random_model(0, kind)
    if isinstance(model, CardModel):
        card = replace(model.card, inputs=(), characteristics=())
        return replace(model, card=card, reason_baselines=(), cutoffs=Cutoffs(card.base, card.base))
    tree = replace(model.tree, inputs=(), root=Leaf((10, 90), (0.1, 0.9)))
    return replace(model, tree=tree, rulings=(Ruling("approve", "A"),))
