"""A model as an Excel workbook: a calculator, the card or rules as printed, and the working that joins them.

The calculator takes its points, cut-offs and grades from the printed sheet, so it cannot show another model's answer.
Its answer cells and results have names: `answer_<stem>`, and the names of the scored columns.
"""

from collections.abc import Sequence
from datetime import datetime
from io import BytesIO
from typing import cast

import numpy as np
import pandas as pd
from msgspec.structs import replace
from xlsxwriter import Workbook

from scorecard.explanation.examples import made_up
from scorecard.export.formula_rows import formula_row, part_row
from scorecard.export.program import CODES, REASONS, Program
from scorecard.export.sheets import Formula, Worksheet, quoted
from scorecard.export.steps import DecisionTable
from scorecard.export.working import COMPARED, GIVES, WORDS, Working
from scorecard.model.condition import Condition
from scorecard.model.derive import asked
from scorecard.model.inputs import Input
from scorecard.model.model import CardModel, Model, TreeModel
from scorecard.model.policy import Decision, KnockOut, Term
from scorecard.words.conditions import in_full, valid_values
from scorecard.words.language import either, translations
from scorecard.words.reasons import draft_note

COLOURS: dict[Decision, tuple[str, str]] = {
    "approve": ("#1E6B45", "#E3F2E9"),
    "refer": ("#8F4B04", "#FCEFD9"),
    "decline": ("#A32A2A", "#FBE5E5"),
}


def to_xlsx(model: Model, *, points: bool = False) -> bytes:
    content = BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        # A fixed date keeps the same model's workbook the same, byte for byte.
        book.set_properties({"title": f"{model.kind} {model.version}", "created": datetime(2000, 1, 1)})
        WorkbookPrinter(book, model, points).write()
    return content.getvalue()


