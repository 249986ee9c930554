"""Fitting and cross-validating the candidates for an alternative.

They are penalised fits, and fits without the columns that open the gap most. All are compared on the same folds at the
same approval rate. Their ratio is that of the least to the most approved group, so overshooting gains nothing.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from scorecard.audit.held_gap import can_hold, inferred_with_gap_held
from scorecard.intake.book import Book
from scorecard.intake.split import folds
from scorecard.learn.fairer import fairer_cards, fairer_trees
from scorecard.learn.learner import Learner
from scorecard.model.card import Card
from scorecard.model.model import Model
from scorecard.model.tree import Tree
from scorecard.policy.decide import make_model
from scorecard.policy.inference import for_all_applicants
from scorecard.settings.settings import Settings
from scorecard.stats.approvals import Queue, approvals
from scorecard.stats.auc import concordance, influence
from scorecard.stats.estimates import Floats
from scorecard.stats.membership import Groups, likeliest, only
from scorecard.threads import in_parallel
from scorecard.words.findings import Finding

Kind = Literal["card", "tree"]
KINDS: tuple[Kind, ...] = ("card", "tree")
STRENGTHS = (0.0, 0.2, 0.4, 0.8, 1.5, 3.0, 9.0)
"""They aim to close the gap in about even steps of 15%."""

Recipe = tuple[Kind, float, tuple[str, ...]]


@dataclass(frozen=True)
class Candidate:
    """Its figures are those of the folds."""

    kind: Kind
    strength: float  # of the penalty on the gap in mean score
    dropped: tuple[str, ...]
    auc: float
    loss_error: float  # the standard error of the AUC that it loses to the main model's method
    approval_ratio: float
    fate: Finding = Finding("candidate.not_chosen")
    file: str | None = None


@dataclass(frozen=True)
class SearchPlan:
    protected: str
    names: tuple[str, ...]  # the groups to bring together, the largest first
    barred: tuple[str, ...]  # inputs of the main models that no alternative may hold
    drops: tuple[tuple[str, ...], ...]
    settings: Settings

    def groups(self, book: Book) -> Groups:
        return only(book.audited[self.protected], self.names)

    def codes(self, booked: Book) -> NDArray[np.intp]:
        """Blurred groups scale every model's gap alike, and the penalty asks only for a share of the plain gap."""
        return likeliest(self.groups(booked), self.names)

    def cross_validate(self, book: Book, count: int, rates: Mapping[str, float]) -> list[Candidate]:
        """For each kind, the first candidate is the main model's method."""
        book = book.take(np.flatnonzero(book.weights))
        compared = self.groups(book)
        parts = list(folds(book, replace(self.settings, folds=count)))
        jobs = [partial(self._merits, book, *part) for part in parts]
        aucs: dict[Recipe, list[float]] = defaultdict(list)
        approved: dict[Recipe, Floats] = defaultdict(lambda: np.zeros(len(book)))
        pulls: dict[Recipe, Floats] = defaultdict(lambda: np.zeros(len(book)))
        for (_, testing), merits in zip(parts, in_parallel(jobs), strict=True):
            known = book.known[testing]
            for recipe, merit in merits.items():
                ranked = book.levels[testing[known]], merit[known], book.weights[testing[known]]
                aucs[recipe].append(concordance(*ranked))
                pulls[recipe][testing[known]] = np.nan_to_num(influence(*ranked)) / count
                approved[recipe][testing] = Queue(merit, book.weights[testing]).approved(rates[recipe[0]])
        return [
            Candidate(
                *recipe,
                auc=_mean(by_fold),
                loss_error=float(np.linalg.norm(pulls[recipe] - pulls[recipe[0], 0.0, ()])),
                approval_ratio=approvals(compared, approved[recipe], book.weights, 1).ratio or 0.0,
            )
            for recipe, by_fold in aucs.items()
        ]

    def _merits(self, book: Book, fitting: NDArray[np.intp], testing: NDArray[np.intp]) -> dict[Recipe, Floats]:
        frame = book.frame.take(testing)
        return {recipe: scorer.merit(scorer.results(frame)) for recipe, scorer in self._fits(book.take(fitting).booked)}

    def _fits(self, booked: Book) -> Iterator[tuple[Recipe, Card | Tree]]:
        """Fits on the same columns share one learner, whose bins and first fit are most of the work."""
        for dropped in dict.fromkeys([(), self.barred, *(self.barred + drop for drop in self.drops)]):
            learner = Learner(booked.without(dropped), self.settings)
            strengths = STRENGTHS if dropped == self.barred else (0.0,)
            for kind in KINDS:
                scorers = self._penalised(learner, kind, strengths)
                yield from zip(((kind, strength, dropped) for strength in strengths), scorers, strict=True)

    def _penalised(self, learner: Learner, kind: Kind, strengths: Sequence[float]) -> Sequence[Card | Tree]:
        if not any(strengths):
            return [learner.card(self.settings.max_lines) if kind == "card" else learner.tree(self.settings.max_rules)]
        return (fairer_cards if kind == "card" else fairer_trees)(learner, self.codes(learner.book), strengths)

    def model(self, candidate: Candidate, learner: Learner, train: Book, main: Model) -> Model:
        """Fitted on all training rows by their `learner`, and cut off to approve as many as the main model."""
        book = train.without(candidate.dropped)
        (scorer,) = self._penalised(learner, candidate.kind, [candidate.strength])
        settings = self.settings
        if isinstance(scorer, Card) and candidate.strength and can_hold(book, self.protected):
            scorer = inferred_with_gap_held(scorer, book, self.protected, settings)
            settings = replace(settings, reject_inference="none")
        rivals = dict.fromkeys(("max_bad_rate", "approve_from", "refer_from"))
        alike = replace(self.settings, approval_rate=main.policy.approval_rate, **rivals)
        model = make_model(for_all_applicants(scorer, book, settings), book, alike, trial=True)
        return replace(model, policy=replace(model.policy, basis="default")) if "cutoff" in main.draft else model


def _mean(aucs: list[float]) -> float:
    """A fold that lacks an outcome has no AUC."""
    return float(np.mean([auc for auc in aucs if not np.isnan(auc)] or [0.5]))
