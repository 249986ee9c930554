"""What the pictures and threshold tables are drawn from: the holdout in bins and on grids, never row by row."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import roc_curve

from scorecard.metrics import effective_rows, jeffreys, wilson
from scorecard.model.model import Model
from scorecard.table.book import Book
from scorecard.validate.figures import Interval, has_both, ratio
from scorecard.validate.learner import Forecast

CURVE_POINTS = 80
THRESHOLDS = (0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
ROWS_A_BIN = 30


@dataclass(frozen=True)
class Band:
    """Loans with like forecasts, and how they turned out."""

    name: str
    rows: int
    bads: int
    probability: float
    bad_rate: float
    interval: Interval
    p_value: float  # Jeffreys: small if the probability understates the bad rate
    understated: bool


@dataclass(frozen=True)
class Threshold:
    """What follows from calling every loan bad whose probability is this or more."""

    probability: float
    called: float
    precision: float
    recall: float


@dataclass(frozen=True)
class Curves:
    """The first three run together, from the riskiest forecast to the safest."""

    goods_caught: tuple[float, ...]
    bads_caught: tuple[float, ...]
    precision: tuple[float, ...]
    calibration: tuple[Band, ...]
    thresholds: tuple[Threshold, ...]


@dataclass(frozen=True)
class Distribution:
    """The share of each outcome level in each range of scores, or in each rule."""

    edges: tuple[int, ...]  # a bin holds its own edge and not the next
    shares: tuple[tuple[float, ...], ...]


def curves(book: Book, forecast: Forecast) -> Curves:
    probability = forecast.shares[:, : book.outcome.bad_levels].sum(axis=1)
    bad, weights = book.bad, book.weights
    goods = bads = np.zeros(0)
    if has_both(bad, weights):
        goods, bads, _ = roc_curve(bad, probability, sample_weight=weights, drop_intermediate=False)
        kept = np.unique(np.searchsorted(goods + bads, np.linspace(0, 2, CURVE_POINTS)).clip(max=len(bads) - 1))
        goods, bads = goods[kept], bads[kept]
    found = bads * weights[bad].sum()
    precision = map(ratio, found, found + goods * weights[~bad].sum())
    bins = int(np.clip(len(book) // ROWS_A_BIN, 2, 10))
    tenths = np.searchsorted(np.quantile(probability, np.arange(1, bins) / bins), probability)
    return Curves(
        tuple(goods.round(4).tolist()),
        tuple(bads.round(4).tolist()),
        tuple(round(value, 4) for value in precision),
        tuple(
            _band(str(place), book, tenths == tenth, probability) for place, tenth in enumerate(np.unique(tenths), 1)
        ),
        tuple(_threshold(book, probability >= threshold, threshold) for threshold in THRESHOLDS),
    )


def _threshold(book: Book, called: NDArray[np.bool_], probability: float) -> Threshold:
    weights, found = book.weights, book.weights[called & book.bad].sum()
    total = weights[called].sum()
    return Threshold(probability, ratio(total, weights.sum()), ratio(found, total), ratio(found, weights @ book.bad))


def _band(name: str, book: Book, rows: NDArray[np.bool_], probability: NDArray[np.float64]) -> Band:
    weights, bad = book.weights[rows], book.bad[rows]
    stated, rate = (ratio(weights @ values, weights.sum()) for values in (probability[rows], bad))
    count = effective_rows(weights)
    bads = min(rate, 1) * count
    p_value = jeffreys(bads, count, stated) if count else np.nan
    # The test's prior alone would fail a tiny probability in a band with no bad loan at all.
    understated = bool(p_value < 0.05 and rate > stated)
    return Band(name, len(bad), int(bad.sum()), stated, rate, wilson(bads, count), p_value, understated)


def grade_tests(model: Model, book: Book) -> tuple[Band, ...]:
    """Each grade's printed probability against its loans in the book, best grade first."""
    _, grades = model.judge(model.scorer.results(book.frame))
    printed = np.array([grade.probability_bad for grade in model.policy.grades])[grades]
    return tuple(_band(grade.name, book, grades == place, printed) for place, grade in enumerate(model.policy.grades))


def distribution(model: Model, book: Book) -> Distribution:
    results = model.scorer.results(book.frame)
    if model.kind == "tree":
        edges = np.arange(1, len(model.rulings) + 2)  # type: ignore[union-attr]
    else:
        bins = np.clip(len(book) // 10, 4, 24)
        step = next(s for s in np.outer(10 ** np.arange(9), [1, 2, 5]).ravel() if np.ptp(results) < s * bins)
        edges = np.arange(results.min() // step, results.max() // step + 2) * step
    shares = []
    for level in range(len(book.outcome.names)):
        rows = book.levels == level
        mass = np.histogram(results[rows], edges, weights=book.weights[rows])[0]
        shares.append(tuple((mass / (mass.sum() or 1)).round(4).tolist()))
    return Distribution(tuple(edges.tolist()), tuple(shares))
