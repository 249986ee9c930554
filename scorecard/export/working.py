"""The workbook's working sheet: each answer is placed in a band, and conditions and reasons add up bands.

Every test is a cell that holds 1 or 0. An input's bands are tried in order: blank, special codes, then the others.
"""

from collections.abc import Iterable, Sequence
from itertools import groupby

from scorecard.export import plan
from scorecard.export.bands import band_name, in_order
from scorecard.export.sheets import Formula, Sheet, quoted
from scorecard.model.cells import Cell, Grid
from scorecard.model.condition import Condition, Range
from scorecard.model.model import Model
from scorecard.words.language import translations

NAME, VALUE, FLAG, HOLDS, COUNT = range(5)
MOST_TERMS = 40  # a longer sum is added up over several rows, to keep within Excel's limits


def _is_blank(text: str) -> str:
    return f'LEN(TRIM(CLEAN(SUBSTITUTE({text},"\N{NO-BREAK SPACE}"," "))))=0'


class Working:
    """Reads the named cells `answer_<stem>`, `score` or `rule`, `on_merit` and `decision`."""

    def __init__(self, sheet: Sheet, model: Model) -> None:
        self.sheet, self.model, self.grids, self.handles = sheet, model, model.grids(), plan.handles(model)
        self.words = _ = translations(model.language).gettext
        self.rows: dict[str, dict[int, int]] = {}  # for each input, the row of each cell of its grid
        sheet.add(_("Working"), style="title")
        sheet.add(_("How the calculator reaches its answer. 1 means yes and 0 means no."), style="note")
        for grid in self.grids.values():
            self._bands(grid)
        self._head(_("Conditions"), None, None, _("Applies"))

    def answer(self, column: str) -> str:
        return f"answer_{self.handles[column]}"

    def meets(self, name: str, conditions: Iterable[Condition], as_given: bool = False) -> str:
        """Add a row that says whether the applicant meets all the conditions."""
        return self._row(name, self._all(conditions, as_given))

    def total(self, terms: Sequence[str]) -> str:
        """A short formula for the sum of any number of terms."""
        if len(terms) <= MOST_TERMS:
            return "+".join(terms) or "0"
        parts = (terms[start : start + MOST_TERMS] for start in range(0, len(terms), MOST_TERMS))
        return self.total([self._row(self.words("Subtotal"), "+".join(part)) for part in parts])

    def band(self, column: str, part: int = NAME) -> str:
        """The name of the applicant's band, or its flag."""
        rows = self.rows[column].values()
        return f"INDEX({self.sheet.span(part, rows)},MATCH(1,{self.sheet.span(HOLDS, rows)},0))"

    def choices(self, column: str) -> str:
        """The cells that list the known categories."""
        return self.sheet.span(NAME, [self.rows[column][cell] for cell in range(len(self.grids[column].input.levels))])

    def flags(self) -> str:
        self._head(self.words("Unknown values"), None, None, None)
        listed = '""'
        for column in self.grids:
            row = self.sheet.row + 1
            so_far = Formula(f'{listed}&IF(B{row}="","","; "&A{row}&": "&B{row})')
            listed = self.sheet.cell(FLAG)
            self.sheet.add(column, Formula(self.band(column, FLAG)), so_far, None, style="row")
        return f"MID({listed},3,32767)"

    def reasons(self) -> list[str]:
        _, sheet = self.words, self.sheet
        every = plan.causes(self.model)
        tests = [self._all(cause.when, cause.as_given) for cause in every]
        self._head(_("Reasons, in order"), None, None, _("Applies"), _("Count"))
        first = sheet.row
        merits = [row for row, cause in enumerate(every, first) if cause.stage == "merit"]
        short = f'AND(flags="",on_merit<>{quoted(_("approve"))})'
        gates = {"knock_out": "", "unknown": f"(decision={quoted(_('refer'))})*", "merit": f"{short}*"}
        gates["reserve"] = f"{short}*(SUM({self.sheet.span(HOLDS, merits) if merits else 0})=0)*"
        for cause, test in zip(every, tests, strict=True):
            met = (f"(rule={cause.rule})*" if cause.rule else "") + test
            count = Formula(f"SUM(D{first + 1}:D{sheet.row + 1})")
            sheet.add(cause.text, None, None, Formula(gates[cause.stage] + met), count, style="row")
        rows = [first, max(first, sheet.row - 1)]
        lookup = f"INDEX({self.sheet.span(NAME, rows)},MATCH(%d,{self.sheet.span(COUNT, rows)},0))"
        return [f'IFERROR({lookup % place},"")' for place in range(1, len(plan.REASONS) + 1)]

    def _head(self, *titles: str | None) -> None:
        self.sheet.add()
        self.sheet.add(*zip(titles, ("", "right", "spaced", "right", "right"), strict=False), style="head")

    def _row(self, name: str, formula: str) -> str:
        cell = self.sheet.cell(HOLDS)
        self.sheet.add(name, None, None, Formula(formula), style="row")
        return cell

    def _all(self, conditions: Iterable[Condition], as_given: bool) -> str:
        return "*".join(self._any(condition, as_given) for condition in conditions) or "1"

    def _any(self, condition: Condition, as_given: bool) -> str:
        met = self.grids[condition.column].matches(condition, as_given=as_given)
        runs = groupby(self.rows[condition.column].items(), key=lambda item: met[item[0]])
        spans = [[row + 1 for _, row in run] for holds, run in runs if holds]
        terms = [f"SUM(D{rows[0]}:D{rows[-1]})" if len(rows) > 1 else f"D{rows[0]}" for rows in spans]
        return f"({self.total(terms)})"

    def _bands(self, grid: Grid) -> None:
        _, sheet, column = self.words, self.sheet, grid.input.name
        self._head(grid.input.label, _("Compared with"), _("Flag"), _("Applies"))
        first = sheet.row
        self.rows[column] = {}
        for position, cell in in_order(grid):
            self.rows[column][position] = sheet.row
            value, test = self._test(cell, self.answer(column), sheet.row + 1)
            # The heading is text, which SUM passes over.
            holds = Formula(f"IF(SUM(D{first}:D{sheet.row})>0,0,IF({test},1,0))")
            flag = Formula('""') if cell.known else cell.flag
            sheet.add(band_name(cell, grid.input, self.model.language), value, (flag, "spaced"), holds, style="row")

    def _test(self, cell: Cell, answer: str, row: int) -> tuple[float | None, str]:
        """What a band compares the answer with, and the test, given that no earlier band holds it."""
        if cell.state == "blank":
            return None, _is_blank(answer)
        if isinstance(cell.value, str):
            return None, _is_blank(f'SUBSTITUTE(LOWER({answer}),LOWER(A{row}),"",1)')
        if isinstance(cell.value, Range):
            test = (
                f"IF(ISNUMBER({answer}),{answer}<>INT({answer}))" if cell.state == "fraction" else f"ISNUMBER({answer})"
            )
            for operator, end in plan.limits(Range(high=cell.value.high)):
                return end, f"AND({test},{answer}{operator}B{row})"
            return None, test
        return cell.value, "TRUE" if cell.value is None else f"AND(ISNUMBER({answer}),{answer}=B{row})"
