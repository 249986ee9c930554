"""From a saved model and a book of new loans to the same model with new figures."""

from dataclasses import replace as changed

import numpy as np
from msgspec.structs import replace

from scorecard.audit.held_gap import inferred_with_gap_held, with_gap_held
from scorecard.errors import InputError
from scorecard.intake.book import Book
from scorecard.learn.refit import recount, reestimate
from scorecard.model.card import Card
from scorecard.model.inputs import Input, Outcome
from scorecard.model.model import CardModel, Model, TreeModel
from scorecard.model.tree import Tree
from scorecard.policy.decide import make_model
from scorecard.policy.grades import as_settings
from scorecard.policy.inference import inferred
from scorecard.refit.level import levelled
from scorecard.refit.overrules import Overruled, overruled_again
from scorecard.refit.wording import in_old_words
from scorecard.settings.settings import Settings
from scorecard.values.names import has_column


def carried(
    old: Model, built: Settings, book: Book, settings: Settings, level_only: bool, fairer_by: str | None
) -> Overruled:
    """`built` holds the old model's settings, and `settings` this run's. A card keeps its gap by `fairer_by`."""
    book, settings = changed(book, outcome=_outcome(old.outcome, book.outcome)), _with_grades(old, built, settings)
    scorer: Card | Tree = replace(old.scorer, outcome=book.outcome)
    scorer = replace(scorer, inputs=tuple(_amended(input, built, settings) for input in scorer.inputs))
    scorer = levelled(scorer, book.booked, settings) if level_only else _estimated(scorer, book, settings, fairer_by)
    earlier = replace(old.policy, inputs=tuple(_amended(input, built, settings) for input in old.policy.inputs))
    signed = [entry for entry in built.overrules if entry.model == old.kind]
    overruled = overruled_again(make_model(scorer, book, settings, earlier=earlier), old, signed, book, settings)
    old_today = make_model(old.scorer, book, replace(built, knock_outs=()), trial=True)
    return changed(overruled, model=in_old_words(overruled.model, old, old_today))


def _estimated(scorer: Card | Tree, book: Book, settings: Settings, fairer_by: str | None) -> Card | Tree:
    fuzzy = book.rejected is not None and settings.reject_inference == "fuzzy"
    if not (fairer_by and isinstance(scorer, Card)):
        scorer = reestimate(scorer, book.booked, settings)
        return inferred(scorer, book, settings) if fuzzy else scorer
    card = with_gap_held(scorer, book.booked, fairer_by, settings)
    return inferred_with_gap_held(recount(card, book.booked, settings), book, fairer_by, settings)


def _with_grades(old: Model, built: Settings, settings: Settings) -> Settings:
    """A grade goes on meaning the same risk, unless this run's settings give other grades."""
    lenders = any(grade.from_score is not None or grade.max_risk is not None for grade in built.grades)
    if settings.grades != built.grades or old.outcome.graded or lenders:
        return settings
    *bounded, last = as_settings(old)
    if isinstance(old, TreeModel) or settings.score_range:  # under which the same score will mean another risk
        limits = zip(bounded, _highest_risks(old), strict=True)
        bounded = [replace(grade, from_score=None, max_risk=risk) for grade, risk in limits]
    return replace(settings, grades=(*bounded, last)) if bounded else settings


def _highest_risks(old: Model) -> list[float]:
    """Of each grade but the last. A tree's lie halfway between two rules, so that a slight change regrades neither."""
    bounded = old.policy.grades[:-1]
    if isinstance(old, CardModel):
        return old.card.probability_bad(np.array([grade.from_score for grade in bounded], np.int64)).tolist()
    numbers = np.arange(1, len(old.rulings) + 1)
    risks, places = old.tree.probability_bad(numbers), old.judge(numbers)[1]
    sides = ((risks[places <= at].max(initial=0), risks[places > at].min(initial=1)) for at in range(len(bounded)))
    return [round(float(safer + riskier) / 2, 6) for safer, riskier in sides]


def _outcome(old: Outcome, new: Outcome) -> Outcome:
    """A label that these loans happen to lack stays on the model."""
    if (len(old.names), old.bad_levels) != (len(new.names), new.bad_levels):
        raise InputError("A refit keeps the model's outcome and its grades. To change them, use `scorecard build`.")
    same = set(new.bad) <= set(old.bad) and set(new.good) <= set(old.good)
    return replace(old, column=new.column) if same else new


def _amended(input: Input, built: Settings, settings: Settings) -> Input:
    """The input as it was, but for a label, unit, valid range or confirmation that this run's settings bring."""
    before, now = built.column(input.name), settings.column(input.name)
    news = {
        name: value for name in ("label", "unit", "valid") if (value := getattr(now, name)) != getattr(before, name)
    }
    confirmed = input.confirmed or bool(now.label) or has_column(settings.inputs, input.name)
    return replace(input, confirmed=confirmed, **{name: value for name, value in news.items() if value})
