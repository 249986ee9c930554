"""The workbook's working sheet: the program, one test to a row. Each step's value is a cell with the step's name.

A row's test is a cell that holds 1 or 0, and in a table only the first row that holds has a 1. So a test on a table's
value is a sum of its rows, and no formula holds users' text.
"""

from collections.abc import Mapping, Sequence
from itertools import groupby

from scorecard.export.derive import NUMBER, state_of
from scorecard.export.names import numeral
from scorecard.export.program import Program
from scorecard.export.sheets import Formula, Worksheet
from scorecard.export.steps import (
    Calculate,
    DecisionTable,
    Join,
    Logistic,
    Picks,
    Read,
    Round,
    Row,
    Step,
    Sum,
    Test,
    Value,
)
from scorecard.model.arithmetic import HALF, written
from scorecard.values.days import FIRST_DAY, LAST_DAY
from scorecard.values.names import key
from scorecard.words.language import translations

WORDS, COMPARED, GIVES, HOLDS, COUNT = range(5)
DAY_ZERO = 25569  # 1970-01-01, as a spreadsheet counts days
MOST_TERMS = 40  # a longer sum is added up over several rows, to keep within Excel's limits

Links = Mapping[tuple[str, int, int], str]
"""For a step, one of its rows and a column here: the cell of the printed model that supplies the figure."""


def _is_blank(text: str) -> str:
    return f'LEN(TRIM(CLEAN(SUBSTITUTE({text},"\N{NO-BREAK SPACE}"," "))))=0'


def _days(answer: str) -> str:
    """A date cell, or text such as 2024-01-31, as days since 1970. Anything else stays text."""
    text = f"TRIM({answer})"
    day = f"DATE(VALUE(MID({text},1,4)),VALUE(MID({text},6,2)),VALUE(MID({text},9,2)))"
    back = f'YEAR({day})&"-"&RIGHT("0"&MONTH({day}),2)&"-"&RIGHT("0"&DAY({day}),2)'  # TEXT's codes vary by language
    same = f'LEFT(SUBSTITUTE({text},"T"," ")&" ",11)={back}&" "'
    days = f"(IF(ISNUMBER({answer}),INT({answer}),IFERROR(IF({same},{day},-1),-1))-{DAY_ZERO})"
    return f'IF({_is_blank(answer)},"",IF(AND({days}>={FIRST_DAY},{days}<={LAST_DAY}),{days},"?"))'


