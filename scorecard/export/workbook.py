"""A model as an Excel workbook: a calculator, the card or rules as printed, and the working that joins them.

The calculator takes its points, cut-offs and grades from the printed sheet, so it cannot show another model's answer.
Its answer cells and results have names: `answer_<stem>`, and the names of the scored columns.
"""

from dataclasses import dataclass
from datetime import datetime
from io import BytesIO

import pandas as pd
from xlsxwriter import Workbook

from scorecard.export import plan
from scorecard.export.sheets import Formula, Sheet, quoted
from scorecard.export.working import FLAG, Working
from scorecard.model.condition import Condition
from scorecard.model.inputs import Input
from scorecard.model.model import CardModel, Model, TreeModel
from scorecard.policy.examples import made_up
from scorecard.policy.wording import draft_note
from scorecard.words.conditions import in_full, valid_values
from scorecard.words.language import translations

COLOURS = {"approve": ("#1E6B45", "#E3F2E9"), "refer": ("#8F4B04", "#FCEFD9"), "decline": ("#A32A2A", "#FBE5E5")}


@dataclass(frozen=True)
class _Formulas:
    """What the calculator reads from the printed card or rules."""

    result: str
    probability: str
    grade: str
    on_merit: str
    points: dict[str, str]


def to_xlsx(model: Model) -> bytes:
    content = BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        # A fixed date keeps the same model's workbook the same, byte for byte.
        book.set_properties({"title": f"{model.kind} {model.version}", "created": datetime(2000, 1, 1)})
        _Writer(book, model).write()
    return content.getvalue()


