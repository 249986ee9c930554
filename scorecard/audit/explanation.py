"""What SHAP says about a model as a whole, without showing any real applicant."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from scorecard.audit.attribution import Predictor, black_box_values, coalitions
from scorecard.audit.reading import Predictions, read
from scorecard.audit.samples import draw
from scorecard.explanation.examples import made_up
from scorecard.intake.book import Book
from scorecard.model.inputs import Input
from scorecard.model.model import Model
from scorecard.stats.estimates import Estimate, Mask, deviation
from scorecard.words.findings import Finding
from scorecard.words.values import value

MOST_BINS = 16
BLACK_BOX_INPUTS = 6
"""A black box's gap is split among this many inputs and the rest as one."""

BLACK_BOX_CALLS = 9000


@dataclass(frozen=True)
class Part:
    """The applicants in one bin of an input."""

    name: str | Finding | None  # a category, a special code or blank
    rank: float | None  # for a range of numbers: from 0 for the lowest to 1 for the highest
    share: float
    shap: float  # their mean


@dataclass(frozen=True)
class Importance:
    column: str
    label: str
    mean_size: float  # the mean absolute SHAP value
    parts: tuple[Part, ...]


@dataclass(frozen=True)
class ShapStep:
    label: str
    value: str
    shap: float


@dataclass(frozen=True)
class Waterfall:
    """From the background's mean merit to a made-up applicant's."""

    decision: str
    start: float
    steps: tuple[ShapStep, ...]  # the largest first
    end: float
    knock_outs: tuple[str, ...]


@dataclass(frozen=True)
class BlackBox:
    """A baseline's score gap, split by input, in standard deviations of its own score."""

    group: str
    reference: str
    pairs: int
    gap: Estimate
    inputs: dict[str, Estimate]
    rest: Estimate | None


def importances(book: Book, reading: Predictions, fewest: int) -> tuple[Importance, ...]:
    ranked = []
    for name, values in zip(reading.scored, reading.shap.T, strict=True):
        bins, weights = book.bins(name), book.weights / book.weights.sum()
        shares, sums = np.bincount(bins.codes, weights), np.bincount(bins.codes, weights * values)
        shown = [
            code for code in np.argsort(-shares, kind="stable")[:MOST_BINS] if (bins.codes == code).sum() >= fewest
        ]
        parts = tuple(
            Part(
                bin_name(bins.values[code - bins.ranges]) if code >= bins.ranges else None,
                float(code / max(bins.ranges - 1, 1)) if code < bins.ranges else None,
                float(shares[code]),
                float(sums[code] / shares[code]),
            )
            for code in sorted(shown)
        )
        ranked.append(Importance(name, reading.labels[name], float(weights @ np.abs(values)), parts))
    return tuple(sorted(ranked, key=lambda input: -input.mean_size))


def bin_name(held: str | float) -> str | Finding:
    if isinstance(held, str):
        return held
    return (
        Finding("bin.code", value=held)
        if np.isfinite(held)
        else Finding("bin.blank" if np.isnan(held) else "bin.unreadable")
    )


def waterfalls(model: Model, background: pd.DataFrame) -> tuple[Waterfall, ...]:
    frame = made_up(model)
    reading = read(model, frame, background)
    falls = []
    for row, (merit, values) in enumerate(zip(reading.merit, reading.shap, strict=True)):
        steps = [
            ShapStep(reading.labels[name], _words(frame[name].iloc[row], model.input(name)), float(shap))
            for name, shap in zip(reading.scored, values, strict=True)
        ]
        steps.sort(key=lambda step: -abs(step.shap))
        decision = "approve" if reading.approved[row] else "decline" if reading.declined[row] else "refer"
        met = tuple(clause.text for clause in reading.clauses if clause.kind == "knock-out" and clause.met[row])
        falls.append(Waterfall(decision, float(merit - values.sum()), tuple(steps), float(merit), met))
    return tuple(falls)


def _words(cell: float | str, input: Input) -> str:
    return value(None if pd.isna(cell) else cell, input)


def black_box(predict: Predictor, book: Book, sides: dict[str, Mask], columns: Sequence[str], seed: int) -> BlackBox:
    """The mean SHAP values of the first of two groups, with the second as the background, one row against one.

    That measures each input's part in the gap directly, at half the calls and half the noise of explaining both
    groups against a third. `columns` come in order of interest.
    """
    named, rest = list(columns[:BLACK_BOX_INPUTS]), columns[BLACK_BOX_INPUTS:]
    players = [[name] for name in named] + [list(rest)] * bool(rest)
    smaller = min(int(rows.sum()) for rows in sides.values())
    pairs = min(BLACK_BOX_CALLS // coalitions(len(players)), smaller)
    explained, other = (book.frame.take(draw(book, pairs, seed, rows)) for rows in sides.values())
    unit = deviation(np.asarray(predict(pd.concat([explained, other], ignore_index=True))), np.ones(2 * pairs))
    values = black_box_values(predict, explained, [other], players, seed) / unit
    gap, *parts = (Estimate.around(v.mean(), v.std() / np.sqrt(pairs)) for v in (values.sum(axis=1), *values.T))
    group, reference = sides
    return BlackBox(group, reference, pairs, gap, dict(zip(named, parts, strict=False)), parts[-1] if rest else None)
