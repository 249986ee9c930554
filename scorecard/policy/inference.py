"""Carrying a card or tree from the booked loans that it was fitted to over to all applicants.

Fuzzy augmentation enters each rejected applicant once for each outcome, weighted by the model's own probabilities with
the odds of going bad made worse. Only points and rates are estimated again. Lines, rules and counts rest on real
outcomes alone.
"""

from dataclasses import dataclass
from dataclasses import replace as changed
from typing import cast

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from scorecard.intake.book import Book
from scorecard.learn.inputs import describe
from scorecard.learn.refit import Fitted, recount, reestimate
from scorecard.model.card import Card
from scorecard.model.inputs import Input
from scorecard.model.model import Model
from scorecard.model.tree import Branch, Leaf, Split, Tree
from scorecard.settings.settings import Settings
from scorecard.stats.approvals import Queue

TRIED_ODDS = (1.0, 2.0, 4.0, 8.0)


@dataclass(frozen=True)
class Sensitivity:
    """The model under one assumption, cut off to approve as many as the printed one. Every figure is an estimate."""

    reject_odds: float | None  # None without inference
    in_use: bool
    bad_rate: float  # were all applicants approved
    approved_bad_rate: float | None
    changed: float  # the share of applicants who are decided otherwise than under the assumption in use


def for_all_applicants(scorer: Fitted, book: Book, settings: Settings) -> Fitted:
    """With valid ranges that take in the rejects and, if the settings ask for it, with their outcomes inferred."""
    if book.rejected is None:
        return scorer
    if settings.reject_inference == "fuzzy":
        scorer = inferred(scorer, book, settings)
    return replace(scorer, inputs=tuple(_widened(input, book, settings) for input in scorer.inputs))


def _widened(input: Input, book: Book, settings: Settings) -> Input:
    """A category, code or blank that no booked loan holds stays unknown, so that such an applicant is referred."""
    wide = describe(book, input.name, settings)
    if not (input.valid and wide.valid):
        return input
    valid = min(input.valid[0], wide.valid[0]), max(input.valid[1], wide.valid[1])
    whole, is_count = input.whole and wide.whole, input.is_count and wide.is_count
    return replace(input, valid=valid, typical=wide.typical, whole=whole, is_count=is_count)


def inferred(scorer: Fitted, book: Book, settings: Settings) -> Fitted:
    rows = augmented(scorer, book, settings.reject_odds)
    fuzzy = reestimate(scorer, rows, settings, inferred=np.arange(len(rows)) >= book.known.sum())
    if isinstance(fuzzy, Card):
        return recount(fuzzy, book.booked, settings)
    tree = cast(Tree, fuzzy)
    counted = recount(tree, book.booked, settings)
    return cast(Fitted, replace(tree, root=_with_counts(tree.root, counted.root)))


def augmented(scorer: Card | Tree, book: Book, worse: float) -> Book:
    """The booked loans, and each reject once for each outcome. Booked loans stand in for the open ones."""
    rejected = np.zeros(len(book), bool) if book.rejected is None else book.rejected
    booked, rejects, count = np.flatnonzero(book.known), np.flatnonzero(rejected), len(book.outcome.names)
    shares = worsened(scorer, scorer.results(book.frame.take(rejects)), worse)
    accepted = book.weights[booked] * book.weights[~rejected].sum() / book.weights[booked].sum()
    return changed(
        book.take(np.concatenate([booked, rejects.repeat(count)])),
        levels=np.concatenate([book.levels[booked], np.tile(np.arange(count), len(rejects))]),
        weights=np.concatenate([accepted, (book.weights[rejects, None] * shares).ravel()]),
        rejected=None,
    )


def worsened(scorer: Card | Tree, results: NDArray[np.int64], worse: float) -> NDArray[np.float64]:
    """The probability of each outcome level, with the odds of a bad one multiplied by `worse`."""
    is_bad = np.arange(len(scorer.outcome.names)) < scorer.outcome.bad_levels
    shares = scorer.shares(results) * np.where(is_bad, worse, 1.0)
    return shares / shares.sum(axis=1, keepdims=True)


def sensitivity(model: Model, book: Book, barred: NDArray[np.bool_], settings: Settings) -> tuple[Sensitivity, ...]:
    """Each row starts from the model's lines or rules with the points or rates of the booked loans alone."""
    plain = reestimate(model.scorer, book.booked, settings)
    scorers: dict[float | None, Card | Tree] = {None: plain}
    for odds in sorted({*TRIED_ODDS, settings.reject_odds}):
        scorers[odds] = inferred(plain, book, replace(settings, reject_odds=odds))
    shares, risks, approved = book.weights / book.weights.sum(), {}, {}
    for assumed, scorer in scorers.items():
        results = scorer.results(book.frame)
        risks[assumed] = scorer.probability_bad(results)
        queue = Queue(np.where(barred, -np.inf, scorer.merit(results)), book.weights)
        approved[assumed] = shares * queue.approved(model.policy.approval_rate)
    return tuple(
        Sensitivity(
            assumed,
            assumed == settings.reject_odds,
            float(shares @ risks[assumed]),
            float(taken @ risks[assumed] / taken.sum()) if taken.any() else None,
            float(np.abs(taken - approved[settings.reject_odds]).sum()),
        )
        for assumed, taken in approved.items()
    )


def _with_counts(node: Split | Leaf, counted: Split | Leaf) -> Split | Leaf:
    if isinstance(node, Leaf):
        return replace(node, counts=cast(Leaf, counted).counts)
    pairs = zip(node.branches, cast(Split, counted).branches, strict=True)
    return Split(tuple(Branch(branch.when, _with_counts(branch.then, twin.then)) for branch, twin in pairs))
