"""Prohibited bases, known by a column's name or by its categories.

A pattern matches whole words of a name, so `Essex_branch` and `trace_id` are safe. Names are split at punctuation,
digits and camelCase, and lose their accents: `Staatsangehörigkeit` is matched as `staatsangehorigkeit`.
"""

import re
import unicodedata
from collections.abc import Mapping

_PERSON = "applicant|appl?|co|coapplicant|customer|cust|borrower|client|person|holder|kunden?|antragsteller|is"
_SUFFIX = "code|cd|flag|flg|ind|type|group|grp|cat|band|id|status|desc|years|yrs|gruppe|klasse"


def _pattern(anywhere: str, whole: str = "(?!)") -> re.Pattern[str]:
    """Words that count wherever they stand in a name, and names that count only as a whole."""
    return re.compile(
        rf"\b(?:{_PERSON})?(?:{anywhere})(?:{_SUFFIX})?\b|^(?:(?:{_PERSON}) ?)*(?:{whole})(?: ?(?:{_SUFFIX}))*$"
    )


_NAMES = {
    "sexual orientation": _pattern(r"sexual(ity| ?orientation)|sexuelle orientierung|lgbtq?"),
    "sex": _pattern(
        r"sex|se(x[eo]|sso)|gend[ea]r|gndr|\w*geschlecht\w*|geschl|geslacht|genero|(fe)?male|wom[ae]n|weiblich"
        r"|mae?nnlich|salutation|honorific|pronouns?|anrede|civilite|(maiden|first|given) ?name(?! match)|vorname",
        r"m ?f|m ?w( ?d)?|man|mann|frau",
    ),
    "marital status": _pattern(
        r"mar(it|iti|ti|riti?)al|marit|marr?iage|(un|never)?married|divorced?|widow(ed|er)?|(civil|family) ?status"
        r"|civil ?state|mar ?stat(us)?|fam ?(stand|status|stat|ges)|familien ?sta(nd|tus)|zivilstand|personenstand"
        r"|verheiratet|ledig|geschieden|verwitwet|e(stado|tat) ?civil|stato civile|situation familiale"
        r"|burgerlijke staat|spous(e|al)|mate|husband|wife|ehe(partner|gatte|frau|mann)\w*",
        r"single|personal ?status",
    ),
    "race or ethnic origin": _pattern(
        r"race|racial|eth?i?ni[ceakz]\w*|etnia|hispanic|latino|minority(?! (interest|share|stake|holding))|caste"
        r"|skin ?(colou?r|tone)|rasse|(native|african) american|hautfarbe|raza|raca|volksgruppe",
        r"colou?r",
    ),
    "religion": _pattern(r"relig(ion|ious|iao|ione)\w*|relig|konfession\w*|kirchensteuer\w*", r"faith|creed|glaube"),
    "nationality or national origin": _pattern(
        r"na[ctz]ion+al+(it|id)\w*|citizen(ship)?|staats?(angeh|b(u|ue)rger)\w*|foreign ?(worker|born|national)"
        r"|foreigner|gastarb\w*|ausl(a|ae)nder\w*|(im)?migra(nt|tion)s?(hintergrund| background)|immigra(nt|tion)"
        r"|(national|ethnic) ?origin|(native|birth|origin|home) ?country|country ?(of ?)?(origin|birth)|ancestry"
        r"|birth ?(place|city|state|town)|(place|city|state|town) ?(of ?)?birth|geburts(ort|land)|herkunftsland"
        r"|(mother ?tongue|(native|first) language)|muttersprache|(visa|residence permit) status|aufenthalts\w+"
        r"|passport ?country",
        r"herkunft|nation|migrant",
    ),
    "childbearing": _pattern(
        r"pregnan\w+|maternity|parental leave|child ?bearing|family planning|birth control|schwanger\w*"
        r"|mutterschutz|elternzeit|kinderwunsch"
    ),
    "disability": _pattern(r"disability|handicap(ped)?|(schwer)?behinder\w+", r"disabled"),
    "receipt of public assistance": _pattern(
        r"(public|social) ?assistance|welfare|food ?stamps?|tanf|sozialhilfe\w*|b(u|ue)rgergeld|hartz|grundsicherung"
        r"|medicaid|(snap|ssi|unemployment|housing) (benefits?|income|recipient)"
    ),
}
_INCOME = "part-time, pension or alimony income"
_US_NAMES = {
    _INCOME: _pattern(
        r"part ?time|teilzeit|(?<!debt )(?<!loans )retire[de](?! (debt|loan))|pensioner|rentner(in)?"
        r"|(pension|retirement|alimony|child support) ?income|(receives|has) (pension|alimony|child support)"
        r"|renten(einkommen|bezug)",
        r"pension|alimony|child ?support|rente",
    ),
    "a telephone listing": _pattern(
        r"(tele)?phone ?list(ed|ing)|listed (tele)?phone|telefonbuch\w*", r"(own )?telephone|telef|telefon"
    ),
}

