"""A made-up model with the reasons for blanks and special codes that a build would give it."""

from msgspec.structs import replace

from scorecard.settings.settings import Settings
from scorecard.words.reasons import stand_ins


def with_stand_ins(model):
    found = stand_ins(model.scorer.inputs, Settings(language=model.language))
    return replace(model, policy=replace(model.policy, stand_ins=found))
