"""Models in the shapes that the officer's pages must handle."""

import math

from msgspec.structs import replace

from scorecard.model.condition import Condition, Range
from scorecard.model.model import CardModel
from scorecard.model.policy import Cutoffs, KnockOut, Ruling
from scorecard.model.tree import Leaf
from tests.support.random_models import formula_model, random_model
from tests.support.random_policy import with_policy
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
    return _worded(replace(model, policy=policy, language="de" if seed % 4 in (1, 2) else "en"))


def with_formulas(kind):
    return _worded(formula_model(kind))


def with_terms_and_rules(seed, kind):
    return _worded(with_policy(varied(seed, kind), seed))


def _worded(model):
    """On paper, a rule's reason shows by its label which item it is about."""

    def labelled(reason):
        return replace(reason, text=model.input(reason.column).label + reason.text[reason.text.rindex(":") :])

    if model.kind == "tree":
        model = replace(
            model, rulings=tuple(replace(r, reasons=tuple(map(labelled, r.reasons))) for r in model.rulings)
        )
    return with_stand_ins(model)


def bare(kind):
    """A card with no characteristic, or a tree of one rule."""
    model = random_model(0, kind)
    if isinstance(model, CardModel):
        card = replace(model.card, inputs=(), characteristics=())
        return replace(model, card=card, reason_baselines=(), cutoffs=Cutoffs(card.base, card.base))
    tree = replace(model.tree, inputs=(), root=Leaf((10, 90), (0.1, 0.9)))
    return replace(model, tree=tree, rulings=(Ruling("approve", "A"),))