class _Writer:
    def __init__(self, book: Workbook, model: Model) -> None:
        self.model, self.book = model, book
        self.words = _ = translations(model.language).gettext
        self.decisions = {"approve": _("approve"), "refer": _("refer"), "decline": _("decline")}
        self.calculator = Sheet(book, _("Calculator"), [40, 20, 32, 36, 9, 38])
        if isinstance(model, CardModel):
            self.printed = Sheet(book, _("Points card"), [42, 64, 11, 18])
        else:
            self.printed = Sheet(book, _("Rules"), [7, 84, 18, 12, 13, 18])
        self.working = Working(Sheet(book, _("Working"), [70, 18, 30, 10, 10]), model)

    def write(self) -> None:
        _, model = self.words, self.model
        self._title(self.printed)
        formulas = self._card(model) if isinstance(model, CardModel) else self._rules(model)
        knocked_out = self.working.total(self._knock_outs())
        decision = f'IF({knocked_out}>0,{quoted(_("decline"))},IF(flags<>"",{quoted(_("refer"))},on_merit))'
        sheet = self.working.sheet
        sheet.add()
        sheet.call("on_merit", 1)
        sheet.add(_("Decision by the score or rule alone"), Formula(formulas.on_merit), style="row bold")
        self._title(self.calculator)
        self._results(formulas, decision)
        self._questions(formulas.points)

    def _title(self, sheet: Sheet) -> None:
        _ = self.words
        sheet.add(sheet.name, style="title")
        sheet.add(_("Model %s.") % self.model.version, style="note")
        if self.model.draft:
            sheet.add(draft_note(self.model, self.model.language), style="bold warning")
        sheet.add()

    def _marker(self, holds: str) -> tuple[Formula, str]:
        _ = self.words
        mark = quoted("◀ " + _("this applicant"))
        return Formula(f'IF({holds}=1,{mark},"")'), "bold spaced"

    def _in_words(self, conditions: tuple[Condition, ...]) -> str:
        _, model = self.words, self.model
        clauses = [
            _("%(label)s is %(answer)s")
            % {"label": input.label, "answer": in_full(condition, input, model.language, unknown=True)}
            for condition, input in ((condition, model.input(condition.column)) for condition in conditions)
        ]
        return f"\n{_('and')} ".join(clauses) or _("Every applicant")

    def _card(self, model: CardModel) -> _Formulas:
        _, sheet, card = self.words, self.printed, model.card
        sheet.add(_("Characteristic"), _("Answer"), (_("Points"), "right"), None, style="head")
        sheet.call("base_points", 2)
        sheet.add((_("Base points"), "bold"), None, card.base, None, style="row")
        points = {}
        for part in card.characteristics:
            input = model.input(part.column)
            terms: list[str] = []
            for line in part.lines:
                words = in_full(line.when, input, model.language, unknown=True)
                holds = self.working.meets(f"{input.label}: {words}", [line.when])
                label = None if terms else input.label
                terms.append(f"{holds}*{sheet.cell(2)}")
                sheet.add((label, "bold"), words, line.points, self._marker(holds), style="row")
            points[part.column] = self.working.total(terms)
        total = self.working.total(["base_points", *(f"points_{self.working.handles[column]}" for column in points)])
        probability = f"1/(1+EXP(MIN(700,(score-({card.scale.even!r}))/{card.scale.factor!r})))"
        on_merit = self._floors(_("Decision"), [(t, self.decisions[d]) for t, d in plan.merits(model)], _("decline"))
        return _Formulas(total, probability, self._floors(_("Grade"), *plan.grades(model)), on_merit, points)

    def _floors(self, title: str, floors: list[tuple[plan.Test, str]], rest: str) -> str:
        """Print what each range of scores gets, and return the formula that looks it up."""
        _, sheet = self.words, self.printed
        sheet.add()
        sheet.add(title, None, (_("Score"), "right"), None, style="head")
        first = sheet.row
        for test, name in floors:
            sheet.add((name, "bold"), (_("from"), "right"), test.values[0], None, style="row")
        rows = [first, sheet.row]  # the floors fall, so each one that the score misses is a step down the list
        formula = f'INDEX({sheet.span(0, rows)},1+COUNTIF({sheet.span(2, rows)},">"&score))'
        sheet.add((rest, "bold"), (_("any other score"), "right"), None, None, style="row")
        return formula

    def _rules(self, model: TreeModel) -> _Formulas:
        _, sheet = self.words, self.printed
        heads = (
            _("Rule"),
            _("Conditions"),
            (_("Chance of a bad outcome"), "right"),
            (_("Grade"), "spaced"),
            _("Decision"),
        )
        sheet.add(*heads, None, style="head")
        first, terms = sheet.row, []
        for rule, ruling, share in zip(model.tree.rules, model.rulings, plan.rule_probabilities(model), strict=True):
            holds = self.working.meets(f"{_('Rule')} {rule.number}", rule.conditions)
            terms.append(f"{holds}*{sheet.cell(0)}")
            sheet.add(
                (rule.number, "bold left"),
                self._in_words(rule.conditions),
                (share, "percent"),
                (ruling.grade, "spaced"),
                (self.decisions[ruling.decision], "bold"),
                self._marker(holds),
                style="row",
            )
        probability, grade, on_merit = (
            f"INDEX({sheet.span(column, [first, sheet.row - 1])},rule)" for column in (2, 3, 4)
        )
        return _Formulas(self.working.total(terms), probability, grade, on_merit, {})

    def _knock_outs(self) -> list[str]:
        """Print the knock-outs, and return the cells that say whether each is met."""
        _, sheet = self.words, self.printed
        met: list[str] = []
        gap = [None] * (1 if isinstance(self.model, CardModel) else 3)
        for knock_out in self.model.policy.knock_outs:
            if not met:
                sheet.add()
                sheet.add(None, _("Decline, whatever the score or rule, if"), *gap, None, style="head")
            met.append(self.working.meets(knock_out.reason, knock_out.when, as_given=True))
            sheet.add(None, self._in_words(knock_out.when), *gap, self._marker(met[-1]), style="row")
        sheet.add()
        sheet.add(_("An applicant with an unknown value is referred, unless a knock-out declines them."), style="note")
        return met

    def _results(self, formulas: _Formulas, decision: str) -> None:
        _, sheet = self.words, self.calculator
        for name, (ink, wash) in COLOURS.items():
            format = self.book.add_format({"font_color": ink, "bg_color": wash})
            test = {"type": "cell", "criteria": "==", "value": quoted(self.decisions[name]), "format": format}
            sheet.page.conditional_format(sheet.row, 1, sheet.row, 1, test)
        reasons = enumerate(zip(plan.REASONS, self.working.reasons(), strict=True), 1)
        for name, label, formula, style in (
            ("decision", _("Decision"), decision, "large"),
            (self.model.result_name, _("Score") if self.model.kind == "card" else _("Rule"), formulas.result, "bold"),
            ("probability_bad", _("Chance of a bad outcome"), formulas.probability, "percent"),
            ("grade", _("Grade"), formulas.grade, ""),
            *((name, _("Reason %d") % place, formula, "") for place, (name, formula) in reasons),
            ("flags", _("Unknown values"), self.working.flags(), ""),
        ):
            sheet.call(name, 1)
            sheet.add((label, "note"), (Formula(formula), f"left {style}"))

    def _questions(self, points: dict[str, str]) -> None:
        _, sheet, model = self.words, self.calculator, self.model
        sheet.add()
        sheet.add(_("Type or choose in the yellow cells. They start with a made-up applicant."), style="note")
        heads = _("Applicant"), _("Answer"), (_("Valid range"), "spaced"), (_("Counts as"), "spaced")
        sheet.add(*heads, (_("Points") if points else None, "right"), None, style="head")
        sheet.page.set_selection(sheet.row, 1, sheet.row, 1)
        example = made_up(model).iloc[0]
        for input in model.inputs:
            self._question(input, example[input.name], points.get(input.name))
        if points:
            sheet.add(_("Base points"), None, None, None, Formula("base_points"), None, style="row")
            sheet.add(_("Score"), None, None, None, Formula("score"), None, style="row bold")

    def _question(self, input: Input, example: str | float, points: str | None) -> None:
        _, sheet, working = self.words, self.calculator, self.working
        sheet.call(working.answer(input.name), 1)
        if points:
            sheet.call(f"points_{working.handles[input.name]}", 4)
        if input.levels:
            choice = {"validate": "list", "source": f"={working.choices(input.name)}", "show_error": False}
            sheet.page.data_validation(sheet.row, 1, sheet.row, 1, choice)
        valid, hints = valid_values(input, self.model.language), []
        if codes := tuple(special.code for special in input.specials):
            hints.append(in_full(Condition(input.name, codes=codes), input, self.model.language))
        if hint := "\n".join(filter(None, [valid, *hints]))[:255]:
            sheet.page.data_validation(sheet.row, 1, sheet.row, 1, {"validate": "any", "input_message": hint})
        warning = quoted("◀ " + _("Unknown to the model: please check"))
        look = "text" if input.kind == "category" else "per_cent" if input.unit == "%" else ""
        sheet.add(
            f"{input.label} ({input.unit})" if input.unit else input.label,
            (None if pd.isna(example) else example, f"answer {look}"),
            (valid or None, "note spaced"),
            (Formula(working.band(input.name)), "spaced"),
            Formula(points) if points else None,
            (Formula(f'IF({working.band(input.name, FLAG)}="","",{warning})'), "bold spaced"),
            style="row",
        )