class WorkbookPrinter:
    def __init__(self, book: Workbook, model: Model, points: bool) -> None:
        self.model, self.book = model, book
        self.words = _ = translations(model.language).gettext
        self.decisions: dict[Decision, str] = {"approve": _("approve"), "refer": _("refer"), "decline": _("decline")}
        self.program = Program(model, model.language, self.decisions, points)
        self.links: dict[tuple[str, int, int], str] = {}
        self.calculator = Worksheet(book, _("Calculator"), [40, 20, 32, 36, 9, 38])
        if isinstance(model, CardModel):
            self.printed = Worksheet(book, _("Points card"), [42, 64, 11, 18])
        else:
            self.printed = Worksheet(book, _("Rules"), [12, 84, 18, 12, 13, 18])
        self.working_sheet = Worksheet(book, _("Working"), [70, 18, 50, 10, 10])

    def write(self) -> None:
        self._title(self.printed)
        self._card(self.model) if isinstance(self.model, CardModel) else self._rules(self.model)
        self._terms()
        self._knock_outs()
        working = Working(self.working_sheet, self.program, self.links)
        self._title(self.calculator)
        self._results()
        self._questions(working)

    def _title(self, sheet: Worksheet) -> None:
        _ = self.words
        sheet.add(sheet.name, style="title")
        sheet.add(_("Model %s.") % self.model.version, style="note")
        if self.model.draft:
            sheet.add(draft_note(self.model, self.model.language), style="bold warning")
        sheet.add()

    def _marker(self, step: str, row: int) -> tuple[Formula, str]:
        _ = self.words
        mark = quoted("◀ " + _("this applicant"))
        return Formula(f'IF(INDEX({step}_holds,{row + 1})=1,{mark},"")'), "bold spaced"

    def _in_words(
        self, conditions: tuple[Condition, ...], first: Sequence[tuple[str, str]] = (), as_given: bool = False
    ) -> str:
        """A knock-out reads a number `as_given`, so its words must cover a fraction in a count too."""
        _, model, clauses = self.words, self.model, list(first)
        for condition in conditions:
            input = model.input(condition.column)
            input = replace(input, is_count=False) if as_given else input
            clauses.append((input.label, in_full(condition, input, model.language, unknown=True)))
        said = (_("%(label)s is %(answer)s") % {"label": label, "answer": answer} for label, answer in clauses)
        return f"\n{_('and')} ".join(said) or _("Every applicant")

    def _card(self, model: CardModel) -> None:
        _, sheet, card = self.words, self.printed, model.card
        sheet.add(_("Characteristic"), _("Answer"), (_("Points"), "right"), None, style="head")
        self.links["score", 0, GIVES] = sheet.cell(2)
        sheet.add((_("Base points"), "bold"), None, card.base, None, style="row")
        for part in card.characteristics:
            input, step = model.input(part.column), self.program.name(part.column, "points")
            for at, line in enumerate(part.lines):
                self.links[step, at, GIVES] = sheet.cell(2)
                words = in_full(line.when, input, model.language, unknown=True)
                sheet.add(
                    (None if at else input.label, "bold"), words, line.points, self._marker(step, at), style="row"
                )
        for title, step in ((_("Decision"), "on_merit"), (_("Grade"), "grade")):
            sheet.add()
            sheet.add(title, None, (_("Score"), "right"), None, style="head")
            for at, row in enumerate(cast(DecisionTable, self.program.steps[step]).rows):
                floor = row.tests[0].values[0] if row.tests else None
                self.links |= {(step, at, COMPARED): sheet.cell(2)} if row.tests else {}
                scores = _("from") if row.tests else _("any other score")
                sheet.add((row.then, "bold"), (scores, "right"), floor, None, style="row")

    def _rules(self, model: TreeModel) -> None:
        _, sheet = self.words, self.printed
        heads = (
            _("Rule"),
            _("Conditions"),
            (_("Chance of a bad outcome"), "right"),
            (_("Grade"), "spaced"),
            _("Decision"),
        )
        sheet.add(*heads, None, style="head")
        for at, (rule, ruling) in enumerate(zip(model.tree.rules, model.rulings, strict=True)):
            for column, step in enumerate(("probability_bad", "grade", "on_merit"), 2):
                self.links[step, at, GIVES] = sheet.cell(column)
            sheet.add(
                (rule.number, "bold left"),
                self._in_words(rule.conditions),
                (model.tree.probability_bad(np.array([rule.number])).item(), "percent"),
                (ruling.grade, "spaced"),
                (self.decisions[ruling.decision], "bold"),
                self._marker("rule", at),
                style="row",
            )

    def _terms(self) -> None:
        _, sheet, policy = self.words, self.printed, self.model.policy
        if not policy.terms:
            return
        sheet.add()
        sheet.add(_("Grade"), _("Terms"), *self._gap, None, style="head")
        for at, grade in enumerate(grade for grade in policy.grades if grade.terms):
            for place, term in enumerate(policy.terms):
                self.links[term.column, at, GIVES] = sheet.cell(2)
                name, value = (None if place else grade.name, "bold"), (grade.terms[term.name], "right")
                sheet.add(name, _labelled(term), value, *self._gap[1:], self._marker(term.column, at), style="row")

    @property
    def _gap(self) -> list[None]:
        """The printed sheet's cells between the words and the marker."""
        return [None] * (1 if isinstance(self.model, CardModel) else 3)

    def _knock_outs(self) -> None:
        _, sheet = self.words, self.printed
        heads = {"decline": _("Decline if"), "refer": _("Refer, unless already declined, if")}
        for action, head in heads.items():
            outs = {at: out for at, out in enumerate(self.model.policy.knock_outs) if out.action == action}
            if outs:
                sheet.add()
                sheet.add(None, head, *self._gap, None, style="head")
            for at, out in outs.items():
                words = self._in_words(out.when, self._result_clauses(out), as_given=True)
                sheet.add(None, words, *self._gap, self._marker("reason_list", at), style="row")
        sheet.add()
        sheet.add(_("An applicant with an unknown value is referred, unless a knock-out declines them."), style="note")

    def _result_clauses(self, out: KnockOut) -> list[tuple[str, str]]:
        _, language = self.words, self.model.language
        clauses = [(_("Grade"), either(out.grades, language))] if out.grades else []
        if out.scores and isinstance(self.model, CardModel):
            score = Input("score", "number", _("Score"), whole=True)
            clauses.append((score.label, in_full(Condition("score", out.scores), score, language)))
        elif out.scores:
            clauses.append((_("Rule"), either(list(map(str, out.rules)) or ["–"], language)))
        return clauses

    def _results(self) -> None:
        _, sheet = self.words, self.calculator
        for decision, (ink, wash) in COLOURS.items():
            format = self.book.add_format({"font_color": ink, "bg_color": wash})
            test = {"type": "cell", "criteria": "==", "value": quoted(self.decisions[decision]), "format": format}
            sheet.page.conditional_format(sheet.row, 1, sheet.row, 1, test)
        for name, label, style in (
            ("decision", _("Decision"), "large"),
            (self.program.result, _("Score") if self.model.kind == "card" else _("Rule"), "bold"),
            ("probability_bad", _("Chance of a bad outcome"), "percent"),
            ("grade", _("Grade"), ""),
            *((term.column, _labelled(term), "") for term in self.model.policy.terms),
            *((name, _("Reason %d") % place, "") for place, name in enumerate(REASONS, 1)),
            ("flags", _("Unknown values"), ""),
            *(
                (name, _("Code of reason %d") % n, "")
                for n, name in enumerate(CODES, 1)
                if name in self.program.outputs
            ),
        ):
            sheet.add((label, "note"), (Formula(name), f"left {style}"))

    def _questions(self, working: Working) -> None:
        _, sheet, model = self.words, self.calculator, self.model
        sheet.add()
        sheet.add(_("Type or choose in the yellow cells. They start with a made-up applicant."), style="note")
        points = isinstance(model, CardModel)
        heads = _("Applicant"), _("Answer"), (_("Valid range"), "spaced"), (_("Counts as"), "spaced")
        sheet.add(*heads, (_("Points") if points else None, "right"), None, style="head")
        sheet.page.set_selection(sheet.row, 1, sheet.row, 1)
        example = made_up(model).iloc[0]
        for input in asked(model.inputs):
            if input.name in self.program.grids:
                self._question(input, example[input.name], working)
            else:
                part_row(sheet, input, example[input.name], working)
        for input in (input for input in model.inputs if input.formula):
            formula_row(sheet, input, working)
        if points:
            sheet.add(_("Base points"), None, None, None, Formula(self.links["score", 0, GIVES]), None, style="row")
            sheet.add(_("Score"), None, None, None, Formula("score"), None, style="row bold")

    def _question(self, input: Input, example: str | float, working: Working) -> None:
        _, sheet = self.words, self.calculator
        band, flag, points = (self.program.name(input.name, role) for role in ("band", "flag", "points"))
        sheet.call(working.answer(input.name), 1)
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
            _labelled(input),
            (None if pd.isna(example) else example, f"answer {look}"),
            (valid or None, "note spaced"),
            (Formula(working.hit(band, WORDS)), "spaced"),
            Formula(points) if points in self.program.steps else None,
            (Formula(f'IF({flag}="","",{warning})'), "bold spaced"),
            style="row",
        )


def _labelled(item: Input | Term) -> str:
    return f"{item.label} ({item.unit})" if item.unit else item.label
