"""Fitting and cross-validating the candidates for an alternative.

They are penalised fits, and fits without the columns that open the gap most. All are compared on the same folds at the
same approval rate. Their ratio is that of the least to the most approved group, so overshooting gains nothing.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from msgspec.structs import replace
from numpy.typing import NDArray

from scorecard.audit.disparity import Queue
from scorecard.audit.estimates import Floats
from scorecard.learn.fit import fit_both, fit_fairer
from scorecard.metrics import concordance, influence
from scorecard.model.card import Card
from scorecard.model.model import Model
from scorecard.model.tree import Tree
from scorecard.policy.decide import make_model
from scorecard.settings.settings import Settings
from scorecard.table.book import Book
from scorecard.table.groups import groups
from scorecard.table.split import folds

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
    fate: str = "not chosen"
    file: str | None = None


@dataclass(frozen=True)
class Plan:
    protected: str
    names: tuple[str, ...]  # the groups to bring together, the largest first
    barred: tuple[str, ...]  # inputs of the main models that no alternative may hold
    drops: tuple[tuple[str, ...], ...]
    settings: Settings

    def codes(self, book: Book) -> NDArray[np.intp]:
        return group_codes(groups(book.protected[[self.protected]])[self.protected], self.names)

    def cross_validate(self, book: Book, count: int, rates: Mapping[str, float]) -> list[Candidate]:
        """For each kind, the first candidate is the main model's method."""
        book = book.take(np.flatnonzero(book.weights))
        codes = self.codes(book)
        aucs: dict[Recipe, list[float]] = defaultdict(list)
        approved: dict[Recipe, Floats] = defaultdict(lambda: np.zeros(len(book)))
        pulls: dict[Recipe, Floats] = defaultdict(lambda: np.zeros(len(book)))
        for fitting, testing in folds(book, replace(self.settings, folds=count)):
            test = book.take(testing)
            for recipe, scorer in self._fits(book.take(fitting), codes[fitting]):
                merit = scorer.merit(scorer.results(test.frame))
                aucs[recipe].append(concordance(test.levels, merit, test.weights))
                pulls[recipe][testing] = np.nan_to_num(influence(test.levels, merit, test.weights)) / count
                approved[recipe][testing] = Queue(merit, test.weights).approved(rates[recipe[0]])
        return [
            Candidate(
                *recipe,
                auc=_mean(found),
                loss_error=float(np.linalg.norm(pulls[recipe] - pulls[recipe[0], 0.0, ()])),
                approval_ratio=evenness(approved[recipe], book.weights, codes),
            )
            for recipe, found in aucs.items()
        ]

    def _fits(self, book: Book, codes: NDArray[np.intp]) -> Iterator[tuple[Recipe, Card | Tree]]:
        def plain(dropped: tuple[str, ...]) -> Iterator[tuple[Recipe, Card | Tree]]:
            scorers: Sequence[Card | Tree] = fit_both(book.without(dropped), self.settings)
            return (((kind, 0.0, dropped), scorer) for kind, scorer in zip(KINDS, scorers, strict=True))

        if self.barred:
            yield from plain(())
        for kind in KINDS:
            scorers = fit_fairer(book.without(self.barred), self.settings, codes, STRENGTHS, kind)
            yield from zip(((kind, strength, self.barred) for strength in STRENGTHS), scorers, strict=True)
        for drop in self.drops:
            yield from plain(self.barred + drop)

    def model(self, candidate: Candidate, train: Book, main: Model) -> Model:
        """Fitted on all training rows, and cut off to approve as many as the main model."""
        book = train.without(candidate.dropped)
        (scorer,) = fit_fairer(book, self.settings, self.codes(book), [candidate.strength], candidate.kind)
        rivals = dict.fromkeys(("max_bad_rate", "approve_from", "refer_from"))
        alike = replace(self.settings, approval_rate=main.policy.approval_rate, **rivals)
        model = make_model(scorer, book, alike, trial=True)
        return replace(model, policy=replace(model.policy, basis="default")) if main.policy.draft else model


def group_codes(found: pd.Categorical, names: Sequence[str]) -> NDArray[np.intp]:
    """Each row's place in `names`, or -1."""
    return np.asarray(found.set_categories(list(names)).codes, np.intp)


def evenness(approved: Floats, weights: Floats, codes: NDArray[np.intp]) -> float:
    """The lowest group's approval rate over the highest's; 0 if nobody is approved."""
    sizes, sums = np.bincount(codes + 1, weights)[1:], np.bincount(codes + 1, weights * approved)[1:]
    rates = sums[sizes > 0] / sizes[sizes > 0]
    return float(rates.min() / rates.max()) if rates.any() else 0.0


def _mean(aucs: list[float]) -> float:
    """A fold that lacks an outcome has no AUC."""
    return float(np.mean([auc for auc in aucs if not np.isnan(auc)] or [0.5]))
