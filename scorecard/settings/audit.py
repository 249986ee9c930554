"""`[audit]`: groups, thresholds and the search for alternatives."""

from scorecard.model.data import Data


class AuditSettings(Data, frozen=True, omit_defaults=True):
    reference: dict[str, str] = {}  # protected column -> its reference group
    states_share: float = 0.98  # a sizeable level that is this much one group states the protected column
