"""Which inputs advice to an applicant may name. The name and the label decide, unless the settings say."""

import re

from scorecard.model.inputs import Input
from scorecard.settings.settings import Settings
from scorecard.table.prohibited import is_age
from scorecard.values.names import key

_FIXED = re.compile(
    # Who the applicant is, and where from
    r"\b(birth|born|dob|geburt|child|kids|kinder|depend[ae]nt|dependend|famil|household size|people liable|educat"
    r"|bildung|degree|foreign|citizen|nationality|zip|post ?code|postal|plz|region|state\b|city|count[r]?y|tract|msa"
    # The record of the past
    r"|bankrupt|insolv|foreclos|delinq|delq|derog|default|arrear|late\b|past due|dpd|charge ?off|collection|judge?ment"
    r"|lien|pub rec|public rec|record|histor|ever\b|prior\b|previous|inq|ninq|enquir|missed|pay \d|verzug|mahnung"
    # Time that has passed
    r"|since|seit|years?\b|jahre|tenure|seniority|yoj|clage|oldest|earliest|length|in file|months? (at|in|on|with)\b"
    r"|time (at|in|on|with)\b|(employment|residence) (duration|time)|present residence|mo sin|mths)"
)


def is_changeable(input: Input, settings: Settings) -> bool:
    if is_age(input.name) or is_age(input.label):
        return False
    if (given := settings.column(input.name).changeable) is not None:
        return given
    words = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z\d])|(?<=[A-Z\d])(?=[A-Z][a-z])", " ", f"{input.name} {input.label}")
    return key(input.name) not in map(key, settings.allow) and not _FIXED.search(words.lower())
