"""What each possible cut-off would have done to a book, with its weights and the model's knock-outs."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.intake.book import Book
from scorecard.model.model import CardModel, Decided, Model
from scorecard.policy.ladder import Ladder, make_ladder
from scorecard.settings.settings import Settings
from scorecard.stats.approvals import approvals, named_reference
from scorecard.stats.estimates import Weights
from scorecard.stats.tally import tally


@dataclass(frozen=True)
class Option:
    """The outcome of approving down to one score, or up to one probability."""

    score: int | None  # cards only
    probability_bad: float | None  # the highest that is approved; None if nothing is
    approval_rate: float
    bad_rate: float | None  # among those approved
    profit: float | None  # for each applicant, in the unit of the costs
    approval_ratios: dict[str, float | None]  # for each protected column, the lowest group's rate over the reference's


@dataclass(frozen=True)
class Strategy:
    rows: int
    options: tuple[Option, ...]  # strictest first
    chosen: Option  # the model's own decisions, overrules included
    draft: bool
    costs: tuple[float, float] | None


def strategy(model: Model, book: Book, settings: Settings) -> Strategy:
    decided = model.decide(book.frame)
    scorer = model.card if isinstance(model, CardModel) else model.tree
    ladder = make_ladder(scorer, decided.results, decided.barred, book)

    def approved(bad: NDArray[np.bool_]) -> list[float]:
        """The share of all applicants who are these and approved: at each cut-off, and last by the model's own."""
        by_step = ladder.total(ladder.open_weights * bad).cumsum()
        return (np.append(by_step, book.weights @ (decided.approved & bad)) / book.weights.sum()).tolist()

    goods, bads = approved(~book.bad), approved(book.bad)
    ratios = {name: _ratios(name, own, ladder, decided, book, settings) for name, own in book.groups.items()}
    own_score, own_probability = _own_cutoff(model)
    scores = ladder.results.tolist() if isinstance(model, CardModel) else [None] * len(ladder.results)
    highest = np.maximum.accumulate(ladder.probabilities).tolist()
    *options, chosen = (
        Option(
            score,
            probability,
            good + bad,
            bad / (good + bad) if good + bad else None,
            good * settings.costs[1] - bad * settings.costs[0] if settings.costs else None,
            {name: own[row] for name, own in ratios.items()},
        )
        for row, (score, probability, good, bad) in enumerate(
            zip([*scores, own_score], [*highest, own_probability], goods, bads, strict=True)
        )
    )
    return Strategy(len(book), tuple(options), chosen, "cutoff" in model.draft, settings.costs)


def _own_cutoff(model: Model) -> tuple[int | None, float | None]:
    if isinstance(model, CardModel):
        score = model.cutoffs.approve_from
        return score, float(model.card.probability_bad(np.array([score]))[0])
    numbers = np.flatnonzero([ruling.decision == "approve" for ruling in model.rulings]) + 1
    return None, max(model.tree.probability_bad(numbers).tolist(), default=None)


def _ratios(
    name: str, groups: pd.Categorical, ladder: Ladder, decided: Decided, book: Book, settings: Settings
) -> list[float | None]:
    """At each cut-off, and last under the model's own decisions."""
    limits = settings.audit.smallest_cell, named_reference(settings.audit.reference, name)
    steps = np.where(decided.barred, len(ladder.results), ladder.steps)
    alike = tally({"group": groups, "step": steps}, book.weights)
    counted, weights = pd.Categorical(alike["group"]), Weights.of(alike)
    by_step = [approvals(counted, alike["step"].to_numpy() <= s, weights, *limits) for s in range(len(ladder.results))]
    return [own.ratio for own in (*by_step, approvals(groups, decided.approved, book.weights, *limits))]
