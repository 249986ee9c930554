"""The pages that a credit officer applies by hand: the points card and the rulebook."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
from markupsafe import Markup

from scorecard.model.model import CardModel, Model, TreeModel
from scorecard.model.policy import MOST_REASONS
from scorecard.policy.examples import made_up
from scorecard.report import paper
from scorecard.report.calculator import calculator_data
from scorecard.report.render import Site, render
from scorecard.words.values import digits, value


@dataclass(frozen=True)
class Example:
    """A made-up applicant, worked through."""

    values: tuple[str, ...]  # one for each input, as printed
    typed: tuple[str, ...]  # and as entered in the calculator
    lines: tuple[int, ...]  # the position of their line in each characteristic; none for a tree
    result: int
    grade: str
    decision: str
    reasons: tuple[str, ...]


def officer_page(site: Site, model: Model) -> str:
    """scorecard.html for a card, rulebook.html for a tree."""
    context = _context(model) | {"example": _example(model), "data": calculator_data(model)}
    if isinstance(model, CardModel):
        return render("scorecard.html", site, model.language, **context)
    return render("rulebook.html", site, model.language, diagram=_inline_diagram(model), **context)


def notebook_html(model: Model) -> str:
    """A compact rendering with no style sheet or script, for a notebook cell."""
    return render("officer/notebook.html", Site(), model.language, **_context(model))


def _context(model: Model) -> dict[str, Any]:
    language = model.language
    shared = {
        "model": model,
        "decisions": paper.decision_words(language),
        "knock_outs": paper.knock_outs(model),
        "choices": {
            name: [cell.value for cell in grid.cells if cell.state == "level"] for name, grid in model.grids().items()
        },
    }
    if isinstance(model, TreeModel):
        return shared | {"rules": paper.rules(model), "unknown": paper.unknown_rows(model.inputs, language)}
    return shared | {
        "characteristics": paper.card_lines(model),
        "unknown": paper.unknown_rows(model.policy.inputs, language),
        "reasons": paper.card_reasons(model)[0],
        "bands": paper.decision_bands(model),
        "grade_bands": paper.score_bands([grade.from_score for grade in model.policy.grades], language),
    }


def _example(model: Model) -> Example | None:
    """The made-up applicant who shows most of the method: one whom the score or rule does not approve."""
    applicants = made_up(model)
    decided = model.decide(applicants)
    plain = [
        row for row in range(len(applicants)) if not (decided.flagged[row] or any(k[row] for k in decided.knock_outs))
    ]
    if not plain:
        return None
    row = max(plain, key=lambda row: decided.decisions[row])
    scored = model.score(applicants).iloc[row]
    cells = [(None if pd.isna(cell := applicants[input.name].iloc[row]) else cell, input) for input in model.inputs]
    parts = model.card.characteristics if isinstance(model, CardModel) else ()
    lines = tuple(int(part.locate(decided.applicants)[row]) for part in parts)
    reasons = (scored[f"reason_{place}"] for place in range(1, MOST_REASONS + 1))
    return Example(
        values=tuple(value(cell, input, model.language) for cell, input in cells),
        typed=tuple(
            cell or "" if cell is None or isinstance(cell, str) else digits(cell, input, model.language)
            for cell, input in cells
        ),
        lines=lines,
        result=int(decided.results[row]),
        grade=scored["grade"],
        decision=scored["decision"],
        reasons=tuple(reason for reason in reasons if pd.notna(reason)),
    )


def _inline_diagram(model: TreeModel) -> Markup:
    from scorecard.report.diagram import diagram  # a card's page and a notebook need no Graphviz

    svg = diagram(model, "svg", alone=False).decode()
    return Markup(svg[svg.index("<svg") :])
