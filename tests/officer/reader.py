"""An officer with only the paper: reads the visible words of a page and follows its steps. Imports no product code."""

import math
import re
from datetime import date
from decimal import Decimal
from fractions import Fraction

from lxml import html

WORDS = {
    "en": {
        **{"or": "or", "is": "is", "and": "and", "blank": "blank", "code": "code", "not": "not", "quotes": "“”"},
        **{"any": "any number", "under": "under #", "from": "# or more", "to": "to", "up to": "# or less"},
        **{"over": "over #", "but": " but ", "text": "text in place of a number", "except": "any category but "},
        **{"outside": "outside # to #", "whole": "whole numbers from ", "not whole": "not a whole number"},
        **{"marks": ",.", "none": "none", "fewer": "# or fewer", "category": "[the applicant’s category]"},
        **{"known": "any known category", "known but": " but ", "unknown": "an unknown value"},
        "blank accepted": " (a blank is accepted)",
        "results": ("Score", "Rule", "Grade"),
        "decisions": {"Approve": "approve", "Refer": "refer", "Decline": "decline"},
    },
    "de": {
        **{"or": "oder", "is": "ist", "and": "und", "blank": "leer", "code": "Code", "not": "nicht", "quotes": "„“"},
        **{"any": "jede Zahl", "under": "unter #", "from": "mindestens #", "to": "bis", "up to": "höchstens #"},
        **{"over": "über #", "but": ", aber ", "text": "Text statt einer Zahl", "except": "jede Kategorie außer "},
        **{"outside": "außerhalb von # bis #", "whole": "ganze Zahlen von ", "not whole": "keine ganze Zahl"},
        **{"marks": ".,", "none": "keine", "fewer": "höchstens #", "category": "[Kategorie laut Antrag]"},
        **{"known": "jede bekannte Kategorie", "known but": " außer ", "unknown": "ein unbekannter Wert"},
        "blank accepted": " (leer ist zulässig)",
        "results": ("Punktzahl", "Regel", "Klasse"),
        "decisions": {"Genehmigen": "approve", "Vorlegen": "refer", "Ablehnen": "decline"},
    },
}
AMOUNT = r"([-−]?)[$€]?(\d+(?:[.,]\d+)*)(?: ?%| [a-zA-Z]+s| year| month| [$€])?"


def text(element):
    return " ".join(element.text_content().split())


def is_date(words):
    try:
        return 1901 <= date.fromisoformat(words[:10]).year <= 2099
    except ValueError:
        return False


