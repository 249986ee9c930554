"""`[columns.NAME]`: the modeller's control over one column."""

from typing import Literal

from scorecard.model.data import Data


class ColumnSettings(Data, frozen=True, omit_defaults=True):
    kind: Literal["number", "category"] | None = None  # read from the data if unset
    label: str | None = None
    unit: str = ""
    use: Literal["auto", "always", "never"] = "auto"
    risk: Literal["auto", "rises", "falls", "free"] = "auto"  # as the value rises, or along `order`
    cuts: tuple[float, ...] = ()
    groups: tuple[tuple[str, ...], ...] = ()
    order: tuple[str, ...] = ()
    special: dict[str, str] = {}  # code -> meaning
    reason: str | None = None  # the lender's wording when this column counts against an applicant
    changeable: bool | None = None
    justification: str | None = None  # printed beside a `review` verdict
