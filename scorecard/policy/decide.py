"""From a fitted card or tree to a whole decision policy. Every figure is weighted and comes from the book given."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from msgspec.structs import replace

from scorecard.errors import InputError
from scorecard.intake.book import Book
from scorecard.model.card import Card
from scorecard.model.cells import Applicants, grids
from scorecard.model.model import CardModel, Model, TreeModel
from scorecard.model.policy import DECISIONS, Decision, Policy, Reason, Ruling
from scorecard.model.tree import Tree
from scorecard.policy.card_reasons import reason_baselines
from scorecard.policy.changeable import is_changeable
from scorecard.policy.cutoffs import basis, card_cutoffs, tree_decisions
from scorecard.policy.grades import card_grades, tree_grades
from scorecard.policy.knock_outs import knock_outs
from scorecard.policy.ladder import make_ladder
from scorecard.policy.protected import protected_twins
from scorecard.policy.tree_reasons import tree_reasons
from scorecard.settings.settings import Settings
from scorecard.words.reasons import review_reason, stand_ins, unknown_reason


def make_model(
    scorer: Card | Tree,
    book: Book,
    settings: Settings,
    *,
    trial: bool = False,
    ruled: Mapping[int, tuple[Decision, str | None]] | None = None,
) -> Model:
    """Add cut-offs, grades, knock-outs and reasons.

    A `trial` card, such as that of one fold, takes its highest score where a card for use is refused because the
    cut-off is out of its reach. `ruled` holds a person's decision and reason for some of a tree's rule numbers.
    """
    if settings.refer_from is not None and settings.refer_band is not None:
        raise InputError("Choose one way to set referrals, not refer_from and refer_band.")
    scorer = replace(scorer, inputs=tuple(replace(i, changeable=is_changeable(i, settings)) for i in scorer.inputs))
    outs, extra = knock_outs(scorer, book, settings)
    conditions = (*scorer.conditions(), *(condition for out in outs for condition in out.when))
    applicants = Applicants(book.frame, grids(scorer.inputs + extra, conditions))
    barred = np.zeros(len(book), bool)
    for name, grid in applicants.grids.items():
        barred |= ~grid.known[applicants.cells[name]]
    for out in outs:
        barred |= applicants.meet(out.when, as_given=True)
    if outs and barred.all():
        raise InputError("The knock-outs decline every applicant in the data. Check their conditions.")
    results = scorer.evaluate(applicants)
    ladder = make_ladder(scorer, results, barred, book)

    def shared(grades: Any, approved: Any) -> dict[str, Any]:
        rate = round(float(ladder.open_weights @ approved / book.weights.sum()), 6)
        unknown, instead = unknown_reason(settings.language), stand_ins(scorer.inputs, settings)
        policy = Policy(grades, basis(settings), rate, unknown, outs, extra, stand_ins=instead)
        return {"policy": policy, "language": settings.language}

    if isinstance(scorer, Card):
        cutoffs = card_cutoffs(scorer, ladder, settings, trial)
        return CardModel(
            card=scorer,
            cutoffs=cutoffs,
            reason_baselines=reason_baselines(scorer, applicants, ladder, cutoffs.approve_from, book, settings),
            reason_method=settings.reason_method,
            **shared(card_grades(scorer, ladder, book, settings), results >= cutoffs.approve_from),
        )
    grades, names = tree_grades(scorer, ladder, book, settings)
    weights = np.bincount(results - 1, book.weights, len(names)).astype(np.float64)
    reasons = tree_reasons(scorer, weights, book.ages, settings)
    decisions = _spare_the_elderly(scorer, tree_decisions(scorer, ladder, list(map(bool, reasons)), settings), book)
    for number, (decision, text) in (ruled or {}).items():
        decisions[number - 1], reasons[number - 1] = decision, (Reason(text),) if text else ()
    review = (Reason(review_reason(settings.language)),)
    rulings = tuple(
        Ruling(decision, name, () if decision == "approve" else own or review)
        for decision, name, own in zip(decisions, names, reasons, strict=True)
    )
    return TreeModel(tree=scorer, rulings=rulings, **shared(grades, (np.array(decisions) == "approve")[results - 1]))


def _spare_the_elderly(tree: Tree, decisions: list[Decision], book: Book) -> list[Decision]:
    """Predicted grades need not follow the order of risk, so they alone could treat 62 and over worse."""
    twins = [(rule.number - 1, twin.number - 1) for rule, twin in protected_twins(tree, book)]
    for older, younger in twins * len(decisions):
        decisions[older] = min(decisions[older], decisions[younger], key=DECISIONS.index)
    return decisions
