"""`[lender]`: who sends the letters, where they go, and how the pages look."""

from scorecard.errors import InputError
from scorecard.model.data import Data

Columns = str | tuple[str, ...]  # one column, or several whose values are printed side by side


class Bureau(Data, frozen=True, omit_defaults=True):
    """`[lender.bureau]`: the consumer reporting agency whose reports the lender uses."""

    name: str = ""
    address: str = ""
    phone: str = ""
    score: str = ""  # the column that holds the bureau's score
    score_date: str = ""  # a column
    score_range: tuple[int, int] | None = None
    factors: tuple[str, ...] = ()  # the columns that hold the score's key factors, the most important first
    score_provider: str = ""  # whom to ask about the score, if not the bureau

    def __post_init__(self) -> None:
        if self.score_range and not self.score_range[0] < self.score_range[1]:
            raise InputError("Write the bureau's score_range as [low, high], with low under high")
        if (self.factors or self.score_date or self.score_range) and not self.score:
            raise InputError('Name the column that holds the bureau\'s score, as in score = "fico"')


class Lender(Data, frozen=True, omit_defaults=True):
    name: str = ""
    address: str = ""
    agency: str = ""  # the supervising agency that a notice names
    debt_advice: str = ""  # the service that an EU decline names
    applicant_name: Columns = ()
    applicant_address: str | tuple[Columns, ...] = ()  # line by line
    bureau: Bureau | None = None
    logo: str | None = None  # a path
    templates: str | None = None  # a folder whose templates take the place of ours
