"""What monitoring compares new applicants against, so that it needs no training data.

Shares are weighted and describe the rows that the model was fitted on. The AUC is the holdout's.
"""

from typing import Annotated

from msgspec import Meta

from scorecard.errors import InputError
from scorecard.model.condition import Condition
from scorecard.model.data import Data

Share = Annotated[float, Meta(ge=0, le=1)]


class Spread(Data, frozen=True):
    """How one input's values fell into the bins that the model can tell apart. The last bin holds unknown values."""

    bins: Annotated[tuple[Condition, ...], Meta(min_length=1)]
    shares: tuple[Share, ...]

    def __post_init__(self) -> None:
        if len(self.bins) != len(self.shares):
            raise InputError("Each bin of the monitoring baseline needs one share.")

    @property
    def column(self) -> str:
        return self.bins[0].column


class Baseline(Data, frozen=True):
    rows: Annotated[int, Meta(ge=1)]  # the number of equally weighted rows that would be as precise
    cuts: tuple[int, ...]  # where each band of scores but the first begins; for a tree, each rule is a band
    bands: tuple[Share, ...]
    spreads: tuple[Spread, ...]
    approval_rate: Share
    approval_ratios: dict[str, float]  # by protected column
    auc: Share | None
    auc_error: Share | None  # its standard error

    def __post_init__(self) -> None:
        if len(self.bands) != len(self.cuts) + 1 or list(self.cuts) != sorted(self.cuts):
            raise InputError("The monitoring baseline needs rising cuts and one share for each band.")
