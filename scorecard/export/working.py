"""The workbook's working sheet: each answer is placed in a band, and conditions and reasons add up bands.

Every test is a cell that holds 1 or 0. An input's bands are tried in order: blank, special codes, then the others.
"""

from collections.abc import Iterable
from itertools import groupby

from scorecard.export import plan
from scorecard.export.bands import band_name
from scorecard.export.sheets import Formula, Sheet, quoted
from scorecard.model.cells import Cell, Grid
from scorecard.model.condition import Condition, Range
from scorecard.model.model import Model
from scorecard.words.language import translations

NAME, VALUE, FLAG, HOLDS, COUNT = range(5)
ORDER = {"blank": 0, "special": 1, "range": 2, "level": 2, "unseen": 3, "unreadable": 3}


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

    def meets(self, name: str, conditions: Iterable[Condition]) -> str:
        """Add a row that says whether the applicant meets all the conditions."""
        holds = self.sheet.cell(HOLDS)
        self.sheet.add(name, None, None, Formula(self._all(conditions)), style="row")
        return holds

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
        self._head(_("Reasons, in order"), None, None, _("Applies"), _("Count"))
        first, every = sheet.row, plan.causes(self.model)
        merits = [row for row, cause in enumerate(every, first) if cause.stage == "merit"]
        short = f'AND(flags="",on_merit<>{quoted(_("approve"))})'
        gates = {"knock_out": "", "unknown": f"(decision={quoted(_('refer'))})*", "merit": f"{short}*"}
        gates["reserve"] = f"{short}*(SUM({self.sheet.span(HOLDS, merits) if merits else 0})=0)*"
        for cause in every:
            met = (f"(rule={cause.rule})*" if cause.rule else "") + self._all(cause.when)
            count = Formula(f"SUM(D{first + 1}:D{sheet.row + 1})")
            sheet.add(cause.text, None, None, Formula(gates[cause.stage] + met), count, style="row")
        rows = [first, max(first, sheet.row - 1)]
        lookup = f"INDEX({self.sheet.span(NAME, rows)},MATCH(%d,{self.sheet.span(COUNT, rows)},0))"
        return [f'IFERROR({lookup % place},"")' for place in range(1, len(plan.REASONS) + 1)]

    def _head(self, *titles: str | None) -> None:
        self.sheet.add()
        self.sheet.add(*zip(titles, ("", "right", "spaced", "right", "right"), strict=False), style="head")

    def _all(self, conditions: Iterable[Condition]) -> str:
        return "*".join(map(self._any, conditions)) or "1"

    def _any(self, condition: Condition) -> str:
        met = self.grids[condition.column].matches(condition)
        runs = groupby(self.rows[condition.column].items(), key=lambda item: met[item[0]])
        spans = [[row + 1 for _, row in run] for holds, run in runs if holds]
        terms = [f"SUM(D{rows[0]}:D{rows[-1]})" if len(rows) > 1 else f"D{rows[0]}" for rows in spans]
        return f"({'+'.join(terms) or 0})"

    def _bands(self, grid: Grid) -> None:
        _, sheet, column = self.words, self.sheet, grid.input.name
        self._head(grid.input.label, _("Compared with"), _("Flag"), _("Applies"))
        first = sheet.row
        self.rows[column] = {}
        for position, cell in sorted(enumerate(grid.cells), key=lambda item: ORDER[item[1].state]):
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
            for operator, end in plan.limits(Range(high=cell.value.high)):
                return end, f"AND(ISNUMBER({answer}),{answer}{operator}B{row})"
            return None, f"ISNUMBER({answer})"
        return cell.value, "TRUE" if cell.value is None else f"AND(ISNUMBER({answer}),{answer}=B{row})"
