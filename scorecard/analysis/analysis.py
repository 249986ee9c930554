"""The stage that gathers the evidence. Figures describe training rows unless they say otherwise."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from scorecard.analysis.candidates import Candidate, OnCard, candidates
from scorecard.analysis.classing import classing, members
from scorecard.analysis.evidence import Bin, Codes, Tally, bins_of
from scorecard.analysis.keeping import column_keys
from scorecard.analysis.periods import Calendar, Period
from scorecard.analysis.queries import (
    LineEvidence,
    holdout_queries,
    offset_queries,
    order_queries,
    other_queries,
    pooling_queries,
    shape_queries,
)
from scorecard.intake.book import Book
from scorecard.learn.orderings import Protection
from scorecard.model.arithmetic import written
from scorecard.model.card import Card, Characteristic
from scorecard.model.model import CardModel, Model
from scorecard.screen.screen import Screening
from scorecard.settings.settings import Settings
from scorecard.settings.write import column_section
from scorecard.stats.auc import concordance
from scorecard.stats.estimates import Floats
from scorecard.words.conditions import answer
from scorecard.words.findings import Finding

ALIKE = 0.6
"""The correlation from which two characteristics largely say the same."""


@dataclass(frozen=True)
class CharacteristicEvidence:
    label: str
    formula: str | None
    information_value: float
    holdout_information_value: float
    holdout_auc_added: float  # the card's AUC, less what it would be without these points
    lines: tuple[LineEvidence, ...]
    unknown_rows: int  # counted on the line with the fewest points, which they take
    fine_bins: tuple[Bin, ...]  # from before any values were pooled into lines
    periods: tuple[Period, ...]
    queries: tuple[Finding, ...]
    settings: str  # the section of a settings file that keeps these lines


@dataclass(frozen=True)
class Analysis:
    rows: int
    holdout_rows: int
    bad_rate: float
    holdout_bad_rate: float
    weighted: bool
    characteristics: dict[str, CharacteristicEvidence]  # in the card's order
    candidates: dict[str, Candidate]
    correlations: dict[str, dict[str, float]]  # of the weights of evidence

    @property
    def figures(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("characteristics", "candidates", "correlations")}


def analyse(
    models: Mapping[str, Model],
    train: Book,
    holdout: Book,
    excluded: Mapping[str, Finding],
    screening: Screening,
    settings: Settings,
    *,
    searched: bool = True,
) -> Analysis:
    """The analysis of the card among `models`. A refit has not `searched` for its inputs."""
    card = next(model.card for model in models.values() if isinstance(model, CardModel))
    train, holdout = train.booked, holdout.booked
    applicants, held_out, calendar = card.locate(train.frame), card.locate(holdout.frame), Calendar(train, holdout)
    scores, fewest = card.evaluate(applicants), settings.audit.smallest_cell
    located = {part.column: part.locate(applicants) for part in card.characteristics}
    tallies = {p.column: Tally.of(located[p.column], len(p.lines), train) for p in card.characteristics}
    correlations = _correlations({name: tallies[name].woe[lines] for name, lines in located.items()}, train.weights)
    kept, held_scores = column_keys(card, settings), card.evaluate(held_out)
    earned = {p.column: np.array([line.points for line in p.lines])[located[p.column]] for p in card.characteristics}
    held_auc = concordance(holdout.levels, held_scores, holdout.weights)

    def evidence(part: Characteristic) -> CharacteristicEvidence:
        name, later = part.column, part.locate(held_out)
        input, both = card.input(name), (tallies[name], Tally.of(later, len(part.lines), holdout))
        known = applicants.grids[name].known[applicants.cells[name]]
        pooled = [
            members(input, line.when, train, known & (located[name] == place), fewest)
            for place, line in enumerate(part.lines)
        ]
        lines = _lines(card, part, both, _expected(card, part, located[name], scores, train), pooled, fewest)
        elsewhere = {
            card.input(other).label: _means(points, located[name], len(lines), train)
            for other, points in earned.items()
            if other != name
        }
        periods = calendar.follow(np.concatenate([located[name], later]), both[0], len(located), fewest)
        added = held_auc - concordance(holdout.levels, held_scores - part.points(held_out), holdout.weights)
        queries = (
            *([Finding("query.suspect", why=screening.suspects[name])] if name in screening.suspects else []),
            *order_queries(part, lines, both, settings.column(name), Protection.of(train, name)),
            *shape_queries(part, lines),
            *offset_queries(lines, both[0], card.scale.factor, elsewhere),
            *pooling_queries(lines),
            *holdout_queries(lines, both),
            *other_queries(lines, both[0].information_value, added, periods),
            *(
                Finding("query.alike", input=card.input(other).label, correlation=correlation)
                for other, correlation in correlations[name].items()
                if other != name and abs(correlation) >= ALIKE
            ),
        )
        return CharacteristicEvidence(
            input.label,
            written(input.formula.term) if input.formula else None,
            both[0].information_value,
            both[1].information_value,
            added,
            lines,
            int((~known).sum()),
            classing(input, train, fewest).bins,
            periods,
            queries,
            column_section(name, kept[name]),
        )

    on_card = OnCard(card, card.probability_bad(scores), located, tallies, searched)
    return Analysis(
        len(train),
        len(holdout),
        bad_rate=float(np.average(train.bad, weights=train.weights)),
        holdout_bad_rate=float(np.average(holdout.bad, weights=holdout.weights)),
        weighted=bool(np.ptp(train.weights)),
        characteristics={part.column: evidence(part) for part in card.characteristics},
        candidates=candidates(on_card, train, excluded, screening, settings),
        correlations=correlations,
    )


def _lines(
    card: Card,
    part: Characteristic,
    tallies: tuple[Tally, Tally],
    expected: Floats,
    pooled: list[tuple[Bin, ...]],
    fewest: int,
) -> tuple[LineEvidence, ...]:
    names = [answer(line.when, card.input(part.column)) for line in part.lines]
    training, holdout = (bins_of(names, tally) for tally in tallies)
    return tuple(
        LineEvidence(
            **vars(fitted),
            points=line.points,
            expected_bad_rate=risk if fitted.rows else None,
            holdout_rows=held.rows,
            holdout_bad_rate=held.bad_rate if held.rows >= fewest else None,
            holdout_interval=held.interval if held.rows >= fewest else None,
            members=sharing,
        )
        for line, fitted, held, risk, sharing in zip(
            part.lines, training, holdout, expected.tolist(), pooled, strict=True
        )
    )


def _expected(card: Card, part: Characteristic, lines: Codes, scores: Codes, train: Book) -> Floats:
    """Each line's bad rate as the rest of the card foresees it, brought to the book's own level."""
    points = np.array([line.points for line in part.lines])[lines]
    risks = card.probability_bad(scores - points + round(np.average(points, weights=train.weights)))
    level = (train.weights @ train.bad) / (train.weights @ risks)
    return (_means(risks, lines, len(part.lines), train) * level).clip(0, 1)


def _means(values: Floats, lines: Codes, size: int, train: Book) -> Floats:
    sums, loans = (np.bincount(lines, train.weights * by, size) for by in (values, 1))
    return sums / loans.clip(1e-300)


def _correlations(woes: dict[str, Floats], weights: Floats) -> dict[str, dict[str, float]]:
    if not woes:
        return {}
    covariances = np.atleast_2d(np.cov(list(woes.values()), aweights=weights))
    deviations = np.sqrt(covariances.diagonal()).clip(1e-9)
    table = (covariances / np.outer(deviations, deviations)).round(6).tolist()
    return {name: dict(zip(woes, row, strict=True)) for name, row in zip(woes, table, strict=True)}
