"""One applicant's decision taken apart. Every word comes from the model that decided, in the model's language."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from scorecard.errors import InputError
from scorecard.explanation.counterfactuals import CounterfactualSearch
from scorecard.explanation.record import Counterfactual, Entry, Explanation, InputChange
from scorecard.explanation.values import Value, as_frame
from scorecard.model.cells import Grid
from scorecard.model.condition import Condition
from scorecard.model.derive import asked, column_of
from scorecard.model.inputs import Input
from scorecard.model.model import APPROVE, CardModel, Model
from scorecard.model.policy import DECISIONS, MOST_REASONS, Decision
from scorecard.model.scored import ids as find_ids
from scorecard.values.categories import to_categories
from scorecard.values.numbers import to_numbers
from scorecard.words.conditions import answer, valid_values
from scorecard.words.formulas import working
from scorecard.words.language import all_of, translations
from scorecard.words.values import meaning, offer
from scorecard.words.values import value as in_words


@dataclass(frozen=True)
class _Applicant:
    values: dict[str, Value]
    cells: dict[str, int]


def explain(model: Model, applicant: pd.DataFrame | pd.Series | Mapping[str, Any]) -> Explanation:
    """The points or the rule, the reasons, and the smallest change that would earn a better decision."""
    frame = as_rows(applicant)
    if len(frame) != 1:
        raise InputError(f"explain takes one applicant, not {len(frame):,}. Pick a row, as in frame.iloc[[0]].")
    return explain_all(model, frame)[0]


def as_rows(applicants: pd.DataFrame | pd.Series | Mapping[str, Any]) -> pd.DataFrame:
    if isinstance(applicants, pd.Series | Mapping):
        label = applicants.name if isinstance(applicants, pd.Series) else None  # a frame's row keeps its place
        return pd.DataFrame([dict(applicants)], index=[0 if label is None else label])
    if not isinstance(applicants, pd.DataFrame):
        raise InputError("Give applicants as a pandas DataFrame, or one of them as a Series or a dict.")
    return applicants


def explain_all(model: Model, frame: pd.DataFrame, *, advise: bool = True) -> list[Explanation]:
    # Rows picked for their decision are no sample of a file, and could look like a change of unit.
    finder, scored = CounterfactualSearch(model), model.score(frame, check_units=len(frame) == 1)
    applicants = list(_applicants(model, frame))
    # The id column, if the frame has it, may share its name with one of ours.
    offset = int(model.id_column is not None and find_ids(frame, model.id_column) is not None)
    ids = scored.iloc[:, 0].tolist() if offset else [None] * len(frame)
    offers = {grade.name: offer(model.policy.terms, grade, model.language) for grade in model.policy.grades}
    columns, explanations = _reason_columns(model), []
    for applicant, id, row in zip(applicants, ids, scored.iloc[:, offset:].to_dict("records"), strict=True):
        reasons = tuple(text for n in range(1, MOST_REASONS + 1) if isinstance(text := row[f"reason_{n}"], str))
        explanations.append(
            Explanation(
                id=None if pd.isna(id) else str(id),
                decision=row["decision"],
                score=row.get("score"),
                rule=row.get("rule"),
                probability_bad=row["probability_bad"],
                grade=row["grade"],
                entries=tuple(_entries(finder, applicant, row.get("rule"))),
                reasons=reasons,
                reason_values=tuple(_used(finder, applicant, columns.get(reason)) for reason in reasons),
                flags=row["flags"] if isinstance(row["flags"], str) else None,
                changes=(),
                workings=tuple(_workings(finder, applicant)),
                terms=offers[row["grade"]] if row["decision"] != "decline" and pd.isna(row["flags"]) else {},
                model=model,
            )
        )
    return _advised(finder, applicants, explanations) if advise else explanations


def _applicants(model: Model, frame: pd.DataFrame) -> Iterator[_Applicant]:
    cells = model.decide(frame).applicants.cells
    values: dict[str, list[Value]] = {}
    for input in (*model.inputs, *asked(model.inputs)):
        raw = column_of(input, frame)
        if input.kind == "number":
            values[input.name] = to_numbers(raw).tolist()
        else:
            values[input.name] = [level if isinstance(level, str) else None for level in to_categories(raw)]
    for row in range(len(frame)):
        yield _Applicant(
            {name: cells_of[row] for name, cells_of in values.items()}, {n: int(c[row]) for n, c in cells.items()}
        )


def _reason_columns(model: Model) -> dict[str, str | None]:
    """The column behind each reason, or None if several share it."""
    pairs = {(reason.text, reason.column) for reason in model.merit_reasons()}
    pairs |= {(out.reason, condition.column) for out in model.policy.knock_outs for condition in out.when}
    pairs |= {(model.unknown_reason(input), input.name) for input in model.inputs}
    columns: dict[str, str | None] = {}
    for text, column in pairs:
        columns[text] = None if text in columns else column
    return columns


def _given(finder: CounterfactualSearch, applicant: _Applicant, column: str) -> str:
    grid = finder.grids[column]
    return in_words(applicant.values[column], grid.input, finder.model.language, grid.edges)


def _used(finder: CounterfactualSearch, applicant: _Applicant, column: str | None) -> str | None:
    """The value behind a reason, as an applicant would know it. A blank or an unreadable cell has none."""
    if column is None:
        return None
    grid = finder.grids[column]
    cell = grid.cells[applicant.cells[column]]
    if cell.state == "special":
        return meaning(next(s for s in grid.input.specials if s.code == cell.value), finder.model.language)
    if cell.state in ("blank", "unreadable"):
        return None
    if not grid.input.formula:
        return _given(finder, applicant, column)
    language = finder.model.language
    _, values = translations(language).gettext, _parts(grid.input, applicant, language)
    parts = all_of([f"{part.label} {values[part.name]}" for part in grid.input.sources], language)
    return _("%(value)s, from %(parts)s") % {"value": _given(finder, applicant, column), "parts": parts}


def _parts(input: Input, applicant: _Applicant, language: str) -> dict[str, str]:
    return {part.name: in_words(applicant.values[part.name], part, language) for part in input.sources}


def _workings(finder: CounterfactualSearch, applicant: _Applicant) -> Iterator[str]:
    language = finder.model.language
    for input in finder.model.inputs:
        if input.formula:
            sums = (
                working(input.formula, language),
                working(input.formula, language, _parts(input, applicant, language)),
            )
            yield " = ".join([input.label, *sums, _given(finder, applicant, input.name)])


def _entries(finder: CounterfactualSearch, applicant: _Applicant, rule: int | None) -> Iterator[Entry]:
    model = finder.model
    lines: list[tuple[Condition, int | None]]
    if isinstance(model, CardModel):
        lines = [(line.when, line.points) for part in model.card.characteristics for line in part.lines]
    else:
        lines = [(condition, None) for condition in finder.rules[(rule or 1) - 1]]
    for condition, points in lines:
        grid, cell = finder.grids[condition.column], applicant.cells[condition.column]
        if finder.matches[condition][cell]:
            met = answer(condition, grid.input, model.language) if grid.known[cell] else _unknown(grid, model.language)
            yield Entry(condition.column, grid.input.label, _given(finder, applicant, condition.column), met, points)


def _unknown(grid: Grid, language: str) -> str:
    _ = translations(language).gettext
    valid = valid_values(grid.input, language)
    return _("an unknown value (valid: %s)") % valid if valid else _("an unknown value")


def _advised(
    finder: CounterfactualSearch, applicants: list[_Applicant], explanations: list[Explanation]
) -> list[Explanation]:
    """Keep only the changes that rescoring confirms. An unknown value needs checking, so it gets no advice."""
    model = finder.model
    supplied = {input.name: input for input in asked(model.inputs)}
    proposals = [
        (row, new)
        for row, (applicant, explanation) in enumerate(zip(applicants, explanations, strict=True))
        if explanation.flags is None
        for goal in range(DECISIONS.index(explanation.decision) - 1, APPROVE - 1, -1)
        if (new := finder.smallest(applicant.values, applicant.cells, goal))
    ]
    columns = {name: [(applicants[row].values | new)[name] for row, new in proposals] for name in supplied}
    decided = model.decide(as_frame(columns, model, len(proposals)))
    advised = list(explanations)
    for (row, new), position, result in zip(proposals, decided.decisions, decided.results.tolist(), strict=True):
        decision: Decision = DECISIONS[position]
        so_far = advised[row].changes[-1].decision if advised[row].changes else advised[row].decision
        if position < DECISIONS.index(so_far):
            steps = (_step(supplied[name], applicants[row].values[name], new[name], model) for name in new)
            advised[row] = replace(
                advised[row], changes=(*advised[row].changes, Counterfactual(decision, result, tuple(steps)))
            )
    return advised


def _step(input: Input, old: Value, new: Value, model: Model) -> InputChange:
    cuts = (
        [new] if isinstance(new, float) else []
    )  # the new value is printed in full, and the old one stays apart from it
    before, after = (in_words(value, input, model.language, cuts) for value in (old, new))
    return InputChange(input.name, new, input.label, before, after)