class Paper:
    def __init__(self, page, order=()):
        self.order = order  # of the items, in which unknown values are named
        self.page = html.fromstring(page)
        for unprinted in self.page.xpath("//script | //style | //*[@id='calculator' or @id='record']"):
            unprinted.drop_tree()
        self.words = WORDS[self.page.get("lang")]
        rows = self.page.xpath("//*[@id='knock-outs' or @id='policy-rules']//tbody/tr")
        self.knock_outs = [
            (
                self.clauses(row[0]),
                self.words["decisions"][text(row[1])] if len(row) > 2 else "decline",
                text(row[-1][-1]),
            )
            for row in sorted(rows, key=lambda row: int(text(row[-1][0])[1:]) if len(row[-1]) > 1 else 0)
        ]
        self.formulas = list(map(self.read_formula, self.page.xpath("//*[@class='formula']")))
        self.unknown_if = {
            text(label): self.test(text(row[1]).removesuffix(self.words["blank accepted"]))
            for row in self.page.xpath("//*[@id='unknown']//tbody/tr")
            for label in row[0]
        }
        self.unknown_reason = "".join(map(text, self.page.xpath("//*[@id='unknown']/p/i")))
        self.stand_ins = [(text(given), text(why)) for given, why in self.page.xpath("//*[@id='stand-ins']/span")]
        self.merit = self.read_card() if self.page.xpath("//*[@id='card']") else self.read_rules()

    def decide(self, applicant):
        """For values by label: the score or rule, the grade, the decision and the reasons."""
        applicant = applicant | {label: work_out(applicant) for label, work_out in self.formulas}
        unknown = {label for label, test in self.unknown_if.items() if test(applicant[label])}
        result, grade, decision, reasons = self.merit(applicant, unknown)
        results = dict(zip(self.words["results"], (float(result), float(result), grade), strict=True))
        applying = [
            (action, why, by_result)
            for clauses, action, why in self.knock_outs
            if not ((by_result := any(label in results for label, _, _ in clauses)) and unknown)
            and all(test((applicant | results)[label]) for label, test, _ in clauses)
        ]
        actions = ["refer" if unknown else decision, *(action for action, _, _ in applying)]
        final = max(actions, key=["approve", "refer", "decline"].index)
        applying = [rule for rule in applying if rule[0] == final]
        if unknown:
            reasons = [self.unknown_reason.replace("…", c) for c in self.order if c in unknown and final == "refer"]
        elif decision == "approve" and not any(by_result for _, _, by_result in applying):
            reasons = []
        return result, grade, final, [*(why for _, why, _ in applying), *reasons][:4]

    def terms(self, grade):
        """What the table of grades offers."""
        rows = (row for row in self.page.xpath("//*[@id='grades']//tbody/tr") if text(row.find("th")) == grade)
        return [text(cell) for row in rows for cell in row.find_class("term") if text(cell) != "–"]

    def read_formula(self, element):
        """In exact fractions, as on paper. Only for English pages."""
        label, working, decimals = map(text, element.find("p"))
        routes = [(text(what), text(when), text(then)) for what, when, then in element.iter("li")]
        places = int(re.search(r"\d", decimals)[0])

        def calculate(words, applicant):
            for name in sorted(applicant, key=len, reverse=True):
                if name in words:
                    cell = applicant[name]
                    number = date.fromisoformat(cell[:10]).toordinal() if isinstance(cell, str) else cell
                    words = words.replace(name, f"({Decimal(repr(number)):f})")
            words = re.sub(r"days from (\S+) to (\(\d+\))", r"\2 - \1", words).translate(
                str.maketrans("×÷−", "*/-", ",")
            )
            return eval(re.sub(r"[\d.]+", r"Fraction('\g<0>')", words), {"Fraction": Fraction})

        def work_out(applicant):
            for what, when, then in routes:
                value = applicant[what] if what in applicant else float(calculate(what, applicant))
                if self.test(when)(value):
                    return None if then == "blank" else math.inf
            exact = round(calculate(working, applicant) * 10**places, 7)  # a pocket calculator shows no more
            return math.copysign(math.floor(abs(exact) + Fraction(1, 2)), exact) / 10**places

        return label, work_out

    def told(self, reason, label, applicant):
        """The printed reason, unless the value behind it has one of its own."""
        reason = reason.replace(self.words["category"], str(applicant[label]))
        if label in dict(self.formulas):
            return (
                reason
                if applicant[label] is not None
                else dict(self.stand_ins)["a formula’s blank"].replace("…", label)
            )
        fitting = (why for given, why in self.stand_ins if self.test(given)(applicant[label]))
        return next((why.replace("…", label) for why in fitting), reason)

    def read_rules(self):
        rules = []
        for (number, when, then, grade, *_), (why,) in self.page.xpath("//*[@class='rules']/tbody"):
            outcome = (
                int(text(number)),
                text(grade),
                self.words["decisions"][text(then)],
                list(map(text, why.iter("li"))),
            )
            rules.append((self.clauses(when), outcome))

        def merit(applicant, unknown):
            ((*answers, reasons),) = (
                outcome
                for clauses, outcome in rules
                if all(marked if label in unknown else test(applicant[label]) for label, test, marked in clauses)
            )
            about = [next((label for label in applicant if why.startswith(label)), None) for why in reasons]
            return *answers, [self.told(why, c, applicant) if c else why for why, c in zip(reasons, about, strict=True)]

        return merit

    def read_card(self):
        base = self.number(text(self.page.xpath("//*[@id='base']/b")[0]))
        items = {
            text(table.find("caption/span")): [
                (
                    self.test(text(when).removesuffix(" †")),
                    text(when).endswith("†"),
                    text(rank),
                    self.number(text(points)),
                )
                for when, rank, points in table.find("tbody")
            ]
            for table in self.page.xpath("//*[@id='card']//table")
        }
        valid = {
            text(note.getparent().find("span")): self.valid(text(note.find("span")))
            for note in self.page.xpath("//*[@id='card']//caption/small")
        }
        bands = [(self.band(text(scores)), text(tag)) for tag, scores in self.page.xpath("//*[@id='decision']//li")]
        grades = [(self.band(text(row[0])), text(row[1])) for row in self.page.xpath("//*[@id='grades']//tbody/tr")]
        reasons = {text(rank): text(words) for rank, words in self.page.xpath("//*[@id='reasons']//li")}

        def merit(applicant, unknown):
            ticked = []
            for label, lines in items.items():
                fitting = [line for line in lines if line[0](applicant[label])]
                if label in valid and applicant[label] is not None and not valid[label](applicant[label]):
                    fitting = []
                if not fitting:
                    unknown.add(label)
                (only,) = fitting or [line for line in lines if line[1]]
                ticked.append((*only, label))
            score = base + sum(line[3] for line in ticked)
            labels = {line[2].strip("()"): line[4] for line in ticked}
            ranks = [line[2] for line in ticked if line[2]]
            ranks = [rank for rank in ranks if rank[0] == "R"] or [rank.strip("()") for rank in ranks]
            (decision,), (grade,) = ([name for holds, name in table if holds(score)] for table in (bands, grades))
            why = [self.told(reasons[r], labels[r], applicant) for r in sorted(ranks, key=lambda r: int(r[1:]))]
            return score, grade, self.words["decisions"][decision], why

        return merit

    def valid(self, words):
        numbers, _, codes = words.partition(f", {self.words['or']} ")
        low, high = self.ends(numbers.removeprefix(self.words["whole"]), f"# {self.words['to']} #")
        whole = numbers.startswith(self.words["whole"])
        return lambda x: (low <= x <= high and not (whole and x % 1)) or (codes and self.test(codes)(x))

    def clauses(self, cell):
        parts = []
        for position, item in enumerate(cell.iter("li")):
            words, answer = text(item).removesuffix(" †"), text(item.find("b"))
            label = words.removesuffix(f" {self.words['is']} {answer}")
            label = label.removeprefix(self.words["and"] + " ") if position else label
            parts.append((label, self.test(answer), text(item).endswith("†")))
        return parts

    def number(self, words):
        sign, digits = re.fullmatch(AMOUNT, words).groups()
        group, decimal = self.words["marks"]
        return float(digits.replace(group, "").replace(decimal, ".")) * (-1 if sign else 1)

    def ends(self, words, pattern):
        """The numbers that stand for each # of the pattern, or None if the words are not of that shape."""
        amount = re.sub(r"\((?!\?)", "(?:", AMOUNT)
        parts = re.fullmatch(re.escape(pattern).replace("\\#", f"({amount})"), words)
        return parts and [self.number(end) for end in parts.groups()]

    def band(self, words):
        return self.range(words) or (lambda score: True)

    def range(self, words):
        w = self.words
        shapes = {
            w["under"]: lambda x, a: x < a,
            w["from"]: lambda x, a: x >= a,
            w["over"]: lambda x, a: x > a,
            w["up to"]: lambda x, a: x <= a,
            f"# {w['to']} {w['under']}": lambda x, a, b: a <= x < b,
            f"# {w['to']} #": lambda x, a, b: a <= x <= b,
            w["fewer"]: lambda x, a: x <= a,
            w["outside"]: lambda x, a, b: x < a or x > b,
        }
        for pattern, holds in shapes.items():
            if ends := self.ends(words, pattern):
                return lambda x: holds(x, *ends)
        if w["but"] in words and all(halves := [self.range(half) for half in words.split(w["but"])]):
            return lambda x: all(half(x) for half in halves)
        if all(numbers := [self.ends(each, "#") for each in re.split(f", | {w['or']} ", words)]):
            return lambda x: [x] in numbers
        return {w["any"]: lambda x: True, w["none"]: lambda x: x == 0, w["not whole"]: lambda x: x % 1 != 0}.get(words)

    def test(self, answer):
        """Whether a value meets an answer. None is blank, and infinity is text in place of a number."""
        quoted = []
        hidden = re.sub(
            "{}(.*?){}".format(*self.words["quotes"]), lambda q: quoted.append(q[1]) or f"\0{len(quoted)}", answer
        )
        parts = [self.part(part, quoted) for part in hidden.split(f", {self.words['or']} ")]
        return lambda value: any(part(value) for part in parts)

    def part(self, words, quoted):
        w = self.words

        def items(listed):
            return re.split(f", | {w['or']} ", listed)

        def among(listed):
            names = [None if n == w["blank"] else quoted[int(n[1:]) - 1] if n[0] == "\0" else n for n in items(listed)]
            names = {name and name.lower() for name in names}
            return lambda value: (value.strip().lower() if isinstance(value, str) else value) in names

        if words == "not a date from 1901 to 2099":
            return lambda value: value is not None and not is_date(value)
        if words in (w["text"], "a result that cannot be worked out"):
            return lambda value: value == math.inf
        if words.startswith(w["except"]):
            listed = among(words.removeprefix(w["except"]))
            return lambda value: value is not None and not listed(value)
        if words.startswith(w["known"]):
            listed = among(words.removeprefix(w["known"]).removeprefix(w["known but"]) or w["blank"])
            return lambda value: value is not None and not listed(value)
        if words.startswith(w["code"] + " "):
            codes = [self.number(code) for code in items(re.sub(r" \(.*?\)", "", words.split(" ", 1)[1]))]
            return lambda value: value in codes
        plain, _, barred = words.partition(f" ({w['not']} {w['code']} ")
        codes = [self.number(code) for code in items(barred[:-1])] if barred else []
        holds, listed = self.range(plain), among(words)
        return lambda value: (
            bool(holds) and math.isfinite(value) and value not in codes and holds(value)
            if isinstance(value, float)
            else listed(value)
        )
