"""Grades, best first, with the lender's terms.

The lender may set their boundaries. Otherwise each holds about the same share of all applicants, and a thin grade joins
its neighbour. For ordered outcomes, a result's grade is the one to which it gives the highest probability. No grade
depends on the cut-off.
"""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from scorecard.errors import InputError, listed
from scorecard.intake.book import Book
from scorecard.model.card import Card, Scale
from scorecard.model.model import Model
from scorecard.model.policy import Grade, Term
from scorecard.model.scorer import Scorer
from scorecard.model.tree import Tree
from scorecard.policy.cutoffs import scale_of
from scorecard.policy.ladder import possible_scores
from scorecard.settings.policy import GradeSettings, TermSettings
from scorecard.settings.settings import Settings
from scorecard.stats.estimates import effective_rows, wilson
from scorecard.values.names import key

DEFAULT_NAMES = ("A", "B", "C", "D", "E")
FEWEST_ROWS = 30
SMALLEST_SHARE = 0.05
NOISE = 1e-12


@dataclass(frozen=True)
class Grading:
    """The grades, and the place among them of every score or rule number that a scorer can give."""

    grades: tuple[Grade, ...]
    results: NDArray[np.int64]  # as in `possible_results`
    positions: NDArray[np.intp]

    def of(self, results: NDArray[np.int64]) -> NDArray[np.intp]:
        return self.positions[np.abs(results - self.results[0])]


def possible_results(scorer: Card | Tree) -> NDArray[np.int64]:
    return possible_scores(scorer) if isinstance(scorer, Card) else np.arange(1, len(scorer.rules) + 1)


def grade_names(scorer: Scorer, settings: Settings) -> tuple[str, ...]:
    """The names that a knock-out may use. A small book or a small tree may not reach them all."""
    if scorer.outcome.graded:
        return scorer.outcome.names[::-1]
    return tuple(grade.name.strip() for grade in settings.grades) or DEFAULT_NAMES


def terms_of(settings: Settings, grades: tuple[Grade, ...]) -> tuple[Term, ...]:
    sections = {name: settings.terms.get(name, TermSettings()) for grade in grades for name in grade.terms}
    return tuple(
        Term(name, given.label or name[:1].upper() + name[1:].replace("_", " "), given.unit)
        for name, given in sections.items()
    )


def as_settings(model: Model) -> tuple[GradeSettings, ...]:
    """A model's grades as a lender would write them, so that a refit keeps their boundaries."""
    bounded = not model.outcome.graded
    return tuple(
        GradeSettings(g.name, g.from_score if bounded else None, g.max_risk, g.terms) for g in model.policy.grades
    )


def make_grades(scorer: Card | Tree, results: NDArray[np.int64], book: Book, settings: Settings) -> Grading:
    possible = possible_results(scorer)
    risks, places = scorer.probability_bad(possible), np.abs(results - possible[0])
    floors: list[int] = []
    limits: list[float] = []
    if scorer.outcome.graded:
        names, positions = _predicted(scorer, possible, settings)
        floors = [int(possible[positions == position].min()) for position in range(len(names) - 1)]
    else:
        scale = scorer.scale if isinstance(scorer, Card) else scale_of(settings)
        names, limits = list(grade_names(scorer, settings)), _lenders_limits(scale, settings)
        if not limits:
            limits, shares = _even_limits(risks, places, book, len(names))
            names = _by_share(names, shares) if settings.grades else names[: len(limits) + 1]
        if isinstance(scorer, Card):
            floors = _floors(scale, limits, settings)
            positions = np.searchsorted(-np.array(floors), -possible)
        else:
            positions = np.searchsorted(np.array(limits) + NOISE, risks)
    terms, by_row, grades = {key(g.name): g.terms for g in settings.grades}, positions[places], []
    for position, name in enumerate(names):
        rows, last = by_row == position, position == len(names) - 1
        loans = np.flatnonzero(rows & book.known)
        if book.weights[loans].sum() > 0:
            risk = float(np.average(risks[places[loans]], weights=book.weights[loans]))
        elif (positions == position).any():
            risk = float(risks[positions == position].mean())
        else:
            risk = limits[position - last]
        bad_rate, (low, high) = observed(loans, book)
        grade = Grade(
            name,
            count=len(loans),
            bads=int(book.bad[loans].sum()),
            probability_bad=round(risk, 6),
            interval=(round(min(low, risk), 6), round(max(high, risk), 6)),
            from_score=floors[position] if isinstance(scorer, Card) and not last else None,
            break_even_rate=_break_even_rate(risk, settings),
            bad_rate=bad_rate,
            share=round(float(book.weights[rows].sum() / book.weights.sum()), 6),
            max_risk=limits[position] if isinstance(scorer, Tree) and limits and not last else None,
            terms={n: v.strip() if isinstance(v, str) else float(v) for n, v in terms.get(key(name), {}).items()},
        )
        grades.append(grade)
    return Grading(tuple(grades), possible, positions)


