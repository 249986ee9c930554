"""Which inputs advice to an applicant may name. The name and the label decide, unless the settings say."""

import re

from scorecard.intake.person import is_age
from scorecard.model.inputs import Input
from scorecard.settings.settings import Settings
from scorecard.values.names import key

_FIXED = re.compile(
    # Who the applicant is, and where from
    r"\b(birth|born|dob|geburt|child|kids|kinder|depend[ae]nt|dependend|famil|household size|people liable|educat"
    r"|bildung|degree|foreign|citizen|nationality|zip|post ?code|postal|plz|region|state\b|city|count[r]?y|tract|msa"
    r"|sector|industry|branche"
    # The record of the past
    r"|bankrupt|insolv|foreclos|delinq|delq|derog|default|arrear|late\b|past due|dpd|charge ?off|collection|judge?ment"
    r"|lien|pub rec|public rec|record|histor|ever\b|prior\b|previous|inq|ninq|enquir|missed|pay \d|verzug|mahnung"
    # What a bureau or the lender sets
    r"|score|fico|schufa|rating|grade|risk|int(erest)? rate|zins"
    # Time that has passed
    r"|since|seit|years?\b|jahre|tenure|seniority|yoj|clage|oldest|earliest|length|in file|months? (at|in|on|with)\b"
    r"|time (at|in|on|with)\b|(employment|residence) (duration|time)|present residence|mo sin|mths)"
)
_MEANS = re.compile(r"income|\binc\b|salary|earning|wage|saving|assets|profit|einkommen|gehalt|ersparnis|vermögen")
_BURDEN = re.compile(r"\b(to|of|per)\b|ratio|share|percent|pct|debt|loan|payment|quote|anteil")


def is_changeable(input: Input, settings: Settings) -> bool:
    if is_age(input.name) or is_age(input.label):
        return False
    if (given := settings.column(input.name).changeable) is not None:
        return given
    return key(input.name) not in map(key, settings.allow) and not _FIXED.search(_words(input))


def is_means(input: Input) -> bool:
    """Whether the input is what an applicant earns or owns, which nobody should be advised to lower."""
    return bool(_MEANS.search(_words(input))) and not _BURDEN.search(_words(input))


def _words(input: Input) -> str:
    gaps = r"[\W_]+|(?<=[a-z])(?=[A-Z\d])|(?<=[A-Z\d])(?=[A-Z][a-z])"
    return re.sub(gaps, " ", f"{input.name} {input.label}").lower()
