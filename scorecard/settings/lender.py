"""`[lender]`: who sends the letters, and how the pages look."""

from scorecard.model.data import Data


class Lender(Data, frozen=True, omit_defaults=True):
    name: str = ""
    address: str = ""
    agency: str = ""  # the supervising agency that a notice names
    logo: str | None = None  # a path
    templates: str | None = None  # a folder whose templates take the place of ours
