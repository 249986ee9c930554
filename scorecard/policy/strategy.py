"""What each possible cut-off would have done to a book, with its weights and the model's knock-outs."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorecard.model.model import CardModel, Model
from scorecard.policy.ladder import make_ladder
from scorecard.settings.settings import Settings
from scorecard.table.book import Book
from scorecard.table.groups import groups
from scorecard.values.names import key

SMALLEST_GROUP = 30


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

    def approved(codes: NDArray[np.integer], kinds: int) -> NDArray[np.float64]:
        """The approved weight of each kind of row: at each cut-off, and last under the model's own decisions."""
        by_step = np.bincount(ladder.steps * kinds + codes, ladder.open_weights, len(ladder.results) * kinds)
        own = np.bincount(codes, book.weights * decided.approved, kinds)
        return np.vstack([by_step.reshape(-1, kinds).cumsum(axis=0), own])

    ratios = {}
    for name, found in groups(book.protected).items():
        codes = found.codes.astype(np.intp) + 1
        ratios[name] = _ratios(approved(codes, len(found.categories) + 1)[:, 1:], name, found, book, settings)
    goods, bads = (approved(book.bad.astype(np.intp), 2) / book.weights.sum()).T.tolist()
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
    return Strategy(len(book), tuple(options), chosen, model.policy.draft, settings.costs)


def _own_cutoff(model: Model) -> tuple[int | None, float | None]:
    if isinstance(model, CardModel):
        score = model.cutoffs.approve_from
        return score, float(model.card.probability_bad(np.array([score]))[0])
    numbers = np.flatnonzero([ruling.decision == "approve" for ruling in model.rulings]) + 1
    return None, max(model.tree.probability_bad(numbers).tolist(), default=None)


def _ratios(
    approved: NDArray[np.float64], name: str, found: pd.Categorical, book: Book, settings: Settings
) -> list[float | None]:
    """Groups too small to tell anything are left out, and a ratio with no approvals behind it is None."""
    rows, weights = (np.bincount(found.codes + 1, w, len(found.categories) + 1)[1:] for w in (None, book.weights))
    sizeable = (rows >= SMALLEST_GROUP) & (weights > 0)
    if sizeable.sum() < 2:
        return [None] * len(approved)
    rates = approved[:, sizeable] / weights[sizeable]
    wanted = {key(group) for column, group in settings.audit.reference.items() if key(column) == key(name)}
    fixed = np.array([key(group) in wanted for group in found.categories[sizeable]])
    reference = rates[:, fixed if fixed.any() else ~fixed].max(axis=1)
    lowest = rates[:, ~fixed].min(axis=1)
    return [float(low / high) if high else None for low, high in zip(lowest, reference, strict=True)]
