"""What a card's reasons are measured against: the two reference groups of Regulation B, comment 9(b)(2)-5.

The group near the cut-off has a mean score at or above it. So whoever falls short of the cut-off is below that group's
mean on some characteristic, and has a reason.
"""

import numpy as np
from numpy.typing import NDArray

from scorecard.intake.book import Book
from scorecard.model.card import Card, Characteristic
from scorecard.model.cells import Applicants
from scorecard.model.policy import ReasonBaseline
from scorecard.policy.ladder import Ladder
from scorecard.settings.settings import Settings
from scorecard.words.reasons import reason_text, side_of

NEAR_SHARE = 0.05
NEAR_ROWS = 30


def reason_baselines(
    card: Card, applicants: Applicants, ladder: Ladder, approve_from: int, book: Book, settings: Settings
) -> tuple[ReasonBaseline, ...]:
    near = _near_cutoff(ladder, approve_from)
    baselines = []
    for part in card.characteristics:
        lines, points = part.locate(applicants), np.array([line.points for line in part.lines])
        # With nobody at or above the cut-off, the best line stands in for the group.
        near_mean = _mean(points, lines[near], book.weights[near]) if len(near) else float(points.max())
        baselines.append(ReasonBaseline(near_mean, _mean(points, lines, book.weights), _wording(card, part, settings)))
    return tuple(baselines)


def _near_cutoff(ladder: Ladder, approve_from: int) -> NDArray[np.intp]:
    """The rows of the lowest approved scores that make up a large enough group."""
    approved = np.flatnonzero(ladder.results >= approve_from)[::-1]
    rows = np.cumsum(ladder.total(ladder.open_weights > 0)[approved])
    shares = np.cumsum((ladder.goods + ladder.bads)[approved])
    chosen = np.zeros(len(ladder.results), bool)
    chosen[approved[: ((rows < NEAR_ROWS) | (shares < NEAR_SHARE)).sum() + 1]] = True
    return np.flatnonzero(chosen[ladder.steps] & (ladder.open_weights > 0))


def _mean(points: NDArray[np.int64], lines: NDArray[np.intp], weights: NDArray[np.float64]) -> float:
    return round(float(np.average(points, weights=np.bincount(lines, weights, len(points)))), 3)


def _wording(card: Card, part: Characteristic, settings: Settings) -> tuple[str, ...]:
    sides = [
        side_of(line.when, [other.when for other in part.lines if other.points > line.points]) for line in part.lines
    ]
    return tuple(
        reason_text(line.when, card.input(part.column), side, sides, settings)
        for line, side in zip(part.lines, sides, strict=True)
    )
