"""What each possible cut-off would have done to a book, with its weights and the model's knock-outs.

Where the book holds rejected applicants, bad rates and profits over all who are approved are the model's estimates.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scorecard.intake.book import Book
from scorecard.model.model import CardModel, Decided, Model
from scorecard.policy.cutoffs import rate_for
from scorecard.policy.ladder import Ladder, make_ladder, rule_steps
from scorecard.policy.past import PastDecisions, past_decisions
from scorecard.settings.settings import Settings
from scorecard.stats.approvals import approvals, named_reference
from scorecard.stats.estimates import Floats, Weights
from scorecard.stats.membership import Groups, group_keys, tallied_groups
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
    setting: str | None = None  # the line of TOML that builds this cut-off; None if only overrules give it
    booked_bad_rate: float | None = None  # observed, among the approved who have an outcome
    rejected_share: float | None = None  # of those approved, the share who were turned down in the past


@dataclass(frozen=True)
class Strategy:
    rows: int
    options: tuple[Option, ...]  # strictest first
    chosen: Option  # the model's own decisions, overrules included
    draft: bool
    costs: tuple[float, float] | None
    estimated: bool = False  # whether `bad_rate` and `profit` are estimates
    past: PastDecisions | None = None  # only with rejected applicants


def strategy(model: Model, book: Book, settings: Settings, train: Book | None = None) -> Strategy:
    """`train` is the book on which the model's cut-off was set, if that is another."""
    train, estimated = book if train is None else train, not book.known.all()
    decided, ladder = _ladder(model, book)

    def approved(counted: NDArray[np.bool_] | Floats) -> Floats:
        """The share of all applicants who are these and approved: at each cut-off, and last by the model itself."""
        by_step = ladder.total(ladder.open_weights * counted).cumsum()
        return np.append(by_step, book.weights @ (decided.approved * counted)) / book.weights.sum()

    everyone, booked, booked_bads = approved(np.ones(len(book))), approved(book.known), approved(book.bad)
    bads = approved(model.scorer.probability_bad(decided.results)) if estimated else booked_bads
    rejects = None if book.rejected is None else approved(book.rejected)
    loss, gain = settings.costs or (0, 0)
    ratios = {name: _ratios(name, groups, ladder, decided, book, settings) for name, groups in book.audited.items()}
    *options, chosen = (
        Option(
            score,
            probability,
            float(everyone[row]),
            _share(bads[row], everyone[row]),
            float(everyone[row] * gain - bads[row] * (gain + loss)) if settings.costs else None,
            {name: by_row[row] for name, by_row in ratios.items()},
            setting,
            _share(booked_bads[row], booked[row]),
            None if rejects is None else _share(rejects[row], everyone[row]),
        )
        for row, (score, probability, setting) in enumerate(_cutoffs(model, ladder, train))
    )
    past = past_decisions(model, book, train, settings)
    return Strategy(len(book), tuple(options), chosen, "cutoff" in model.draft, settings.costs, estimated, past)


def _ladder(model: Model, book: Book) -> tuple[Decided, Ladder]:
    decided = model.decide(book.frame)
    scorer = model.card if isinstance(model, CardModel) else model.tree
    return decided, make_ladder(scorer, decided.results, decided.barred, book)


def _share(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


def _cutoffs(model: Model, ladder: Ladder, train: Book) -> list[tuple[int | None, float | None, str | None]]:
    """The score, the highest probability approved and the setting: of each step, and last of the model itself."""
    if isinstance(model, CardModel):
        scores = np.append(ladder.results, model.cutoffs.approve_from)
        pairs = zip(scores.tolist(), model.card.probability_bad(scores).tolist(), strict=True)
        return [(score, probability, f"approve_from = {score}") for score, probability in pairs]
    # Two rules can be closer in risk than one point of score, so a tree's cut-off is given as an approval rate.
    trained = _ladder(model, train)[1]
    rates = [rate_for(trained, step) for step in range(len(trained.results))]
    lines = [None if rate is None else f"approval_rate = {rate}" for rate in rates]
    highest = np.maximum.accumulate(ladder.probabilities).tolist()
    approves, steps = np.array([ruling.decision == "approve" for ruling in model.rulings]), rule_steps(model.tree)
    last = steps[approves].max(initial=-1)
    risk = max(model.tree.probability_bad(np.flatnonzero(approves) + 1).tolist(), default=None)
    in_use = lines[last] if approves.any() and (approves == (steps <= last)).all() else None
    return [(None, *row) for row in zip([*highest, risk], [*lines, in_use], strict=True)]


def _ratios(
    name: str, groups: Groups, ladder: Ladder, decided: Decided, book: Book, settings: Settings
) -> list[float | None]:
    """At each cut-off, and last under the model's own decisions."""
    limits = settings.audit.smallest_cell, named_reference(settings.audit.reference, name)
    steps = np.where(decided.barred, len(ladder.results), ladder.steps)
    alike = tally(group_keys(groups) | {"step": steps}, book.weights)
    counted, weights = tallied_groups(alike), Weights.of(alike)
    by_step = [approvals(counted, alike["step"].to_numpy() <= s, weights, *limits) for s in range(len(ladder.results))]
    return [each.ratio for each in (*by_step, approvals(groups, decided.approved, book.weights, *limits))]
