"""Which way an input plainly points, going by its name and label: 1 if more is better, -1 if less is, otherwise 0."""

import re

from scorecard.model.inputs import Input

_MEANS = re.compile(
    r"income|\binc\b|salary|earning|wage|saving|assets|profit|down ?payment|deposit|equity|collateral"
    r"|einkommen|gehalt|ersparnis|vermögen|eigenkapital|anzahlung"
)
_BURDEN = re.compile(
    r"debt|\bdti\b|\bc?ltv\b|^loan( loan)?$|loan (am|to\b|size|percent)|(credit|funded|requested) am|amt credit"
    r"|utili[sz]|\butil\b|instal|expens|outgoings|mortdue|payments? to\b|^amount( amount)?$|schulden|ausgaben"
    r"|(kredit|darlehens) ?(betrag|summe|höhe)"
)
_RATIO = re.compile(r"\b(to|of|per)\b|ratio|share|percent|pct|quote|anteil")
_BAD_RECORD = re.compile(
    r"bankrupt|insolv|foreclos|delinq|derog|default|arrear|\blate\b|past due|charge ?off|collection|judge?ment"
    r"|pub(lic)? rec|missed|unemploy|verzug|mahnung|pfändung"
)
_TURNED_ROUND = re.compile(r"\b(since|seit|ago|never|no|not|without|ohne|recent|last delinq\w*|age|status|max)\b")
_STANDING = re.compile(
    r"(credit|bureau|fico) score|\bfico\b|(time|years|months|days) (\w+ ){0,2}(employ|job)|beschäftigungsdauer"
    r"|\bemploy\w* (\w+ )?(length|duration)|oldest"
)


def words_of(input: Input) -> str:
    gaps = r"[\W_]+|(?<=[a-z])(?=[A-Z\d])|(?<=[A-Z\d])(?=[A-Z][a-z])"
    return re.sub(gaps, " ", f"{input.name} {input.label}").lower()


def money_direction(input: Input) -> int:
    """Of means and burdens. A ratio follows the part that it names first."""
    words = words_of(input)
    means, burden = _MEANS.search(words), _BURDEN.search(words)
    if burden and not (means and means.start() < burden.start()):
        return -1
    return int(bool(means and not _RATIO.search(words[: means.start()])))


def expected_direction(input: Input) -> int:
    """What every applicant takes for granted. A small loan or little debt can be a risk, so burdens are left open."""
    words = words_of(input)
    if input.kind != "number" or min(input.typical, default=0) < 0:
        return 0
    if _BAD_RECORD.search(words):
        return 0 if _TURNED_ROUND.search(words) else -1
    return int(money_direction(input) > 0 or bool(_STANDING.search(words)))
