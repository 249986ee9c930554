"""Keeping a model's own words, which an earlier release may have put differently."""

from collections.abc import Iterator

from msgspec.structs import replace

from scorecard.model.model import CardModel, Model


def in_old_words(new: Model, old: Model, old_today: Model) -> Model:
    """`old_today` is the old model as this release words it. A reason whose sense has changed is worded afresh."""
    printed = dict(_texts(old))
    words = {text: printed[place] for place, text in _texts(old_today) if place in printed}

    def said(text: str) -> str:
        return words.get(text, text)

    stand_ins = tuple(replace(each, text=said(each.text)) for each in new.policy.stand_ins if each.when in printed)
    new = replace(new, policy=replace(new.policy, unknown_reason=said(new.policy.unknown_reason), stand_ins=stand_ins))
    if isinstance(new, CardModel):
        baselines = (replace(each, wording=tuple(map(said, each.wording))) for each in new.reason_baselines)
        return replace(new, reason_baselines=tuple(baselines))
    rulings = (
        replace(ruling, reasons=tuple(replace(reason, text=said(reason.text)) for reason in ruling.reasons))
        for ruling in new.rulings
    )
    return replace(new, rulings=tuple(rulings))


def _texts(model: Model) -> Iterator[tuple[object, str]]:
    """Each sentence that the program wrote, after its place in the model."""
    yield "unknown", model.policy.unknown_reason
    yield from ((each.when, each.text) for each in model.policy.stand_ins)
    if isinstance(model, CardModel):
        for part, baseline in zip(model.card.characteristics, model.reason_baselines, strict=True):
            yield from (((part.column, place), text) for place, text in enumerate(baseline.wording))
    else:
        for number, ruling in enumerate(model.rulings):
            yield from (((number, reason.column), reason.text) for reason in ruling.reasons if reason.column)
