"""Which changes advice to an applicant may name: those that a sensible adviser would, and none that is in doubt.

The name and the label decide, unless the settings say.
"""

import math
import re

from scorecard.intake.person import is_age
from scorecard.model.inputs import Input
from scorecard.settings.settings import Settings
from scorecard.values.names import key
from scorecard.words.direction import money_direction, words_of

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
_TERM = re.compile(r"\bterm\b(?! (debt|asset))|loan duration|^duration|laufzeit")
_NOTHING = re.compile(
    r"^\W*$|^(no|not|none|never|without|kein\w*|ohne|unknown|missing|n/?a|nan|null|others?|unbekannt|sonstige\w*)\b"
    r"|\b(unemployed|arbeitslos|no account)\b"
)


def is_changeable(input: Input, settings: Settings) -> bool:
    if is_age(input.name) or is_age(input.label):
        return False
    if (given := settings.column(input.name).changeable) is not None:
        return given
    if key(input.name) in map(key, settings.allow) or _FIXED.search(words_of(input)):
        return False
    return input.kind == "number" and bool(money_direction(input) or _TERM.search(words_of(input)))


def is_sensible(input: Input, old: float | str | None, new: float | str | None) -> bool:
    """Nobody is advised to earn or own less, to owe more, or to have no account or no answer."""
    if isinstance(new, str):
        return not _NOTHING.search(key(input.meaning_of(new) or new))
    if new is None or not isinstance(old, float | int) or math.isnan(old):
        return new is not None and money_direction(input) >= 0  # a blank may mean that nothing is owed
    return (new - old) * money_direction(input) >= 0
