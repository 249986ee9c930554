"""The pages that a credit officer applies by hand: the points card and the rulebook."""

import re
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from scorecard.errors import InputError
from scorecard.explanation.examples import made_up
from scorecard.model.derive import asked, with_formulas
from scorecard.model.model import CardModel, Model, TreeModel
from scorecard.report import paper
from scorecard.report.calculator import calculator_data, fields
from scorecard.report.diagram import diagram
from scorecard.report.render import Site, render
from scorecard.words.conditions import valid_values
from scorecard.words.formulas import routes, working
from scorecard.words.language import all_of
from scorecard.words.values import digits, offer, value


@dataclass(frozen=True)
class Example:
    """A made-up applicant, worked through."""

    values: tuple[str, ...]  # one for each input, as printed
    workings: tuple[str, ...]  # one for each formula
    typed: tuple[str, ...]  # one for each of the calculator's fields
    lines: tuple[int, ...]  # the position of their line in each characteristic; none for a tree
    result: int
    grade: str
    decision: str
    reasons: tuple[str, ...]


def officer_page(site: Site, model: Model, *, alternative: bool = False) -> str:
    """scorecard.html for a card, rulebook.html for a tree. An `alternative` says that it is not the model in use."""
    context = _printed(model) | {"example": _example(model), "data": calculator_data(model), "fields": fields(model)}
    context |= {"stand_ins": paper.stand_ins(model), "weighted": paper.weighting(model), "alternative": alternative}
    if isinstance(model, CardModel):
        return _complete(render("scorecard.html", site, model.language, **context), site, context)
    numbers = paper.rule_numbers(model)
    context |= {"numbers": numbers, "listed": partial(all_of, language=model.language)}
    context["deciding"] = paper.deciding_figure(model)
    page = render("rulebook.html", site, model.language, diagram=_inline_diagram(model), **context)
    return _complete(page, site, context)


def _complete(page: str, site: Site, context: dict[str, Any]) -> str:
    """A lender's template that leaves out the policy rules would have officers approve what the model stops."""
    if context["policy_rules"] and 'id="policy-rules"' not in page:
        raise InputError(
            f"The templates in {site.lender.templates} leave out the policy rules. "
            'Add {% include "officer/policy_rules.html" %} after the step that decides.'
        )
    return page


def notebook_html(model: Model) -> str:
    """A compact rendering with no style sheet or script, for a notebook cell."""
    return render("officer/notebook.html", Site(), model.language, **_printed(model))


def _printed(model: Model) -> dict[str, Any]:
    language = model.language
    shared: dict[str, Any] = {
        "model": model,
        "decisions": paper.decision_words(language),
        "knock_outs": paper.knock_outs(model),
    }
    shared["policy_rules"] = [out for out in shared["knock_outs"] if not out.outright]
    shared["offers"] = {grade.name: offer(model.policy.terms, grade, language) for grade in model.policy.grades}
    shared["formulas"] = [
        (input, working(input.formula, language), list(routes(input.formula, language)))
        for input in model.inputs
        if input.formula
    ]
    shared["valid"] = [valid_values(input, language) for input in model.inputs]
    if isinstance(model, TreeModel):
        return shared | {"rules": paper.rules(model), "unknown": paper.unknown_rows(model.inputs, language)}
    return shared | {
        "characteristics": paper.card_lines(model),
        "unknown": paper.unknown_rows(model.policy.inputs, language),  # the card's own lines show the rest
        "reasons": paper.card_reasons(model)[0],
        "bad_rates": list(map(paper.grade_bad_rate, model.policy.grades)),
        "bands": paper.decision_bands(model),
        "grade_bands": paper.score_bands([grade.from_score for grade in model.policy.grades], language),
    }


def _example(model: Model) -> Example | None:
    """The made-up applicant who shows most of the method: the worst decision that the score or rule itself gives."""
    applicants = with_formulas(made_up(model), model.inputs)
    decided = model.decide(applicants)
    on_merit = np.flatnonzero(~decided.barred)
    if not (model.inputs and len(on_merit)):
        return None
    row = on_merit[decided.decisions[on_merit].argmax()]
    given, scored = applicants.iloc[row], model.score(applicants, check_units=False).iloc[row]
    cells = {name: None if pd.isna(cell) else cell for name, cell in given.to_dict().items()}
    language, grids = model.language, decided.applicants.grids
    values = {part.name: value(cells[part.name], part, language) for part in asked(model.inputs)}
    values |= {name: value(cells[name], grid.input, language, grid.edges) for name, grid in grids.items()}
    entries = ((cells[input.name], input) for input in asked(model.inputs))
    parts = model.card.characteristics if isinstance(model, CardModel) else ()
    return Example(
        values=tuple(values[input.name] for input in model.inputs),
        workings=tuple(working(input.formula, language, values) for input in model.inputs if input.formula),
        typed=tuple(
            digits(cell, input, language) if isinstance(cell, float) else cell or "" for cell, input in entries
        ),
        lines=tuple(int(part.locate(decided.applicants)[row]) for part in parts),
        result=int(decided.results[row]),
        grade=scored["grade"],
        decision=scored["decision"],
        reasons=tuple(scored.filter(regex=r"^reason_\d$").dropna()),
    )


def _inline_diagram(model: TreeModel) -> Markup:
    """The drawing alone. Its titles are Graphviz's node names, which a browser would show as tooltips."""
    svg = diagram(model, "svg", alone=False).decode()
    return Markup(re.sub(r"<title>.*?</title>|<!--.*?-->", "", svg[svg.index("<svg") :]))