def observed(loans: NDArray[np.intp], book: Book) -> tuple[float | None, tuple[float, float]]:
    """The weighted bad rate of these rows, and its interval."""
    weights, whole = book.weights[loans], book.weights[book.known]
    if weights.sum() <= 0:
        return None, (0.0, 1.0)
    rate = float(weights[book.bad[loans]].sum() / weights.sum())
    # Rows that happen to be light are no better measured than their share of the book.
    size = min(effective_rows(weights), effective_rows(whole) * weights.sum() / whole.sum())
    return round(rate, 6), wilson(size * rate, size)


def _predicted(scorer: Scorer, results: NDArray[np.int64], settings: Settings) -> tuple[list[str], NDArray[np.intp]]:
    names = scorer.outcome.names
    for grade in settings.grades:
        if key(grade.name) not in map(key, names) or grade.from_score is not None or grade.max_risk is not None:
            raise InputError(
                f"With ordered outcomes a grade is the predicted outcome, one of {listed(names)}. "
                f"Give {grade.name!r} one of those names and its terms, and no boundary."
            )
    levels, positions = np.unique(-scorer.shares(results).argmax(axis=1), return_inverse=True)
    return [names[-level] for level in levels], positions


def _lenders_limits(scale: Scale, settings: Settings) -> list[float]:
    """The highest risk of each grade but the last."""
    scores = np.array([grade.from_score for grade in settings.grades if grade.from_score is not None], np.int64)
    return scale.probability_bad(scores).tolist() or [g.max_risk for g in settings.grades if g.max_risk is not None]


def _even_limits(
    risks: NDArray[np.float64], places: NDArray[np.intp], book: Book, wanted: int
) -> tuple[list[float], list[float]]:
    """The risks that come nearest to even shares of the applicants, and the share at or under each."""
    distinct, steps = np.unique(risks, return_inverse=True)
    rows = np.bincount(steps[places], minlength=len(distinct)).cumsum()
    shares = np.bincount(steps[places], book.weights, len(distinct)).cumsum() / book.weights.sum()
    limits, reached, rows_before = [], [0.0], 0
    for number in range(1, wanted):
        step = np.abs(shares - number / wanted).round(12).argmin()
        enough_rows = min(rows[step] - rows_before, rows[-1] - rows[step]) >= FEWEST_ROWS
        if enough_rows and min(shares[step] - reached[-1], 1 - shares[step]) >= min(SMALLEST_SHARE, 0.25 / wanted):
            limits.append(float(np.clip(distinct[step], NOISE, 1 - NOISE)))
            reached.append(float(shares[step]))
            rows_before = rows[step]
    return limits, reached[1:]


def _by_share(names: list[str], shares: list[float]) -> list[str]:
    """With fewer groups than names, each takes that of its middle applicant, so that the worst get no better terms."""
    middles = [(low + high) / 2 for low, high in pairwise([0, *shares, 1])]
    ranks = np.arange(len(middles))
    skipped = np.maximum.accumulate((np.array(middles) * len(names)).astype(int) - ranks)
    return [names[at] for at in ranks + skipped.clip(0, len(names) - len(middles))]


def _floors(scale: Scale, limits: list[float], settings: Settings) -> list[int]:
    """The lowest score whose risk is within each limit."""
    floors = [grade.from_score for grade in settings.grades if grade.from_score is not None] or [
        math.ceil(scale.even + scale.factor * math.log((1 - limit) / limit) - 1e-6) for limit in limits
    ]
    if len(set(floors)) < len(floors):
        raise InputError("Two grades have a max_risk so close that no score of the card lies between. Join them.")
    return floors


def _break_even_rate(probability: float, settings: Settings) -> float | None:
    """The interest over a loan's life, as a share of the amount lent, at which good loans pay for bad ones.

    A loss of 1 or more is no share of the amount lent, so a bad loan is then taken to lose all of it.
    """
    if settings.costs is None or probability > 0.9999:
        return None
    return round(min(settings.costs[0], 1) * probability / (1 - probability), 6)