class Working:
    """Reads the named cells `answer_<stem>`. The named range `<step>_holds` says which of a step's rows hold."""

    def __init__(self, sheet: Worksheet, program: Program, links: Links) -> None:
        self.sheet, self.program, self.links = sheet, program, links
        self.words = _ = translations(program.model.language).gettext
        self.rows: dict[str, dict[int, Value | None]] = {}  # for each step, what each of its rows on the sheet gives
        self.band_names = {band.row: band.name for bands in program.bands.values() for band in bands}
        sheet.add(_("Working"), style="title")
        sheet.add(_("How the calculator reaches its answer. 1 means yes and 0 means no."), style="note")
        for step in program.steps.values():
            self._step(step)

    def answer(self, column: str) -> str:
        return f"answer_{self.program.stems[column]}"

    def hit(self, step: str, part: int) -> str:
        """That column of the row that holds."""
        return f"INDEX({self.sheet.span(part, self.rows[step])},MATCH(1,{step}_holds,0))"

    def worked_out(self, column: str) -> Formula:
        """A formula input's value, or nothing if it has none."""
        value = self.program.name(column, "value")
        return Formula(f'IF({state_of(value)}="{NUMBER}",{value},"")')

    def choices(self, column: str) -> str:
        """The cells that list the known categories."""
        rows = list(self.rows[self.program.name(column, "value")])
        return self.sheet.span(WORDS, rows[: len(self.program.grids[column].input.levels)])

    def _step(self, step: Step) -> None:
        match step:
            case Read(name, input, levels) if levels:
                first, answer = self.sheet.row + 3, self.answer(input.name)
                tests = [
                    _is_blank(f'SUBSTITUTE(LOWER({answer}),LOWER(A{first + at}),"",1)') for at in range(len(levels))
                ]
                self._head(name)
                self.rows[name] = {self.sheet.row + at: key(level) for at, level in enumerate(levels)}
                for level, test in zip(levels, tests, strict=True):
                    self.sheet.add(level, None, None, Formula(f"IF({test},1,0)"), style="row")
            case Read(name, input) if input.kind == "date":
                self._value(name, _days(self.answer(input.name)))
            case Calculate(name, term, when):
                worked = written(term, self._cell, numeral, days="({1}-{0})")
                self._value(name, f"IF({self._term(when)},{worked},0)")
            case Round(name, value):
                self._value(name, f"SIGN({value})*INT(ABS({value})*{step.scale:.0f}+{HALF})/{step.scale:.0f}")
            case DecisionTable(name):
                self._rows(step)
                self._value(name, self.hit(name, GIVES))
            case Sum(name, start, parts):
                self._value(name, self._total([self.links.get((name, 0, GIVES), str(start)), *parts]))
            case Logistic(name, score, even, factor):
                self._value(name, f"1/(1+EXP(MIN(700,({score}-({even!r}))/{factor!r})))")
            case Join(name, parts):
                joined = self._total(parts, "&") if parts else '""'
                self._value(name, f"MID({joined},3,32767)")
            case Picks(name, names):
                self._rows(step)
                texts, counts = (self.sheet.span(column, self.rows[name] or [0]) for column in (GIVES, COUNT))
                for place, pick in enumerate(names, 1):
                    self._value(pick, f'IFERROR(INDEX({texts},MATCH({place},{counts},0)),"")')

    def _rows(self, step: DecisionTable | Picks) -> None:
        sheet = self.sheet
        terms = [[self._term(test) for test in row.tests] for row in step.rows]  # first, as they may add subtotals
        self._head(step.name)
        first = sheet.row
        self.rows[step.name] = {first + at: row.then for at, row in enumerate(step.rows)}
        for at, row in enumerate(step.rows):
            here, (compared, gives) = (
                sheet.row + 1,
                (self.links.get((step.name, at, part)) for part in (COMPARED, GIVES)),
            )
            figures = [test.values[0] for test, term in zip(row.tests, terms[at], strict=True) if "{}" in term]
            spelt = [f"B{here}", *(numeral(float(figure)) for figure in figures[1:])]
            test = ("*".join(terms[at]) or "1").format(*spelt)
            # The heading is text, which SUM passes over.
            holds = f"IF(SUM(D{first}:D{here - 1})>0,0,1*{test})" if isinstance(step, DecisionTable) else f"1*{test}"
            sheet.add(
                self.band_names.get(row) or _in_words(row),
                Formula(compared) if compared else next(iter(figures), None),
                (Formula(gives) if gives else Formula('""') if row.then in ("", None) else row.then, "spaced"),
                Formula(holds),
                Formula(f"SUM(D{first + 1}:D{here})") if isinstance(step, Picks) else None,
                style="row",
            )
        if step.rows:
            sheet.book.define_name(f"{step.name}_holds", f"={sheet.span(HOLDS, self.rows[step.name])}")

    def _cell(self, name: str) -> str:
        step = self.program.steps[name]
        return self.answer(step.input.name) if isinstance(step, Read) and step.input.kind != "date" else name

    def _term(self, test: Test) -> str:
        """A formula that is true or 1 if the test is. `{}` stands for the figure that it compares with."""
        step, value = self.program.steps[test.step], self._cell(test.step)
        if test.operator == "in" and step.name in self.rows:
            runs = groupby(self.rows[step.name].items(), key=lambda row: row[1] in test.values)
            spans = [[row + 1 for row, _ in run] for holds, run in runs if holds]
            return f"({self._total([f'SUM(D{s[0]}:D{s[-1]})' if s[1:] else f'D{s[0]}' for s in spans])})"
        tests = {
            "missing": _is_blank(value),
            "unreadable": f"NOT(ISNUMBER({value}))",
            "fraction": f"{value}<>INT({value})",
        }
        return f"({tests.get(test.operator) or value + test.operator.replace('in', '=') + '{}'})"

    def _total(self, terms: Sequence[str], sign: str = "+") -> str:
        """A short formula for any number of terms."""
        if len(terms) <= MOST_TERMS:
            return sign.join(terms) or "0"
        _, parts = self.words, []
        for start in range(0, len(terms), MOST_TERMS):
            parts.append(self.sheet.cell(HOLDS))
            self.sheet.add(_("Subtotal"), None, None, Formula(sign.join(terms[start : start + MOST_TERMS])))
        return self._total(parts, sign)

    def _head(self, name: str) -> None:
        _ = self.words
        self.sheet.add()
        self.sheet.add(
            name, (_("Compared with"), "right"), (_("Gives"), "spaced"), (_("Applies"), "right"), style="head"
        )

    def _value(self, name: str, formula: str) -> None:
        self.sheet.call(name, GIVES)
        self.sheet.add(name, None, (Formula(formula), "spaced left"), style="row bold")


def _in_words(row: Row) -> str:
    tests = (f"{test.step} {test.operator} {' | '.join(map(str, test.values))}".strip() for test in row.tests)
    return "\n".join(text if len(text) < 140 else text[:139] + "…" for text in tests) or "…"