_AGE = _pattern(r"age|ages|(lebens|eintritts)?alter|alters(gruppe|klasse)|edad|idade|leeftijd")
_BIRTH = _pattern(
    r"birth(day|date|year)?|dob|yob|born|geburts(jahr|datum|tag)|geb (jahr|dat|datum)|jahrgang|senior citizen"
)
_OF_PERSON = re.compile(r"\b(applicant|borrower|person|owner|holder|antragsteller)s? age\b|\bage at\b")
_OF_THING = re.compile(
    r"\b(acc(oun)?t|credit|cr|file|history|loan|debt|trade(line)?|line|bureau|card|oldest|newest|youngest|vehicle|car"
    r"|auto|asset|collateral|equipment|property|building|home|hous(e|ing)|business|company|firm|relationship|address"
    r"|e ?mail|phone|device|domain|invoice|arrears|delinquency|child(ren)?|kind|konto|fahrzeug|geb(a|ae)ude|firma"
    r"|job|employment|policy|contract|application|inquiry|mortgage|tl|bank|tenure|residence|vintage|dpd|lead|machine"
    r"|truck|boat|sim)(s|es)?\b"
)

_MEN = re.compile(r"male|m[ae]n|mr|mister|sir|husband|father|mae?nnlich|mann|herr|ehemann|homme|masculin[oe]?|hombre")
_WOMEN = re.compile(
    r"female|wom[ae]n|mrs|ms|miss|madame?|mme|wife|mother|weiblich|frau|ehefrau|femme|fem[ie]nin[oe]?|mujer"
)
_HOW_OFTEN = re.compile(r"freq|period|cycle|interval|schedule|zahlweise|turnus")  # M, W: monthly, weekly
_NO_ANSWER = re.compile(r"[uxo]?|n ?a|xna|none|other|unknown|not \w+")
_MARITAL = _pattern(r"(un)?married|divorced|widow(ed|er)?|verheiratet|ledig|geschieden|verwitwet|casad[oa]")
_RACES = _pattern(r"asian|hispanic|latino|caucasian|african american|american indian|pacific islander")
_FAITHS = _pattern(r"christian|catholic|protestant|muslim|jewish|hindu|buddhist|sikh|katholisch|evangelisch")
_US_LEVELS = {
    "marital status": _MARITAL,
    "sex": _pattern(r"house ?wife|hausfrau|single (mother|father)"),
    _INCOME: _pattern(r"part? ?time|teilzeit|retire[de]|pension(er)?|rent(e|ner|nerin)|alimony|child support"),
    **{basis: _NAMES[basis] for basis in ("childbearing", "receipt of public assistance", "disability")},
}


def words(name: str) -> str:
    """A name as lower-case words with one space between them."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", plain)
    return " ".join(re.findall(r"[^\W\d_]+", parted.casefold()))


def basis_of_name(name: str, us: bool) -> str | None:
    spellings = (words(name), words(name.lower()))
    patterns = _NAMES | _US_NAMES if us else _NAMES
    return next((basis for basis, pattern in patterns.items() if any(map(pattern.search, spellings))), None)


def is_age(name: str) -> bool:
    """Whether a column is named as a person's age, and not as that of an account or a car."""
    text = words(name)
    return bool(_AGE.search(text) and (_OF_PERSON.search(text) or not _OF_THING.search(text)))


def is_birth(name: str) -> bool:
    return bool(_BIRTH.search(words(name)))


def basis_of_values(name: str, rows: Mapping[str, int]) -> tuple[str, list[str]] | None:
    """The basis that a column is under another name, and the categories that show it. `rows` counts each category."""
    texts, total = {level: words(level) for level in rows}, sum(rows.values())

    def share(levels: list[str]) -> float:
        return sum(rows[level] for level in levels) / total

    men, women = ([v for v in rows if any(map(sex.fullmatch, texts[v].split()))] for sex in (_MEN, _WOMEN))
    if men and women and men != women and share(men + women) >= 0.2:
        return "sex", list(dict.fromkeys(men + women))
    answers = [level for level in rows if level.isdigit() or not _NO_ANSWER.fullmatch(texts[level])]
    spelt = {level.lower() for level in answers}
    if not _HOW_OFTEN.search(name.lower()):
        men, women = ([level for level in rows if level.lower() in letters] for letters in (("m",), ("f", "w")))
        if {"s", "m", "d"} <= spelt <= {"s", "m", "d", "w"}:
            return "marital status", answers
        if men and women and share(men + women) >= 0.8 * share(answers):
            return "sex", men + women
    if spelt == {"white", "black"} and not re.search("colou?r|farbe|list", name.lower()):
        return "race or ethnic origin", answers
    for basis, pattern in (("marital status", _MARITAL), ("race or ethnic origin", _RACES), ("religion", _FAITHS)):
        found = [level for level in rows if pattern.search(texts[level])]
        colours = [level for level in rows if texts[level] in ("white", "black") and pattern is _RACES]
        if found and len(found + colours) >= (1 if pattern is _MARITAL else 2) and share(found + colours) >= 0.2:
            return basis, colours + found
    return None


def basis_of_levels(rows: Mapping[str, int]) -> tuple[str, list[str]] | None:
    """A basis that single categories name, such as "maternity leave" among kinds of employment."""
    texts = {level: words(level) for level in rows}
    for basis, pattern in _US_LEVELS.items():
        if found := [level for level in rows if pattern.search(texts[level])]:
            return basis, found
    return None
