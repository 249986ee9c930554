"""`[audit]`: groups, thresholds and the search for alternatives."""

from typing import Annotated

from msgspec import Meta

from scorecard.model.data import Data


class AuditSettings(Data, frozen=True, omit_defaults=True):
    reference: dict[str, str] = {}  # protected column -> its reference group
    smallest_cell: Annotated[int, Meta(ge=1)] = 5  # a figure on fewer people is withheld
    group_rows: Annotated[int, Meta(ge=1000)] = 30_000  # a larger group is sampled down to this for the verdicts

    # A sizeable level that is this much one group states the protected column.
    states_share: Annotated[float, Meta(gt=0.5, le=1)] = 0.98
    reveals_auc: Annotated[float, Meta(gt=0.5, lt=1)] = 0.60
    material_gap: Annotated[float, Meta(ge=0.001, le=1)] = 0.05  # in standard deviations of the score
    own_share: Annotated[float, Meta(gt=0, lt=1)] = 0.5  # a proxy keeps less of its effect than this
    false_discovery_rate: Annotated[float, Meta(gt=0, le=0.25)] = 0.05

    alternatives: bool = True
    # For each of these losses of AUC in turn, the search keeps the best card and tree, until it has two of each.
    auc_losses: tuple[Annotated[float, Meta(ge=0, le=0.5)], ...] = (0.005, 0.02, 0.05)
