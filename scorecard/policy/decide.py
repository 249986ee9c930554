"""From a fitted card or tree to a whole decision policy. Every figure is weighted and comes from the book given."""

from collections.abc import Mapping, Sequence

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from scorecard.errors import InputError
from scorecard.intake.book import Book
from scorecard.model.card import Card
from scorecard.model.cells import Applicants, grids
from scorecard.model.inputs import Input
from scorecard.model.knock_outs import meeting, passes, with_unknowns
from scorecard.model.model import CardModel, Model, TreeModel
from scorecard.model.policy import DECISIONS, Decision, KnockOut, Policy, Reason, Ruling
from scorecard.model.tree import Tree
from scorecard.policy.card_reasons import reason_baselines
from scorecard.policy.checks import check_policy
from scorecard.policy.cutoffs import basis, card_cutoffs, tree_decisions
from scorecard.policy.edits import named
from scorecard.policy.formulas import with_changeable
from scorecard.policy.grades import Grading, make_grades, observed, terms_of
from scorecard.policy.knock_outs import knock_outs
from scorecard.policy.ladder import Ladder, make_ladder
from scorecard.policy.protected import protected_twins
from scorecard.policy.tree_reasons import tree_reasons
from scorecard.settings.settings import Settings
from scorecard.values.names import find_column, loose_key
from scorecard.words.reasons import review_reason, stand_ins, unknown_reason, with_meanings

Ruled = Mapping[int, tuple[Decision, str | None]]


def make_model(
    scorer: Card | Tree,
    book: Book,
    settings: Settings,
    *,
    trial: bool = False,
    ruled: Ruled | None = None,
    earlier: Policy | None = None,
) -> Model:
    """Add cut-offs, grades, knock-outs and reasons.

    A `trial` card, such as that of one fold, takes its highest score where a card for use is refused because the
    cut-off is out of its reach. `ruled` holds a person's decision and reason for some of a tree's rule numbers.
    Knock-outs read columns and grades as they did in an `earlier` policy that is being carried forward. Rows with no
    outcome count as applicants, and in no bad rate.
    """
    if settings.refer_from is not None and settings.refer_band is not None:
        raise InputError("Choose one way to set referrals, not refer_from and refer_band.")
    scorer = replace(scorer, inputs=tuple(with_meanings(with_changeable(i, settings), settings) for i in scorer.inputs))
    outs, extra = knock_outs(scorer, book, settings, earlier)
    extra = tuple(with_meanings(input, settings) for input in extra)
    conditions = (*scorer.conditions(), *(condition for out in outs for condition in out.when))
    applicants = Applicants(book.frame, grids(scorer.inputs + extra, conditions))
    results, flagged = scorer.evaluate(applicants), with_unknowns(applicants)
    grading = make_grades(scorer, results, book, settings)
    barred, positions = flagged.copy(), grading.of(results)
    for out in outs:
        barred |= meeting(out, applicants, flagged, passes(out, scorer, results, grading.grades, positions))
    if outs and barred.all():
        raise InputError("The knock-outs decline or refer every applicant in the data. Check their conditions.")
    ladder = make_ladder(scorer, results, barred, book)

    def policy(approved: NDArray[np.bool_]) -> Policy:
        return Policy(
            grading.grades,
            basis(settings),
            approval_rate=round(float(ladder.open_weights @ approved / book.weights.sum()), 6),
            unknown_reason=unknown_reason(settings.language),
            knock_outs=outs,
            inputs=extra,
            stand_ins=stand_ins(scorer.inputs, settings),
            terms=terms_of(settings, grading.grades),
            with_rejects=book.rejected is not None,
            reason_codes=_lenders_codes(scorer.inputs + extra, settings),
        )

    model: Model
    if isinstance(scorer, Card):
        cutoffs = card_cutoffs(scorer, ladder, settings, trial)
        model = CardModel(
            card=scorer,
            cutoffs=cutoffs,
            reason_baselines=reason_baselines(scorer, applicants, ladder, cutoffs.approve_from, book, settings),
            reason_method=settings.reason_method,
            policy=policy(results >= cutoffs.approve_from),
            language=settings.language,
        )
    else:
        rulings = _rulings(scorer, results, ladder, grading, outs, book, settings, ruled or {})
        approved = np.array([ruling.decision == "approve" for ruling in rulings])[results - 1]
        model = TreeModel(tree=scorer, rulings=rulings, policy=policy(approved), language=settings.language)
    if not trial:
        for name in settings.reason_codes if earlier is None else ():  # a refit may read fewer columns
            with named("Under [reason_codes]"):
                find_column(book.frame.columns, name)
        check_policy(model, book, settings)
    return model


def _lenders_codes(inputs: Sequence[Input], settings: Settings) -> dict[str, str]:
    codes = {loose_key(name): code for name, code in settings.reason_codes.items()}
    return {input.name: codes[loose_key(input.name)] for input in inputs if loose_key(input.name) in codes}


def _rulings(
    tree: Tree,
    results: NDArray[np.int64],
    ladder: Ladder,
    grading: Grading,
    outs: Sequence[KnockOut],
    book: Book,
    settings: Settings,
    ruled: Ruled,
) -> tuple[Ruling, ...]:
    weights = np.bincount(results - 1, book.weights, len(grading.results)).astype(np.float64)
    reasons = tree_reasons(tree, weights, book.ages, settings)
    decisions = _spare_the_elderly(tree, tree_decisions(tree, ladder, list(map(bool, reasons)), settings), book)
    for number, (decision, text) in ruled.items():
        decisions[number - 1], reasons[number - 1] = decision, (Reason(text),) if text else reasons[number - 1]
    stoppable = np.zeros(len(decisions), bool)
    for out in outs:
        stoppable |= passes(out, tree, grading.results, grading.grades, grading.positions) & out.reads_result
    review = (Reason(review_reason(settings.language)),)
    return tuple(
        Ruling(
            decision,
            grading.grades[grading.positions[at]].name,
            (reasons[at] or review) if decision != "approve" else reasons[at] if stoppable[at] else (),
            bad_rate=observed(np.flatnonzero((results == at + 1) & book.known), book)[0],
        )
        for at, decision in enumerate(decisions)
    )


def _spare_the_elderly(tree: Tree, decisions: list[Decision], book: Book) -> list[Decision]:
    """Predicted grades need not follow the order of risk, so they alone could treat 62 and over worse."""
    twins = [(rule.number - 1, twin.number - 1) for _, rule, twin in protected_twins(tree, book)]
    for older, younger in twins * len(decisions):
        decisions[older] = min(decisions[older], decisions[younger], key=DECISIONS.index)
    return decisions
